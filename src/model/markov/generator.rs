//! The base distribution over spellings, which draws symbols until it stops.
//!
//! By default stopping is a Bernoulli variable of its own (Börschinger 2014). Under the possible-word constraint it is
//! not drawn until the word has a vowel. The *joint* generator is dpseg's: the symbols, the stop and the bigram model's
//! edge are outcomes of one Dirichlet-multinomial, whose prior has a total weight of 1.

use super::counters::{ENDS, STOPS, SYMBOL_TOTAL, SYMBOLS, Totals};
use super::parameters::Markov;
use crate::inventory::alphabet::{ANY, Alphabet};
use crate::model::ChartMode;
use crate::store::{Region, Store};
use crate::util::{Fallible, Weight, Wide};

/// The generator with frozen counts. Its probabilities are tempered unless stated otherwise.
#[derive(Clone, Copy)]
pub struct FrozenGenerator<'a> {
    symbol_counts: &'a [u32],
    prior: f64,
    normalizer: f64,
    /// `None` without the constraint, when every symbol counts as a vowel.
    vowels: Option<&'a Alphabet>,
    mode: ChartMode,
    pub stop_probability: f64,
    pub continue_probability: f64,
}

impl<'a> FrozenGenerator<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(model: &Markov, store: &'a Store, alphabet: &'a Alphabet, mode: ChartMode) -> Self {
        let totals = Totals::new(store, 0);
        let (symbol_counts, total) = match model.stop {
            Some(_) => (&[][..], 0),
            None => (store.cells(Region::Counters).get(SYMBOLS as usize..).unwrap_or(&[]), totals.get(SYMBOL_TOTAL)),
        };
        let (prior, other_weight) = model.get_prior(totals, alphabet);
        let (normalizer, vowels) = (1.0 / (f64::from(total) + other_weight), model.needs_vowel.then_some(alphabet));
        let stop = match model.is_joint() {
            true => (f64::from(totals.get(STOPS + 1)) + prior) * normalizer,
            false => model.stop().compute_probability(totals.get_pair(STOPS), true),
        };
        let continue_probability = mode.temper(if model.is_joint() { 1.0 } else { 1.0 - stop });
        Self {
            symbol_counts,
            prior,
            normalizer,
            vowels,
            mode,
            stop_probability: mode.temper(stop),
            continue_probability,
        }
    }

    /// The untempered probability of a multinomial outcome that has occurred `count` times.
    pub fn compute_outcome_probability(&self, count: u32) -> f64 {
        (f64::from(count) + self.prior) * self.normalizer
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_symbol_probability(&self, symbol: u16) -> f64 {
        self.mode.temper(self.compute_outcome_probability(*self.symbol_counts.get(usize::from(symbol)).unwrap_or(&0)))
    }

    pub fn is_vowel(&self, symbol: u16) -> bool {
        self.vowels.is_none_or(|alphabet| alphabet.is_vowel(symbol))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn compute_spelling_probability<W: Weight>(&self, symbols: impl Iterator<Item = u16>) -> W {
        let (mut probability, mut continue_factor, mut stop_factor) = (W::ONE, 1.0, 0.0);
        for symbol in symbols {
            probability = probability * (self.get_symbol_probability(symbol) * continue_factor);
            if self.is_vowel(symbol) {
                (continue_factor, stop_factor) = (self.continue_probability, self.stop_probability);
            }
        }
        probability * stop_factor
    }
}

impl Markov {
    /// Returns each symbol's prior weight, and the multinomial's total weight apart from the symbol counts.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_prior(&self, totals: Totals<'_>, alphabet: &Alphabet) -> (f64, f64) {
        if !self.is_joint() {
            return (1.0, alphabet.size(ANY));
        }
        let edge_count = if self.generates_edge() { totals.get(ENDS + 1) } else { 0 };
        (1.0 / (alphabet.size(ANY) + 1.0), 1.0 + f64::from(totals.get(STOPS + 1)) + f64::from(edge_count))
    }

    /// Adds a spelling to the counts, or removes it. Returns its exact probability, in which each draw is conditioned
    /// on the earlier ones.
    pub fn count_spelling(
        &self,
        store: &mut Store,
        alphabet: &Alphabet,
        symbols: impl Iterator<Item = u16>,
        is_adding: bool,
    ) -> Fallible<Wide> {
        let update = |store: &mut Store, counter, amount| match is_adding {
            true => store.increment_counter(counter, amount),
            false => store.decrement_counter(counter, amount),
        };
        // The totals are written once, at the end. This is a total's value without the current draw.
        let adjust =
            |total: u32, done: u32| if is_adding { total.saturating_add(done) } else { total.saturating_sub(done + 1) };
        let totals = Totals::new(store, 0);
        let (prior, other_weight) = self.get_prior(totals, alphabet);
        let (symbol_total, [continue_total, stop_total]) = (totals.get(SYMBOL_TOTAL), totals.get_pair(STOPS));
        let (mut probability, mut length, mut continue_count, mut has_vowel) = (Wide::ONE, 0, 0, false);
        for symbol in symbols {
            let count = update(store, SYMBOLS + u32::from(symbol), 1)?;
            let (count, total) = if self.stop.is_some() { (0, 0) } else { (count, adjust(symbol_total, length)) };
            probability *= (f64::from(count) + prior) / (f64::from(total) + other_weight);
            if has_vowel && !self.is_joint() {
                let counts = [adjust(continue_total, continue_count), stop_total];
                probability *= self.stop().compute_probability(counts, false);
            }
            (length, continue_count) = (length + 1, continue_count + u32::from(has_vowel));
            has_vowel = has_vowel || !self.needs_vowel || alphabet.is_vowel(symbol);
        }
        update(store, SYMBOL_TOTAL, length)?;
        update(store, STOPS, continue_count)?;
        let get_stop = |store: &Store| FrozenGenerator::new(self, store, alphabet, ChartMode::SAMPLES).stop_probability;
        let before = is_adding.then(|| get_stop(store));
        update(store, STOPS + 1, 1)?;
        Ok(probability * before.unwrap_or_else(|| get_stop(store)))
    }
}
