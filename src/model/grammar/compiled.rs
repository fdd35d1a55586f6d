//! A grammar with its automata.

use super::automaton::Automaton;
use super::counts::{self, get_counter_index};
use super::expand::{Expander, ListedSymbol};
use super::recursion::Recursion;
use super::rules::{Category, Rules};
use super::simplify::Graph;
use crate::error::Result;
use crate::store::Store;
use crate::util::{Budget, Buffer};

/// An upper bound, on any platform, for the fixed part of an [`Automaton`].
const AUTOMATON_BYTES: u64 = 800;

pub struct Grammar {
    pub rules: Rules,
    /// The start category's automaton, then one for the rules of each adapted category.
    pub(super) automata: Buffer<Automaton>,
    pub(super) listed_symbols: Buffer<ListedSymbol>,
    /// From this counter on, each symbol has one counter per class.
    pub(super) first_symbol_counter: u32,
    pub(super) class_count: u32,
    pub(super) label_layer_count: usize,
}

impl Grammar {
    pub fn compile(mut rules: Rules, budget: &mut Budget) -> Result<Self> {
        rules.sort_and_merge();
        let recursion = Recursion::analyse(&mut rules)?;
        budget.charge(rules.budgeted_bytes() + 3 * AUTOMATON_BYTES)?;
        let (mut expander, mut automata) = (Expander::new(&rules, &recursion), Buffer::default());
        let category_count = rules.categories.len() as u16;
        let adapted = (0..category_count).filter(|&category| rules.categories[usize::from(category)].is_adapted);
        for (category, is_body) in [(0, false)].into_iter().chain(adapted.map(|category| (category, true))) {
            let (edges, state_count) = expander.expand_category(category, is_body)?;
            budget.charge(AUTOMATON_BYTES)?;
            automata.push(Automaton::new(Graph::new(edges, state_count, &rules.categories)?, &rules, budget)?)?;
        }
        let ambiguous = rules.categories.iter().filter(|category| category.is_adapted && !category.is_unambiguous);
        Ok(Self {
            label_layer_count: ambiguous.map(|category| usize::from(category.rank) + 1).max().unwrap_or(0),
            automata,
            listed_symbols: expander.symbols.copy_into_budget(budget)?,
            first_symbol_counter: get_counter_index(category_count, 0) + rules.rules.len() as u32,
            class_count: rules.categories.iter().filter(|category| category.class != 0).count() as u32,
            rules,
        })
    }

    pub(super) fn category(&self, category: u16) -> &Category {
        &self.rules.categories[usize::from(category)]
    }

    pub(super) fn iter_categories(&self) -> impl Iterator<Item = (u16, &Category)> {
        (0..).zip(self.rules.categories.iter())
    }

    pub(super) fn iter_adapted(&self) -> impl Iterator<Item = (u16, &Category)> {
        self.iter_categories().filter(|(_, category)| category.is_adapted)
    }

    /// Each adapted category's name, concentration and discount.
    pub fn iter_adaptors<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = (&'a str, f64, f64)> {
        self.iter_adapted().map(|(category, _)| {
            let concentration = store.get_f64(get_counter_index(category, counts::CONCENTRATION));
            (self.rules.names.get(category.into()), concentration, counts::get_discount(store, category))
        })
    }

    pub(super) fn find_body_automaton(&self, category: u16) -> usize {
        1 + self.iter_adapted().take_while(|&(other, _)| other < category).count()
    }

    pub(super) fn max_over_automata(&self, measure: impl Fn(&Automaton) -> usize) -> usize {
        self.automata.iter().map(measure).max().unwrap_or(0)
    }
}
