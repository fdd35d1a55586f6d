//! Creates a learner from the options, and divides the memory limit among its parts.
//!
//! The division decides where a store keeps its records, so it is part of the snapshot format.

use super::answer::VowelFilter;
use super::{Bayesian, ConfigurableModel};
use crate::config::{Config, Inference, Learner as MethodKind, ModelKind, Settings};
use crate::inference::particles::ParticleFilter;
use crate::inference::sequential::{Committee, SingleChain};
use crate::inference::{AnyMethod, Chain, History, InferenceOptions, Scratch, State, VoteTable};
use crate::learner::{Learner, Setup};
use crate::model::{ChartMode, Model, WorkBuffers};
use crate::store::Store;
use crate::util::{AllocError, Budget, Buffer, Fallible, Random};

/// An upper bound, on any platform, for the fixed part of a chain.
const CHAIN_BYTES: u64 = 768;
/// With fewer slots, a store would hold little more than the current phrase.
const MIN_SLOTS: u32 = 160;
/// The number of samples, over all chains, that estimate confidences.
const CONFIDENCE_SAMPLES: u32 = 32;
const COMMITTEE_SAMPLES: u32 = 4;

/// The capacities of a [`Scratch`].
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub max_length: usize,
    /// Distinct votes on one phrase.
    max_candidates: usize,
    /// Symbols in all of those votes.
    max_voted_symbols: usize,
}

impl Sizes {
    fn choose<M: Model>(setup: &mut Setup<'_>, models: &[M]) -> Fallible<Self> {
        let (settings, particle_count) = (setup.settings, setup.config.particles.unwrap_or(1) as usize);
        let (max_candidates, buffer_count) = match settings.is_batch() {
            true => (100 * models.len(), 1 + models.len()),
            false => (particle_count.max(4 * models.len()).max(32), 1),
        };
        let votes_per_symbol = if settings.memory_limit < 1 << 20 { 8 } else { max_candidates.min(64) };
        let buffer_bytes = buffer_count * models.iter().map(M::bytes_per_symbol).max().unwrap_or(0);
        let max_length = setup.reserve_max_length(buffer_bytes + votes_per_symbol + VowelFilter::BYTES_PER_SYMBOL)?;
        Ok(Self { max_length, max_candidates, max_voted_symbols: max_length * votes_per_symbol })
    }

    pub fn create_scratch<'a, M: Model + 'a>(
        self,
        models: impl Iterator<Item = &'a M>,
        budget: &mut Budget,
    ) -> Fallible<(Scratch<M>, VowelFilter)> {
        let buffers = WorkBuffers::new(models, self.max_length, budget)?;
        let votes = VoteTable::new(1, self.max_candidates, self.max_voted_symbols, budget)?;
        Ok((Scratch { buffers, votes }, VowelFilter::new(self.max_length, budget)?))
    }
}

/// Sets each option of the inference method that is unset.
pub fn insert_defaults(config: &mut Config, settings: &Settings) {
    let (method, is_markov) = (settings.learner, settings.is_markov());
    if matches!(method, MethodKind::Dpm | MethodKind::Dps | MethodKind::Particle) {
        let is_default_for_grammar = method == MethodKind::Dps && config.learner.is_none() && !is_markov;
        config.rejuvenate.get_or_insert(if is_default_for_grammar { 8 } else { 0 });
    }
    config.learner = Some(method);
    if method == MethodKind::Dps || settings.is_batch() {
        config.chains.get_or_insert(1);
    }
    if method == MethodKind::Particle {
        config.particles.get_or_insert(100);
        config.resample_below.get_or_insert(1.0);
    }
    if cfg!(feature = "research") && method == MethodKind::Dmcmc {
        config.samples.get_or_insert(20_000);
        config.decay.get_or_insert(1.5);
    }
    if settings.is_batch() && !is_markov {
        config.infer.get_or_insert(Inference::Sample);
    }
    if settings.is_batch() {
        let sweeps = *config.sweeps.get_or_insert(settings.get_default_sweeps());
        let burn_in = *config.burn_in.get_or_insert(sweeps / 2);
        // At a high temperature half of all words get a deleted symbol, and cooling then gives them all one.
        config.anneal.get_or_insert(if is_markov && config.delete.is_none() { burn_in } else { 0 });
    } else if config.forget_after.is_none() {
        config.window.get_or_insert(0);
    }
}

fn get_inference_options(config: &Config) -> InferenceOptions {
    let (step_count, forget) = (config.rejuvenate.or(config.samples).unwrap_or(0), config.forget_after.is_some());
    let (is_sequential, chain_count) =
        (matches!(config.learner, Some(MethodKind::Dpm | MethodKind::Dps)), config.chains.unwrap_or(1));
    let is_committee = is_sequential && chain_count > 1;
    let needs_window = !is_sequential || is_committee || step_count > 0 || forget || config.infer.is_some();
    InferenceOptions {
        step_count,
        max_immediate_steps: if config.defer == Some(true) { 0 } else { u32::MAX },
        is_windowless: config.revisable == Some(false) && !needs_window,
        forget,
        has_confidence: config.confidence == Some(true) || is_committee || config.particles > Some(1),
        vote_count: if is_committee { COMMITTEE_SAMPLES } else { CONFIDENCE_SAMPLES.div_ceil(chain_count) },
        infer: config.infer.unwrap_or(Inference::None),
        seed: config.seed.unwrap_or_default(),
    }
}

