//! The sufficient statistics of a grammar.

use super::compiled::Grammar;
use super::counts::{self, get_counter_index};
use super::step::Step;
use crate::inventory::alphabet::Alphabet;
use crate::model::{Factor, Franchise, SufficientStatistics, ln_rising};
use crate::store::{Store, Table};

impl SufficientStatistics for Grammar {
    fn visit_factors(&self, store: &Store, alphabet: &Alphabet, visit: &mut dyn FnMut(Factor<'_>)) {
        for (index, category) in self.iter_categories() {
            let symbol_count = if category.class == 0 { 0 } else { alphabet.len() };
            let emissions = (0..symbol_count).map(|symbol| Step::Emit { category: index, symbol: symbol as u16 });
            let steps = self.rules.find_rules(index).map(|rule| Step::Rule(rule as u32)).chain(emissions);
            let (mut numerator, mut denominator) = (0.0, 0.0);
            for choice in steps.filter_map(|step| self.get_choice(step, alphabet)) {
                let count = store.get_counter(choice.counter);
                if choice.is_fixed {
                    numerator += f64::from(count) * libm::log(choice.get_probability(store));
                } else {
                    numerator += ln_rising(choice.prior, count);
                    denominator = ln_rising(choice.prior_total, store.get_counter(choice.total_counter));
                }
            }
            visit(Factor::Choices(numerator - denominator));
            if category.is_adapted {
                let mut franchise = Franchise {
                    concentration_counter: get_counter_index(index, counts::CONCENTRATION),
                    discount_counter: Some(get_counter_index(index, counts::DISCOUNT)),
                    ..Franchise::default()
                };
                franchise.restaurant_sizes.add_count(store.get_counter(get_counter_index(index, counts::CUSTOMERS)));
                let tables = store.records::<Table>().filter(|table| table.category_bits() as u16 == index);
                tables.for_each(|table| franchise.table_sizes.add_count(table.size()));
                visit(Factor::Seating(&franchise));
            }
        }
    }
}
