//! One trait for each capability of a model.

use super::selector::ChartMode;
use super::text::{Cut, Text};
use crate::inventory::alphabet::Alphabet;
use crate::store::audit::{Audit, AuditResult};
use crate::store::{Id, List, Store, Table};
use crate::util::{AllocError, Budget, Buffer, Fallible, Random, Wide};

/// Above this value, a count is decremented when an analysis is evicted, so that it cannot overflow.
pub const COUNT_CEILING: u32 = 1 << 30;

/// The scratch space for one utterance.
pub struct WorkBuffers<M: Model> {
    pub scratch: M::Scratch,
    /// The path last traced from the chart.
    pub path: Buffer<M::Step>,
    /// The path of the analysis last removed.
    pub old_path: Buffer<M::Step>,
    pub cuts: Buffer<Cut>,
}

impl<'a, M: Model + 'a> WorkBuffers<M> {
    /// Creates buffers that any of `models` can use for utterances of up to `max_length` symbols.
    pub fn new(models: impl Iterator<Item = &'a M>, max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        let model = models.max_by_key(|model| model.bytes_per_symbol()).ok_or(AllocError::Limit)?;
        let max_steps = model.steps_per_symbol() * (max_length + 1);
        Ok(Self {
            scratch: model.create_scratch(max_length, budget)?,
            path: budget.buffer(max_steps)?,
            old_path: budget.buffer(max_steps)?,
            cuts: budget.buffer(max_length)?,
        })
    }

    pub(super) fn swap_paths(&mut self) {
        core::mem::swap(&mut self.path, &mut self.old_path);
    }
}

/// An utterance, with the scratch space and the random state of an operation on it.
pub struct Work<'a, M: Model> {
    pub text: Text<'a>,
    pub buffers: &'a mut WorkBuffers<M>,
    pub random: &'a mut Random,
}

/// A new analysis, and its true probability divided by the probability of the seating choices made.
pub type Seated = (Id<List>, Wide);

/// A model's types and memory requirements.
pub trait Model: Sized + Send + Sync {
    type Step: Copy + PartialEq + Send + Sync;
    type Scratch: Send + Sync;

    fn counter_count(&self, symbol_count: usize) -> usize;
    fn steps_per_symbol(&self) -> usize;
    /// The approximate size of [`WorkBuffers`], per symbol of the longest utterance.
    fn bytes_per_symbol(&self) -> usize;
    fn create_scratch(&self, max_length: usize, budget: &mut Budget) -> Fallible<Self::Scratch>;
    fn initialize_store(&self, store: &mut Store) -> Fallible;
}

/// Segmenting without changing the store.
pub trait Decode: Model {
    /// Returns the sum or the maximum of all paths' weights, which is zero if there is no path.
    fn fill_chart(&self, store: &Store, text: Text<'_>, mode: ChartMode, scratch: &mut Self::Scratch)
    -> Fallible<Wide>;

    /// Writes the best path or a sample, according to the chart's mode, to `buffers.path`.
    fn trace_path(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible;

    fn write_path_cuts(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible;

    /// Writes the word boundaries of `analysis` to `cuts`, which must all be [`Cut::None`].
    fn write_analysis_cuts(&self, store: &Store, analysis: Id<List>, cuts: &mut [Cut]);

    /// The weight with which [`trace_path`](Self::trace_path) samples `buffers.path`, on the chart's scale.
    fn compute_proposal_weight(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible<Wide>;
}

pub trait Update: Decode {
    /// Seats `buffers.path`. The weight is unspecified unless `WEIGHTED`.
    fn add_analysis<const WEIGHTED: bool>(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible<Seated>;

    /// The inverse of [`add_analysis`](Self::add_analysis), with the same weight. Writes `buffers.old_path`.
    fn remove_analysis(&self, store: &mut Store, analysis: Id<List>, work: &mut Work<'_, Self>) -> Fallible<Wide>;
}

pub trait Evict: Update {
    /// Frees `analysis`. With `forget` its counts are removed too; otherwise its customers stay, as retired.
    fn evict_analysis(&self, store: &mut Store, text: Text<'_>, analysis: Id<List>, forget: bool) -> Fallible;

    /// Removes `count` customers from `table`, and frees the records that this leaves unreferenced.
    fn remove_customers(&self, store: &mut Store, alphabet: &Alphabet, table: Id<Table>, count: u32) -> Fallible;

    /// Seats `buffers.path` and evicts its analysis at once, for learners that keep no window.
    fn add_retired(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible {
        let (analysis, _) = self.add_analysis::<false>(store, work)?;
        self.evict_analysis(store, work.text, analysis, false)
    }
}

pub trait Lexicon {
    /// Calls `visit` with each word's symbol ranks and token count. A word may be visited more than once.
    fn visit_words(&self, store: &Store, visit: &mut dyn FnMut(&[u16], u32) -> Fallible) -> Fallible;
}

/// Validating a store that was loaded from a file. The methods are called in this order.
pub trait Audited {
    /// Checks the dishes, the labels and the hyperparameters, and adds their expected counts.
    fn audit_tables(&self, audit: &mut Audit<'_>, alphabet: &Alphabet) -> AuditResult;

    /// Checks that `analysis` spells `text`, and adds its expected counts.
    fn audit_analysis(&self, audit: &mut Audit<'_>, text: Text<'_>, analysis: Id<List>) -> AuditResult;

    /// Accepts the counts that evicted utterances leave behind.
    fn audit_evicted_counts(&self, audit: &mut Audit<'_>) -> AuditResult;
}