impl<M: ConfigurableModel> Bayesian<M> {
    pub(super) fn assemble(setup: &mut Setup<'_>, models: Buffer<M>) -> Fallible<(Self, (Scratch<M>, VowelFilter))> {
        let (sizes, chain_count) = (Sizes::choose(setup, &models)?, models.len() as u64);
        let Setup { config, settings, budget, .. } = setup;
        let requires_vowel = config.constraint == Some(true) || Self::get_inventory_policy(settings).needs_vowels;
        budget.charge(CHAIN_BYTES * if settings.is_markov() { chain_count } else { chain_count.max(6) * 2 })?;
        let (scratch, options) = (sizes.create_scratch(models.iter(), budget)?, get_inference_options(config));
        let window = match config.window.or(config.forget_after) {
            _ if options.is_windowless => 1,
            None | Some(0) => usize::MAX,
            Some(window) => window as usize,
        };
        let history = History::new(window, budget.remaining_bytes() / chain_count / 16, sizes.max_length, budget)?;
        let method = Self::create_method(setup, &models, sizes, &history)?;
        let state =
            State { chains: Self::create_chains(setup, models, &history)?, history, options, needs_eviction: false };
        Ok((Self { method, state, sizes, requires_vowel }, scratch))
    }

    #[cfg_attr(not(feature = "research"), expect(unused_variables))]
    fn create_method(setup: &mut Setup<'_>, models: &[M], sizes: Sizes, history: &History) -> Fallible<AnyMethod<M>> {
        let Setup { config, settings, budget, .. } = setup;
        Ok(match (settings.learner, config.particles) {
            (_, Some(count @ 2..)) => {
                let threshold = config.resample_below.unwrap_or_default();
                AnyMethod::Particles(ParticleFilter::new(count, threshold, budget.remaining_bytes() / 2, budget)?)
            }
            #[cfg(feature = "research")]
            _ if settings.is_batch() => Self::create_sampler(setup, models, sizes, history)?,
            #[cfg(feature = "research")]
            (MethodKind::Dmcmc, _) if let Some(moves) = M::get_site_moves() => {
                AnyMethod::Decayed(crate::inference::decayed::DecayedMcmc {
                    moves,
                    decay: config.decay.unwrap_or_default(),
                })
            }
            (MethodKind::Dpm, _) => AnyMethod::SingleChain(SingleChain(ChartMode::Best)),
            _ if models.len() > 1 => AnyMethod::Committee(Committee(core::marker::PhantomData)),
            _ => AnyMethod::SingleChain(SingleChain(ChartMode::SAMPLES)),
        })
    }

    #[cfg(feature = "research")]
    fn create_sampler(setup: &mut Setup<'_>, models: &[M], sizes: Sizes, history: &History) -> Fallible<AnyMethod<M>> {
        use crate::inference::batch::{BatchSampler, ChainWorkspace, MAX_UNCORRECTED_SWEEPS, Schedule};
        let (Setup { config, settings, budget, .. }, mut workspaces) = (setup, Buffer::default());
        let vote_bytes = (budget.remaining_bytes() / models.len() as u64 / 8).min(1 << 30) as usize;
        workspaces.reserve_exact(models.len())?;
        for model in models {
            budget.charge(2 * CHAIN_BYTES)?;
            let counter_count = model.counter_count(0);
            let mut empty_store = Store::new(budget.split(4096 + 4 * counter_count as u64)?, counter_count, 0, 0)?;
            empty_store.run_irreversibly(|store| model.initialize_store(store))?;
            let buffers = WorkBuffers::new([model].into_iter(), sizes.max_length, budget)?;
            let votes = VoteTable::new(history.window_size(), vote_bytes / 24, vote_bytes, budget)?;
            workspaces.push(ChainWorkspace { scratch: Scratch { buffers, votes }, empty_store })?;
        }
        let [total, burn_in, anneal] = [config.sweeps, config.burn_in, config.anneal].map(Option::unwrap_or_default);
        // Most analyses change in the first sweeps after a random start, so correcting those samples gains nothing.
        // A grammar's chart is further from its model, so it is always corrected.
        let uncorrected = if settings.is_markov() { burn_in.saturating_sub(1).min(MAX_UNCORRECTED_SWEEPS) } else { 0 };
        let site_moves = M::get_site_moves().filter(|_| settings.learner == MethodKind::Gibbs);
        let infer = config.infer.unwrap_or(Inference::None);
        let schedule = Schedule { site_moves, total, burn_in, anneal, uncorrected, completed: 0, infer };
        Ok(AnyMethod::Batch(BatchSampler { schedule, workspaces }))
    }

    /// Their stores take all that remains of the budget.
    fn create_chains(setup: &mut Setup<'_>, models: Buffer<M>, history: &History) -> Fallible<Buffer<Chain<M>>> {
        let (Setup { config, settings, inventory, budget, .. }, mut chains) = (setup, Buffer::default());
        let store_bytes = budget.remaining_bytes() / models.len() as u64;
        // Enough to roll back about 30 symbols of new words. A phrase that cannot be rolled back is not learned.
        let journal_bytes = if settings.model == Some(ModelKind::Unigram) { 4 << 10 } else { 9 << 10 };
        chains.reserve_exact(models.len())?;
        for (model, stream) in models.into_vec().into_iter().zip(0..) {
            let counter_count = model.counter_count(inventory.capacity());
            let mut store =
                Store::new(budget.split(store_bytes)?, counter_count, history.window_size(), journal_bytes)?;
            if store.slot_capacity() < MIN_SLOTS {
                return Err(AllocError::Limit);
            }
            // Every particle would repeat the index's growth, which costs more than a few buckets for each of them.
            store.run_irreversibly(|store| {
                store.initialize_index(config.particles.unwrap_or(1)).and_then(|()| model.initialize_store(store))
            })?;
            let random = Random::new(config.seed.unwrap_or_default(), stream);
            chains.push(Chain { model, store, saved_random: random.clone(), random, pending_steps: 0 })?;
        }
        Ok(chains)
    }
}
