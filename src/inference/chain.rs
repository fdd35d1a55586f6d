//! One model with one state, and the moves that all inference methods use.

use super::{History, VoteTable};
use crate::inventory::Alphabet;
use crate::model::statistics::SufficientStatistics;
use crate::model::{ChartMode, Correction, Cut, Evict, Model, Move, Resample, Text, Work, WorkBuffers};
use crate::store::{Id, Store};
use crate::util::{Buffer, Fallible, Random, Wide, within_limit};

/// The number of slots that a rejuvenation step samples for a label to resample. About one in six has one.
const LABEL_ATTEMPTS: u32 = 3;

pub trait InferenceModel: Evict + Resample + SufficientStatistics {}

impl<M: Evict + Resample + SufficientStatistics> InferenceModel for M {}

/// The buffers of one call. They hold its result too: `buffers.cuts`, which is empty if there is no segmentation, and
/// the `votes` that give the confidences. Both must be empty before the call.
pub struct Scratch<M: Model> {
    pub buffers: WorkBuffers<M>,
    pub votes: VoteTable,
}

impl<M: Model> Scratch<M> {
    pub fn clear(&mut self) {
        self.buffers.cuts.clear();
        self.votes.clear();
    }
}

/// What a move on the window needs besides its chain.
pub struct MoveContext<'a, M: Model> {
    pub history: &'a History,
    pub alphabet: &'a Alphabet,
    pub buffers: &'a mut WorkBuffers<M>,
}

pub struct Chain<M> {
    pub model: M,
    pub store: Store,
    pub random: Random,
    /// `random` as it was before the current utterance, for a rollback.
    pub saved_random: Random,
    /// The steps that have yet to run for the last utterance.
    pub pending_steps: u32,
}

impl<M: InferenceModel> Chain<M> {
    /// Writes the best path or a sample to the buffers, with its cuts. Returns whether there is a path.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn segment(&self, mode: ChartMode, work: &mut Work<'_, M>) -> Fallible<bool> {
        if self.model.fill_chart(&self.store, work.text, mode, &mut work.buffers.scratch)?.is_zero() {
            return Ok(false);
        }
        self.model.trace_path(&self.store, work)?;
        self.model.write_path_cuts(&self.store, work).map(|()| true)
    }

    /// Adds `count` samples to `votes`, and leaves the last in the buffers. Returns whether there is a path.
    pub fn sample_votes(&self, count: u32, work: &mut Work<'_, M>, votes: &mut VoteTable) -> Fallible<bool> {
        if self.model.fill_chart(&self.store, work.text, ChartMode::SAMPLES, &mut work.buffers.scratch)?.is_zero() {
            return Ok(false);
        }
        for _ in 0..count {
            self.model.trace_path(&self.store, work)?;
            self.model.write_path_cuts(&self.store, work)?;
            votes.add_vote(0, &work.buffers.cuts, 1.0)?;
        }
        Ok(true)
    }

    /// Writes the boundaries of utterance `index` to `cuts`, and returns whether it has an analysis.
    pub fn write_cuts(&self, history: &History, index: u64, cuts: &mut Buffer<Cut>) -> Fallible<bool> {
        let Some(analysis) = history.get_analysis(&self.store, index) else { return Ok(false) };
        cuts.reset(history.get_units(index).len(), Cut::None)?;
        self.model.write_analysis_cuts(&self.store, analysis, cuts);
        Ok(true)
    }

    /// Atomically seats `buffers.path` as the analysis of utterance `index`.
    #[inline]
    pub fn add_analysis<const WEIGHTED: bool>(
        &mut self,
        text: Text<'_>,
        history: &History,
        index: u64,
        buffers: &mut WorkBuffers<M>,
    ) -> Fallible<Wide> {
        self.store.run_atomically(|store| {
            let work = &mut Work { text, buffers, random: &mut self.random };
            let (analysis, weight) = self.model.add_analysis::<WEIGHTED>(store, work)?;
            history.set_analysis(store, index, analysis).map(|()| weight)
        })
    }

    /// Runs a move atomically. At the memory limit it is skipped, and if an allocation fails `random` is restored too.
    pub fn try_move(&mut self, run: impl FnOnce(&mut Self) -> Fallible) -> Fallible {
        let (savepoint, saved_random) = (self.store.savepoint(), self.random.clone());
        let result = run(self).inspect_err(|_| self.store.roll_back(savepoint));
        within_limit(result).map(drop).inspect_err(|_| self.random = saved_random)
    }

    /// [`try_move`](Self::try_move), for a state that no particle shares.
    pub fn commit_move(&mut self, run: impl FnOnce(&mut Self) -> Fallible) -> Fallible {
        self.try_move(run).map(|()| self.store.commit())
    }

    /// A blocked move on utterance `index`, if it has an analysis.
    #[inline]
    pub fn resample(&mut self, index: u64, correction: Correction, context: &mut MoveContext<'_, M>) -> Fallible {
        let (Self { model, store, random, .. }, MoveContext { history, alphabet, buffers }) = (self, context);
        let Some(old) = history.get_analysis(store, index) else { return Ok(()) };
        let work = &mut Work { text: history.get_text(index, alphabet), buffers, random };
        let new = model.resample_analysis(Move::new(store, correction), old, work)?;
        new.map_or(Ok(()), |new| history.set_analysis(store, index, new))
    }

    pub fn resample_label(&mut self, slot: u32, correction: Correction, context: &mut MoveContext<'_, M>) -> Fallible {
        let mcmc = Move::new(&mut self.store, correction);
        self.model.resample_label(mcmc, context.alphabet, Id::new(slot), context.buffers, &mut self.random)
    }

    /// One rejuvenation step: resamples a random utterance of the window, and the labels of a few random slots.
    pub fn rejuvenate(&mut self, context: &mut MoveContext<'_, M>) -> Fallible {
        let (oldest, end) = (context.history.get_oldest_index(&self.store), context.history.end());
        self.try_move(|chain| {
            if oldest < end {
                let index = oldest + u64::from(chain.random.sample_index((end - oldest) as u32));
                chain.resample(index, Correction::Exact, context)?;
            }
            for _ in 0..if chain.model.label_layer_count() > 0 { LABEL_ATTEMPTS } else { 0 } {
                let slot = chain.random.sample_index(chain.store.slot_count());
                if chain.model.get_label_layer(&chain.store, slot).is_some() {
                    chain.resample_label(slot, Correction::Exact, context)?;
                }
            }
            Ok(())
        })
    }
}
