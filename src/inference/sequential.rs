//! Dynamic programming maximization and sampling, DPM and DPS (Pearl, Goldwater and Steyvers 2010), in which each chain
//! learns one path per utterance.

use super::{InferenceMethod, InferenceModel, Outcome, Scratch, State};
use crate::model::{ChartMode, Text};
use crate::util::Fallible;

/// One chain that learns its best path (DPM) or a sample (DPS).
pub struct SingleChain(pub ChartMode);

impl<M: InferenceModel> InferenceMethod<M> for SingleChain {
    #[inline]
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible<Outcome> {
        state.sample_confidences(text, scratch)?;
        state.learn_in_chains(1, (id, text), scratch, |chain, work, _| chain.segment(self.0, work))
    }
}

/// Independent DPS chains that vote on each boundary. It is the one method that names `M` in every build.
pub struct Committee<M>(pub core::marker::PhantomData<M>);

impl<M: InferenceModel> InferenceMethod<M> for Committee<M> {
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible<Outcome> {
        let count = state.options.vote_count;
        let outcome = state.learn_in_chains(state.chains.len(), (id, text), scratch, |chain, work, votes| {
            chain.sample_votes(count, work, votes)
        });
        outcome.inspect(|_| scratch.votes.write_majority_cuts(&mut scratch.buffers.cuts))
    }

    /// New samples are more informative than each chain's one analysis.
    fn revise(&mut self, state: &mut State<M>, _: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        state.decode(text, scratch)
    }
}
