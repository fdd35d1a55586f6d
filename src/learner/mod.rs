//! The interface between the segmenter and the learners. `docs/architecture.md` says how to add one.
//!
//! The segmenter validates an utterance, splits it at its pauses into *phrases*, and calls its learner with each one.

#[cfg(feature = "baselines")]
mod baselines;
mod bayesian;
mod factory;
#[cfg(feature = "neural")]
pub mod neural;
mod output;
mod results;
mod setup;

use crate::config::Settings;
use crate::error::{Result, error};
pub use crate::inference::Outcome;
use crate::inventory::{Inventory, Policy};
pub use crate::model::{Gap, Unit};
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer};
use crate::util::{Budget, Buffer, Fallible};
pub(crate) use factory::{AnyLearner, AnyScratch, with_learner};
pub use output::{Output, Word};
pub use results::{Alternative, Hypothesis, Parameter, Posterior};
pub use setup::Setup;

/// Identifies a phrase, so that [`Learner::revise`] can find what [`Learner::learn`] was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhraseId {
    pub utterance: u64,
    /// The number of phrases before it in its utterance.
    pub index: u32,
}

/// A phrase, or for a streaming learner a part of one.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "not every build has a learner that reads every field")]
pub struct Input<'a> {
    /// From 1 to `max_length` units, with no pause. The gap before the first one is `Gap::Unknown`.
    /// Outside `learn`, a symbol without a rank has the rank `inventory.ranked().len()`.
    pub units: &'a [Unit],
    /// The host's symbols that the units came from. Blanks among them have no unit.
    pub symbols: &'a [crate::Symbol],
    pub inventory: &'a Inventory,
    pub id: PhraseId,
    /// The host gave every boundary, so no gap after the first is unknown.
    pub is_segmented: bool,
    /// More units of the phrase follow. Only `learn` and `decode_live` of a streaming learner get an open input.
    pub is_open: bool,
    /// The input starts where the last open call of `learn` stopped, and not at the start of a phrase.
    pub is_continued: bool,
}

/// What the segmenter needs to know about a learner. It does not change after creation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Properties {
    /// It always writes confidences and boundary probabilities.
    pub has_confidence: bool,
    /// It commits prefixes of open inputs, so that a phrase may have any length.
    pub is_streaming: bool,
}

/// The parts of `units` between known boundaries.
pub fn split_at_boundaries(units: &[Unit]) -> impl Iterator<Item = &[Unit]> {
    units.chunk_by(|_, next| next.gap != Gap::Boundary)
}

/// Receives the ranks of a word and its count.
pub type WordVisitor<'a> = dyn FnMut(&[u16], u64) -> Fallible + 'a;

/// A word segmentation algorithm and its state.
///
/// Every allocation is fallible, and a call that fails leaves the learner unchanged. Where a learner writes no words
/// for a closed input, the segmenter cuts it at its known boundaries.
pub trait Learner: Sized + Send + Sync {
    /// The buffers that one call needs. Each thread that decodes has its own.
    type Scratch: Send + Sync;

    /// How the inventory is to rank and classify symbols.
    fn get_inventory_policy(_: &Settings) -> Policy {
        Policy { ranks_on_arrival: true, needs_vowels: false, stress: false }
    }

    /// Creates a learner that knows no words, and its scratch, within `setup.budget`.
    fn create(setup: &mut Setup<'_>) -> Result<(Self, Self::Scratch)>;

    /// Creates the scratch of another thread.
    fn create_scratch(&self, budget: &mut Budget) -> Fallible<Self::Scratch>;

    fn get_properties(&self) -> Properties {
        Properties::default()
    }

    /// Writes the words of `input` and learns from them.
    ///
    /// Of an open input it commits the prefix that it writes words for, which may be empty. If that is all of
    /// the input and the phrase then ends, no closed call follows.
    /// The next continued input starts after that prefix.
    fn learn(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome>;

    /// Writes the words of `input` without learning. The result depends only on `self` and `input`.
    fn decode(&self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()>;

    /// Like `learn`, but it keeps only the context that the next continued input needs.
    fn decode_live(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        self.decode(scratch, input, output)
    }

    /// Writes the final answer for the earlier phrase `input.id`.
    fn revise(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        self.decode(scratch, input, output)
    }

    /// Learns one token of a listed word. The input is segmented, and what is written to `output` is discarded.
    fn add_word(&mut self, scratch: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        self.learn(scratch, input, output)
    }

    /// Runs up to `max_steps` of the work that the `defer` option postponed, and returns the number of steps left.
    fn run_deferred(&mut self, _: &mut Self::Scratch, _: &Inventory, _max_steps: u32) -> Result<u32> {
        Ok(0)
    }

    /// Visits every word, and returns the count that stands for one token. The counts of a repeated word are added.
    fn visit_words(&self, _visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        Ok(1)
    }

    fn list_parameters(&self, _: &Inventory, _parameters: &mut Buffer<Parameter>) -> Fallible {
        Ok(())
    }

    /// The `count` best segmentations of `input`, its boundary probabilities and its entropy. `count` is at least 1.
    fn compute_posterior(&self, _: &mut Self::Scratch, _: Input<'_>, _count: usize) -> Result<Posterior> {
        Err(error!(Config, "this learner, as built, does not compute posteriors"))
    }

    /// The learner as a sampler, if it is one.
    #[cfg(feature = "research")]
    fn as_sampler(&mut self) -> Option<&mut dyn Sampler> {
        None
    }

    /// The number of sweeps that a batch learner has still to run.
    #[cfg(feature = "research")]
    fn count_remaining_sweeps(&self) -> u32 {
        0
    }

    /// Writes the learner's payload of a snapshot.
    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut Writer<'_>);

    /// Reads what `save` wrote into a learner that was just created with the saved settings, and validates it.
    #[cfg(feature = "snapshot")]
    fn load(&mut self, scratch: &mut Self::Scratch, inventory: &Inventory, reader: &mut Reader<'_>) -> Result<()>;
}

/// The operations of a learner whose state is a sample from a posterior distribution.
#[cfg(feature = "research")]
pub trait Sampler {
    /// Runs one sweep of every chain, if any sweep remains.
    fn run_sweep(&mut self, inventory: &Inventory) -> Fallible;
    fn compute_log_probability(&mut self, inventory: &Inventory) -> Fallible<f64>;
    fn list_hypotheses(&mut self) -> Fallible<Buffer<Hypothesis>>;
}
