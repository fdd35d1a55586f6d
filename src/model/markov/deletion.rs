//! A word-final symbol that is sometimes not pronounced (Börschinger 2014, chapter 6).
//!
//! The context is read from the neighbouring symbols, regardless of word boundaries. So the probability of a deletion
//! depends only on the position, and the chart stays linear.

use super::counters::{Bernoulli, DELETIONS, MAX_DELETION_CONTEXTS};
use crate::config::DeletionContext;
use crate::model::Text;

#[derive(Clone, Copy, Debug)]
pub struct Deletion {
    pub symbol: u16,
    pub context: DeletionContext,
    /// Fixed rates, in the order of the context's names. `None` learns them.
    pub rates: Option<[f64; MAX_DELETION_CONTEXTS]>,
}

impl Deletion {
    pub fn get_variable(&self, context: usize) -> Bernoulli {
        Bernoulli { counter: DELETIONS + 2 * context as u32, fixed_probability: self.rates.map(|rates| rates[context]) }
    }

    /// The variable for a word that ends at `end`, if its underlying form ends in the deletable symbol.
    pub fn find_variable(&self, text: Text<'_>, end: usize, deleted: bool) -> Option<Bernoulli> {
        if !deleted && text.units[end - 1].symbol != self.symbol {
            return None;
        }
        let is_vowel_at = |position: usize| text.units.get(position).map(|unit| text.alphabet.is_vowel(unit.symbol));
        let right = is_vowel_at(end).map_or(2, usize::from);
        let left = is_vowel_at(end.wrapping_sub(if deleted { 1 } else { 2 })).map_or(0, usize::from);
        Some(self.get_variable(match self.context {
            DeletionContext::Uniform => 0,
            DeletionContext::Right => right,
            DeletionContext::LeftRight => 3 * left + right,
        }))
    }
}
