//! The state and the operations that all inference methods share.

use super::eviction::is_near_capacity;
use super::{Chain, History, InferenceModel, Scratch, VoteTable};
use crate::config::Inference;
use crate::model::{ChartMode, Text, Work};
use crate::util::{AllocError, Buffer, Fallible, Random, within_limit};

/// The random stream for decoding. It restarts at each call, so that decoding is deterministic.
const DECODING_STREAM: u64 = u64::MAX;

/// What a learner did with its input, in order from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Learned,
    /// Answered but not learned, because of the memory limit.
    Skipped,
    /// Neither answered nor learned, because the model gives it probability 0.
    Unparsed,
}

#[derive(Clone, Copy, Debug)]
pub struct InferenceOptions {
    /// The rejuvenation steps, or the samples of decayed MCMC, after each utterance.
    pub step_count: u32,
    /// The most of those to run without a call from the host.
    pub max_immediate_steps: u32,
    /// Nothing reads an utterance again, so it is evicted at once.
    pub is_windowless: bool,
    /// Evicting an utterance removes its counts.
    pub forget: bool,
    /// Every segmentation has votes.
    pub has_confidence: bool,
    /// The number of samples with which each chain votes.
    pub vote_count: u32,
    pub infer: Inference,
    pub seed: u64,
}

pub struct State<M> {
    /// A particle filter has one, whose store it switches between the particles.
    pub chains: Buffer<Chain<M>>,
    pub history: History,
    pub options: InferenceOptions,
    /// The last utterance has been seated, but the eviction that follows has not run.
    pub needs_eviction: bool,
}

impl<M: InferenceModel> State<M> {
    fn sample_votes(&self, text: Text<'_>, Scratch { buffers, votes }: &mut Scratch<M>) -> Fallible {
        let work = &mut Work { text, buffers, random: &mut Random::new(self.options.seed, DECODING_STREAM) };
        self.chains.iter().try_for_each(|chain| chain.sample_votes(self.options.vote_count, work, votes).map(drop))
    }

    /// Adds the samples that estimate confidences, if the options ask for them.
    pub(super) fn sample_confidences(&self, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        if self.options.has_confidence { self.sample_votes(text, scratch) } else { Ok(()) }
    }

    /// Writes one chain's best path, or the majority of several chains' samples, without learning.
    pub fn decode(&self, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        if let [chain] = &*self.chains {
            self.sample_confidences(text, scratch)?;
            let random = &mut Random::new(self.options.seed, DECODING_STREAM);
            return chain.segment(ChartMode::Best, &mut Work { text, buffers: &mut scratch.buffers, random }).map(drop);
        }
        self.sample_votes(text, scratch).map(|()| scratch.votes.write_majority_cuts(&mut scratch.buffers.cuts))
    }

    /// Seats, in all `chain_count` chains or in none, the path that `choose_path` writes if it returns true.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn learn_in_chains(
        &mut self,
        chain_count: usize,
        (id, text): (u64, Text<'_>),
        Scratch { buffers, votes }: &mut Scratch<M>,
        choose_path: impl Fn(&Chain<M>, &mut Work<'_, M>, &mut VoteTable) -> Fallible<bool>,
    ) -> Fallible<Outcome> {
        let (chains, history, options) = (&mut self.chains[..chain_count], &mut self.history, &self.options);
        if !options.is_windowless {
            history.reserve(text.len())?;
        }
        chains.iter_mut().for_each(|chain| chain.saved_random = chain.random.clone());
        let mut outcome = Outcome::Unparsed;
        let result = chains.iter_mut().try_for_each(|chain| {
            let mut random = chain.random.clone();
            let has_path = choose_path(chain, &mut Work { text, buffers, random: &mut random }, votes)?;
            chain.random = random;
            if has_path {
                let Chain { model, store, random, .. } = &mut *chain;
                let result = match options.is_windowless {
                    true => store.run_atomically(|store| model.add_retired(store, &mut Work { text, buffers, random })),
                    false => chain.add_analysis::<false>(text, history, history.end(), buffers).map(drop),
                };
                outcome = outcome.min(within_limit(result)?.map_or(Outcome::Skipped, |()| Outcome::Learned));
            }
            Ok::<(), AllocError>(())
        });
        for chain in chains {
            if result.is_err() {
                chain.store.roll_back(0);
                chain.random = chain.saved_random.clone();
            }
            chain.store.commit();
        }
        result.and_then(|()| self.finish_learning(id, text, outcome))
    }

    /// Appends a parsed utterance to the history, which must have reserved it, and schedules its maintenance.
    pub(super) fn finish_learning(&mut self, id: u64, text: Text<'_>, outcome: Outcome) -> Fallible<Outcome> {
        if outcome != Outcome::Unparsed && !self.options.is_windowless {
            self.history.push(id, text.units)?;
            self.chains.iter_mut().for_each(|chain| chain.pending_steps = self.options.step_count);
        }
        self.needs_eviction |= outcome != Outcome::Unparsed;
        Ok(outcome)
    }

    /// A quick, conservative test for pending work, which also clears `needs_eviction` if there is nothing to evict.
    pub fn has_pending_work(&mut self) -> bool {
        self.options.step_count > 0 || {
            self.needs_eviction = self.needs_eviction
                && (self.history.may_exceed_limits()
                    || self.options.infer != Inference::None
                    || self.chains.iter().any(|chain| is_near_capacity(&chain.store)));
            self.needs_eviction
        }
    }

    pub fn count_pending_steps(&self) -> u32 {
        self.chains.iter().map(|chain| chain.pending_steps).max().unwrap_or(0)
    }
}
