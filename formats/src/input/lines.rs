//! Text with one utterance a line, optionally after a Kaldi id. A line may be endless.

use crate::symbols::{Token, Tokenizer};
use anyhow::{Context, Result, ensure};
use segue::notation::strip_position;

use super::kind::FormatCheck;
use super::{Ending, InputOptions, Record, RecordSource};
use crate::text::{MAX_LINE_BYTES, Reader, split_id, to_nfc};

/// How much of an unfinished line the check for the wrong kind of file receives.
const CHECKED_BYTES: usize = 256;
/// What follows a character can extend it for this many bytes at most before the extension is recognizable.
const MIN_LOOKAHEAD_BYTES: usize = 8;
/// A language-switch flag, such as `(en-us)`, is no longer than this.
const FLAG_BYTES: usize = 36;
/// The maximum length of one character of an unfinished line, which is scanned again with each part.
const MAX_CHARACTER_BYTES: usize = 1 << 20;

pub(super) struct LineSource {
    reader: Reader,
    name: String,
    has_ids: bool,
    check: FormatCheck,
    splitter: PartSplitter,
    /// The state of a line that arrives in parts.
    open_line: Option<OpenLine>,
    id: String,
    text: String,
    phones: String,
}

#[derive(Default)]
struct OpenLine {
    /// Its start, until that has been checked.
    head: String,
    is_checked: bool,
    /// The text that the next part could extend.
    tail: String,
}

impl LineSource {
    pub fn new(reader: Reader, has_ids: bool, options: &InputOptions) -> Self {
        let mark = options.get_boundary_mark();
        let listed_names = options.inventory.iter().flat_map(|(symbols, pauses)| [symbols, pauses]);
        let longest_name =
            listed_names.flat_map(|list| list.split_whitespace()).chain(mark.as_deref()).map(str::len).max();
        Self {
            name: reader.name().to_owned(),
            reader,
            has_ids,
            check: FormatCheck::new(options),
            splitter: PartSplitter {
                tokenizer: options.build_tokenizer(),
                lookahead_bytes: MIN_LOOKAHEAD_BYTES + longest_name.unwrap_or(0),
                mark,
            },
            open_line: None,
            id: String::new(),
            text: String::new(),
            phones: String::new(),
        }
    }
}

impl RecordSource for LineSource {
    fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        let Self { reader, name, has_ids, check, splitter, open_line, id, text, phones } = self;
        let Some(line) = reader.next_line()? else {
            return check.check_end().map(|()| None).with_context(|| name.clone());
        };
        let split = |line| if *has_ids { split_id(line) } else { ("", line) };
        let mut record = Record { line: line.number, ..Record::default() };
        if line.is_open || open_line.is_some() {
            let open = open_line.get_or_insert_with(|| {
                id.clear();
                OpenLine::default()
            });
            if !open.is_checked {
                open.head.push_str(line.text);
                open.is_checked = !line.is_open || open.head.len() >= CHECKED_BYTES;
                if open.is_checked {
                    let symbols = if *has_ids { split_id(&open.head).1 } else { &open.head };
                    check.check_line(&open.head, symbols).with_context(|| name.clone())?;
                }
            }
            splitter
                .split_part(&mut open.tail, line.text, line.is_open, has_ids.then_some(id), text)
                .with_context(|| format!("{name}, line {}", line.number))?;
            open_line.take_if(|_| !line.is_open);
            (record.id, record.text) = (id, text);
            record.ending = if line.is_open { Ending::Open } else { Ending::Utterance };
        } else {
            (record.id, record.text) = split(line.text);
            check.check_line(line.text, record.text).with_context(|| name.clone())?;
        }
        if *has_ids && !splitter.tokenizer.is_unspaced() && record.text.contains('_') {
            phones.clear();
            record.text.split_whitespace().for_each(|phone| phones.extend([strip_position(phone), " "]));
            record.text = phones;
        }
        Ok(Some(record))
    }

    fn reader(&self) -> Option<&Reader> {
        Some(&self.reader)
    }

    fn enable_open_records(&mut self) {
        self.reader.enable_partial_lines();
    }
}

/// Cuts an unfinished line where no later text can change the symbols before the cut.
struct PartSplitter {
    tokenizer: Tokenizer,
    mark: Option<String>,
    lookahead_bytes: usize,
}

impl PartSplitter {
    /// Appends `part` to `tail`, then moves the final symbols of `tail` to `text`, and its first field to an empty `id`.
    fn split_part(
        &self,
        tail: &mut String,
        part: &str,
        is_open: bool,
        id: Option<&mut String>,
        text: &mut String,
    ) -> Result<()> {
        text.clear();
        tail.push_str(part);
        let id = id.filter(|id| id.is_empty());
        let splits_characters = self.tokenizer.is_unspaced() && id.is_none();
        let limit = if splits_characters { MAX_CHARACTER_BYTES } else { MAX_LINE_BYTES };
        ensure!(tail.len() <= limit, "a symbol is longer than {} MiB; separate the symbols with spaces", limit >> 20);
        if is_open && !splits_characters && !part.contains(char::is_whitespace) {
            return Ok(());
        }
        *tail = to_nfc(tail).into_owned();
        if let Some(id) = id {
            let (first, rest) = split_id(tail);
            if is_open && rest.is_empty() && !tail.ends_with(char::is_whitespace) {
                return Ok(());
            }
            first.clone_into(id);
            *tail = rest.to_owned();
        }
        let length = if is_open { self.find_cut(tail) } else { tail.len() };
        text.extend(tail.drain(..length));
        // One space is as good a boundary as any number.
        if let Some((index, _)) = tail[..tail.len() - tail.trim_start().len()].char_indices().next_back() {
            tail.drain(..index);
        }
        Ok(())
    }

    /// In unspaced text the cut is at the end of a symbol, so that any boundary at the cut remains in the tail.
    fn find_cut(&self, text: &str) -> usize {
        let field_start = text.trim_end_matches(|c: char| !c.is_whitespace()).len();
        if !self.tokenizer.is_unspaced() {
            return field_start;
        }
        let flag_start = text.rfind('(').filter(|&index| text.len() - index < FLAG_BYTES).unwrap_or(text.len());
        let max_end = text.len().saturating_sub(self.lookahead_bytes).min(flag_start);
        let mut cut = text[..field_start].trim_end().len();
        self.tokenizer.visit_tokens(&text[field_start..], |token| {
            if let Token::Symbol(name) = token
                && let end = name.as_ptr().addr() - text.as_ptr().addr() + name.len()
                && end <= max_end
            {
                cut = end;
            }
        });
        if let Some(mark) = &self.mark {
            let starts: Vec<usize> = text.match_indices(&**mark).map(|(start, _)| start).collect();
            for start in starts.into_iter().rev() {
                if start < cut && cut <= start + mark.len() {
                    cut = start;
                }
            }
        }
        cut
    }
}
