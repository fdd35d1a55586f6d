//! What every format is given: the words of an entry, and what to show of them.

use segue::{Segmentation, Word};

use crate::input::{Ending, Entry};

/// The words of an entry, or of its start.
#[derive(Clone, Copy, Debug)]
pub struct Answer<'a> {
    /// Their spans index the entry's symbols.
    pub words: &'a [Word],
    /// For each symbol that is answered, the probability that a word starts at it. Empty if the learner gives none.
    pub boundaries: &'a [f32],
    /// How many of the entry's symbols are answered.
    pub symbol_count: usize,
    /// What follows those symbols.
    pub ending: Ending,
}

impl<'a> Answer<'a> {
    /// The answer for the whole of `entry`.
    #[inline]
    pub fn new(entry: &Entry<'_>, Segmentation { words, boundaries, .. }: Segmentation<'a>) -> Self {
        Self { words, boundaries, symbol_count: entry.symbols.len(), ending: entry.ending() }
    }
}

/// What is shown of each word.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The symbol that words can lose, or nothing.
    pub deleted: String,
    /// Whether the formats that have one form of each word restore that symbol.
    pub shows_underlying: bool,
    /// Whether JSON has each word's id.
    pub shows_ids: bool,
    /// Whether JSON says which words are new, that is, neither listed nor taught.
    pub shows_new: bool,
    /// What the other formats put before a new word.
    pub new_mark: String,
}

impl Style {
    /// Whether a word is shown as its symbols alone.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        !self.shows_underlying && self.new_mark.is_empty()
    }

    pub(super) fn spell(&self, entry: &Entry<'_>, word: &Word) -> String {
        let mut text = entry.spell(word.span(), if word.deleted && self.shows_underlying { &self.deleted } else { "" });
        text.insert_str(0, if word.is_known() { "" } else { &self.new_mark });
        text
    }
}
