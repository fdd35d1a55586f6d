//! Records of utterances from a file in any format.

mod ctm;
mod format;
mod kind;
mod lines;
mod sausages;
mod stored;
mod timed_row;

pub(crate) use ctm::MAX_CHANNELS;
pub use format::InputFormat;
pub(crate) use kind::FormatCheck;
pub use kind::{InputFormatError, is_long_for_a_symbol};
pub use sausages::EPSILON_NAME;
pub(crate) use timed_row::TimedRow;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::document::{Document, DocumentFormat, Selection, Utterance};
use crate::symbols::Tokenizer;
use crate::text::{Reader, name_error, to_nfc};
use crate::time::Interval;
use stored::{Store, StoredSource};

/// How to read utterances.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Input"))]
pub struct InputOptions {
    /// Each character is a symbol, and a space is a known boundary
    #[cfg_attr(feature = "clap", arg(long))]
    pub chars: bool,
    /// How the input holds its utterances
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", default_value = "auto"))]
    pub input_format: InputFormat,
    /// The part of a document to read
    #[cfg_attr(feature = "clap", command(flatten))]
    pub selection: Selection,
    /// A mark in the input that is a known word boundary, not a symbol
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK"))]
    pub boundary: Option<String>,
    /// The known boundaries are the only ones
    #[cfg_attr(feature = "clap", arg(long))]
    pub segmented: bool,
    /// Read the input even if it looks like the wrong kind of file
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_input_check: bool,
    /// The listed symbols and pauses, into which `chars` cuts the text
    #[cfg_attr(feature = "clap", arg(skip))]
    pub inventory: Option<(String, String)>,
}

impl InputOptions {
    /// These options with the symbols that `config` lists.
    pub fn with_inventory(&self, config: &segue::Config) -> Self {
        let inventory = config.symbols.as_ref().map(|symbols| {
            let vowels = config.vowels.as_deref().unwrap_or_default();
            (format!("{symbols} {vowels}"), config.pauses.clone().unwrap_or_default())
        });
        Self { inventory, ..self.clone() }
    }

    /// The rule that splits the text into symbols.
    pub fn build_tokenizer(&self) -> Tokenizer {
        match &self.inventory {
            Some((symbols, pauses)) if self.chars => Tokenizer::with_inventory(symbols, pauses),
            _ => Tokenizer::new(self.chars),
        }
    }

    /// The boundary mark in NFC, unless it is empty.
    pub fn get_boundary_mark(&self) -> Option<String> {
        self.boundary.as_deref().map(|mark| to_nfc(mark).into_owned()).filter(|mark| !mark.is_empty())
    }
}

/// What follows a [`Record`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The end of the utterance.
    #[default]
    Utterance,
    /// A gap in time. A later record with the same channel continues the utterance.
    Pause,
    /// The symbols of the next record, with nothing between them.
    Open,
}

/// An utterance or a part of one, as its file has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record<'r> {
    /// The line on which it starts.
    pub line: u64,
    /// Kaldi's utterance id, or CTM's recording. Otherwise empty.
    pub id: &'r str,
    /// CTM's channel. Otherwise empty.
    pub channel: &'r str,
    /// The symbols, not yet split.
    pub text: &'r str,
    /// From CTM, the time of each symbol. Otherwise empty.
    pub times: &'r [Interval],
    /// For a confusion network, the posterior of each alternative. `text` then has the alternatives.
    pub posteriors: &'r [f32],
    /// For a confusion network, the number of alternatives up to the end of each slot.
    pub slot_ends: &'r [u32],
    /// What follows it.
    pub ending: Ending,
}

impl Record<'_> {
    /// For a confusion network, the index of the best alternative of each slot.
    pub fn iter_best_alternatives(&self) -> impl Iterator<Item = usize> {
        let slots = [&0].into_iter().chain(self.slot_ends).zip(self.slot_ends);
        let compare = |&left: &usize, &right: &usize| self.posteriors[left].total_cmp(&self.posteriors[right]);
        slots.filter_map(move |(&start, &end)| (start as usize..end as usize).rev().max_by(compare))
    }
}

/// The reader of one [`InputFormat`].
pub trait RecordSource {
    /// The next record, or `None` at the end. Errors name the file and the line.
    fn next_record(&mut self) -> Result<Option<Record<'_>>>;

    /// The underlying reader, if the input is read as it is needed.
    fn reader(&self) -> Option<&Reader> {
        None
    }

