//! From the host's symbols to the learner's inputs.

use crate::error::{Error, Result, error};
use crate::inventory::{Inventory, PAUSE, Symbol, UNRANKED};
use crate::learner::{Gap, Input, Outcome, PhraseId, Unit};
use crate::util::{Buffer, Fallible};
use core::ops::Range;

/// An utterance, with whatever the host knows about its word boundaries.
///
/// A slice, an array or a vector of symbols converts into one with no known boundaries.
#[derive(Clone, Copy, Debug)]
pub struct Utterance<'a> {
    symbols: &'a [Symbol],
    pub(super) boundaries: &'a [u32],
    pub(super) is_segmented: bool,
}

impl<'a> Utterance<'a> {
    /// An utterance with no known boundaries.
    pub fn new(symbols: &'a [Symbol]) -> Self {
        Self::with_boundaries(symbols, &[])
    }

    /// An utterance with a word boundary before each of these positions, and perhaps others.
    /// The positions must not decrease; 0 and the length are allowed, and have no effect.
    pub fn with_boundaries(symbols: &'a [Symbol], boundaries: &'a [u32]) -> Self {
        Self { symbols, boundaries, is_segmented: false }
    }

    /// An utterance with these boundaries and no others. Pushing it teaches its words.
    pub fn segmented(symbols: &'a [Symbol], boundaries: &'a [u32]) -> Self {
        Self { symbols, boundaries, is_segmented: true }
    }

    /// Its symbols, pauses included.
    pub fn symbols(&self) -> &'a [Symbol] {
        self.symbols
    }

    pub(super) fn check_boundaries(&self) -> Result<()> {
        let length = self.symbols.len();
        if self.boundaries.is_sorted() && self.boundaries.last().is_none_or(|&last| last as usize <= length) {
            return Ok(());
        }
        Err(error!(Input, "known boundaries must be in order, and within the utterance's {length} symbols"))
    }
}

impl<'a, T: AsRef<[Symbol]> + ?Sized> From<&'a T> for Utterance<'a> {
    fn from(symbols: &'a T) -> Self {
        Self::new(symbols.as_ref())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Of one input to the learner.
    pub input: usize,
    /// Of a phrase. It is above `input` for a streaming learner, unless the host set `max-utterance`.
    pub phrase: usize,
    /// Of an utterance. It is above `input` unless the host set `preallocate`.
    pub utterance: usize,
}

impl Limits {
    /// Checks `symbols`, which follow `offset` others in their utterance and `length` others in their phrase.
    /// Returns the length of the last phrase so far.
    pub fn check(&self, inventory: &Inventory, symbols: &[Symbol], offset: usize, mut length: usize) -> Result<usize> {
        if symbols.len() > self.utterance.saturating_sub(offset) {
            return Err(make_length_error(offset + symbols.len(), "", self.utterance));
        }
        for (position, &symbol) in symbols.iter().enumerate() {
            let Some(entry) = inventory.entry(symbol) else {
                let inventory = format_args!("the inventory, which has {}", inventory.len());
                return Err(error!(Symbol, "symbol {symbol} at position {} is outside {inventory}", offset + position));
            };
            if entry.class != PAUSE {
                length += 1;
            } else if length <= self.phrase {
                length = 0;
            } else {
                break;
            }
        }
        if length > self.phrase {
            return Err(make_length_error(length, ", with no pause among them", self.phrase));
        }
        Ok(length)
    }
}

fn make_length_error(length: usize, detail: &str, limit: usize) -> Error {
    let advice = "split it, or raise max-utterance";
    error!(TooLong, "the utterance has {length} symbols, over the limit of {limit}{detail}: {advice}")
}

/// How far an utterance has been answered.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Cursor {
    pub position: usize,
    pub phrase_index: u32,
    /// The learner has committed a prefix of the current phrase.
    pub is_continued: bool,
    pub has_unparsed: bool,
    pub has_skipped: bool,
}

impl Cursor {
    /// Moves past `length` symbols that have been answered.
    pub fn advance(&mut self, length: usize, ends_phrase: bool, outcome: Outcome) {
        self.position += length;
        self.phrase_index = self.phrase_index.saturating_add(u32::from(ends_phrase));
        self.is_continued = false;
        self.has_unparsed |= outcome == Outcome::Unparsed;
        self.has_skipped |= outcome == Outcome::Skipped;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Whole,
    ListedWord,
    /// The live utterance, which may get more symbols.
    LiveOpen,
    /// The live utterance, as if or because it ends here.
    LiveClosed,
}

/// An utterance that a call is to answer, from `cursor` on.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub utterance: Utterance<'a>,
    pub number: u64,
    pub limits: Limits,
    /// There is known to be no pause but blanks from this position on.
    pub tail_start: usize,
    pub mode: Mode,
    pub cursor: Cursor,
}

