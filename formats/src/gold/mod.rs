//! Gold: utterances with all of their word boundaries, from a file in any format.

mod source;
mod tags;

pub use crate::text::WORD_TAG;
pub use tags::{SYLLABLE_TAG, Tags, Unit};

use anyhow::{Result, bail, ensure};
use segue::notation::{join_symbols, strip_position};

use crate::document::Utterance;
use crate::input::{InputOptions, Records};
use crate::symbols::{Tokenizer, describe_language_flags, remove_non_symbols, split_characters};
use crate::text::{Reader, format_excerpt, name_error, split_id, to_nfc};
use source::Source;

/// How to read gold.
#[derive(Clone, Debug, Default)]
pub struct GoldOptions {
    /// The format and the part of the file. With `chars` the gold is plain: spaces separate its words.
    pub input: InputOptions,
    /// The separators of tagged gold.
    pub tags: Tags,
    /// Whether to remove the lines that wordseg would refuse.
    pub drops_malformed_lines: bool,
    /// Whether a line with ASCII punctuation is well formed.
    pub allows_punctuation: bool,
    /// Whether the gold accompanies another input, which `input.input_format` and `input.boundary` describe.
    pub is_for_teaching: bool,
    /// Whether a file with word tags is read as tagged in spite of `input.chars`.
    pub detects_tags: bool,
}

/// An utterance of [`Gold`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GoldUtterance {
    /// The line on which it starts.
    pub line: u64,
    /// Kaldi's utterance id, or nothing.
    pub id: String,
    /// A tab separates the words. A space separates the symbols of a word, unless the gold is unspaced.
    words: String,
}

impl GoldUtterance {
    /// Its words. A space separates the symbols of each, unless the gold is unspaced.
    pub fn iter_words(&self) -> impl Iterator<Item = &str> {
        self.words.split_terminator('\t')
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

/// The contents of a gold file.
///
/// ```
/// use segue_formats::gold::{Gold, GoldOptions};
/// use segue_formats::text::Reader;
/// let gold = Gold::read(Reader::new("example", &b"dh ax ;eword d ao g ;eword\n"[..]), &GoldOptions::default())?;
/// assert_eq!((&*gold.format_input(), &*gold.format_words()), ("dh ax d ao g\n", "dhax daog\n"));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Gold {
    /// The file's name in messages.
    pub name: String,
    /// Whether the words are split into characters, and not at spaces.
    pub is_unspaced: bool,
    /// The utterances, including blank ones.
    pub utterances: Vec<GoldUtterance>,
    /// What was removed, and the choices that were made for the user.
    pub warnings: Vec<String>,
}

impl Gold {
    /// Reads to the end of `reader`.
    pub fn read(reader: Reader, options: &GoldOptions) -> Result<Self> {
        let name = reader.name().to_owned();
        let source = Source::read(reader, options)?;
        let mut gold = name_error(Self::parse(source, options), &name)?;
        gold.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
        Ok(Self { name, ..gold })
    }

