//! The separators of tagged gold.

use anyhow::{Result, ensure};

use crate::symbols::split_characters;
use crate::text::WORD_TAG;

/// What ends a syllable in tagged gold.
pub const SYLLABLE_TAG: &str = ";esyll";

/// What the learner gets as its symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Unit {
    /// Phones
    #[default]
    Phone,
    /// Syllables
    Syllable,
}

/// How tagged gold is marked, and what to take from it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Tagged gold"))]
pub struct Tags {
    /// What the symbols of the input are to be
    #[cfg_attr(feature = "clap", arg(short, long, default_value = "phone"))]
    pub unit: Unit,
    /// What separates phones; "" makes each character a phone
    #[cfg_attr(
        feature = "clap",
        arg(short, long, value_name = "TEXT", default_value = " ", allow_hyphen_values = true)
    )]
    pub phone_separator: String,
    /// What separates syllables; "" if nothing does
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "TEXT", default_value = SYLLABLE_TAG, allow_hyphen_values = true))]
    pub syllable_separator: String,
    /// What separates words
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "TEXT", default_value = WORD_TAG, allow_hyphen_values = true))]
    pub word_separator: String,
}

impl Default for Tags {
    fn default() -> Self {
        Self {
            unit: Unit::Phone,
            phone_separator: " ".into(),
            syllable_separator: SYLLABLE_TAG.into(),
            word_separator: WORD_TAG.into(),
        }
    }
}

impl Tags {
    /// Refuses a text that lacks a separator which the unit relies on.
    pub fn check_text(&self, text: &str) -> Result<()> {
        let Self { unit, phone_separator: phone, syllable_separator: syllable, word_separator: word } = self;
        ensure!(!word.is_empty(), "the word separator cannot be empty");
        ensure!(
            word != phone && word != syllable && (phone != syllable || phone.is_empty()),
            "the phone, syllable and word separators must differ; turn one off with \"\", as in -p \"\""
        );
        if text.trim().is_empty() {
            return Ok(());
        }
        let has = |separator: &str| separator == " " || !separator.is_empty() && text.contains(separator);
        ensure!(has(word), "no word ends in `{word}`; pass --chars for plain gold, or name the separator with -w");
        // Otherwise each word would be one symbol, and the learner would be given the answer.
        ensure!(
            *unit == Unit::Phone || has(syllable),
            "no syllable ends in `{syllable}`; use --unit phone, or name the separator with -s"
        );
        ensure!(
            *unit == Unit::Syllable || phone.is_empty() || has(phone),
            "no phone ends in `{phone}`; name the separator with -p"
        );
        Ok(())
    }

    /// Whether a line meets wordseg's conditions: it starts with a phone and ends with the word separator, each word
    /// ends a syllable if any does, and it has no ASCII punctuation unless `allows_punctuation`.
    pub(super) fn is_well_formed(&self, line: &str, allows_punctuation: bool) -> bool {
        let (line, [phone, syllable, word]) = (line.trim(), self.list_separators().map(str::trim));
        let separators = || [word, syllable, phone].into_iter().filter(|separator| !separator.is_empty());
        let has_syllables = !syllable.is_empty() && !word.is_empty() && line.contains(syllable);
        let phones = separators().fold(line.to_owned(), |text, separator| text.replace(separator, ""));
        !line.is_empty()
            && line.ends_with(word)
            && separators().all(|separator| !line.starts_with(separator))
            && (!has_syllables
                || line.split_terminator(word).all(|text| text.trim_end().trim_end_matches(phone).ends_with(syllable)))
            && (allows_punctuation || !phones.contains(|next: char| next.is_ascii_punctuation()))
    }

    /// The phone, syllable and word separators.
    pub(super) fn list_separators(&self) -> [&str; 3] {
        [&self.phone_separator, &self.syllable_separator, &self.word_separator]
    }

    /// Visits each word of a line as its phones or syllables.
    pub fn for_each_word(&self, line: &str, mut visit: impl FnMut(&[&str])) {
        let mut phones = Vec::new();
        for_each_part(line, &self.word_separator, |word| {
            let mut syllables = Vec::new();
            phones.clear();
            for_each_part(word, &self.syllable_separator, |syllable| {
                for_each_part(syllable, &self.phone_separator, |phone| match &*self.phone_separator {
                    "" => phones.extend(phone.split_whitespace().flat_map(split_characters)),
                    " " => phones.push(phone),
                    _ => phones.extend(phone.split_whitespace()),
                });
                if self.unit == Unit::Syllable && !phones.is_empty() {
                    syllables.push(phones.drain(..).collect::<String>());
                }
            });
            if !phones.is_empty() {
                visit(&phones);
            } else if !syllables.is_empty() {
                visit(&syllables.iter().map(String::as_str).collect::<Vec<_>>());
            }
        });
    }
}

/// Splits at a separator. A single space stands for any white space, and an empty separator splits nothing.
fn for_each_part<'t>(text: &'t str, separator: &str, mut visit: impl FnMut(&'t str)) {
    if separator == " " {
        return text.split_whitespace().for_each(visit);
    }
    // `str::split` prepares a search on every call, which costs more than these short texts do.
    let (mut start, bytes) = (0, text.as_bytes());
    for index in separator.bytes().take(1).flat_map(|first| memchr::memchr_iter(first, bytes)) {
        if index >= start && bytes[index..].starts_with(separator.as_bytes()) {
            visit(&text[start..index]);
            start = index + separator.len();
        }
    }
    visit(&text[start..]);
}