impl<'a> Request<'a> {
    pub fn is_live(&self) -> bool {
        matches!(self.mode, Mode::LiveOpen | Mode::LiveClosed)
    }

    pub fn validate(&self, inventory: &Inventory) -> Result<()> {
        self.limits.check(inventory, self.utterance.symbols, 0, 0).and_then(|_| self.utterance.check_boundaries())
    }

    /// Skips pauses, and returns the span of the next input and whether its phrase ends with it.
    pub fn find_span(&mut self, inventory: &Inventory) -> Option<(Range<usize>, bool)> {
        let (symbols, cursor) = (self.utterance.symbols, &mut self.cursor);
        let is_separator = |&symbol: &Symbol| inventory.entry(symbol).is_some_and(|entry| entry.class == PAUSE);
        while let Some(symbol) = symbols.get(cursor.position).filter(|&&symbol| inventory.is_pause(symbol)) {
            // The learner may have committed all of the phrase while it was open.
            if cursor.is_continued && is_separator(symbol) {
                cursor.advance(0, true, Outcome::Learned);
            }
            cursor.position += 1;
        }
        let (start, max_length) = (cursor.position, self.limits.input);
        let mut candidates = symbols[start..].iter().take(if start < self.tail_start { max_length + 1 } else { 0 });
        let phrase_end = candidates.position(is_separator).map_or(symbols.len(), |length| start + length);
        let end = phrase_end.min(start + max_length);
        (start < end).then_some((start..end, end == phrase_end && (end < symbols.len() || self.mode != Mode::LiveOpen)))
    }

    /// Fills `units` from the cursor to `end`, and returns them as a closed input. Blanks are omitted.
    pub fn read_input(&self, inventory: &'a Inventory, end: usize, units: &'a mut Buffer<Unit>) -> Fallible<Input<'a>> {
        let (Utterance { symbols, boundaries, is_segmented }, cursor) = (self.utterance, self.cursor);
        let (symbols, gap) =
            (&symbols[cursor.position..end], if is_segmented { Gap::NoBoundary } else { Gap::Unknown });
        units.reset(symbols.len(), Unit { symbol: 0, gap })?;
        let later = &boundaries[boundaries.partition_point(|&boundary| boundary as usize <= cursor.position)..];
        for &boundary in later.iter().take_while(|&&boundary| (boundary as usize) < end) {
            units[boundary as usize - cursor.position].gap = Gap::Boundary;
        }
        let (mut length, mut has_boundary) = (0, false);
        for (position, entry) in symbols.iter().filter_map(|&symbol| inventory.entry(symbol)).enumerate() {
            has_boundary |= units[position].gap == Gap::Boundary;
            if !entry.is_pause() {
                let gap = if core::mem::take(&mut has_boundary) { Gap::Boundary } else { gap };
                // The first free rank stands for every symbol that has none.
                units[length] = Unit { symbol: entry.rank.min(inventory.ranked().len() as u16), gap };
                length += 1;
            }
        }
        units.truncate(length);
        units[0].gap = Gap::Unknown;
        let (id, is_continued) = (PhraseId { utterance: self.number, index: cursor.phrase_index }, cursor.is_continued);
        Ok(Input { units, symbols, inventory, id, is_segmented, is_open: false, is_continued })
    }

    /// The whole utterance as one input, if it is valid, all of its symbols have ranks, and no boundary is known.
    /// This one pass replaces the three of the methods above, which take a tenth of the fastest learner's time.
    #[inline(always)]
    pub fn read_plain_input(&self, inventory: &'a Inventory, units: &'a mut Buffer<Unit>) -> Option<Input<'a>> {
        let Utterance { symbols, boundaries, is_segmented } = self.utterance;
        let is_in_range = (1..=self.limits.input.min(self.limits.utterance)).contains(&symbols.len());
        if cfg!(target_os = "none") || self.is_live() || is_segmented || !boundaries.is_empty() || !is_in_range {
            return None;
        }
        units.grow_to(symbols.len(), Unit::default()).ok()?;
        let (units, id) = (&mut units[..symbols.len()], PhraseId { utterance: self.number, index: 0 });
        for (unit, &symbol) in units.iter_mut().zip(symbols) {
            let entry = inventory.entry(symbol).filter(|entry| entry.rank != UNRANKED)?;
            *unit = Unit { symbol: entry.rank, gap: Gap::Unknown };
        }
        Some(Input { units, symbols, inventory, id, is_segmented, is_open: false, is_continued: false })
    }
}

/// The position in `input.symbols` of each of its units.
pub fn iter_origins(input: Input<'_>) -> impl DoubleEndedIterator<Item = usize> {
    (0..input.symbols.len()).filter(move |&position| !input.inventory.is_blank(input.symbols[position]))
}
