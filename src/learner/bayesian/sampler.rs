//! Batch sweeps, and the state of the chains or particles.

use super::answer::iter_word_ends;
use super::{Bayesian, ConfigurableModel};
use crate::inference::{AnyMethod, InferenceMethod, State, with_method};
use crate::inventory::Inventory;
use crate::learner::{Hypothesis, Sampler};
use crate::util::{Buffer, Fallible};

impl<M: ConfigurableModel> Sampler for Bayesian<M> {
    fn run_sweep(&mut self, inventory: &Inventory) -> Fallible {
        let AnyMethod::Batch(batch) = &mut self.method else { return Ok(()) };
        batch.run_sweep(&mut self.state, &inventory.alphabet)
    }

    fn compute_log_probability(&mut self, inventory: &Inventory) -> Fallible<f64> {
        let (chains, mut mean) = (&mut self.state.chains, 0.0);
        with_method!(&mut self.method, |method| method.visit_hypotheses(chains, &mut |chain, weight| {
            mean += weight * chain.model.compute_log_probability(&chain.store, &inventory.alphabet);
            Ok(())
        }))?;
        Ok(mean)
    }

    fn list_hypotheses(&mut self) -> Fallible<Buffer<Hypothesis>> {
        let (State { chains, history, .. }, mut hypotheses) = (&mut self.state, Buffer::default());
        with_method!(&mut self.method, |method| method.visit_hypotheses(chains, &mut |chain, weight| {
            let mut words = Buffer::default();
            for index in history.first..history.end() {
                let mut cuts = Buffer::default();
                chain.write_cuts(history, index, &mut cuts)?;
                words.push(Buffer::collect(iter_word_ends(&cuts))?.into_vec())?;
            }
            hypotheses.push(Hypothesis { weight, words: words.into_vec() })
        }))?;
        Ok(hypotheses)
    }
}