    fn parse(source: Source, options: &GoldOptions) -> Result<Self> {
        let Source { text, line_numbers, is_unspaced, has_ids, tags, warnings } = source;
        if is_unspaced {
            ensure!(
                !text.contains(WORD_TAG),
                "this is tagged gold, with `{WORD_TAG}` after its words; leave out --chars"
            );
            ensure!(tags.unit == Unit::Phone, "plain gold has no syllables; --unit syllable needs tagged gold");
        } else if options.is_for_teaching {
            let has_words = options.input.boundary.is_some() || text.contains(WORD_TAG) || text.trim().is_empty();
            ensure!(
                has_words,
                "no word ends in `{WORD_TAG}`; pass --chars for plain gold, or name the word mark with --boundary"
            );
        } else {
            tags.check_text(&text)?;
        }
        // Where the separator also ends the lines, a line without one is a title or is damaged.
        let separator = tags.word_separator.trim();
        let count_lines =
            |is_counted: &dyn Fn(&str) -> bool| text.lines().filter(|line| is_counted(line.trim_end())).count();
        let requires_separator =
            !is_unspaced && 2 * count_lines(&|line| line.ends_with(separator)) >= count_lines(&|line| !line.is_empty());

        let mut gold = Self { is_unspaced, warnings, ..Self::default() };
        let (mut flags, mut dropped_lines) = (Vec::new(), Vec::new());
        for (index, text) in text.lines().enumerate() {
            let line = line_numbers.get(index).copied().unwrap_or(index as u64 + 1);
            let (id, text) = if has_ids { split_id(text) } else { ("", text) };
            if text.contains(')') {
                flags.extend(Tokenizer::new(false).split_line(text).language_flags);
            }
            let text = remove_non_symbols(text);
            let is_well_formed = || match is_unspaced {
                true => {
                    !text.trim().is_empty()
                        && (options.allows_punctuation || !text.contains(|next: char| next.is_ascii_punctuation()))
                }
                false => tags.is_well_formed(&text, options.allows_punctuation),
            };
            if options.drops_malformed_lines && !is_well_formed() {
                dropped_lines.push(line);
                continue;
            }
            if requires_separator && !text.contains(separator) && !text.trim().is_empty() {
                bail!(
                    "line {line}: \"{}\" has no `{separator}`; delete the line if it is a title, or add the tag",
                    format_excerpt(&text)
                );
            }
            let mut words = String::with_capacity(text.len());
            if is_unspaced {
                text.split_whitespace().for_each(|word| words.extend([word, "\t"]));
            } else {
                tags.for_each_word(&text, |units| {
                    units
                        .iter()
                        .for_each(|unit| words.extend([if has_ids { strip_position(unit) } else { unit }, " "]));
                    words.replace_range(words.len() - 1.., "\t");
                });
            }
            gold.utterances.push(GoldUtterance { line, id: id.into(), words: to_nfc(&words).into_owned() });
        }
        gold.warnings.extend(flags.first().map(|flag| describe_language_flags(flag, flags.len() as u64)));
        if let Some(line) = dropped_lines.first() {
            gold.warnings
                .push(format!("removed {} malformed or blank line(s); the first is line {line}", dropped_lines.len()));
        }
        Ok(gold)
    }

    /// The input for a learner: a line of symbols for each utterance, with no trace of the boundaries.
    pub fn format_input(&self) -> String {
        self.format_lines(|utterance, text| self.append_input(utterance, text))
    }

    /// Plain gold for the scorer: a line of words for each utterance.
    pub fn format_words(&self) -> String {
        self.format_lines(|utterance, text| self.append_words(utterance, text))
    }

    fn format_lines(&self, append: impl Fn(&GoldUtterance, &mut String)) -> String {
        let mut text = String::new();
        for utterance in &self.utterances {
            if !utterance.id.is_empty() {
                text.extend([&utterance.id, " "]);
            }
            append(utterance, &mut text);
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        to_nfc(&text).into_owned()
    }

    fn append_input(&self, utterance: &GoldUtterance, text: &mut String) {
        utterance.iter_words().for_each(|word| text.extend([word, if self.is_unspaced { "" } else { " " }]));
    }

    /// Where removing a space joins two characters into one, as before a combining mark, no learner can cut, so plain
    /// gold loses that boundary too.
    pub fn append_words(&self, utterance: &GoldUtterance, text: &mut String) {
        if !self.is_unspaced {
            return utterance.iter_words().for_each(|word| text.extend(join_symbols(word.split(' ')).chain([" "])));
        }
        let joined: String = utterance.iter_words().collect();
        let (mut characters, mut word_end, mut character_end) = (split_characters(&joined), 0, 0);
        for word in utterance.iter_words() {
            word_end += word.len();
            while character_end < word_end {
                character_end += characters.next().map_or(word_end, str::len);
            }
            text.extend([word, if character_end == word_end { " " } else { "" }]);
        }
    }

    /// The records of some of its utterances, without their ids. They have every boundary if `is_segmented`, and
    /// otherwise none. Of `options`, only the inventory is used.
    pub fn create_records(&self, utterances: &[&GoldUtterance], is_segmented: bool, options: &InputOptions) -> Records {
        let create_utterance = |utterance: &&GoldUtterance| {
            let mut text = String::new();
            match is_segmented {
                // The zero-width space is a known boundary for every tokenizer.
                true => text = utterance.words.replace('\t', " \u{200B} "),
                false => self.append_input(utterance, &mut text),
            }
            Utterance { line: utterance.line, text: to_nfc(&text).into_owned(), times: Vec::new() }
        };
        let (chars, inventory) = (self.is_unspaced, options.inventory.clone());
        let options = InputOptions { chars, segmented: is_segmented, inventory, ..InputOptions::default() };
        Records::from_utterances(&self.name, utterances.iter().map(create_utterance).collect(), options)
    }
}
