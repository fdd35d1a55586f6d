//! The interface of an inference method. The defaults suit a method whose hypotheses are its chains.

use super::eviction::{evict_entries, is_near_capacity};
use super::hyperparameters::{infer_hyperparameters, is_update_due};
use super::{Chain, InferenceModel, MoveContext, Outcome, Scratch, State};
use crate::config::Inference;
use crate::inventory::Alphabet;
use crate::model::Text;
use crate::store::Store;
use crate::util::{Fallible, Random};

/// The eviction and hyperparameter inference that follow an utterance. They need no memory except for the journal.
pub type Cleanup<'a, M> = dyn Fn(&M, &mut Store, &mut Random) -> Fallible + 'a;

/// Receives each chain or distinct particle, and its normalized weight.
pub type ChainVisitor<'a, M> = dyn FnMut(&Chain<M>, f64) -> Fallible + 'a;

pub trait InferenceMethod<M: InferenceModel> {
    /// Segments and seats utterance `id`. The caller must run the pending work before and after.
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible<Outcome>;

    /// Writes the current segmentation of the history's utterance `index`, if it has one.
    fn revise(&mut self, state: &mut State<M>, index: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        if state.history.get_analysis(&state.chains[0].store, index).is_some() {
            // A single analysis gives no confidences.
            state.sample_confidences(text, scratch)?;
        }
        state.chains[0].write_cuts(&state.history, index, &mut scratch.buffers.cuts).map(drop)
    }

    fn visit_hypotheses(&mut self, chains: &mut [Chain<M>], visit: &mut ChainVisitor<'_, M>) -> Fallible {
        chains.iter().try_for_each(|chain| visit(chain, 1.0 / chains.len() as f64))
    }

    /// Adds each hypothesis's analysis of utterance `index` to the votes.
    fn add_analysis_votes(&mut self, state: &mut State<M>, index: u64, scratch: &mut Scratch<M>) -> Fallible {
        self.visit_hypotheses(&mut state.chains, &mut |chain, weight| {
            if chain.write_cuts(&state.history, index, &mut scratch.buffers.cuts)? {
                scratch.votes.add_vote(0, &scratch.buffers.cuts, weight)?;
            }
            Ok(())
        })
    }

    fn run_steps(&mut self, chain: &mut Chain<M>, count: u32, context: &mut MoveContext<'_, M>) -> Fallible {
        for _ in 0..count {
            chain.rejuvenate(context)?;
            chain.store.commit();
            chain.pending_steps -= 1;
        }
        Ok(())
    }

    fn run_cleanup(&mut self, chain: &mut Chain<M>, cleanup: &Cleanup<'_, M>) -> Fallible {
        chain.store.run_irreversibly(|store| cleanup(&chain.model, store, &mut chain.random))
    }

    /// Runs any pending eviction, and then up to `max_steps` of the pending steps of each chain or particle.
    #[inline(never)]
    fn run_maintenance(
        &mut self,
        state: &mut State<M>,
        max_steps: u32,
        alphabet: &Alphabet,
        scratch: &mut Scratch<M>,
    ) -> Fallible {
        let remaining_steps = state.count_pending_steps().saturating_sub(max_steps);
        let State { chains, history, options, needs_eviction } = state;
        if *needs_eviction {
            let context = &MoveContext { history, alphabet, buffers: &mut scratch.buffers };
            let first_retained = history.find_first_retained(0);
            let infer = if is_update_due(history.end()) { options.infer } else { Inference::None };
            let is_due = first_retained > history.first || infer != Inference::None;
            for chain in chains.iter_mut().filter(|chain| is_due || is_near_capacity(&chain.store)) {
                self.run_cleanup(chain, &|model, store, random| {
                    evict_entries(model, store, context, options.forget)?;
                    infer_hyperparameters(model, store, alphabet, infer, random)
                })?;
            }
            history.first = first_retained;
            *needs_eviction = false;
        }
        let context = &mut MoveContext { history, alphabet, buffers: &mut scratch.buffers };
        for chain in chains.iter_mut().filter(|chain| chain.pending_steps > remaining_steps) {
            self.run_steps(chain, chain.pending_steps - remaining_steps, context)?;
        }
        Ok(())
    }
}
