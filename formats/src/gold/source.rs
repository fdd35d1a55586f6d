//! Converts a gold file in any format to lines of plain or tagged gold.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use segue::notation::{is_pause_name, strip_position};

use super::{GoldOptions, Tags, WORD_TAG};
use crate::document::{Document, Utterance};
use crate::input::{FormatCheck, InputFormat, MAX_CHANNELS, TimedRow};
use crate::text::{Reader, name_error, split_id, to_nfc};

pub(super) struct Source {
    pub text: String,
    /// The file's line for each line of `text`. Empty if they are the same.
    pub line_numbers: Vec<u64>,
    pub is_unspaced: bool,
    pub has_ids: bool,
    pub tags: Tags,
    pub warnings: Vec<String>,
}

impl Source {
    pub fn read(mut reader: Reader, options: &GoldOptions) -> Result<Self> {
        let GoldOptions { input, tags, is_for_teaching, .. } = options;
        let requested_format = if *is_for_teaching { InputFormat::Auto } else { input.input_format };
        let format = requested_format.detect(&mut reader, input)?;
        let name = reader.name().to_owned();
        if !is_for_teaching && !options.detects_tags {
            name_error(input.selection.check_formats(&[format.get_document_format()]), &name)?;
        }
        let mut source = Self {
            text: String::new(),
            line_numbers: Vec::new(),
            is_unspaced: input.chars,
            has_ids: format == InputFormat::Kaldi,
            tags: tags.clone(),
            warnings: Vec::new(),
        };
        if let Some(format) = format.get_document_format() {
            let (text, tokenizer) = (reader.read_document()?, input.build_tokenizer());
            let separator = input.boundary.as_ref().unwrap_or(&tags.word_separator);
            let document =
                Document::parse_gold(text, format, &input.selection, &tokenizer, separator, *is_for_teaching);
            let Document { utterances, is_unspaced, warnings, .. } = name_error(document, &name)?;
            (source.is_unspaced, source.warnings) = (is_unspaced, warnings);
            source.set_utterances(&utterances);
        } else if format.has_times() {
            source.set_utterances(&name_error(group_rows(&reader.read_all()?, format), &name)?);
        } else {
            ensure!(
                format != InputFormat::Sausages,
                "{name}: confusion networks have no word boundaries, so they are not gold"
            );
            source.text = reader.read_all()?;
            source.has_ids |=
                *is_for_teaching && input.input_format == InputFormat::Kaldi && starts_with_ids(&source.text);
            source.check_format(options).with_context(|| name.clone())?;
        }
        source.is_unspaced &= !(options.detects_tags && source.text.contains(WORD_TAG));
        if let Some(mark) = input.boundary.as_deref().filter(|mark| !mark.is_empty()) {
            source.replace_mark(&to_nfc(mark));
        } else if (source.has_ids || format.has_times())
            && !source.is_unspaced
            && !source.text.contains(&tags.word_separator)
        {
            name_error(source.tag_word_positions(format), &name)?;
        }
        Ok(source)
    }

    fn set_utterances(&mut self, utterances: &[Utterance]) {
        self.text = utterances.iter().flat_map(|utterance| [&utterance.text, "\n"]).collect();
        self.line_numbers = utterances.iter().map(|utterance| utterance.line).collect();
    }

    fn check_format(&self, options: &GoldOptions) -> Result<()> {
        let mut check = FormatCheck::for_gold(&options.input, self.tags.list_separators());
        for line in self.text.lines() {
            check.check_line(line, if self.has_ids { split_id(line).1 } else { line })?;
        }
        Ok(check.check_end()?)
    }

    fn map_fields(&mut self, append_field: impl Fn(&str, &mut String)) {
        let mut text = String::new();
        for line in self.text.lines() {
            let (id, line) = if self.has_ids { split_id(line) } else { ("", line) };
            text.push_str(id);
            for field in line.split_whitespace() {
                text.push(' ');
                append_field(field, &mut text);
            }
            text.push('\n');
        }
        self.text = text;
    }

    /// Replaces `--boundary`'s mark with the usual word separator. The end of a line is a boundary too.
    fn replace_mark(&mut self, mark: &str) {
        if self.is_unspaced {
            return self.map_fields(|field, text| text.push_str(&field.replace(mark, " ")));
        }
        self.map_fields(|field, text| text.push_str(if field == mark { WORD_TAG } else { field }));
        self.text = self.text.replace('\n', &format!(" {WORD_TAG}\n"));
    }

    /// Adds a word separator after each phone that has Kaldi's suffix `_E` or `_S`, and after each pause.
    fn tag_word_positions(&mut self, format: InputFormat) -> Result<()> {
        let is_word_end = |field: &str| strip_position(field) != field && field.ends_with(['E', 'S']);
        if !self.text.split_whitespace().any(is_word_end) {
            if format.has_times() && !self.text.is_empty() {
                bail!(
                    "the phones have no word boundaries; add `{WORD_TAG}` rows or `_E` suffixes, or pass --chars if each row is a word"
                );
            }
            return Ok(());
        }
        let separator = format!(" {}", self.tags.word_separator);
        self.map_fields(|field, text| {
            text.extend([
                strip_position(field),
                if is_word_end(field) || is_pause_name(field) { &separator } else { "" },
            ]);
        });
        Ok(())
    }
}

/// The labels of timed rows: an utterance for each recording and channel of a CTM file, or for a whole timed list. That
/// is how `segment` prints them.
fn group_rows(text: &str, format: InputFormat) -> Result<Vec<Utterance>> {
    let (mut utterances, mut recording, mut channels) = (Vec::<Utterance>::new(), "", Vec::new());
    for (line, text) in (1..).zip(text.lines()) {
        let Some(row) = TimedRow::parse(text, format).with_context(|| format!("line {line}"))? else { continue };
        if row.id != std::mem::replace(&mut recording, row.id) {
            channels.clear();
        }
        let channel = channels.iter().position(|&channel| channel == row.channel).unwrap_or(channels.len());
        if channel == channels.len() {
            ensure!(channel < MAX_CHANNELS, "line {line}: the recording has over {channel} channels");
            channels.push(row.channel);
            utterances.push(Utterance { line, ..Utterance::default() });
        }
        let index = utterances.len() - channels.len() + channel;
        utterances[index].text.extend([row.phone, " "]);
    }
    Ok(utterances)
}

/// Gold for Kaldi input may lack the ids. An id is a first field that occurs once in the file.
fn starts_with_ids(text: &str) -> bool {
    let mut ids = HashSet::new();
    text.lines().map(|line| split_id(line).0).filter(|id| !id.is_empty()).all(|id| ids.insert(id))
        && !text.lines().flat_map(|line| split_id(line).1.split_whitespace()).any(|field| ids.contains(field))
}
