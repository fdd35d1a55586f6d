//! Reads out what has been learned. These calls allocate their results outside the memory limit.

use super::Segmenter;
use crate::error::Result;
use crate::inventory::Symbol;
use crate::learner::{Learner, Parameter, with_learner};
use crate::util::Buffer;
use alloc::vec::Vec;

/// A learned word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LexiconEntry {
    /// Its spelling.
    pub symbols: Vec<Symbol>,
    /// The number of its tokens that the model holds.
    pub count: u64,
}

impl Segmenter {
    /// The learned words, most frequent first. Words of over 128 symbols are not stored.
    ///
    /// Chains and committee members are averaged, and a word with less than half a token is omitted.
    /// A particle filter reports its heaviest particle.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let word = [segmenter.symbol("h")?, segmenter.symbol("i")?];
    /// segmenter.seed_word(&word, 3)?;
    /// let lexicon = segmenter.lexicon()?;
    /// assert_eq!((lexicon.len(), &lexicon[0].symbols[..], lexicon[0].count), (1, &word[..], 3));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails.
    pub fn lexicon(&self) -> Result<Vec<LexiconEntry>> {
        let mut entries = Buffer::default();
        let mut add_entry = |ranks: &[u16], count: u64| {
            let symbols = Buffer::collect(ranks.iter().map(|&rank| self.inventory.ranked()[usize::from(rank)]))?;
            entries.push(LexiconEntry { symbols: symbols.into_vec(), count })
        };
        let scale = with_learner!(&self.learner, |learner| learner.visit_words(&mut add_entry))?;
        let mut entries = entries.into_vec();
        entries.sort_unstable_by(|a, b| a.symbols.cmp(&b.symbols));
        entries.dedup_by(|later, first| {
            let is_duplicate = later.symbols == first.symbols;
            first.count += if is_duplicate { later.count } else { 0 };
            is_duplicate
        });
        entries.iter_mut().for_each(|entry| entry.count = (2 * entry.count + scale) / (2 * scale));
        entries.retain(|entry| entry.count > 0 && !entry.symbols.is_empty());
        entries.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.symbols.cmp(&b.symbols)));
        Ok(entries)
    }

    /// Visits the yields of an adaptor grammar. Other models have none.
    #[cfg(feature = "morph")]
    pub(crate) fn visit_yields(&self, visit: &mut crate::model::grammar::export::YieldVisitor<'_>) -> Result<()> {
        let crate::learner::AnyLearner::Grammar(learner) = &self.learner else { return Ok(()) };
        Ok(learner.visit_yields(visit)?)
    }

    /// The symbol that a word with [`deleted`](crate::Word::deleted) set has lost.
    pub fn deleted_symbol(&self) -> Option<Symbol> {
        self.deleted_symbol
    }

    /// The concentrations, discounts, deletion rates and rule probabilities of the first chain or the heaviest particle.
    ///
    /// ```
    /// let segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "bigram")])?)?;
    /// let parameters = segmenter.parameters()?;
    /// assert_eq!((parameters[1].name.as_str(), parameters[1].value), ("alpha1", 100.0));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails.
    pub fn parameters(&self) -> Result<Vec<Parameter>> {
        let mut parameters = Buffer::default();
        with_learner!(&self.learner, |learner| learner.list_parameters(&self.inventory, &mut parameters))?;
        Ok(parameters.into_vec())
    }
}
