//! Gold corpora as lines of tokens.

use anyhow::{Context, Result};
use std::path::Path;
use unicode_segmentation::UnicodeSegmentation;

const VOWELS: &str = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏıᵻàáâãäåèéêëìíîïòóôõöùúûüāēīōūőűаеиоуыэюяієәөүұαεηιουωάέήίόύώ";

/// One symbol of a line.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// A character's code point, or a hash above all of those.
    pub symbol: u32,
    /// Whether a gold word starts at it.
    pub is_start: bool,
    /// A guess from the name. Transforms use it, and the learner only if the scenario lists the vowels.
    pub is_vowel: bool,
    /// A line marker is not scored.
    pub is_marker: bool,
}

pub type Line = Vec<Token>;

/// What one symbol of a corpus is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A phone of tagged gold, or a code point of plain gold.
    Smallest,
    /// A syllable of tagged gold, or a user-perceived character of plain gold.
    Cluster,
}

/// A new symbol that depends on all of `parts`.
pub fn combine_symbols(parts: impl IntoIterator<Item = u32>) -> u32 {
    let mix = |hash: u64, part| (hash.rotate_left(23) ^ u64::from(part)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(parts.into_iter().fold(1, mix), 0) >> 32) as u32 | 1 << 31
}

/// A name whose Unicode class is the original's. A cluster keeps its first character in the low 21 bits.
pub fn format_name(symbol: u32) -> String {
    match char::from_u32(symbol) {
        Some(character) => character.to_string(),
        None if symbol >> 31 == 0 => format!("{}{symbol}", char::from_u32(symbol & 0x1F_FFFF).unwrap_or('u')),
        None => format!("u{symbol}"),
    }
}

fn parse_token(name: &str, is_start: bool) -> Token {
    let first = name.chars().next().unwrap_or_default();
    let hash = || combine_symbols(name.chars().map(u32::from));
    let symbol = match first {
        _ if name.len() == first.len_utf8() => u32::from(first),
        '\u{400}'.. => u32::from(first) | (hash() % 1023 + 1) << 21,
        _ => hash(),
    };
    Token { symbol, is_start, is_vowel: false, is_marker: false }
}

/// Reads tagged or plain gold, and drops blank lines.
pub fn read_corpus(path: &Path, unit: Unit) -> Result<Vec<Line>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (is_tagged, mut tokens) = (text.contains(";eword"), hashbrown::HashMap::new());
    let mut get_token = |name: &str, is_start| {
        let create =
            || Token { is_vowel: name.starts_with(|first| VOWELS.contains(first)), ..parse_token(name, false) };
        Token { is_start, ..*tokens.entry_ref(name).or_insert_with(create) }
    };
    let parse_line = |text: &str| {
        let mut line = Line::new();
        let mut add_word = |names: &mut dyn Iterator<Item = &str>| {
            line.extend(names.enumerate().map(|(index, name)| get_token(name, index == 0)));
        };
        match (is_tagged, unit) {
            (true, Unit::Smallest) => {
                text.split(";eword")
                    .for_each(|word| add_word(&mut word.split_whitespace().filter(|&name| name != ";esyll")));
            }
            (true, Unit::Cluster) => text
                .split(";eword")
                .for_each(|word| add_word(&mut word.split(";esyll").map(str::trim).filter(|name| !name.is_empty()))),
            (false, Unit::Smallest) => {
                text.split_whitespace().for_each(|word| add_word(&mut word.split_inclusive(|_| true)))
            }
            (false, Unit::Cluster) => text.split_whitespace().for_each(|word| add_word(&mut word.graphemes(true))),
        }
        line
    };
    Ok(text.lines().map(parse_line).filter(|line| !line.is_empty()).collect())
}

pub fn split_words(line: &[Token]) -> impl DoubleEndedIterator<Item = &[Token]> {
    line.chunk_by(|_, next| !next.is_start)
}

pub fn hash_word(word: &[Token]) -> u32 {
    combine_symbols(word.iter().map(|token| token.symbol))
}

pub fn count_symbols(lines: &[Line]) -> usize {
    lines.iter().map(Vec::len).sum()
}
