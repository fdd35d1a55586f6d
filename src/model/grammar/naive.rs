//! A reference chart: the inside algorithm on the uncompiled rules.

use super::compiled::Grammar;
use super::counts::get_adaptor_factors;
use super::rules::Item;
use super::step::Step;
use crate::model::naive::{LOG_ZERO, Naive, can_be_word, combine_logs};
use crate::model::{ChartMode, Gap, Text, get_symbols};
use crate::store::{Store, yields};
use alloc::vec::Vec;
use libm::log;

struct InsideChart<'a> {
    grammar: &'a Grammar,
    store: &'a Store,
    text: Text<'a>,
    mode: ChartMode,
    cache: Vec<Option<f64>>,
}

impl InsideChart<'_> {
    fn score_sequence(&mut self, items: &[Item], start: usize, end: usize) -> f64 {
        match *items {
            [Item::Category(category)] => {
                let position_count = self.text.len() + 1;
                let index = (usize::from(category) * position_count + start) * position_count + end;
                let weight = self.cache[index].unwrap_or_else(|| self.score_category(category, start, end));
                *self.cache[index].insert(weight)
            }
            [Item::Terminal(symbol)] if self.text.symbols(start, end).eq([symbol]) => 0.0,
            [] | [_] => LOG_ZERO,
            _ => {
                let mode = self.mode;
                let score_split = |middle| match self.score_sequence(&items[..1], start, middle) {
                    LOG_ZERO => LOG_ZERO,
                    first => first + self.score_sequence(&items[1..], middle, end),
                };
                combine_logs(mode, (start + 1..end).map(score_split))
            }
        }
    }

    fn score_category(&mut self, index: u16, start: usize, end: usize) -> f64 {
        let Self { grammar, store, text, mode, .. } = *self;
        let (category, units, rules) = (grammar.category(index), &text.units[start..end], &grammar.rules);
        let score_step = |step| log(grammar.get_step_factor(store, step, text.alphabet));
        let is_cut_around = text.gap(start) != Gap::NoBoundary && text.gap(end) != Gap::NoBoundary;
        if (category.is_word && !can_be_word(text, start, end)) || (category.contains_words && !is_cut_around) {
            return LOG_ZERO;
        } else if category.class != 0 {
            let symbol = units[0].symbol;
            let is_match = units.len() == 1 && category.class & text.alphabet.class(symbol) != 0;
            return if is_match { score_step(Step::Emit { category: index, symbol }) } else { LOG_ZERO };
        }
        let score_rule = |rule| {
            score_step(Step::Rule(rule as u32)) + self.score_sequence(rules.children(&rules.rules[rule]), start, end)
        };
        let derived = combine_logs(mode, rules.find_rules(index).map(score_rule));
        if !category.is_adapted {
            return derived;
        }
        let (id, factors) = (yields::find_yield(store, index, get_symbols(units)), get_adaptor_factors(store, index));
        let reused = log(id.map_or(0.0, |id| grammar.get_reuse_weight(store, id, units)) * factors.normalizer);
        combine_logs(mode, [reused, derived + log(factors.new_table_probability)].into_iter())
    }
}

impl Naive for Grammar {
    fn compute_naive_total(&self, store: &Store, text: Text<'_>, mode: ChartMode) -> f64 {
        let cache = alloc::vec![None; self.rules.categories.len() * (text.len() + 1).pow(2)];
        InsideChart { grammar: self, store, text, mode, cache }.score_category(0, 0, text.len())
    }
}
