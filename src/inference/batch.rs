//! The batch samplers: independent chains that sweep over the whole input, and vote with their samples.

use super::hyperparameters::infer_hyperparameters;
use super::sites::{RANDOM_BOUNDARY_PROBABILITY, SiteMoves};
use super::{Chain, InferenceMethod, InferenceModel, MoveContext, Outcome, Scratch, State, VoteTable};
use crate::config::Inference;
use crate::inventory::Alphabet;
use crate::model::{ChartMode, Correction, Text, Work};
use crate::store::records::FIRST_SLOT;
use crate::store::{MAX_WORD_LENGTH, Store};
use crate::util::{AllocError, Buffer, Fallible};

/// The most samples with which a chain votes. They are evenly spaced after the burn-in.
pub const MAX_SAMPLES: u32 = 100;
/// The most sweeps of a burn-in that skip the correction without annealing.
pub const MAX_UNCORRECTED_SWEEPS: u32 = 10;
const ANNEALING_STAGES: u64 = 10;

/// What a chain does in each sweep. The integers are numbers of sweeps.
pub struct Schedule<M: InferenceModel> {
    /// Selects the Gibbs sampler. Without it, whole utterances are resampled.
    pub site_moves: Option<SiteMoves<M>>,
    pub total: u32,
    pub burn_in: u32,
    pub anneal: u32,
    /// The initial sweeps that accept every proposal, at any temperature.
    pub uncorrected: u32,
    /// Since the last utterance was added.
    pub completed: u32,
    pub infer: Inference,
}

/// One chain's private buffers, so that chains can run in parallel.
pub struct ChainWorkspace<M: InferenceModel> {
    /// Its votes are on every utterance.
    pub scratch: Scratch<M>,
    /// A store with only the initial hyperparameters.
    pub empty_store: Store,
}

pub struct BatchSampler<M: InferenceModel> {
    pub schedule: Schedule<M>,
    pub workspaces: Buffer<ChainWorkspace<M>>,
}

impl<M: InferenceModel> InferenceMethod<M> for BatchSampler<M> {
    /// Stores the utterance for the sweeps, and gives no segmentation yet.
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, _: &mut Scratch<M>) -> Fallible<Outcome> {
        state.history.reserve(text.len())?;
        if state.history.find_first_retained(text.len()) > 0 {
            return Err(AllocError::Limit);
        }
        self.schedule.completed = 0;
        state.history.push(id, text.units).map(|()| Outcome::Learned)
    }

    /// Writes the most frequent sample, or during the burn-in the most frequent current analysis.
    fn revise(&mut self, state: &mut State<M>, index: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        if self.schedule.completed > self.schedule.burn_in && !self.workspaces[0].scratch.votes.is_empty() {
            let tables = self.workspaces.iter().map(|workspace| &workspace.scratch.votes);
            for (cuts, weight) in tables.flat_map(|votes| votes.iter_votes(index as usize, text.len())) {
                scratch.votes.add_vote(0, cuts, weight)?;
            }
        } else {
            self.add_analysis_votes(state, index, scratch)?;
        }
        scratch.votes.write_best_cuts(text.len(), &mut scratch.buffers.cuts)
    }
}

impl<M: InferenceModel> BatchSampler<M> {
    pub fn run_sweep(&mut self, state: &mut State<M>, alphabet: &Alphabet) -> Fallible {
        if self.schedule.completed >= self.schedule.total {
            return Ok(());
        }
        let run = |(chain, workspace): (&mut Chain<M>, &mut ChainWorkspace<M>)| {
            let ChainWorkspace { scratch: Scratch { buffers, votes }, empty_store } = workspace;
            let context = &mut MoveContext { history: &state.history, alphabet, buffers };
            if self.schedule.completed == 0 {
                votes.clear();
                self.schedule.initialize(chain, empty_store, context)?;
            }
            self.schedule.run_sweep(chain, votes, context)
        };
        match &mut *state.chains {
            #[cfg(feature = "parallel")]
            chains @ [_, _, ..] => {
                use rayon::prelude::*;
                chains.par_iter_mut().zip(&mut *self.workspaces).try_for_each(run)
            }
            chains => chains.iter_mut().zip(&mut *self.workspaces).try_for_each(run),
        }?;
        self.schedule.completed += 1;
        Ok(())
    }
}

