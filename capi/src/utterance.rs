//! A segmenter's input and output types.

use crate::error::make_error;
use crate::pointers::{Output, OutputBuffer, OutputSlice, borrow, borrow_slice};
use crate::word_id_log::WordIdLog;
use core::ops::Range;
use segue::{Result, Segmentation, Segmenter, Utterance, Word};

/// A symbol's index in the inventory, in order of insertion from 0.
pub type segue_symbol = u16;

/// In a confusion network, the alternative that is no symbol. It is in no inventory.
pub const SEGUE_EPSILON: segue_symbol = 65535;

/// For an utterance's flags: it has its known boundaries and no others. Pushing it teaches its words.
pub const SEGUE_UTTERANCE_SEGMENTED: u32 = 1;

/// An utterance, with whatever the host knows about its word boundaries.
#[repr(C)]
pub struct segue_utterance {
    /// Its symbols, pauses included.
    pub symbols: *const segue_symbol,
    /// The number of symbols.
    pub length: usize,
    /// Positions that a word is known to start at, in order. 0 and the length are allowed, and have no effect.
    pub boundaries: *const u32,
    /// The number of boundaries.
    pub boundary_count: usize,
    /// 0 or SEGUE_UTTERANCE_SEGMENTED.
    pub flags: u32,
}

/// For a word's flags: its underlying form has one more symbol, the config's "delete", that was not pronounced.
pub const SEGUE_WORD_DELETED: u32 = 1;
/// With the "word-ids" option: the word was listed or taught. A word without this flag is a new word.
#[cfg(feature = "identity")]
pub const SEGUE_WORD_KNOWN: u32 = 2;

/// A word. Its span indexes the host's own input, pauses included.
#[repr(C)]
pub struct segue_word {
    /// The position of its first symbol.
    pub start: u32,
    /// One past the position of its last symbol.
    pub end: u32,
    /// The probability that exactly this span is a word, or -1 if none is given: see the "confidence" option.
    pub confidence: f32,
    /// SEGUE_WORD_ flags.
    pub flags: u32,
}

/// The host's buffers for an answer.
///
/// The capacity must be at least the number of symbols given, which is the maximum word count. It is
/// checked first, so a call that gets SEGUE_BUFFER_TOO_SMALL has learned nothing, and can be repeated.
#[repr(C)]
pub struct segue_answer {
    /// Gets the words, in order. They cover every symbol but the pauses, and may cover blanks.
    pub words: *mut segue_word,
    /// May be NULL. Gets, for each symbol, the probability that a word starts at it, or -1 if none is given.
    pub probabilities: *mut f32,
    /// The length of each of those arrays.
    pub capacity: usize,
    /// Gets the number of words, or with SEGUE_BUFFER_TOO_SMALL the capacity that is needed.
    pub count: usize,
}

const NO_CONFIDENCE: f32 = -1.0;

impl segue_word {
    #[inline]
    pub(crate) fn from_word(word: &Word) -> Self {
        let flags = SEGUE_WORD_DELETED * u32::from(word.deleted);
        #[cfg(feature = "identity")]
        let flags = flags | (SEGUE_WORD_KNOWN * u32::from(word.is_known()));
        Self { confidence: word.confidence().unwrap_or(NO_CONFIDENCE), flags, ..Self::from_span(word.span()) }
    }

    /// A word of which only the span is known.
    pub(crate) fn from_span(span: Range<usize>) -> Self {
        Self { start: span.start as u32, end: span.end as u32, confidence: NO_CONFIDENCE, flags: 0 }
    }
}

#[inline]
pub(crate) unsafe fn borrow_utterance<'a>(utterance: *const segue_utterance) -> Result<Utterance<'a>> {
    // SAFETY: the caller guarantees that `utterance` is NULL or readable.
    let utterance = unsafe { borrow(utterance, "utterance") }?;
    // SAFETY: the host guarantees `length` readable symbols.
    let symbols = unsafe { borrow_slice(utterance.symbols, utterance.length, "symbols") }?;
    // SAFETY: the host guarantees `boundary_count` readable boundaries.
    let boundaries = unsafe { borrow_slice(utterance.boundaries, utterance.boundary_count, "boundaries") }?;
    match utterance.flags {
        0 => Ok(Utterance::with_boundaries(symbols, boundaries)),
        SEGUE_UTTERANCE_SEGMENTED => Ok(Utterance::segmented(symbols, boundaries)),
        flags => Err(make_error!(Input, "the utterance has unknown flags: {flags}")),
    }
}

/// A [`segue_answer`] with a verified capacity, so that nothing can fail once the segmenter has learned.
pub(crate) struct AnswerWriter<'a> {
    ids: &'a mut WordIdLog,
    words: OutputBuffer<segue_word>,
    probabilities: OutputSlice<f32>,
    /// The number of input symbols.
    length: usize,
    symbol_count: usize,
    word_count: usize,
}

impl<'a> AnswerWriter<'a> {
    /// For one utterance. SEGUE_TOO_LONG takes precedence over SEGUE_BUFFER_TOO_SMALL.
    #[inline]
    pub(crate) unsafe fn new(
        answer: *mut segue_answer,
        symbols: &[segue_symbol],
        segmenter: &Segmenter,
        ids: &'a mut WordIdLog,
    ) -> Result<Self> {
        if symbols.len() > segmenter.max_utterance() {
            segmenter.check(symbols)?;
        }
        // SAFETY: this function has the contract of `for_symbols`.
        unsafe { Self::for_symbols(answer, symbols.len(), ids) }
    }

    #[inline]
    pub(crate) unsafe fn for_symbols(answer: *mut segue_answer, length: usize, ids: &'a mut WordIdLog) -> Result<Self> {
        // SAFETY: `Output::new` checks `answer` before it is read, and the host guarantees `capacity` writable elements
        // in each of its arrays.
        unsafe {
            // The count may be uninitialized, so the fields are read one by one.
            Output::new(answer, "answer")?;
            let (probabilities, capacity) = ((*answer).probabilities, (*answer).capacity);
            let words = OutputBuffer::new((*answer).words, capacity, &raw mut (*answer).count, "words")?;
            let probabilities = OutputSlice::new_optional(probabilities, capacity, "probabilities")?;
            words.require_capacity(length)?;
            ids.reserve(length)?;
            Ok(Self { ids, words, probabilities, length, symbol_count: 0, word_count: 0 })
        }
    }

    /// Appends the answer for `length` more symbols, and returns the number of words so far.
    #[inline]
    pub(crate) fn append(&mut self, answer: Segmentation<'_>, length: usize) -> usize {
        self.append_words(answer.words, answer.boundaries, length)
    }

    #[inline]
    pub(crate) fn append_words(&mut self, words: &[Word], boundaries: &[f32], length: usize) -> usize {
        self.words.items.write(self.word_count, words.iter().map(segue_word::from_word));
        self.ids.write(self.word_count, words);
        let probabilities = (0..length).map(|index| boundaries.get(index).copied().unwrap_or(NO_CONFIDENCE));
        self.probabilities.write(self.symbol_count, probabilities);
        self.symbol_count += length;
        self.word_count += words.len();
        self.word_count
    }

    #[inline]
    pub(crate) fn finish(self) {
        self.ids.write(self.word_count, &[]);
        self.words.size.set(self.word_count);
    }

    /// Writes the one answer.
    #[inline]
    pub(crate) fn write_answer(mut self, answer: Segmentation<'_>) -> Result<()> {
        self.append(answer, self.length);
        self.finish();
        Ok(())
    }
}
