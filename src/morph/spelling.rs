//! From words as text to the letter indices that the methods take.

use super::MAX_LETTERS;
use crate::error::{Result, error};
use crate::util::memory::{Buffer, Fallible};
use crate::util::names::Names;
use alloc::vec::Vec;
use core::ops::Range;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// A letter's index in the [`Alphabet`].
pub type Letter = u16;

const MAX_DISTINCT_LETTERS: usize = 60_000;

/// Calls `visit` with every user-perceived character of a text, and its offset.
#[inline]
fn for_each_letter<'t>(text: &'t str, mut visit: impl FnMut(usize, &'t str) -> Fallible) -> Fallible {
    if text.is_ascii() {
        (0..text.len()).try_for_each(|index| visit(index, &text[index..=index]))
    } else {
        text.grapheme_indices(true).try_for_each(|(index, letter)| visit(index, letter))
    }
}

/// One name for a letter, however its accents are encoded: its composed form, as far as that fits.
fn normalize_letter(letter: &str) -> heapless::String<64> {
    let mut name = heapless::String::new();
    let _ = letter.nfc().try_for_each(|part| name.push(part));
    name
}

fn is_hyphen(letter: &str) -> bool {
    matches!(letter, "-" | "\u{2010}" | "\u{2011}")
}

/// Checks that a word can be learned or split: it has no white space, and at most [`MAX_LETTERS`] letters.
///
/// # Errors
/// `Input` for white space, and `TooLong`.
///
/// ```
/// assert!(segue::morph::check_word("ice-cream").is_ok());
/// assert!(segue::morph::check_word("ice cream").is_err());
/// ```
pub fn check_word(word: &str) -> Result<()> {
    check_length([word].into_iter())?;
    match word.contains(char::is_whitespace) {
        true => Err(error!(Input, "\"{word:.40}\" is not one word: it contains white space")),
        false => Ok(()),
    }
}

/// Checks the length of a word that comes in parts.
pub fn check_length<'t>(mut parts: impl Iterator<Item = &'t str> + Clone) -> Result<()> {
    let may_exceed_limit = parts.clone().map(str::len).sum::<usize>() > MAX_LETTERS;
    if may_exceed_limit && parts.clone().flat_map(|part| part.graphemes(true)).nth(MAX_LETTERS).is_some() {
        let start = parts.next().unwrap_or_default();
        return Err(error!(TooLong, "the word that starts \"{start:.20}\" is over the limit of {MAX_LETTERS} letters"));
    }
    Ok(())
}

/// The letters of the training words. They are sorted, so their indices do not depend on the order of the words.
pub struct Alphabet {
    names: Names,
    ascii: [Letter; 128],
}

impl Alphabet {
    pub fn from_texts<'t>(mut texts: impl Iterator<Item = &'t str>) -> Result<Self> {
        let (mut ascii, mut seen) = ([false; 128], Names::default());
        texts.try_for_each(|text| {
            for_each_letter(text, |_, letter| match *letter.as_bytes() {
                [byte] if core::mem::replace(&mut ascii[usize::from(byte)], true) => Ok(()),
                _ if is_hyphen(letter) || seen.find(letter).is_some() => Ok(()),
                _ => seen.intern(&normalize_letter(letter)).map(drop),
            })
        })?;
        let mut names = Buffer::collect((0..seen.len() as u32).map(|index| seen.get(index)))?;
        names.sort_unstable();
        Self::new(&names)
    }

    pub fn new(letters: &[&str]) -> Result<Self> {
        let count = letters.len();
        if count > MAX_DISTINCT_LETTERS {
            return Err(error!(
                Symbol,
                "the words have {count} distinct letters, over the limit of {MAX_DISTINCT_LETTERS}"
            ));
        }
        let mut names = Names::default();
        letters.iter().try_for_each(|letter| names.intern(letter).map(drop))?;
        let find_byte = |byte| names.find(char::from(byte as u8).encode_utf8(&mut [0; 4]));
        Ok(Self { ascii: core::array::from_fn(|byte| find_byte(byte).unwrap_or(names.len() as u32) as Letter), names })
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.names.len() as u32).map(|index| self.names.get(index))
    }

    /// The last index is shared by all letters outside the training words.
    pub fn count_indices(&self) -> usize {
        self.names.len() + 1
    }

    #[inline]
    fn find_index(&self, letter: &str) -> Letter {
        if let &[byte] = letter.as_bytes() {
            return self.ascii[usize::from(byte)];
        }
        let known = self.names.find(letter).or_else(|| self.names.find(&normalize_letter(letter)));
        known.unwrap_or(self.names.len() as u32) as Letter
    }
}

