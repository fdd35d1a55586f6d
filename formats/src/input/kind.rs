//! Recognizes a file's format from its first lines.

use std::fmt;
use std::path::Path;

use segue::notation::{is_pause_name, strip_position};

use super::{InputFormat, InputOptions, TimedRow};
use crate::document::{Document, is_chat_main_line};
use crate::symbols::split_characters;
use crate::text::{Reader, WORD_TAG, split_id};
use crate::time::Time;

/// How many non-blank lines are checked.
const CHECKED_LINE_COUNT: u32 = 20;
const MAX_PEEKED_BYTES: usize = 4096;
/// Fewer lines that start like utterance ids may be a coincidence.
const MIN_ID_COUNT: usize = 3;

/// What starts a file of each format that identifies itself.
const SIGNATURES: [(&str, InputFormat); 11] = [
    ("@UTF8", InputFormat::Chat),
    ("@Begin", InputFormat::Chat),
    ("@Font:", InputFormat::Chat),
    ("@Languages:", InputFormat::Chat),
    ("@Participants:", InputFormat::Chat),
    ("@PID:", InputFormat::Chat),
    ("<?xml", InputFormat::Elan),
    ("<ANNOTATION_DOCUMENT", InputFormat::Elan),
    ("File type = \"ooTextFile", InputFormat::Textgrid),
    ("\"ooTextFile", InputFormat::Textgrid),
    ("ooBinaryFile", InputFormat::Textgrid),
];
const DELIMITERS: [char; 3] = [',', ';', '\t'];
const USUAL_HEADERS: &str = "id utt utt_id utterance utterance_id speaker speaker_code text sentence transcript \
    transcription phones phonemes ipa gloss translation start end duration file filename recording words label";

impl InputFormat {
    /// Like [`resolve`](Self::resolve), but a file that identifies itself in its first line overrules its extension.
    pub(crate) fn detect(self, reader: &mut Reader, options: &InputOptions) -> anyhow::Result<Self> {
        if self == Self::Auto
            && !options.no_input_check
            && let Some(format) = match_signature(&reader.peek_start(is_signature_prefix)?)
        {
            return Ok(format);
        }
        let extension = Path::new(reader.name()).extension().unwrap_or_default().to_ascii_lowercase();
        let tick_format = match extension.to_str() {
            Some("lab" | "rec") => Some(Self::Htk),
            Some("phn" | "wrd") => Some(Self::Timit),
            _ => None,
        };
        // Plain transcripts have these extensions too, so the first line decides.
        if self == Self::Auto
            && !options.no_input_check
            && let Some(tick_format) = tick_format
            && let Some(format) = match_label_line(&reader.peek_start(is_line_prefix)?, tick_format)
        {
            return Ok(format);
        }
        Ok(self.resolve(reader.name().as_ref()))
    }
}

/// The format whose signature starts `bytes`, after any byte-order mark and white space.
fn match_signature(bytes: &[u8]) -> Option<InputFormat> {
    let start = trim_start(bytes);
    SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature.as_bytes())).map(|&(_, format)| format)
}

/// Whether more bytes could turn `bytes` into a signature. A blank line cannot, because it must be answered at once.
fn is_signature_prefix(bytes: &[u8]) -> bool {
    let start = trim_start(bytes);
    let is_prefix = |signature: &str| start.len() < signature.len() && signature.as_bytes().starts_with(start);
    "\u{FEFF}".as_bytes().starts_with(bytes)
        || (!start.is_empty() && SIGNATURES.iter().any(|(signature, _)| is_prefix(signature)))
}

/// Whether the first non-blank line of `bytes` may be incomplete.
fn is_line_prefix(bytes: &[u8]) -> bool {
    bytes.len() < MAX_PEEKED_BYTES && !trim_start(bytes).iter().any(|byte| b"\n\r".contains(byte))
}

/// The format of a label file that starts with `bytes`: `tick_format` if its times are integers.
fn match_label_line(bytes: &[u8], tick_format: InputFormat) -> Option<InputFormat> {
    let text = String::from_utf8_lossy(trim_start(bytes));
    let line = text.split(['\n', '\r']).next()?;
    [tick_format, InputFormat::Audacity].into_iter().find(|&format| {
        TimedRow::parse(line, format).is_ok_and(|row| row.is_some_and(|row| row.phone.parse::<u64>().is_err()))
    })
}

fn trim_start(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_start()
}

/// Whether a text has over 8 characters, which suggests that it is several symbols.
pub fn is_long_for_a_symbol(text: &str) -> bool {
    split_characters(text).nth(8).is_some()
}

/// The input is not in the format that the options select.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormatError {
    /// It is gold with its word tags.
    Tagged,
    /// It has no spaces between its symbols.
    Unspaced,
    /// It is in this other format.
    OtherFormat(InputFormat),
}

