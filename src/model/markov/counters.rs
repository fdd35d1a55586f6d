//! The indices of the counters. A hyperparameter takes two, and so does a Bernoulli variable: false, then true.

use crate::store::{Counters, Store};
use crate::util::Fallible;

pub const MAX_DELETION_CONTEXTS: usize = 6;

pub const ALPHA: u32 = 0;
pub const ALPHA1: u32 = 2;
/// The customers of the shared restaurant.
pub const TOKENS: u32 = 4;
pub const SYMBOL_TOTAL: u32 = 5;
pub const STOPS: u32 = 6;
pub const ENDS: u32 = 8;
pub const DELETIONS: u32 = 10;
pub const SYMBOLS: u32 = DELETIONS + 2 * MAX_DELETION_CONTEXTS as u32;

/// The counters that every word's probability depends on.
pub type Totals<'a> = Counters<'a, { DELETIONS as usize }>;

/// A binary variable whose probability is fixed, or learned under a uniform prior.
#[derive(Clone, Copy, Debug)]
pub struct Bernoulli {
    /// The counter of false outcomes. The next counts the true ones.
    pub counter: u32,
    pub fixed_probability: Option<f64>,
}

impl Bernoulli {
    pub fn get_counts(&self, store: &Store) -> [u32; 2] {
        [store.get_counter(self.counter), store.get_counter(self.counter + 1)]
    }

    pub fn get_total(&self, store: &Store) -> u32 {
        self.get_counts(store).into_iter().fold(0, u32::saturating_add)
    }

    pub fn compute_probability(&self, counts: [u32; 2], outcome: bool) -> f64 {
        match self.fixed_probability {
            Some(probability) if outcome => probability,
            Some(probability) => 1.0 - probability,
            None => {
                let counts = counts.map(f64::from);
                (counts[usize::from(outcome)] + 1.0) / (counts[0] + counts[1] + 2.0)
            }
        }
    }

    pub fn get_probability(&self, store: &Store, outcome: bool) -> f64 {
        self.compute_probability(self.get_counts(store), outcome)
    }

    /// Counts `outcome`, and returns its probability beforehand.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add_outcome(&self, store: &mut Store, outcome: bool) -> Fallible<f64> {
        let probability = self.get_probability(store, outcome);
        store.increment_counter(self.counter + u32::from(outcome), 1)?;
        Ok(probability)
    }

    /// The inverse of [`add_outcome`](Self::add_outcome), with the same result.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn remove_outcome(&self, store: &mut Store, outcome: bool) -> Fallible<f64> {
        store.decrement_counter(self.counter + u32::from(outcome), 1)?;
        Ok(self.get_probability(store, outcome))
    }
}
