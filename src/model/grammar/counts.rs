//! The layout of a grammar's counters, and the distributions that they define.

use super::rules::Rules;
use crate::store::{Counters, Record, Store, Yield};
use crate::util::Fallible;

// The offsets of one category's counters. The rules' counters follow those of all categories.
pub const CUSTOMERS: u32 = 0;
pub const TABLES: u32 = 1;
/// The uses of the category's rules or symbols.
pub const TOTAL: u32 = 2;
pub const CONCENTRATION: u32 = 3;
pub const DISCOUNT: u32 = 5;
const COUNTERS_PER_CATEGORY: usize = 7;

pub fn get_counter_index(category: u16, offset: u32) -> u32 {
    u32::from(category) * COUNTERS_PER_CATEGORY as u32 + offset
}

/// One outcome of a Dirichlet-multinomial.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))] // Gives it the same budgeted size on 32-bit x86.
pub struct Choice {
    pub counter: u32,
    pub total_counter: u32,
    pub prior: f64,
    pub prior_total: f64,
    pub is_fixed: bool,
}

impl Choice {
    #[inline(always)]
    pub fn from_rule(rules: &Rules, index: usize) -> Self {
        let rule = &rules.rules[index];
        let parent = &rules.categories[rule.parent as usize];
        Self {
            counter: get_counter_index(rules.categories.len() as u16, 0) + index as u32,
            total_counter: get_counter_index(rule.parent as u16, TOTAL),
            prior: rule.weight,
            prior_total: parent.prior,
            is_fixed: parent.is_fixed,
        }
    }

    fn compute_probability(&self, count: u32, total: u32) -> f64 {
        let (count, total) = if self.is_fixed { (0, 0) } else { (count, total) };
        (f64::from(count) + self.prior) / (f64::from(total) + self.prior_total)
    }

    #[inline(always)]
    pub fn get_probability(&self, store: &Store) -> f64 {
        self.compute_probability(store.get_counter(self.counter), store.get_counter(self.total_counter))
    }

    /// Counts the outcome, and returns its probability beforehand.
    #[inline(always)]
    pub fn add_outcome(&self, store: &mut Store) -> Fallible<f64> {
        let count = store.increment_counter(self.counter, 1)?;
        Ok(self.compute_probability(count, store.increment_counter(self.total_counter, 1)?))
    }

    /// The inverse of [`add_outcome`](Self::add_outcome), with the same result.
    #[inline(always)]
    pub fn remove_outcome(&self, store: &mut Store) -> Fallible<f64> {
        let count = store.decrement_counter(self.counter, 1)?;
        Ok(self.compute_probability(count, store.decrement_counter(self.total_counter, 1)?))
    }
}

pub fn get_discount(store: &Store, category: u16) -> f64 {
    Counters::<COUNTERS_PER_CATEGORY>::new(store, category.into()).get_f64(DISCOUNT)
}

/// The Pitman-Yor factors of one category's restaurant.
pub struct AdaptorFactors {
    pub new_table_probability: f64,
    /// The reciprocal of the restaurant's total weight.
    pub normalizer: f64,
}

#[inline(always)]
pub fn get_adaptor_factors(store: &Store, category: u16) -> AdaptorFactors {
    let counters = Counters::<COUNTERS_PER_CATEGORY>::new(store, category.into());
    let concentration = counters.get_f64(CONCENTRATION);
    let normalizer = 1.0 / (f64::from(counters.get(CUSTOMERS)) + concentration);
    let new_table_weight = concentration + counters.get_f64(DISCOUNT) * f64::from(counters.get(TABLES));
    AdaptorFactors { new_table_probability: new_table_weight * normalizer, normalizer }
}

pub fn get_yield_weight(store: &Store, record: Record<'_, Yield>) -> f64 {
    f64::from(record.customer_count()) - get_discount(store, record.category()) * f64::from(record.table_count())
}