/// A run of letters with no hyphen, and whether a morph is known to start at each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labelled<'a> {
    pub letters: &'a [Letter],
    pub starts: &'a [bool],
}

/// Concatenated words. The first three lists have an entry for each letter.
#[derive(Default)]
pub struct EncodedWords {
    pub letters: Buffer<Letter>,
    /// Whether a morph is known to start here: at the start of a word, beside a hyphen, or by a label.
    pub starts: Buffer<bool>,
    /// The byte of its morph or word at which the letter starts.
    pub offsets: Buffer<usize>,
    /// The runs of letters between hyphens. The methods treat each as a word.
    pub pieces: Buffer<Range<usize>>,
    pub words: Buffer<Range<usize>>,
}

impl EncodedWords {
    /// Each word comes as the parts that it is known to have.
    pub fn new<'t, W: IntoIterator<Item = &'t str>>(
        alphabet: &Alphabet,
        words: impl Iterator<Item = W>,
    ) -> Fallible<Self> {
        let mut encoded = Self::default();
        for parts in words {
            let (first, mut piece) = (encoded.letters.len(), encoded.letters.len());
            for part in parts {
                for_each_letter(part, |offset, letter| {
                    let (index, is_hyphen) = (encoded.letters.len(), is_hyphen(letter));
                    encoded.starts.push(offset == 0 || index == piece || is_hyphen)?;
                    if is_hyphen {
                        encoded.add_piece(piece..index)?;
                        piece = index + 1;
                    }
                    encoded.letters.push(alphabet.find_index(letter))?;
                    encoded.offsets.push(offset)
                })?;
            }
            encoded.add_piece(piece..encoded.letters.len())?;
            encoded.words.push(first..encoded.letters.len())?;
        }
        Ok(encoded)
    }

    /// A piece with no gap has nothing to teach or to decide.
    fn add_piece(&mut self, piece: Range<usize>) -> Fallible {
        if piece.len() > 1 { self.pieces.push(piece) } else { Ok(()) }
    }

    /// The distinct pieces, sorted, so that nothing learned from them depends on the order of the words.
    fn list_types(&self) -> Fallible<Vec<Labelled<'_>>> {
        let piece =
            |span: &Range<usize>| Labelled { letters: &self.letters[span.clone()], starts: &self.starts[span.clone()] };
        let mut types = Buffer::collect(self.pieces.iter().map(piece))?.into_vec();
        types.sort_unstable();
        types.dedup();
        Ok(types)
    }
}

/// What a method learns from. Both lists are sorted, and no word is in both.
pub struct TrainingData<'a> {
    pub words: Buffer<&'a [Letter]>,
    pub labelled: Vec<Labelled<'a>>,
    pub letter_count: usize,
    pub seed: u64,
}

impl<'a> TrainingData<'a> {
    pub fn new(words: &'a EncodedWords, labelled: &'a EncodedWords, letter_count: usize, seed: u64) -> Fallible<Self> {
        let labelled = labelled.list_types()?;
        let is_unlabelled = |word: &&[Letter]| labelled.binary_search_by_key(word, |known| known.letters).is_err();
        let words = Buffer::collect(words.list_types()?.into_iter().map(|word| word.letters).filter(is_unlabelled))?;
        Ok(Self { words, labelled, letter_count, seed })
    }
}