impl<M: InferenceModel> Schedule<M> {
    /// Rises from 0.1 to 1 in equal stages.
    fn get_inverse_temperature(&self) -> f64 {
        let stage = (u64::from(self.completed) * ANNEALING_STAGES).checked_div(u64::from(self.anneal));
        stage.map_or(1.0, |stage| (stage + 1).min(ANNEALING_STAGES) as f64 / ANNEALING_STAGES as f64)
    }

    fn is_sample_due(&self) -> bool {
        let lag = (self.total - self.burn_in).div_ceil(MAX_SAMPLES);
        self.completed >= self.burn_in && (self.total - 1 - self.completed).is_multiple_of(lag)
    }

    fn run_sweep(&self, chain: &mut Chain<M>, votes: &mut VoteTable, context: &mut MoveContext<'_, M>) -> Fallible {
        let (history, inverse_temperature) = (context.history, self.get_inverse_temperature());
        let is_corrected = inverse_temperature == 1.0 && self.completed >= self.uncorrected;
        let correction = if is_corrected { Correction::Exact } else { Correction::None(inverse_temperature) };
        for index in 0..history.end() {
            if let Some(moves) = &self.site_moves {
                let mut positions = 1..=history.get_units(index).len();
                (moves.resample)(chain, index, inverse_temperature, &mut |_, _| positions.next(), context)?;
            } else {
                chain.commit_move(|chain| chain.resample(index, correction, context))?;
            }
        }
        for layer in (0..chain.model.label_layer_count()).rev() {
            for slot in FIRST_SLOT..chain.store.slot_count() {
                if chain.model.get_label_layer(&chain.store, slot) == Some(layer) {
                    chain.commit_move(|chain| chain.resample_label(slot, correction, context))?;
                }
            }
        }
        let Chain { model, store, random, .. } = chain;
        store.run_irreversibly(|store| infer_hyperparameters(model, store, context.alphabet, self.infer, random))?;
        for index in 0..if self.is_sample_due() { history.end() } else { 0 } {
            if chain.write_cuts(history, index, &mut context.buffers.cuts)? {
                votes.add_vote(index as usize, &context.buffers.cuts, 1.0)?;
            }
        }
        Ok(())
    }

    /// Gives each new utterance an analysis. The blocked sampler draws them all from the empty model, as adding them
    /// incrementally would oversegment (Johnson and Goldwater 2009).
    fn initialize(&self, chain: &mut Chain<M>, empty_store: &Store, context: &mut MoveContext<'_, M>) -> Fallible {
        let MoveContext { history, alphabet, buffers } = context;
        for index in 0..history.end() {
            let (text, Chain { model, store, random, .. }) = (history.get_text(index, alphabet), &mut *chain);
            if history.get_analysis(store, index).is_some() {
                continue;
            } else if let Some(moves) = &self.site_moves {
                // Random boundaries turn fragments into frequent words, which only annealing undoes. A long utterance
                // gets them regardless, as each of its sites would otherwise spell all of it.
                let is_cut = self.anneal > 0 || text.len() > MAX_WORD_LENGTH;
                let probability = if is_cut { RANDOM_BOUNDARY_PROBABILITY } else { 0.0 };
                (moves.sample_random_path)(model, probability, &mut Work { text, buffers, random })?;
            } else if model.fill_chart(empty_store, text, ChartMode::SAMPLES, &mut buffers.scratch)?.is_zero() {
                continue;
            } else {
                model.trace_path(empty_store, &mut Work { text, buffers, random })?;
                model.adjust_initial_path(store, &mut Work { text, buffers, random });
            }
            chain.add_analysis::<false>(text, history, index, buffers)?;
            chain.store.commit();
        }
        Ok(())
    }
}
