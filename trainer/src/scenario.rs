//! One run of the learner: what it is given, in order, and how it is set up.

use crate::corpus::{Line, Token, format_name};
use crate::word_list::WordList;

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub listed_words: WordList,
    pub taught_lines: Vec<Line>,
    /// Learned first, and neither scored nor used as examples.
    pub preamble: Vec<Line>,
    pub lines: Vec<Line>,
    pub lists_vowels: bool,
    /// Whether `lines` are answered without learning.
    pub is_frozen: bool,
    /// Whether `lines` are answered again at the end.
    pub is_revised: bool,
}

/// The symbols of a scenario, numbered in order of first appearance.
pub struct Symbols {
    numbers: hashbrown::HashMap<u32, u16>,
    /// Each name, and whether it is a vowel.
    pub names: Vec<(String, bool)>,
}

impl Symbols {
    pub fn encode_line(&self, line: &[Token]) -> Vec<u16> {
        line.iter().map(|token| self.numbers[&token.symbol]).collect()
    }
}

impl Scenario {
    pub fn from_lines(lines: Vec<Line>) -> Self {
        Self { lines, ..Self::default() }
    }

    /// Moves the first `count` lines to the taught ones.
    pub fn teach_first(mut self, count: usize) -> Self {
        self.taught_lines = self.lines.drain(..count).collect();
        self
    }

    pub fn number_symbols(&self) -> Symbols {
        let mut symbols = Symbols { numbers: hashbrown::HashMap::new(), names: Vec::new() };
        let listed = self.listed_words.iter().map(|(word, _)| word);
        for token in listed.chain(&self.taught_lines).chain(&self.preamble).chain(&self.lines).flatten() {
            symbols.numbers.entry(token.symbol).or_insert_with(|| {
                symbols.names.push((format_name(token.symbol), token.is_vowel));
                (symbols.names.len() - 1) as u16
            });
        }
        symbols
    }
}