impl fmt::Display for InputFormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tagged => {
                write!(f, "this is tagged gold, with `{WORD_TAG}` after its words; run it through `segue prep` first")
            }
            Self::Unspaced => {
                write!(f, "there are no spaces between the symbols; pass --chars to make each character a symbol")
            }
            Self::OtherFormat(format) => {
                write!(f, "this looks like {}; pass --input-format {}", format.get_description(), format.get_name())?;
                match format {
                    InputFormat::Timed => {
                        f.write_str(" if the second column has durations, or audacity if it has end times")
                    }
                    InputFormat::Htk => f.write_str(" for times in units of 100 ns, or timit for samples at 16 kHz"),
                    InputFormat::Csv => f.write_str(" and --column"),
                    InputFormat::Tsv => {
                        f.write_str(" and --column, or --input-format kaldi for an id and an utterance")
                    }
                    _ => Ok(()),
                }
            }
        }?;
        f.write_str(" (--no-input-check reads it as it is)")
    }
}

impl std::error::Error for InputFormatError {}

/// The rows of a possible table with one of the [`DELIMITERS`].
#[derive(Clone, Copy, Default)]
struct TableEvidence {
    /// The last row's number of cells, and how many consecutive rows have had that number.
    cell_count: usize,
    run_length: u32,
    /// Whether the first of those rows has only names such as `speaker`.
    has_header: bool,
    has_spaces: bool,
}

/// Checks each line as it arrives, so that no answer waits for a later line.
pub(crate) struct FormatCheck {
    remaining_line_count: u32,
    /// The text that separates words, syllables or phones, which is no evidence of a table.
    separators: Vec<String>,
    accepts_tags: bool,
    is_unspaced: bool,
    has_spaces: bool,
    has_long_line: bool,
    /// The first field of each line, until a line shows that they are not utterance ids.
    ids: Option<Vec<String>>,
    has_text_after_id: bool,
    tables: [TableEvidence; DELIMITERS.len()],
}

impl FormatCheck {
    /// The check of input for segmentation.
    pub fn new(options: &InputOptions) -> Self {
        Self {
            remaining_line_count: if options.no_input_check { 0 } else { CHECKED_LINE_COUNT },
            separators: options.boundary.iter().cloned().collect(),
            accepts_tags: options.boundary.as_deref() == Some(WORD_TAG),
            is_unspaced: options.chars,
            has_spaces: options.chars,
            has_long_line: false,
            ids: Some(Vec::new()),
            has_text_after_id: false,
            tables: Default::default(),
        }
    }

    /// The check of gold that has these separators.
    pub fn for_gold(options: &InputOptions, separators: [&str; 3]) -> Self {
        let separators = separators.into_iter().filter(|&separator| separator != " ").map(String::from).collect();
        // The words of gold are often as long as ids, so only input is checked for those.
        Self { separators, ids: None, accepts_tags: true, has_spaces: true, ..Self::new(options) }
    }

    /// Checks a line. `symbols` is the line without any id.
    #[inline]
    pub fn check_line(&mut self, line: &str, symbols: &str) -> Result<(), InputFormatError> {
        if self.remaining_line_count == 0 {
            Ok(())
        } else {
            self.check_early_line(line.trim(), symbols.trim_matches(' '))
        }
    }

    #[cold]
    fn check_early_line(&mut self, line: &str, symbols: &str) -> Result<(), InputFormatError> {
        if let Some(format) = recognize_line(line) {
            return Err(InputFormatError::OtherFormat(format));
        }
        if symbols.trim().is_empty() {
            return Ok(());
        }
        if !self.accepts_tags && is_tagged(symbols) {
            return Err(InputFormatError::Tagged);
        }
        self.add_row(symbols)?;
        self.add_id(symbols);
        self.has_spaces |= symbols.trim().contains(char::is_whitespace);
        self.has_long_line |= is_long_for_a_symbol(symbols.trim());
        self.remaining_line_count -= 1;
        if self.remaining_line_count == 0 { self.check_end() } else { Ok(()) }
    }

    fn add_id(&mut self, symbols: &str) {
        // Syllables with stress or tone have this form too, but then so do the later fields.
        let is_id_like =
            |field: &str| strip_position(field).len() > 3 && field.contains(|next: char| next.is_ascii_digit());
        let (id, rest) = split_id(symbols);
        let is_id = is_id_like(id) && !rest.split_whitespace().any(is_id_like);
        self.ids.take_if(|ids| !is_id || ids.iter().any(|earlier| earlier == id));
        self.ids.iter_mut().for_each(|ids| ids.push(id.to_owned()));
        self.has_text_after_id |= !rest.trim().is_empty();
    }