    /// Whether [`next_record`](Self::next_record) could wait for another program. Flush the answers first.
    fn may_wait(&self) -> bool {
        self.reader().is_some_and(Reader::may_wait)
    }

    /// Allows [`Ending::Open`], so that an endless utterance is read in fixed memory.
    fn enable_open_records(&mut self) {}
}

/// The records of a file in any [`InputFormat`].
///
/// ```
/// use segue_formats::input::{InputFormat, InputOptions, Records};
/// use segue_formats::text::Reader;
/// let options = InputOptions { input_format: InputFormat::Kaldi, ..Default::default() };
/// let mut records = Records::new(Reader::new("example", &b"utt1 HH_B AY_E\n"[..]), &options)?;
/// let record = records.next_record()?.unwrap();
/// assert_eq!((record.id, record.text), ("utt1", "HH AY "));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub struct Records {
    source: Box<dyn RecordSource>,
    name: String,
    options: InputOptions,
    document: Option<Arc<Document>>,
}

impl Records {
    /// Selects the format, for which it may wait for the first bytes. It reads the whole of a [`Document`].
    pub fn new(mut reader: Reader, options: &InputOptions) -> Result<Self> {
        let (format, name) = (options.input_format.detect(&mut reader, options)?, reader.name().to_owned());
        let options = InputOptions { input_format: format, ..options.clone() };
        if let Some(format) = format.get_document_format() {
            return Self::from_document(reader.read_document()?, name, format, options);
        }
        let has_fields = format.has_times() || format == InputFormat::Sausages;
        ensure!(!(options.chars && has_fields), "--chars does not apply to this format, which has one symbol a field");
        ensure!(
            format != InputFormat::Sausages || (options.boundary.is_none() && !options.segmented),
            "--boundary and --segmented do not apply to confusion networks"
        );
        let source: Box<dyn RecordSource> = match format {
            _ if format.has_times() => Box::new(ctm::CtmSource::new(reader, format)),
            InputFormat::Sausages => Box::new(sausages::SausageSource::new(reader)),
            _ => Box::new(lines::LineSource::new(reader, format == InputFormat::Kaldi, &options)),
        };
        Ok(Self { source, name, options, document: None })
    }

    fn from_document(text: String, name: String, format: DocumentFormat, mut options: InputOptions) -> Result<Self> {
        let mut document =
            name_error(Document::parse(text, format, &options.selection, &options.build_tokenizer()), &name)?;
        kind::check_document(&document, &options).with_context(|| name.clone())?;
        if document.is_unspaced && !options.chars {
            let note = "spaces in CHAT separate words, so they are known boundaries and --chars is implied; to hide them, \
                        pipe `segue prep` into `segue segment --chars`";
            document.warnings.push(note.into());
        }
        options.chars = document.is_unspaced;
        let document = Arc::new(document);
        let source = Box::new(StoredSource::new(Store::Document(document.clone())));
        Ok(Self { source, name, options, document: Some(document) })
    }

    pub(crate) fn from_utterances(name: &str, utterances: Vec<Utterance>, options: InputOptions) -> Self {
        let source = Box::new(StoredSource::new(Store::Utterances(utterances)));
        Self { source, name: name.to_owned(), options, document: None }
    }

    /// The file's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The options that apply to the records: the format is resolved, and a document may have overruled `chars`.
    pub fn options(&self) -> &InputOptions {
        &self.options
    }

    /// The document that the records come from, if the format has one.
    pub fn document(&self) -> Option<&Arc<Document>> {
        self.document.as_ref()
    }

    /// Whether every symbol has a time.
    pub fn has_times(&self) -> bool {
        let is_timed =
            |document: &Arc<Document>| document.utterances.iter().all(|utterance| !utterance.times.is_empty());
        self.options.input_format.has_times() || self.document().is_some_and(is_timed)
    }

    /// The choices that were made for the user when the file was opened.
    pub fn list_warnings(&self) -> Vec<String> {
        self.document
            .iter()
            .flat_map(|document| &document.warnings)
            .map(|warning| format!("{}: {warning}", self.name))
            .collect()
    }
}

impl std::ops::Deref for Records {
    type Target = dyn RecordSource;

    fn deref(&self) -> &Self::Target {
        &*self.source
    }
}

impl std::ops::DerefMut for Records {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.source
    }
}
