//! The formats of input, and the choice among them.

use std::path::Path;

use anyhow::{Context, Result};

use crate::document::DocumentFormat;

/// How a file holds its utterances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum InputFormat {
    /// By the file's first line or its extension, and otherwise text
    #[default]
    Auto,
    /// One utterance a line
    Text,
    /// Kaldi's `text`: an id, then the utterance
    Kaldi,
    /// Phone CTM: recording, channel, start, duration and phone on each line
    Ctm,
    /// The start, duration and phone of one recording on each line
    Timed,
    /// Audacity's labels, or any list of a start, an end and a phone, in seconds
    Audacity,
    /// HTK's labels: a start, an end and a phone, in units of 100 ns
    Htk,
    /// TIMIT's labels: a start, an end and a phone, in samples at 16 kHz
    Timit,
    /// Kaldi's confusion networks: an optional id, then `[ phone posterior ... ]` for each slot
    Sausages,
    /// A CHAT transcript
    #[cfg_attr(feature = "clap", value(alias = "cha"))]
    Chat,
    /// An ELAN file
    #[cfg_attr(feature = "clap", value(alias = "eaf"))]
    Elan,
    /// A Praat TextGrid
    Textgrid,
    /// A table with commas or semicolons
    Csv,
    /// A table with tabs
    Tsv,
}

/// Each format's name, its description in messages, and its file extensions.
const FORMATS: [(InputFormat, &str, &str, &[&str]); 14] = [
    (InputFormat::Auto, "auto", "text", &[]),
    (InputFormat::Text, "text", "text", &[]),
    (InputFormat::Kaldi, "kaldi", "Kaldi's text, with an id before each utterance", &[]),
    (InputFormat::Ctm, "ctm", "a CTM file", &["ctm"]),
    (InputFormat::Timed, "timed", "a timed phone list", &[]),
    (InputFormat::Audacity, "audacity", "a list of labels", &[]),
    (InputFormat::Htk, "htk", "a list of labels", &[]),
    (InputFormat::Timit, "timit", "a list of labels", &[]),
    (InputFormat::Sausages, "sausages", "a confusion network", &["sausages", "sau"]),
    (InputFormat::Chat, "chat", "a CHAT transcript", &["cha"]),
    (InputFormat::Elan, "elan", "an ELAN file", &["eaf"]),
    (InputFormat::Textgrid, "textgrid", "a Praat TextGrid", &["textgrid"]),
    (InputFormat::Csv, "csv", "a CSV table", &["csv"]),
    (InputFormat::Tsv, "tsv", "a TSV table", &["tsv", "tab"]),
];

impl InputFormat {
    /// The format that `--input-format` calls `name`.
    pub fn parse(name: &str) -> Result<Self> {
        let format = FORMATS.iter().find(|row| row.1 == name).map(|row| row.0);
        format.with_context(|| {
            format!("input-format must be one of {}, not \"{name}\"", FORMATS.map(|row| row.1).join(", "))
        })
    }

    /// Its name for `--input-format`.
    pub fn get_name(self) -> &'static str {
        FORMATS[self as usize].1
    }

    pub(super) fn get_description(self) -> &'static str {
        FORMATS[self as usize].2
    }

    /// This format, or for [`Auto`](Self::Auto) the one that the extension of `path` selects.
    pub fn resolve(self, path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default();
        let by_extension = FORMATS.iter().find(|row| row.3.iter().any(|name| extension.eq_ignore_ascii_case(name)));
        if self == Self::Auto { by_extension.map_or(Self::Text, |row| row.0) } else { self }
    }

    /// Whether each symbol has a time in every file of this format.
    pub fn has_times(self) -> bool {
        matches!(self, Self::Ctm | Self::Timed | Self::Audacity | Self::Htk | Self::Timit)
    }

    /// Whether the column after each start is a duration, and not an end.
    pub(super) fn has_durations(self) -> bool {
        matches!(self, Self::Ctm | Self::Timed)
    }

    /// The same format, if it is read whole.
    pub fn get_document_format(self) -> Option<DocumentFormat> {
        match self {
            Self::Chat => Some(DocumentFormat::Chat),
            Self::Elan => Some(DocumentFormat::Elan),
            Self::Textgrid => Some(DocumentFormat::TextGrid),
            Self::Csv => Some(DocumentFormat::Csv),
            Self::Tsv => Some(DocumentFormat::Tsv),
            _ => None,
        }
    }
}

#[test]
fn the_table_is_in_the_order_of_the_variants() {
    assert!(FORMATS.iter().enumerate().all(|(index, row)| row.0 as usize == index));
}
