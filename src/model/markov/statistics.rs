//! The sufficient statistics of the unigram and bigram models.

use super::counters::{
    ALPHA, ALPHA1, Bernoulli, ENDS, MAX_DELETION_CONTEXTS, STOPS, SYMBOL_TOTAL, SYMBOLS, TOKENS, Totals,
};
use super::parameters::Markov;
use crate::inventory::alphabet::{ANY, Alphabet};
use crate::model::{Factor, Franchise, SufficientStatistics, ln_rising};
use crate::store::{Node, ROOT, Store, Table};
use libm::log;

impl Bernoulli {
    fn compute_log_probability(&self, store: &Store) -> f64 {
        let [false_count, true_count] = self.get_counts(store);
        let term = |count, probability| if count == 0 { 0.0 } else { f64::from(count) * log(probability) };
        match self.fixed_probability {
            Some(probability) => term(true_count, probability) + term(false_count, 1.0 - probability),
            None => ln_rising(1.0, false_count) + ln_rising(1.0, true_count) - ln_rising(2.0, self.get_total(store)),
        }
    }
}

impl Markov {
    fn compute_generator_log_probability(&self, store: &Store, alphabet: &Alphabet) -> f64 {
        let (totals, size) = (Totals::new(store, 0), alphabet.size(ANY));
        let (prior, symbol_total) = (self.get_prior(totals, alphabet).0, totals.get(SYMBOL_TOTAL));
        let counts = (0..alphabet.len() as u32).map(|symbol| store.get_counter(SYMBOLS + symbol));
        let symbols: f64 = counts.map(|count| ln_rising(prior, count)).sum();
        if self.is_joint() {
            let stops = totals.get(STOPS + 1);
            let edges = if self.generates_edge() { totals.get(ENDS + 1) } else { 0 };
            let total = symbol_total.saturating_add(stops).saturating_add(edges);
            return symbols + ln_rising(prior, stops) + ln_rising(prior, edges) - ln_rising(1.0, total);
        }
        let uniform = -f64::from(symbol_total) * log(size);
        let symbols = if self.stop.is_some() { uniform } else { symbols - ln_rising(size, symbol_total) };
        self.stop().compute_log_probability(store) + symbols
    }
}

impl SufficientStatistics for Markov {
    fn visit_factors(&self, store: &Store, alphabet: &Alphabet, visit: &mut dyn FnMut(Factor<'_>)) {
        let mut choices = self.compute_generator_log_probability(store, alphabet);
        if !self.generates_edge() {
            choices += self.end().compute_log_probability(store);
        }
        if let Some(deletion) = self.deletion() {
            let variables = (0..MAX_DELETION_CONTEXTS).map(|context| deletion.get_variable(context));
            choices += variables.map(|variable| variable.compute_log_probability(store)).sum::<f64>();
        }
        visit(Factor::Choices(choices));
        for concentration_counter in [ALPHA].into_iter().chain(self.is_bigram().then_some(ALPHA1)) {
            let mut franchise = Franchise { concentration_counter, ..Franchise::default() };
            let is_shared = concentration_counter == ALPHA;
            if is_shared {
                franchise.restaurant_sizes.add_count(store.get_counter(TOKENS));
                franchise.collapsed_dish = self.end.map(|base| (store.get(ROOT).customer_count(), base));
            } else {
                let contexts = store.records::<Node>().chain([store.get(ROOT)]);
                contexts.for_each(|node| franchise.restaurant_sizes.add_count(node.follower_count()));
            }
            for table in store.records::<Table>() {
                if store.get(table.dish()).is::<Node>() == is_shared && !self.is_collapsed(table.dish().cast()) {
                    franchise.table_sizes.add_count(table.size());
                }
            }
            visit(Factor::Seating(&franchise));
        }
    }
}
