//! A Bayesian model with an inference method, as a [`Learner`].

mod answer;
#[cfg(feature = "snapshot")]
mod audit;
mod build;
#[cfg(feature = "grammar")]
mod grammar;
mod markov;
#[cfg(feature = "research")]
mod posterior;
#[cfg(feature = "research")]
mod sampler;
#[cfg(feature = "snapshot")]
mod snapshot;
#[cfg(all(test, feature = "grammar", feature = "research", feature = "snapshot"))]
mod tests;

use super::{Input, Learner, Outcome, Output, Parameter, PhraseId, Properties, Setup, WordVisitor};
#[cfg(feature = "research")]
use super::{Posterior, Sampler};
use crate::config::{ModelKind, Settings, WordShape};
use crate::error::Result;
use crate::inference::{AnyMethod, InferenceMethod, InferenceModel, Scratch, State, with_method};
use crate::inventory::{Inventory, Policy};
use crate::model::Audited;
use crate::model::Lexicon;
use crate::model::lattice::Lattice;
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer};
use crate::store::Store;
use crate::util::{Budget, Buffer, Fallible};
use answer::VowelFilter;
use build::Sizes;

pub trait ConfigurableModel: InferenceModel + Lexicon + Audited + Lattice {
    fn create_models(setup: &mut Setup<'_>, chain_count: usize) -> Result<Buffer<Self>>;

    /// The moves on single boundaries, if the model has them.
    #[cfg(feature = "research")]
    fn get_site_moves() -> Option<crate::inference::sites::SiteMoves<Self>> {
        None
    }

    fn list_parameters(&self, store: &Store, inventory: &Inventory, parameters: &mut Buffer<Parameter>) -> Fallible;
}

pub struct Bayesian<M: ConfigurableModel> {
    method: AnyMethod<M>,
    state: State<M>,
    sizes: Sizes,
    /// The model gives probability 0 to a word without a vowel.
    requires_vowel: bool,
}

/// Packs an id into the integer by which the window finds a phrase. Past 2^44 utterances, or 2^20 phrases in one,
/// ids repeat, and `revise` may fall back to a fresh decode.
fn pack_id(id: PhraseId) -> u64 {
    id.utterance.min((1 << 44) - 1) << 20 | u64::from(id.index.min((1 << 20) - 1))
}

impl<M: ConfigurableModel> Bayesian<M> {
    /// Does all pending work, except for steps that are deferred to the host.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn run_maintenance(&mut self, input: Input<'_>, scratch: &mut Scratch<M>) -> Fallible {
        if !self.state.has_pending_work() {
            return Ok(());
        }
        let (max_steps, alphabet) = (self.state.options.max_immediate_steps, &input.inventory.alphabet);
        with_method!(&mut self.method, |method| method.run_maintenance(&mut self.state, max_steps, alphabet, scratch))
    }
}

impl<M: ConfigurableModel> Learner for Bayesian<M> {
    type Scratch = (Scratch<M>, VowelFilter);

    fn get_inventory_policy(settings: &Settings) -> Policy {
        let shape = if let Some(ModelKind::Grammar(grammar)) = settings.model { grammar.words } else { WordShape::Any };
        let stress = matches!(shape, WordShape::Syllables { stress: true, .. });
        Policy { ranks_on_arrival: false, needs_vowels: shape != WordShape::Any, stress }
    }

    fn create(setup: &mut Setup<'_>) -> Result<(Self, Self::Scratch)> {
        build::insert_defaults(setup.config, &setup.settings);
        let models = M::create_models(setup, setup.config.chains.unwrap_or(1) as usize)?;
        Ok(Self::assemble(setup, models)?)
    }

    fn create_scratch(&self, budget: &mut Budget) -> Fallible<Self::Scratch> {
        self.sizes.create_scratch(self.state.chains.iter().map(|chain| &chain.model), budget)
    }

    fn get_properties(&self) -> Properties {
        Properties { has_confidence: self.state.options.has_confidence, is_streaming: false }
    }

    #[inline]
    fn learn(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        let (scratch, filter) = scratch;
        self.run_maintenance(input, scratch)?;
        scratch.clear();
        let (state, id) = (&mut self.state, pack_id(input.id));
        let outcome = match filter.apply(input, self.requires_vowel)? {
            Some(text) => with_method!(&mut self.method, |method| method.learn(state, id, text, scratch))?,
            None => Outcome::Learned,
        };
        filter.write_words(input.units, scratch, state.options.has_confidence, output);
        // The input is learned, so the call has succeeded. Maintenance that fails is repeated by the next call.
        let _ = self.run_maintenance(input, scratch);
        Ok(outcome)
    }

    fn decode(&self, (scratch, filter): &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        scratch.clear();
        if let Some(text) = filter.apply(input, self.requires_vowel)? {
            self.state.decode(text, scratch)?;
        }
        filter.write_words(input.units, scratch, self.state.options.has_confidence, output);
        Ok(())
    }

    fn revise(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        let (Self { method, state, requires_vowel, .. }, (scratch, filter)) = (self, scratch);
        scratch.clear();
        if let Some(text) = filter.apply(input, *requires_vowel)? {
            let index = state.history.find_by_id(pack_id(input.id));
            if let Some(index) = index.filter(|&index| state.history.get_units(index) == text.units) {
                with_method!(method, |method| method.revise(state, index, text, scratch))?;
            }
            if scratch.buffers.cuts.is_empty() {
                state.decode(text, scratch)?;
            }
        }
        filter.write_words(input.units, scratch, state.options.has_confidence, output);
        Ok(())
    }

    fn run_deferred(&mut self, (scratch, _): &mut Self::Scratch, inventory: &Inventory, max_steps: u32) -> Result<u32> {
        let (state, alphabet) = (&mut self.state, &inventory.alphabet);
        with_method!(&mut self.method, |method| method.run_maintenance(state, max_steps, alphabet, scratch))?;
        Ok(state.count_pending_steps())
    }

    fn visit_words(&self, visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        for chain in self.state.chains.iter() {
            chain.model.visit_words(&chain.store, &mut |ranks, count| visit(ranks, count.into()))?;
        }
        Ok(self.state.chains.len() as u64)
    }

    fn list_parameters(&self, inventory: &Inventory, parameters: &mut Buffer<Parameter>) -> Fallible {
        self.state.chains[0].model.list_parameters(&self.state.chains[0].store, inventory, parameters)
    }

    #[cfg(feature = "research")]
    fn compute_posterior(&self, scratch: &mut Self::Scratch, input: Input<'_>, count: usize) -> Result<Posterior> {
        self.search_posterior(&mut scratch.1, input, count)
    }

    #[cfg(feature = "research")]
    fn as_sampler(&mut self) -> Option<&mut dyn Sampler> {
        Some(self)
    }

    #[cfg(feature = "research")]
    fn count_remaining_sweeps(&self) -> u32 {
        if let AnyMethod::Batch(batch) = &self.method { batch.schedule.total - batch.schedule.completed } else { 0 }
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut Writer<'_>) {
        self.write_payload(writer);
    }

    #[cfg(feature = "snapshot")]
    fn load(&mut self, (_, filter): &mut Self::Scratch, inventory: &Inventory, reader: &mut Reader<'_>) -> Result<()> {
        self.read_payload(&inventory.alphabet, &mut filter.units, reader)
    }
}
