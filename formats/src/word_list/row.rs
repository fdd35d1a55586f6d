//! A row of a word list, and the tests of fields that all of its layouts share.

use std::borrow::Cow;

use crate::symbols::split_characters;

pub struct Row<'t> {
    pub line: u64,
    /// The symbols, not yet split.
    pub text: Cow<'t, str>,
    pub count: f64,
    /// Whether `text` is one word with white space between its symbols.
    pub is_pronunciation: bool,
}

/// A line's number and text.
pub type Line<'t> = (u64, &'t str);

/// A few lines that do not fit a format are errors, not a reason to choose another.
pub fn is_nearly_all(count: usize, total: usize) -> bool {
    10 * count >= 9 * total || (count > 1 && count + 1 == total)
}

/// The number of letters in `name`, without modifier letters and digits.
pub fn count_letters(name: &str) -> usize {
    split_characters(name).filter(|character| character.starts_with(char::is_alphabetic)).count()
}

pub fn parse_count(field: &str) -> Option<f64> {
    field.parse().ok().filter(|count| (0.0..=1e18).contains(count) && field.starts_with(|c: char| c.is_ascii_digit()))
}