    fn add_row(&mut self, symbols: &str) -> Result<(), InputFormatError> {
        let separators = self.separators.iter().filter(|separator| !separator.is_empty());
        let row = separators.fold(symbols.to_owned(), |row, separator| row.replace(&**separator, " "));
        // A delimiter between quotation marks is part of a cell.
        let unquoted = row.split('"').step_by(2).collect::<Vec<_>>().join("x");
        for (delimiter, table) in DELIMITERS.into_iter().zip(&mut self.tables) {
            let is_usual_header = |cell: &&str| {
                USUAL_HEADERS.split(' ').any(|name| cell.trim_matches([' ', '"']).eq_ignore_ascii_case(name))
            };
            if row.split(delimiter).filter(is_usual_header).count() >= 2 {
                return Err(create_table_error(delimiter));
            }
            // In running text, a space follows a comma or a semicolon.
            let cells: Vec<_> = unquoted.split(delimiter).collect();
            let is_running_text =
                delimiter != '\t' && cells[1..].iter().all(|cell| cell.is_empty() || cell.starts_with(' '));
            let cell_count = if is_running_text && cells.len() != table.cell_count { 1 } else { cells.len() };
            if cell_count != table.cell_count {
                let is_name =
                    |cell: &&str| cell.len() > 2 && cell.chars().all(|next| next.is_ascii_alphabetic() || next == '_');
                *table =
                    TableEvidence { cell_count, has_header: cells.iter().all(is_name), ..TableEvidence::default() };
            }
            table.run_length += 1;
            table.has_spaces |= cells.iter().any(|cell| cell.trim().contains(' ') || is_long_for_a_symbol(cell));
        }
        Ok(())
    }

    /// Checks what only all of the first lines together can show.
    pub fn check_end(&self) -> Result<(), InputFormatError> {
        let line_count = CHECKED_LINE_COUNT - self.remaining_line_count;
        for (delimiter, table) in DELIMITERS.into_iter().zip(self.tables) {
            // Up to three lines of titles may precede a table, and tabs alone may separate symbols.
            let is_table = table.cell_count > 1
                && table.run_length >= if table.has_header { 2 } else { 3 }
                && table.run_length + 3 >= line_count
                && (delimiter != '\t' || table.has_spaces || (table.has_header && self.is_unspaced));
            if is_table {
                return Err(create_table_error(delimiter));
            }
        }
        if self.has_text_after_id && self.ids.as_ref().is_some_and(|ids| ids.len() >= MIN_ID_COUNT) {
            return Err(InputFormatError::OtherFormat(InputFormat::Kaldi));
        }
        if self.has_long_line && !self.has_spaces { Err(InputFormatError::Unspaced) } else { Ok(()) }
    }
}

/// Refuses tagged gold, and unspaced text without `--chars`, in the labels or cells of a document.
pub(super) fn check_document(document: &Document, options: &InputOptions) -> Result<(), InputFormatError> {
    let texts = document.utterances.iter().map(|utterance| &utterance.text).filter(|text| !text.is_empty());
    let texts: Vec<_> = texts.take(if options.no_input_check { 0 } else { CHECKED_LINE_COUNT as usize }).collect();
    if options.boundary.as_deref() != Some(WORD_TAG) && texts.iter().any(|text| is_tagged(text)) {
        return Err(InputFormatError::Tagged);
    }
    let has_spaces = !document.has_symbol_labels && texts.iter().any(|text| text.contains(' '));
    let mut fields = texts.iter().flat_map(|text| text.split(' '));
    let has_long_field = fields.any(|field| is_long_for_a_symbol(field) && !is_pause_name(field));
    if has_long_field && !has_spaces && !document.is_unspaced { Err(InputFormatError::Unspaced) } else { Ok(()) }
}

/// One tag inside a line, or alone on it, is a symbol like any other.
fn is_tagged(text: &str) -> bool {
    (text.trim_end().ends_with(WORD_TAG) && text.trim() != WORD_TAG) || text.matches(WORD_TAG).count() > 1
}

fn create_table_error(delimiter: char) -> InputFormatError {
    InputFormatError::OtherFormat(if delimiter == '\t' { InputFormat::Tsv } else { InputFormat::Csv })
}

/// The format that one line shows, if it is far more likely than a line of symbols.
fn recognize_line(line: &str) -> Option<InputFormat> {
    let fields: Vec<_> = line.split_whitespace().take(6).collect();
    let are_times = |times: [&str; 2]| {
        times.iter().any(|time| time.contains(['.', ',']))
            && times
                .iter()
                .all(|time| !time.ends_with(['.', ',']) && Time::parse("time", &time.replace(',', ".")).is_ok())
    };
    let is_posterior = |field: &str| field.parse::<f32>().is_ok_and(|value| (0.0..=1.001).contains(&value));
    let is_sample_span = |start: &str, end: &str| matches!((start.parse::<u64>(), end.parse::<u64>()), (Ok(start), Ok(end @ 100..)) if start < end);
    match fields[..] {
        _ if let Some(format) = match_signature(line.as_bytes()) => Some(format),
        _ if is_chat_main_line(line) => Some(InputFormat::Chat),
        ["[", _, posterior, ..] | [_, "[", _, posterior, ..] if is_posterior(posterior) && line.contains(']') => {
            Some(InputFormat::Sausages)
        }
        [_, _, start, duration, _, ..] if are_times([start, duration]) => Some(InputFormat::Ctm),
        [start, duration, _, ..] if are_times([start, duration]) => Some(InputFormat::Timed),
        [start, end, phone] if is_sample_span(start, end) && phone.parse::<u64>().is_err() => Some(InputFormat::Htk),
        _ => None,
    }
}
