//! The probability of each step of a derivation, given frozen counts.

use super::compiled::Grammar;
use super::counts::{Choice, TOTAL, get_adaptor_factors, get_counter_index};
use super::expand::NO_RULE;
use super::step::Step;
use crate::inventory::alphabet::Alphabet;
use crate::store::Store;

impl Grammar {
    /// The choice that `step` makes, if it is a rule or a symbol of a class.
    #[inline(always)]
    pub(super) fn get_choice(&self, step: Step, alphabet: &Alphabet) -> Option<Choice> {
        match step {
            Step::Rule(index) => Some(Choice::from_rule(&self.rules, index as usize)),
            Step::Emit { category, symbol } => {
                let class = self.category(category);
                Some(Choice {
                    counter: self.first_symbol_counter + u32::from(symbol) * self.class_count + u32::from(class.rank),
                    total_counter: get_counter_index(category, TOTAL),
                    prior: class.prior,
                    prior_total: class.prior * alphabet.size(class.class),
                    is_fixed: class.is_fixed,
                })
            }
            _ => None,
        }
    }

    pub fn get_rule_probability(&self, store: &Store, rule: usize) -> f64 {
        Choice::from_rule(&self.rules, rule).get_probability(store)
    }

    /// The probability of `step`. For a reuse, it must still be multiplied by the weight of the yield's tables.
    #[inline(always)]
    pub(super) fn get_step_factor(&self, store: &Store, step: Step, alphabet: &Alphabet) -> f64 {
        match step {
            Step::Open { category, .. } => get_adaptor_factors(store, category).new_table_probability,
            Step::Reuse { category, .. } => get_adaptor_factors(store, category).normalizer,
            _ => self.get_choice(step, alphabet).map_or(1.0, |choice| choice.get_probability(store)),
        }
    }

    /// The step by which an arc's `input` reads `symbol`, if it accepts it.
    #[inline(always)]
    pub(super) fn match_symbol(&self, input: Step, symbol: u16, alphabet: &Alphabet) -> Option<Step> {
        match input {
            Step::Emit { category, .. } if self.category(category).class & alphabet.class(symbol) == 0 => None,
            Step::Emit { category, .. } => Some(Step::Emit { category, symbol }),
            Step::Listed { start, end } => {
                let list = &self.listed_symbols[start as usize..end as usize];
                let rule = list[list.binary_search_by_key(&u32::from(symbol), |entry| entry.symbol).ok()?].rule;
                Some(if rule == NO_RULE { Step::Terminal } else { Step::Rule(rule) })
            }
            _ => None,
        }
    }
}
