//! Splits two segmentations of one text at their shared boundaries. Every score is a count over those chunks.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::{Error, ErrorKind};

/// Why two texts cannot be compared. Lines count from 1, blank ones included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// Two lines differ in more than their spaces.
    Text {
        /// The line in the gold.
        gold_line: usize,
        /// The line in the other text.
        line: usize,
        /// The gold, from the word where the difference is, shortened.
        expected: String,
        /// The other text, likewise.
        found: String,
    },
    /// The other text ends before the gold does.
    TooShort {
        /// The first gold line without a match.
        gold_line: usize,
    },
    /// The other text has more lines than the gold.
    TooLong {
        /// The first line without a match.
        line: usize,
    },
    /// A word ends in the middle of a phone or syllable.
    SplitUnit {
        /// The line in the text of units.
        line: usize,
        /// The unit, shortened.
        unit: String,
    },
    /// An allocation failed.
    OutOfMemory,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { gold_line, line, expected, found } => {
                write!(f, "line {line} does not match line {gold_line} of the gold: ")?;
                write!(f, "it has \"{found}\" where the gold has \"{expected}\"")
            }
            Self::TooShort { gold_line } => {
                write!(f, "the text ends early: nothing matches line {gold_line} of the gold")
            }
            Self::TooLong { line } => write!(f, "line {line} has no match: the gold ends before it"),
            Self::OutOfMemory => f.write_str("out of memory: an allocation failed"),
            Self::SplitUnit { line, unit } => write!(f, "line {line}: a word ends inside the unit \"{unit}\""),
        }
    }
}

impl core::error::Error for Mismatch {}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        let kind = if mismatch == Mismatch::OutOfMemory { ErrorKind::OutOfMemory } else { ErrorKind::Input };
        Self::new(kind, format_args!("{mismatch}"))
    }
}

/// `Vec::push` with a fallible allocation.
#[inline]
pub(super) fn try_push<T>(items: &mut Vec<T>, item: T) -> Result<(), Mismatch> {
    items.try_reserve(1).map_err(|_| Mismatch::OutOfMemory)?;
    items.push(item);
    Ok(())
}

/// The words of both texts between two neighbouring shared boundaries. Neither side is empty.
pub(super) struct Chunk<'c, 't> {
    pub gold: &'c [&'t str],
    pub output: &'c [&'t str],
    /// The line in the output.
    pub line: usize,
    pub starts_line: bool,
}

impl Chunk<'_, '_> {
    pub fn is_correct(&self) -> bool {
        self.gold.len() == 1 && self.output.len() == 1
    }
}

/// Visits the chunks in order, until a visit fails.
pub(super) fn for_each_chunk<'t>(
    gold: &'t str,
    output: &'t str,
    mut visit: impl FnMut(Chunk<'_, 't>) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let (mut gold, mut output) = (Utterances::new(gold), Utterances::new(output));
    loop {
        let (gold_line, line) = match (gold.read_next()?, output.read_next()?) {
            (Some(gold_line), Some(line)) => (gold_line, line),
            (Some(gold_line), None) => return Err(Mismatch::TooShort { gold_line }),
            (None, Some(line)) => return Err(Mismatch::TooLong { line }),
            (None, None) => return Ok(()),
        };
        let (mut gold_rest, mut output_rest) = (&gold.words[..], &output.words[..]);
        let mut starts_line = true;
        while !(gold_rest.is_empty() && output_rest.is_empty()) {
            let (gold_index, output_index) =
                measure_first_chunk(gold_rest, output_rest).map_err(|(gold_index, output_index)| Mismatch::Text {
                    gold_line,
                    line,
                    expected: make_excerpt(&gold_rest[gold_index..]),
                    found: make_excerpt(&output_rest[output_index..]),
                })?;
            visit(Chunk { gold: &gold_rest[..gold_index], output: &output_rest[..output_index], line, starts_line })?;
            (gold_rest, output_rest, starts_line) = (&gold_rest[gold_index..], &output_rest[output_index..], false);
        }
    }
}

/// The gold and output word counts before the first shared boundary. The error has the indices of the words that differ.
fn measure_first_chunk(gold: &[&str], output: &[&str]) -> Result<(usize, usize), (usize, usize)> {
    // For each text, the index of its current word and the number of that word's bytes that are matched.
    let (texts, mut indices, mut offsets) = ([gold, output], [0; 2], [0; 2]);
    loop {
        let get_rest = |side: usize| texts[side].get(indices[side]).map(|word| &word.as_bytes()[offsets[side]..]);
        let (Some(left), Some(right)) = (get_rest(0), get_rest(1)) else { return Err(indices.into()) };
        if left.iter().zip(right).any(|(a, b)| a != b) {
            return Err(indices.into());
        } else if left.len() == right.len() {
            return Ok((indices[0] + 1, indices[1] + 1));
        }
        let (ended, length, longer) =
            if left.len() < right.len() { (0, left.len(), right) } else { (1, right.len(), left) };
        (indices[ended], offsets[ended]) = (indices[ended] + 1, 0);
        let replaces_separator = is_digit_separator(&longer[length - 1..])
            && texts[ended].get(indices[ended]).is_some_and(|word| !word.starts_with('_'));
        offsets[1 - ended] += length + usize::from(replaces_separator);
    }
}

/// Whether `bytes` starts with a `_` between two digits, which is how integer symbols are joined into a word.
pub(super) fn is_digit_separator(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'9', b'_', b'0'..=b'9', ..])
}

/// The first characters of `words`, for an error message. Empty if the allocation fails.
pub(super) fn make_excerpt(words: &[&str]) -> String {
    const MAX_LENGTH: usize = 40;
    let mut characters = words.iter().flat_map(|word| core::iter::once(' ').chain(word.chars())).skip(1);
    let mut text = String::new();
    if text.try_reserve(4 * (MAX_LENGTH + 1)).is_ok() {
        text.extend(characters.by_ref().take(MAX_LENGTH));
        text.extend(characters.next().map(|_| '…'));
    }
    text
}

/// The non-blank lines of a text, split into words.
struct Utterances<'t> {
    lines: core::iter::Enumerate<core::str::Split<'t, char>>,
    words: Vec<&'t str>,
}

impl<'t> Utterances<'t> {
    fn new(text: &'t str) -> Self {
        Self { lines: text.split('\n').enumerate(), words: Vec::new() }
    }

    /// Reads the next utterance into `words`, and returns its line number.
    fn read_next(&mut self) -> Result<Option<usize>, Mismatch> {
        self.words.clear();
        for (index, line) in &mut self.lines {
            line.split_whitespace().try_for_each(|word| try_push(&mut self.words, word))?;
            if !self.words.is_empty() {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }
}
