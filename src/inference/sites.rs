//! Moves on single boundaries, which the Gibbs sampler and decayed MCMC share.

use super::{Chain, InferenceModel, MoveContext};
use crate::model::{ResampleSites, SiteSource, Sites, Work};
use crate::util::Fallible;

/// The probability of each boundary in a random initial path.
pub const RANDOM_BOUNDARY_PROBABILITY: f64 = 0.5;

/// Resamples sites of the utterance with an index, at an inverse temperature, and commits.
type SiteMove<M> = fn(&mut Chain<M>, u64, f64, &mut SiteSource<'_>, &mut MoveContext<'_, M>) -> Fallible;

/// The methods of [`ResampleSites`] as a value, so that a method's model need not implement that trait.
pub struct SiteMoves<M: InferenceModel> {
    pub(super) sample_random_path: fn(&M, f64, &mut Work<'_, M>) -> Fallible,
    pub(super) resample: SiteMove<M>,
}

impl<M: InferenceModel + ResampleSites> SiteMoves<M> {
    pub fn new() -> Self {
        let resample: SiteMove<M> =
            |chain, index, inverse_temperature, source, MoveContext { history, alphabet, buffers }| {
                let Some(analysis) = history.get_analysis(&chain.store, index) else { return Ok(()) };
                chain.commit_move(|Chain { model, store, random, .. }| {
                    let work = &mut Work { text: history.get_text(index, alphabet), buffers, random };
                    let new = model.resample_sites(store, Sites { analysis, inverse_temperature, source }, work)?;
                    history.set_analysis(store, index, new)
                })
            };
        Self { sample_random_path: M::sample_random_path, resample }
    }
}
