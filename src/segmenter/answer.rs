//! The buffers in which an utterance's answer is assembled from those of its phrases.

use super::input::iter_origins;
use crate::error::Result;
use crate::learner::{AnyScratch, Input, Output, Unit, Word, split_at_boundaries};
use crate::util::{AllocError, Budget, Buffer, Fallible};

/// The answer for one utterance. It borrows from the segmenter until the next call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segmentation<'a> {
    /// The words, in order. They cover every symbol but the pauses.
    pub words: &'a [Word],
    /// For each symbol of the input, the probability that a word starts at it; 0 for a pause.
    /// Empty if the learner gives no confidences.
    pub boundaries: &'a [f32],
}

/// One thread's scratch space for [`Segmenter::segment_with`](crate::Segmenter::segment_with).
pub struct Workspace {
    pub(super) scratch: AnyScratch,
    pub(super) units: Buffer<Unit>,
    pub(super) answer: Answer,
    /// The best symbols of a confusion network.
    #[cfg(feature = "identity")]
    pub(super) one_best: Buffer<crate::Symbol>,
}

impl core::fmt::Debug for Workspace {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Workspace").finish_non_exhaustive()
    }
}

impl Workspace {
    pub(super) fn new(scratch: AnyScratch, max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        let (words, boundaries) = (budget.buffer(max_length)?, budget.buffer(max_length)?);
        Ok(Self {
            scratch,
            units: budget.buffer(max_length)?,
            answer: Answer { words, boundaries, ..Answer::default() },
            #[cfg(feature = "identity")]
            one_best: Buffer::default(),
        })
    }
}

/// Reserves `additional` items. Past its share of the memory limit, `buffer` grows outside the limit.
pub fn reserve_unbounded<T>(buffer: &mut Buffer<T>, additional: usize) -> Fallible {
    match buffer.reserve(additional) {
        Err(AllocError::Limit) => buffer.reserve_exact(additional.max(buffer.len())),
        result => result,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub word_count: usize,
    pub symbol_count: usize,
}

/// The committed words of the live utterance, and after them the answer of the current call.
#[derive(Default)]
pub struct Answer {
    pub words: Buffer<Word>,
    /// It ends with the last input that has probabilities, until the answer is finished.
    pub boundaries: Buffer<f32>,
    pub has_confidence: bool,
    pub committed: Mark,
    /// Where the current utterance starts.
    start: Mark,
}

impl Answer {
    /// Starts on an utterance of `length` symbols, and reserves all that its answer can take.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn begin(&mut self, length: usize, is_live: bool) -> Fallible {
        self.truncate(self.committed);
        self.start = if is_live { Mark::default() } else { self.committed };
        let end = self.start.symbol_count + length;
        reserve_unbounded(&mut self.words, end - self.committed.symbol_count)?;
        let missing = end - self.boundaries.len();
        reserve_unbounded(&mut self.boundaries, missing)
    }

    /// The words that the current call has added.
    #[cfg(feature = "identity")]
    pub fn get_new_words(&mut self) -> &mut [Word] {
        &mut self.words[self.committed.word_count..]
    }

    /// The mark after the words so far, which cover `position` symbols of the current utterance.
    pub fn get_mark(&self, position: usize) -> Mark {
        Mark { word_count: self.words.len(), symbol_count: self.start.symbol_count + position }
    }

    pub fn truncate(&mut self, mark: Mark) {
        self.words.truncate(mark.word_count);
        self.boundaries.truncate(mark.symbol_count);
    }

    /// Appends the words that `run` writes for `input`, which is at `start` in its utterance. Returns the number of
    /// symbols that they cover: all, unless the input is open. After a failure the answer is as before.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn append_words<T>(
        &mut self,
        input: Input<'_>,
        start: usize,
        run: impl FnOnce(&mut Output<'_>) -> Result<T>,
    ) -> Result<(usize, T)> {
        let (mark, span) = (self.get_mark(start), start as u32..(start + input.units.len()) as u32);
        let mut output = Output::new(&mut self.words, &mut self.boundaries, span, self.start.symbol_count);
        let result = run(&mut output);
        if !input.is_open && output.position() < input.units.len() {
            cut_at_known_boundaries(input.units, self.has_confidence, &mut output);
        }
        let value = result.inspect_err(|_| self.truncate(mark))?;
        if input.units.len() < input.symbols.len() {
            self.restore_blanks(input, start, mark);
        }
        if !input.is_open {
            return Ok((input.symbols.len(), value));
        }
        let length = self.words[mark.word_count..].last().map_or(0, |last| last.span().end - start);
        self.boundaries.truncate(mark.symbol_count + length);
        Ok((length, value))
    }

    /// Converts what follows `mark` from positions among the units of `input` to positions among its symbols.
    #[inline(never)]
    fn restore_blanks(&mut self, input: Input<'_>, start: usize, mark: Mark) {
        let mut origins = iter_origins(input).map(|origin| (start + origin) as u32);
        for word in &mut self.words[mark.word_count..] {
            let mut word_origins = origins.by_ref().take(word.span().len());
            word.start = word_origins.next().unwrap_or_default();
            word.end = word_origins.last().unwrap_or(word.start) + 1;
        }
        if self.boundaries.len() > mark.symbol_count {
            let _ = self.boundaries.grow_to(mark.symbol_count + input.symbols.len(), 0.0);
            let boundaries = &mut self.boundaries[mark.symbol_count..];
            for (index, origin) in (0..input.units.len()).rev().zip(iter_origins(input).rev()) {
                boundaries[origin] = core::mem::take(&mut boundaries[index]);
            }
        }
    }

    /// Ends the current utterance after `length` symbols, and returns its answer.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn finish(&mut self, length: usize) -> Segmentation<'_> {
        let (offset, words) = (self.start.symbol_count, &self.words[self.start.word_count..]);
        if !self.has_confidence && self.boundaries.len() <= offset {
            return Segmentation { words, boundaries: &[] };
        }
        // `begin` reserved this.
        let _ = self.boundaries.grow_to(offset + length, 0.0);
        if !self.has_confidence {
            // The learner gave probabilities for some phrases only.
            let unrated = words.iter().filter(|word| word.confidence().is_none());
            unrated.for_each(|word| self.boundaries[offset + word.start as usize] = 1.0);
        }
        Segmentation { words, boundaries: &self.boundaries[offset..] }
    }
}

/// Writes words for the `units` that `output` does not cover yet.
#[inline(never)]
fn cut_at_known_boundaries(units: &[Unit], has_confidence: bool, output: &mut Output<'_>) {
    for span in split_at_boundaries(&units[output.position()..]) {
        let start = output.position();
        output.push_word(start + span.len(), has_confidence.then_some(0.0));
        if has_confidence {
            output.boundaries_mut()[start] = 1.0;
        }
    }
}
