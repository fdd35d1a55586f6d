//! MCMC moves: on whole utterances and table labels, and on single boundaries.

use super::selector::ChartMode;
use super::traits::{Model, Update, Work, WorkBuffers};
use crate::inventory::alphabet::Alphabet;
use crate::store::{Id, List, Store, Table};
use crate::util::{Fallible, Random, Wide};

/// Most proposals equal the old path. Reseating only this fraction of those saves most of the work.
pub const RESEAT_PROBABILITY: f64 = 0.25;

/// How an MCMC move treats the difference between the chart's distribution and the true one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Correction {
    /// A Metropolis-Hastings test, which leaves the posterior invariant.
    Exact,
    /// Every sample, drawn at this inverse temperature, is accepted.
    None(f64),
}

/// The store and the correction of a blocked move, which samples a whole analysis or label from a chart.
pub struct Move<'a> {
    pub store: &'a mut Store,
    /// `None` if the move is exact. Only batch samplers skip the correction, so other builds omit that code.
    pub(super) inverse_temperature: Option<f64>,
    pub(super) savepoint: usize,
}

/// The list that replaces the resampled one, or `None` if that is still valid.
pub type Replacement = Option<Id<List>>;

impl<'a> Move<'a> {
    pub fn new(store: &'a mut Store, correction: Correction) -> Self {
        let inverse_temperature = match correction {
            Correction::None(value) if cfg!(feature = "research") => Some(value),
            _ => None,
        };
        Self { savepoint: store.savepoint(), store, inverse_temperature }
    }

    /// Removes `analysis`, samples a path from the chart, and accepts or rejects it.
    pub fn run<M: Update>(self, model: &M, analysis: Id<List>, work: &mut Work<'_, M>) -> Fallible<Replacement> {
        let mode = ChartMode::Sum(self.inverse_temperature.unwrap_or(1.0));
        let old_weight = model.remove_analysis(self.store, analysis, work)?;
        if model.fill_chart(self.store, work.text, mode, &mut work.buffers.scratch)?.is_zero() {
            return self.reject();
        }
        model.trace_path(self.store, work)?;
        if *work.buffers.path == *work.buffers.old_path && !work.random.sample_bool(RESEAT_PROBABILITY) {
            return self.reject();
        }
        self.finish(model, old_weight, work)
    }

    /// Seats `buffers.path` in place of the removed analysis, whose weight was `old_weight`, and applies the correction.
    pub fn finish<M: Update>(self, model: &M, old_weight: Wide, work: &mut Work<'_, M>) -> Fallible<Replacement> {
        if cfg!(feature = "research") && self.inverse_temperature.is_some() {
            return Ok(Some(model.add_analysis::<false>(self.store, work)?.0));
        }
        let mut proposal_ratio = Wide::ONE;
        if *work.buffers.path != *work.buffers.old_path {
            work.buffers.swap_paths();
            proposal_ratio = model.compute_proposal_weight(self.store, work)?;
            work.buffers.swap_paths();
            proposal_ratio = proposal_ratio / model.compute_proposal_weight(self.store, work)?;
        }
        let (analysis, weight) = model.add_analysis::<true>(self.store, work)?;
        let is_accepted = work.random.sample_bool((proposal_ratio * weight / old_weight).value());
        if is_accepted { Ok(Some(analysis)) } else { self.reject() }
    }

    pub fn reject(self) -> Fallible<Replacement> {
        self.store.roll_back(self.savepoint);
        Ok(None)
    }
}

/// Blocked moves. The label methods have defaults for models whose table labels have no structure.
pub trait Resample: Update {
    fn resample_analysis(&self, mcmc: Move<'_>, list: Id<List>, work: &mut Work<'_, Self>) -> Fallible<Replacement> {
        mcmc.run(self, list, work)
    }

    /// The number of nesting levels whose labels can be resampled.
    fn label_layer_count(&self) -> usize {
        0
    }

    /// The nesting level of `slot`, if it is a table whose label can be resampled.
    fn get_label_layer(&self, _: &Store, _slot: u32) -> Option<usize> {
        None
    }

    fn resample_label(
        &self,
        _: Move<'_>,
        _: &Alphabet,
        _: Id<Table>,
        _: &mut WorkBuffers<Self>,
        _: &mut Random,
    ) -> Fallible {
        Ok(())
    }

    /// Adapts `buffers.path`, which was sampled from the empty model, as the initial analysis of a batch sampler.
    fn adjust_initial_path(&self, _: &Store, _: &mut Work<'_, Self>) {}
}

/// Returns the next site to resample, a position from 1 to the utterance's length, or `None` to stop.
pub type SiteSource<'a> = dyn FnMut(&Store, &mut Random) -> Option<usize> + 'a;

pub struct Sites<'a, 'b> {
    pub analysis: Id<List>,
    pub inverse_temperature: f64,
    pub source: &'a mut SiteSource<'b>,
}

pub trait ResampleSites: Model {
    /// Writes to `buffers.path` a path that has a boundary at each permitted site with `boundary_probability`.
    fn sample_random_path(&self, boundary_probability: f64, work: &mut Work<'_, Self>) -> Fallible;

    /// Returns the list that replaces the analysis.
    fn resample_sites(&self, store: &mut Store, sites: Sites<'_, '_>, work: &mut Work<'_, Self>) -> Fallible<Id<List>>;
}
