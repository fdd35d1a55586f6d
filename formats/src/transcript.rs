//! A whole file as utterances of symbols, for hosts that do not stream.

use std::io::Cursor;

use anyhow::{Context, Result, bail};

use crate::gold::{Gold, GoldOptions, Unit};
use crate::input::{EPSILON_NAME, Ending, InputFormat, Record, Records};
use crate::symbols::{Token, Tokenizer, describe_language_flags};
use crate::text::Reader;
use crate::time::Interval;

/// How [`read_transcript`] reads.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    options: GoldOptions,
    is_gold: bool,
}

impl ReadOptions {
    /// Sets an option by the command's name for it. `gold`, `symbols` and `pauses` are also options. Setting `tier`,
    /// `word-tier`, `speaker` or `exclude-speaker` again adds a value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let GoldOptions { input, tags, .. } = &mut self.options;
        let parse_switch =
            || value.parse::<bool>().ok().with_context(|| format!("{name} must be true or false, not \"{value}\""));
        let codes = value.split(',').map(String::from);
        match name {
            "gold" => self.is_gold = parse_switch()?,
            "chars" => input.chars = parse_switch()?,
            "no-input-check" => input.no_input_check = parse_switch()?,
            "input-format" => input.input_format = InputFormat::parse(value)?,
            "boundary" => input.boundary = Some(value.into()),
            "tier" => input.selection.tier.push(value.into()),
            "word-tier" => input.selection.word_tier.push(value.into()),
            "column" => input.selection.column = Some(value.into()),
            "speaker" => input.selection.speaker.extend(codes),
            "exclude-speaker" => input.selection.exclude_speaker.extend(codes),
            "symbols" => input.inventory.get_or_insert_default().0 = value.into(),
            "pauses" => input.inventory.get_or_insert_default().1 = value.into(),
            "phone-separator" => tags.phone_separator = value.into(),
            "syllable-separator" => tags.syllable_separator = value.into(),
            "word-separator" => tags.word_separator = value.into(),
            "unit" if value == "phone" => tags.unit = Unit::Phone,
            "unit" if value == "syllable" => tags.unit = Unit::Syllable,
            "unit" => bail!("unit must be phone or syllable, not \"{value}\""),
            _ => bail!("\"{name}\" is not an option of reading"),
        }
        Ok(())
    }
}

/// An utterance of a [`Transcript`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Utterance {
    /// The line on which it starts.
    pub line: u64,
    /// Kaldi's utterance id, or CTM's recording. Otherwise empty.
    pub id: String,
    /// The symbols' names. Of a confusion network, the best of each slot unless that is no phone.
    pub symbols: Vec<String>,
    /// The indices of the symbols that have a known boundary before them. In gold, these are all the boundaries.
    pub boundaries: Vec<u32>,
    /// The time of each symbol, or empty.
    pub times: Vec<Interval>,
}

/// The contents of a file.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    /// The utterances. A recording has one for each stretch between pauses.
    pub utterances: Vec<Utterance>,
    /// What was removed, and the choices that were made for the user.
    pub warnings: Vec<String>,
}

/// Reads a file in any format. `name` is used in messages, and its extension can select the format.
///
/// ```
/// let mut options = segue_formats::ReadOptions::default();
/// options.set("column", "phones")?;
/// let transcript = segue_formats::read_transcript("a.csv", b"id,phones\n7,d ao g\n".into(), &options)?;
/// assert_eq!(transcript.utterances[0].symbols, ["d", "ao", "g"]);
/// # Ok::<(), anyhow::Error>(())
/// ```
pub fn read_transcript(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Transcript> {
    let (reader, input) = (Reader::new(name, Cursor::new(bytes)), &options.options.input);
    if !options.is_gold {
        let records = Records::new(reader, input)?;
        input.selection.check_formats(&[records.options().input_format.get_document_format()])?;
        return collect_records(records);
    }
    let gold = Gold::read(reader, &options.options)?;
    let mut transcript =
        collect_records(gold.create_records(&gold.utterances.iter().collect::<Vec<_>>(), true, input))?;
    transcript.utterances.iter_mut().zip(gold.utterances).for_each(|(utterance, gold)| utterance.id = gold.id);
    Ok(Transcript { warnings: gold.warnings, ..transcript })
}

fn collect_records(mut records: Records) -> Result<Transcript> {
    let (tokenizer, mark) = (records.options().build_tokenizer(), records.options().get_boundary_mark());
    let (mut transcript, mut flags) =
        (Transcript { warnings: records.list_warnings(), ..Transcript::default() }, Vec::new());
    while let Some(record) = records.next_record()? {
        // The last stretch of a channel is empty if a pause ended the one before it.
        let is_empty_stretch = record.text.is_empty() && (!record.channel.is_empty() || record.ending == Ending::Pause);
        if !is_empty_stretch {
            transcript.utterances.push(split_record(&record, &tokenizer, mark.as_deref(), &mut flags));
        }
    }
    transcript.warnings.extend(flags.first().map(|flag| describe_language_flags(flag, flags.len() as u64)));
    Ok(transcript)
}

fn split_record(record: &Record<'_>, tokenizer: &Tokenizer, mark: Option<&str>, flags: &mut Vec<String>) -> Utterance {
    let mut utterance = Utterance { line: record.line, id: record.id.into(), ..Utterance::default() };
    let fields: Vec<_> = record.text.split_whitespace().collect();
    if !record.slot_ends.is_empty() {
        let best = record.iter_best_alternatives().map(|index| fields[index]);
        utterance.symbols = best.filter(|&name| name != EPSILON_NAME).map(String::from).collect();
        return utterance;
    }
    let mut is_boundary_pending = false;
    for (index, &field) in fields.iter().enumerate() {
        let field = match mark {
            Some(mark) if tokenizer.is_unspaced() || field == mark => &field.replace(mark, "\u{200B}"),
            _ => field,
        };
        tokenizer.visit_tokens(field, |token| match token {
            Token::Symbol(name) => {
                if std::mem::take(&mut is_boundary_pending) && !utterance.symbols.is_empty() {
                    utterance.boundaries.push(utterance.symbols.len() as u32);
                }
                utterance.symbols.push(name.into());
                utterance.times.extend(record.times.get(index));
            }
            Token::Boundary => is_boundary_pending = true,
            Token::LanguageFlag(flag) => {
                is_boundary_pending = true;
                flags.push(flag.into());
            }
        });
    }
    utterance
}
