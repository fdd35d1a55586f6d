//! Runs the batch samplers, and reads a sampler's state.

use super::Segmenter;
use crate::error::{Result, error};
use crate::learner::{AnyLearner, Hypothesis, Learner, Sampler, with_learner};
use alloc::vec::Vec;

fn get_sampler(learner: &mut AnyLearner) -> Result<&mut dyn Sampler> {
    with_learner!(learner, |learner| learner.as_sampler()).ok_or_else(|| {
        error!(Config, "this learner is not a sampler: choose unigram, bigram or a grammar as the model")
    })
}

impl Segmenter {
    /// The number of sweeps that a batch learner has still to run. Each push restarts the count. Zero for other learners.
    pub fn sweeps_left(&self) -> u32 {
        with_learner!(&self.learner, |learner| learner.count_remaining_sweeps())
    }

    /// Runs one sweep of every chain, if any is left.
    ///
    /// ```
    /// let config = segue::Config::from_pairs([("learner", "blocked"), ("sweeps", "50"), ("alpha", "1")])?;
    /// let mut segmenter = segue::Segmenter::new(&config)?;
    /// let mut spell = |text: &str| text.split(' ').map(|name| segmenter.symbol(name)).collect::<segue::Result<Vec<_>>>();
    /// let corpus = [spell("s i i t")?, spell("s i")?, spell("i t")?, spell("i t s i")?, spell("s i")?];
    /// for utterance in &corpus {
    ///     segmenter.push(utterance)?;
    /// }
    /// while segmenter.sweeps_left() > 0 {
    ///     segmenter.sweep()?;
    /// }
    /// assert_eq!(segmenter.revise(0, &corpus[0])?.words[0].span(), 0..2);
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`MemoryLimit`](crate::ErrorKind::MemoryLimit) if the lexicon does not fit, and
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory). A sweep that fails keeps the moves that it made.
    pub fn sweep(&mut self) -> Result<()> {
        Ok(get_sampler(&mut self.learner).map_or(Ok(()), |sampler| sampler.run_sweep(&self.inventory))?)
    }

    /// The natural logarithm of the joint probability of the state: the words learned, and their seating.
    /// It is the weighted mean over particles or chains, and takes time in proportion to the state.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the learner is not one of the Bayesian models.
    pub fn log_probability(&mut self) -> Result<f64> {
        Ok(get_sampler(&mut self.learner)?.compute_log_probability(&self.inventory)?)
    }

    /// The current analysis of the window by each distinct particle, or by each chain.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the learner is not one of the Bayesian models, and
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn hypotheses(&mut self) -> Result<Vec<Hypothesis>> {
        Ok(get_sampler(&mut self.learner)?.list_hypotheses()?.into_vec())
    }
}
