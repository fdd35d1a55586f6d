//! The words of each utterance, in the chosen format.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use segue::Word;
use segue_formats::document::{self, Document};

use super::json::JsonWriter;
use super::recordings::RecordingWriter;
use super::text::TextWriter;
use super::{Answer, OutputStream, Style};
use crate::input::Entry;

/// How answers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The words of each utterance on a line, after its id if it has one
    Text,
    /// JSON Lines, one object an utterance: words, symbol spans and confidences
    Json,
    /// JSON Lines, one object a word, written when the word is committed
    JsonWords,
    /// Word CTM; needs input with times
    Ctm,
    /// A TextGrid input with a word tier added. From other input with times, a new TextGrid, or one for each recording
    /// if --output is a directory
    Textgrid,
    /// An ELAN input with a dependent word tier added
    #[value(alias = "eaf")]
    Elan,
}

impl Format {
    /// Whether it is JSON Lines.
    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonWords)
    }

    /// `path`, if it is a directory that is to get a file for each recording.
    pub fn get_output_directory(self, path: Option<&Path>) -> Option<&Path> {
        path.filter(|path| self == Self::Textgrid && path.is_dir())
    }
}

enum Writer {
    Text(TextWriter),
    Json(JsonWriter),
    Ctm,
    Textgrid(RecordingWriter),
    /// The input, and the words of each of its utterances so far.
    Document(Arc<Document>, Vec<Vec<document::Word>>),
}

/// The destination of the answers.
pub struct Answers {
    stream: OutputStream,
    writer: Writer,
    style: Style,
    is_stdout: bool,
}

impl Answers {
    /// Writes to `path`, or to standard output. No file in an output directory may replace one of `protected_paths`.
    /// With a `document`, the output is that with a word tier added.
    pub fn new(
        format: Format,
        path: Option<&Path>,
        style: Style,
        protected_paths: Vec<PathBuf>,
        document: Option<Arc<Document>>,
    ) -> Self {
        let writer = match format {
            _ if let Some(document) = document => Writer::Document(document, Vec::new()),
            Format::Text | Format::Elan => Writer::Text(TextWriter::default()),
            Format::Json | Format::JsonWords => Writer::Json(JsonWriter::new(format == Format::JsonWords)),
            Format::Ctm => Writer::Ctm,
            Format::Textgrid => {
                Writer::Textgrid(RecordingWriter::new(format.get_output_directory(path), protected_paths))
            }
        };
        Self { stream: OutputStream::new(path), writer, style, is_stdout: path.is_none() }
    }

    /// Whether the answers appear on a terminal.
    pub fn are_on_terminal(&self) -> bool {
        self.is_stdout && std::io::stdout().is_terminal()
    }

    /// Adds an answer.
    #[inline(always)]
    pub fn write(&mut self, entry: &Entry<'_>, answer: &Answer<'_>) -> Result<()> {
        let (buffer, style) = (&mut self.stream.buffer, &self.style);
        match &mut self.writer {
            Writer::Text(writer) => writer.write(buffer, entry, answer, style),
            Writer::Json(writer) => writer.write(buffer, entry, answer, style)?,
            Writer::Ctm => write_ctm(buffer, entry, answer.words, style)?,
            Writer::Textgrid(writer) => writer.add(entry, answer, style)?,
            Writer::Document(_, answers) => {
                let convert = |word: &Word| document::Word { span: word.span(), text: style.spell(entry, word) };
                answers.push(answer.words.iter().map(convert).collect());
            }
        }
        self.stream.flush_if_full()
    }

    /// Writes the buffered answers.
    pub fn flush(&mut self) -> Result<()> {
        if self.stream.buffer.is_empty() { Ok(()) } else { self.stream.flush() }
    }

    /// Writes what is left. After a failure, a file is not replaced if there is nothing to put in it.
    pub fn finish(mut self, has_failed: bool) -> Result<()> {
        let buffer = &mut self.stream.buffer;
        match &mut self.writer {
            Writer::Text(writer) => writer.finish(buffer),
            Writer::Json(writer) => writer.finish(buffer)?,
            Writer::Ctm => {}
            Writer::Document(..) if has_failed => {}
            Writer::Document(document, answers) => buffer.extend(document.append_word_tiers(answers)?.bytes()),
            Writer::Textgrid(writer) => {
                writer.finish(buffer, has_failed)?;
                return self.flush();
            }
        }
        if has_failed { self.flush() } else { self.stream.flush() }
    }
}

#[inline(never)]
fn write_ctm(buffer: &mut Vec<u8>, entry: &Entry<'_>, words: &[Word], style: &Style) -> Result<()> {
    let (id, channel) = super::recordings::get_recording_and_channel(entry);
    for word in words {
        let (time, text) = (entry.time(word.span()).unwrap_or_default(), style.spell(entry, word));
        write!(buffer, "{id} {channel} {} {} {text}", time.start, time.end.since(time.start))?;
        match word.confidence() {
            Some(confidence) => writeln!(buffer, " {confidence:.3}")?,
            None => writeln!(buffer)?,
        }
    }
    Ok(())
}
