//! Where a learner writes its words.

use crate::util::Buffer;
use core::num::NonZeroU32;
use core::ops::Range;

const NO_CONFIDENCE: f32 = -1.0;

/// A word of a [`Segmentation`](crate::Segmentation). Its span indexes the host's own input, pauses included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Word {
    /// The position of its first symbol.
    pub start: u32,
    /// One past the position of its last symbol.
    pub end: u32,
    pub(crate) confidence: f32,
    pub(crate) id: Option<NonZeroU32>,
    pub(crate) is_known: bool,
    /// Whether its underlying form has one more symbol, the config's `delete`, that was not pronounced.
    pub deleted: bool,
}

impl Word {
    pub(crate) fn new(start: u32, end: u32, confidence: Option<f32>, deleted: bool) -> Self {
        Self { start, end, confidence: confidence.unwrap_or(NO_CONFIDENCE), id: None, is_known: false, deleted }
    }

    /// Its part of the input.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The probability that exactly this span is a word, if the learner gives one: see the `confidence` option.
    pub fn confidence(&self) -> Option<f32> {
        (self.confidence >= 0.0).then_some(self.confidence)
    }

    /// A number from 1 up that the word's pronunciation variants share, and that no other word ever gets.
    ///
    /// `None` if the `word-ids` option is off, or if a call that does not learn finds a word that has no id yet.
    pub fn id(&self) -> Option<u32> {
        self.id.map(NonZeroU32::get)
    }

    /// Whether it is a word that was listed or taught, and not a new one. It needs the `word-ids` option.
    pub fn is_known(&self) -> bool {
        self.is_known
    }
}

/// Appends the answer for one input to that of its utterance. The segmenter has reserved the capacity, so nothing
/// here can fail. Positions count the input's units.
pub struct Output<'a> {
    words: &'a mut Buffer<Word>,
    boundaries: &'a mut Buffer<f32>,
    /// The input's positions in the utterance.
    span: Range<u32>,
    boundary_offset: usize,
    /// The position in the utterance at which the next word starts.
    next_start: u32,
}

impl<'a> Output<'a> {
    /// `offset` is the index in `boundaries` of the utterance's first symbol.
    pub fn new(words: &'a mut Buffer<Word>, boundaries: &'a mut Buffer<f32>, span: Range<u32>, offset: usize) -> Self {
        Self { words, boundaries, next_start: span.start, span, boundary_offset: offset }
    }

    /// The number of units that the words so far cover.
    pub fn position(&self) -> usize {
        (self.next_start - self.span.start) as usize
    }

    /// Adds the word from [`position`](Self::position) to `end`.
    pub fn push_word(&mut self, end: usize, confidence: Option<f32>) {
        self.push_word_with_deletion(end, confidence, false);
    }

    #[inline]
    pub fn push_word_with_deletion(&mut self, end: usize, confidence: Option<f32>, deleted: bool) {
        let end = self.span.start + end as u32;
        debug_assert!(self.next_start < end && end <= self.span.end, "a word must be a non-empty part of the input");
        let _ = self.words.push(Word::new(core::mem::replace(&mut self.next_start, end), end, confidence, deleted));
    }

    /// Adds words without confidences, given each one's end and whether it has a deletion.
    #[inline]
    pub fn extend_words(&mut self, words: impl Iterator<Item = (u32, bool)>) {
        let (buffer, offset) = (&mut *self.words, self.span.start);
        self.next_start = words.fold(self.next_start, |start, (end, deleted)| {
            let _ = buffer.push(Word::new(start, offset + end, None, deleted));
            offset + end
        });
    }

    /// For each unit, the probability that a word starts at it: until written, 1 for the first and 0 for the others.
    pub fn boundaries_mut(&mut self) -> &mut [f32] {
        let [start, end] = [self.span.start, self.span.end].map(|position| self.boundary_offset + position as usize);
        if self.boundaries.len() < end {
            let _ = self.boundaries.grow_to(end, 0.0);
            self.boundaries[start] = 1.0;
        }
        &mut self.boundaries[start..end]
    }
}
