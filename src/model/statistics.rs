//! The sufficient statistics of a state, for its probability and for hyperparameter inference.

use crate::inventory::alphabet::Alphabet;
use crate::store::Store;
use libm::{lgamma, log};

/// Counts below this have a bin each. A larger count shares a bin with those within 1/64 of it, and is approximated by
/// the bin's mean, so a histogram needs no allocation.
const EXACT_BINS: u32 = 128;
const BINS_PER_OCTAVE: u32 = 64;

#[derive(Default)]
pub struct Histogram {
    /// The number of counts in each bin, and their sum.
    bins: heapless::Vec<(u32, u32), { (EXACT_BINS + 25 * BINS_PER_OCTAVE) as usize }>,
}

impl Histogram {
    pub fn add_count(&mut self, count: u32) {
        let shift = (count / EXACT_BINS).checked_ilog2().map_or(0, |octave| octave + 1);
        let bin = (shift * BINS_PER_OCTAVE + (count >> shift)) as usize;
        self.bins.extend(core::iter::repeat_n((0, 0), (bin + 1).saturating_sub(self.bins.len())));
        self.bins[bin] = (self.bins[bin].0 + 1, self.bins[bin].1.saturating_add(count));
    }

    /// The sum over all counts n of ln Γ(n + `shift`) − ln Γ(`base`).
    fn sum_ln_gamma(&self, shift: f64, base: f64) -> f64 {
        let (base, bins) = (lgamma(base), self.bins.iter().filter(|bin| bin.0 > 0));
        bins.map(|&(size, sum)| f64::from(size) * (lgamma(f64::from(sum) / f64::from(size) + shift) - base)).sum()
    }
}

/// The restaurants that share one concentration and one discount.
#[derive(Default)]
pub struct Franchise {
    pub concentration_counter: u32,
    /// A franchise with a discount has a single restaurant.
    pub discount_counter: Option<u32>,
    pub table_sizes: Histogram,
    pub restaurant_sizes: Histogram,
    /// The customer count and the base probability of a dish whose seating is marginalized out.
    pub collapsed_dish: Option<(u32, f64)>,
}

impl Franchise {
    pub fn get_hyperparameters(&self, store: &Store) -> (f64, f64) {
        (store.get_f64(self.concentration_counter), self.discount_counter.map_or(0.0, |counter| store.get_f64(counter)))
    }

    pub fn compute_log_probability(&self, concentration: f64, discount: f64) -> f64 {
        let table_count: f64 = self.table_sizes.bins.iter().map(|bin| f64::from(bin.0)).sum();
        let ratio = concentration / discount;
        // For a huge ratio, subtracting the two ln Γ would cancel every digit. A discount of -0 makes it negative.
        let new_tables = if ratio.abs() > 1e10 {
            table_count * log(concentration)
        } else {
            table_count * log(discount) + lgamma(ratio + table_count) - lgamma(ratio)
        };
        let collapsed = self.collapsed_dish.map_or(0.0, |(count, base)| ln_rising(concentration * base, count));
        new_tables + collapsed + self.table_sizes.sum_ln_gamma(-discount, 1.0 - discount)
            - self.restaurant_sizes.sum_ln_gamma(concentration, concentration)
    }
}

/// The logarithm of the rising factorial x (x + 1) … (x + `count` − 1).
pub fn ln_rising(x: f64, count: u32) -> f64 {
    if count == 0 { 0.0 } else { lgamma(x + f64::from(count)) - lgamma(x) }
}

pub enum Factor<'a> {
    Seating(&'a Franchise),
    /// The log-probability of choices that do not depend on an inferred hyperparameter.
    Choices(f64),
}

pub trait SufficientStatistics {
    fn visit_factors(&self, store: &Store, alphabet: &Alphabet, visit: &mut dyn FnMut(Factor<'_>));

    /// The joint log-probability of everything in `store`.
    fn compute_log_probability(&self, store: &Store, alphabet: &Alphabet) -> f64 {
        let mut sum = 0.0;
        self.visit_factors(store, alphabet, &mut |factor| match factor {
            Factor::Choices(log_probability) => sum += log_probability,
            Factor::Seating(franchise) => {
                let (concentration, discount) = franchise.get_hyperparameters(store);
                sum += franchise.compute_log_probability(concentration, discount);
            }
        });
        sum
    }
}
