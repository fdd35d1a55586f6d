//! Validates a loaded learner, so that no later call can panic or loop. The time is linear in the state of each chain or
//! distinct particle.

use super::{Bayesian, ConfigurableModel};
use crate::inference::{AnyMethod, Chain, History, InferenceMethod, InferenceOptions, State, with_method};
use crate::inventory::Alphabet;
use crate::store::Region;
use crate::store::audit::{Audit, AuditResult, ensure};

impl<M: ConfigurableModel> Bayesian<M> {
    pub(super) fn audit(&mut self, alphabet: &Alphabet) -> AuditResult {
        let State { chains, history, options, needs_eviction } = &mut self.state;
        ensure(*needs_eviction || history.find_first_retained(0) == history.first, "the window is too long")?;
        for chain in chains.iter() {
            let mut random = chain.random.clone();
            ensure((0..8).any(|_| random.sample_index(u32::MAX) != 0), "the random state is zero")?;
            ensure(chain.pending_steps <= options.step_count, "too many steps are pending")?;
        }
        if let AnyMethod::Particles(filter) = &mut self.method {
            filter.states.audit(&mut chains[0].store)?;
        }
        let mut result = Ok(());
        with_method!(&mut self.method, |method| method.visit_hypotheses(chains, &mut |chain, _| {
            result = result.and_then(|()| chain.audit(history, alphabet, options));
            Ok(())
        }))?;
        #[cfg(feature = "research")]
        if let (AnyMethod::Batch(_), Ok(())) = (&self.method, result) {
            let has_evicted = chains.iter().any(|chain| history.get_oldest_index(&chain.store) > 0);
            ensure(!*needs_eviction && !has_evicted, "a batch sampler has evicted utterances")?;
        }
        result
    }
}

impl<M: ConfigurableModel> Chain<M> {
    fn audit(&self, history: &History, alphabet: &Alphabet, options: &InferenceOptions) -> AuditResult {
        let Self { model, store, .. } = self;
        let mut audit = Audit::new(store, alphabet.len())?;
        model.audit_tables(&mut audit, alphabet)?;
        let (oldest, mut count) = (history.get_oldest_index(store), 0);
        for index in oldest..history.end() {
            if let Some(analysis) = history.get_analysis(store, index) {
                model.audit_analysis(&mut audit, history.get_text(index, alphabet), analysis)?;
                count += 1;
            }
        }
        let analyses = store.cells(Region::Window).iter().filter(|&&analysis| analysis != 0);
        ensure(oldest <= history.end() && analyses.count() == count, "the window does not match the history")?;
        if (oldest > 0 || options.is_windowless) && !options.forget {
            model.audit_evicted_counts(&mut audit)?;
        }
        audit.finish()
    }
}
