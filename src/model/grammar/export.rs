//! The yields that decoding can reuse, for a decoder that does without the store.

use super::compiled::Grammar;
use super::counts::{get_adaptor_factors, get_yield_weight};
use super::cuts::choose_table;
use crate::model::ChartMode;
use crate::store::{Store, Yield, trie};
use crate::util::{Fallible, Random};

/// Receives a category's name, a yield's ranks, the probability of reusing it, and a bit for each position where a word
/// starts in its largest table. An empty yield stands for a new table.
pub type YieldVisitor<'a> = dyn FnMut(&str, &[u16], f64, u128) -> Fallible + 'a;

impl Grammar {
    pub fn visit_yields(&self, store: &Store, visit: &mut YieldVisitor<'_>) -> Fallible {
        let get_name = |category: u16| self.rules.names.get(category.into());
        for (category, _) in self.iter_adapted() {
            visit(get_name(category), &[], get_adaptor_factors(store, category).new_table_probability, 0)?;
        }
        for record in store.records::<Yield>().filter(|record| record.length() as usize <= trie::MAX_WORD_LENGTH) {
            let (spelling, category) = (trie::read_spelling(store, record.node()), record.category());
            let table = choose_table(store, record.id, ChartMode::Best, &mut Random::new(0, 0));
            let probability = get_yield_weight(store, record) * get_adaptor_factors(store, category).normalizer;
            visit(get_name(category), &spelling, probability, 1 | self.get_inner_starts(store, table))?;
        }
        Ok(())
    }
}
