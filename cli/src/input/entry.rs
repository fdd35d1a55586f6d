//! One entry of a corpus, and the spelling of its words.

use std::ops::Range;

use segue::Symbol;
use segue::notation::join_symbols;

use super::{Corpus, Ending, Interval};

/// An utterance of a [`Corpus`], or its part between two gaps in time.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'c> {
    /// The corpus.
    pub corpus: &'c Corpus,
    /// The entry's index in it.
    pub index: usize,
    /// The symbols, by the corpus's numbers. For a confusion network, the best of each slot.
    pub symbols: &'c [Symbol],
    /// The positions that have a known boundary before them.
    pub boundaries: &'c [u32],
}

impl Corpus {
    /// The entry at `index`, which must be below [`len`](Self::len).
    #[inline]
    pub fn get(&self, index: usize) -> Entry<'_> {
        Entry {
            corpus: self,
            index,
            symbols: &self.symbols[self.get_range(index, |ends| ends.symbols)],
            boundaries: &self.boundaries[self.get_range(index, |ends| ends.boundaries)],
        }
    }

    /// The entries in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<'c> Entry<'c> {
    /// The line on which it starts.
    pub fn line(&self) -> u64 {
        self.corpus.get_line(self.index)
    }

    /// The file and the line, for a message.
    #[cold]
    pub fn format_location(&self) -> String {
        format!("{}, line {}", self.corpus.name(), self.line())
    }

    /// What follows it.
    #[inline]
    pub fn ending(&self) -> Ending {
        self.corpus.ends[self.index + 1].ending
    }

    /// Kaldi's utterance id or CTM's recording, and CTM's channel. What the format lacks is empty.
    #[inline(always)]
    pub fn id_and_channel(&self) -> (&'c str, &'c str) {
        if self.corpus.labels.is_empty() {
            return ("", "");
        }
        self.corpus.labels[self.corpus.get_range(self.index, |ends| ends.labels)].split_once('\t').unwrap_or_default()
    }

    /// Its first `length` symbols.
    pub fn take_prefix(&self, length: usize) -> Self {
        let boundary_count = self.boundaries.partition_point(|&boundary| (boundary as usize) < length);
        Self { symbols: &self.symbols[..length], boundaries: &self.boundaries[..boundary_count], ..*self }
    }

    /// When a span of symbols was spoken, if the format has times.
    pub fn time(&self, span: Range<usize>) -> Option<Interval> {
        let times = self.corpus.times.get(self.corpus.get_range(self.index, |ends| ends.symbols))?.get(span)?;
        Some(Interval { start: times.first()?.start, end: times.last()?.end })
    }

    /// The alternatives, their posteriors and the slot ends, if it is a confusion network with at least one slot.
    #[inline]
    pub fn network(&self) -> Option<(&'c [Symbol], &'c [f32], &'c [u32])> {
        let alternatives = &self.corpus.alternatives;
        let start = *alternatives.starts.get(self.index)?;
        let slot_ends = alternatives.slot_ends.get(self.corpus.get_range(self.index, |ends| ends.symbols))?;
        let range = start..start + *slot_ends.last()? as usize;
        Some((&alternatives.symbols[range.clone()], &alternatives.posteriors[range], slot_ends))
    }

    /// The names of a span of symbols.
    #[inline]
    pub fn names(&self, span: Range<usize>) -> impl Iterator<Item = &'c str> + use<'c> {
        let names = self.corpus.names();
        self.symbols[span].iter().map(|&symbol| names.get(symbol.into()).0)
    }

    /// Whether each word's spelling is the concatenation of its names.
    #[inline]
    pub fn has_plain_spelling(&self) -> bool {
        self.corpus.blanks.is_empty()
            && (self.corpus.tokenizer.is_unspaced() || !self.corpus.names().has_adjacent_integers(self.symbols))
    }

    /// The spelling of the word at `span`, followed by `suffix`, which is a symbol's name or empty.
    pub fn spell(&self, span: Range<usize>, suffix: &str) -> String {
        let Corpus { blanks, tokenizer, .. } = self.corpus;
        let symbols = self.symbols[span].iter().filter(|symbol| !blanks.contains(symbol));
        let names = symbols
            .map(|&symbol| self.corpus.names().get(symbol.into()).0)
            .chain(Some(suffix).filter(|name| !name.is_empty()));
        // The digits of unspaced text are characters, as in `2024`.
        if tokenizer.is_unspaced() { names.collect() } else { join_symbols(names).collect() }
    }

    /// The spans between its known boundaries.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<'c> {
        let inner = self.boundaries.iter().map(|&boundary| boundary as usize);
        let spans = [0].into_iter().chain(inner.clone()).zip(inner.chain([self.symbols.len()]));
        spans.map(|(start, end)| start..end).filter(|span| !span.is_empty())
    }
}
