//! Files that are read whole: CHAT, ELAN, TextGrid, CSV and TSV.

mod chat;
mod elan;
mod gold;
mod table;
pub mod textgrid;
mod tiers;

pub(crate) use chat::is_main_line as is_chat_main_line;

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use crate::symbols::{Tokenizer, split_characters};
use crate::text::{format_excerpt, to_nfc};
use crate::time::Interval;
use tiers::{Origin, Tiers};

/// The maximum number of tiers in an ELAN file or a TextGrid.
pub const MAX_TIERS: usize = 10_000;
const MAX_LISTED_NAMES: usize = 100;

/// The format of a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentFormat {
    /// TalkBank's CHAT.
    Chat,
    /// ELAN's EAF.
    Elan,
    /// Praat's TextGrid.
    TextGrid,
    /// A table whose likeliest delimiter is the comma.
    Csv,
    /// A table whose likeliest delimiter is the tab.
    Tsv,
}

/// Which part of a document to read.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Selection {
    /// The tier of a CHAT (pho), ELAN or TextGrid file. Repeat it for several speakers' tiers
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub tier: Vec<String>,
    /// In ELAN or TextGrid gold, the tier that has the words of --tier
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub word_tier: Vec<String>,
    /// The column of a CSV or TSV file: its header, or its number if there is no header
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub column: Option<String>,
    /// Read only these speakers of a CHAT file, such as MOT,FAT
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODE,...", value_delimiter = ','))]
    pub speaker: Vec<String>,
    /// Read all but these speakers of a CHAT file, such as CHI
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODE,...", value_delimiter = ','))]
    pub exclude_speaker: Vec<String>,
}

impl Selection {
    /// Refuses an option that applies to none of the `formats` that a run reads. `None` is a format of lines.
    pub fn check_formats(&self, formats: &[Option<DocumentFormat>]) -> Result<()> {
        use DocumentFormat::{Chat, Csv, Elan, TextGrid, Tsv};
        let has_speakers = !self.speaker.is_empty() || !self.exclude_speaker.is_empty();
        for (is_set, option, accepted, names) in [
            (!self.tier.is_empty(), "--tier", &[Chat, Elan, TextGrid][..], "CHAT, ELAN and TextGrid"),
            (!self.word_tier.is_empty(), "--word-tier", &[Elan, TextGrid], "ELAN and TextGrid"),
            (self.column.is_some(), "--column", &[Csv, Tsv], "CSV and TSV"),
            (has_speakers, "--speaker or --exclude-speaker", &[Chat], "CHAT"),
        ] {
            let is_used = formats.iter().flatten().any(|format| accepted.contains(format));
            ensure!(!is_set || is_used, "{option} applies only to {names} files; --input-format sets the format");
        }
        Ok(())
    }
}

/// An utterance of a [`Document`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Utterance {
    /// The line on which it starts.
    pub line: u64,
    /// In NFC, with single spaces.
    pub text: String,
    /// The time of each symbol, if the tier gives them. Otherwise empty.
    pub times: Vec<Interval>,
}

impl Utterance {
    fn from_text(line: u64, text: &str) -> Self {
        Self { line, text: normalize_label(text), times: Vec::new() }
    }
}

/// A word to write into a [`Document`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its symbols' indices in the utterance.
    pub span: Range<usize>,
    /// Its spelling.
    pub text: String,
}

enum Structure {
    Flat,
    Elan(Tiers),
    TextGrid(Tiers, textgrid::Layout),
}

/// The selected utterances of a file, and what is needed to write their words back.
///
/// ```
/// use segue_formats::document::{Document, DocumentFormat, Selection};
/// let chat = "@Begin\n*MOT:\t<the dog> [/] the xxx doggie@c .\n@End\n";
/// let document = Document::parse(chat.into(), DocumentFormat::Chat, &Selection::default(), &Default::default())?;
/// assert_eq!(document.utterances[0].text, "the dog the doggie");
/// # Ok::<(), anyhow::Error>(())
/// ```
pub struct Document {
    /// In the order of the selected tiers, then of time.
    pub utterances: Vec<Utterance>,
    /// Whether the utterances are split into characters. The file can overrule the tokenizer.
    pub is_unspaced: bool,
    /// The choices that were made for the user.
    pub warnings: Vec<String>,
    source: String,
    structure: Structure,
    /// One for each utterance, in a format with tiers.
    origins: Vec<Origin>,
    /// Whether each label of the selected tiers is one symbol.
    pub(crate) has_symbol_labels: bool,
}

impl Document {
    /// Reads the input for segmentation. `source` is the decoded file, with its own line ends and normalization.
    pub fn parse(source: String, format: DocumentFormat, selection: &Selection, tokenizer: &Tokenizer) -> Result<Self> {
        let mut document = Self::parse_structure(source, format, selection, tokenizer)?;
        if let Structure::Elan(tiers) | Structure::TextGrid(tiers, _) = &document.structure {
            let selected = tiers.select_tiers(&selection.tier)?;
            let has_symbol_labels = tiers.has_symbol_labels(&selected, tokenizer)?;
            document.origins = selected.iter().flat_map(|&tier| tiers.list_origins(tier, has_symbol_labels)).collect();
            ensure!(!document.origins.is_empty(), "the tier \"{}\" has no labels", tiers.0[selected[0]].name);
            document.utterances =
                document.origins.iter().map(|origin| tiers.create_utterance(origin, has_symbol_labels)).collect();
            document.has_symbol_labels = has_symbol_labels;
            document.is_unspaced &= !has_symbol_labels;
        }
        Ok(document)
    }

    /// Reads the utterances of a flat format, or the tiers of the others.
    fn parse_structure(
        source: String,
        format: DocumentFormat,
        selection: &Selection,
        tokenizer: &Tokenizer,
    ) -> Result<Self> {
        let (mut warnings, mut is_unspaced) = (Vec::new(), tokenizer.is_unspaced());
        let unify_line_ends = || source.replace("\r\n", "\n").replace('\r', "\n");
        let (structure, utterances) = match format {
            DocumentFormat::Elan => (Structure::Elan(elan::parse(&source)?), Vec::new()),
            DocumentFormat::TextGrid => {
                let (tiers, layout) = textgrid::parse(&source)?;
                (Structure::TextGrid(tiers, layout), Vec::new())
            }
            DocumentFormat::Chat => {
                let utterances = chat::read_utterances(&unify_line_ends(), selection, &mut warnings)?;
                is_unspaced |= !has_spaced_symbols(&utterances);
                (Structure::Flat, utterances)
            }
            DocumentFormat::Csv | DocumentFormat::Tsv => {
                let (is_tsv, column) = (format == DocumentFormat::Tsv, selection.column.as_deref());
                (Structure::Flat, table::read_utterances(&unify_line_ends(), is_tsv, column, &mut warnings)?)
            }
        };
        let source = if matches!(structure, Structure::Flat) { String::new() } else { source };
        Ok(Self { utterances, is_unspaced, warnings, source, structure, origins: Vec::new(), has_symbol_labels: false })
    }

    /// The ELAN file or TextGrid with a new tier `TIER-words` for each selected tier, and all else unchanged. `answers`
    /// has the words of each utterance.
    pub fn append_word_tiers(&self, answers: &[Vec<Word>]) -> Result<String> {
        let count = self.utterances.len();
        ensure!(answers.len() == count, "{} of the {count} utterances have an answer", answers.len());
        let answers: Vec<_> = self.origins.iter().zip(answers.iter().map(Vec::as_slice)).collect();
        match &self.structure {
            Structure::Elan(tiers) => elan::append_word_tiers(&self.source, tiers, &answers, self.has_symbol_labels),
            Structure::TextGrid(tiers, layout) => {
                textgrid::append_word_tiers(&self.source, (tiers, layout), &answers, self.has_symbol_labels)
            }
            Structure::Flat => bail!("only ELAN files and TextGrids can receive a word tier"),
        }
    }
}

/// Whether the fields of a CHAT tier are phones. CHAT's spaces separate words, so this needs evidence: all fields are
/// one character long, or they are a small set of short names.
fn has_spaced_symbols(utterances: &[Utterance]) -> bool {
    let fields = || utterances.iter().flat_map(|utterance| utterance.text.split_whitespace());
    let names: HashSet<_> = fields().collect();
    let max_length = names.iter().map(|name| split_characters(name).count()).max().unwrap_or(0);
    let is_arpabet = names.iter().all(|name| segue::notation::is_arpabet(name));
    max_length <= 1 || is_arpabet || (max_length <= 3 && names.len() <= 150 && fields().count() >= 10 * names.len())
}

fn normalize_label(label: &str) -> String {
    to_nfc(&label.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Quoted names for a message.
fn list_names(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter().map(|name| format!("\"{}\"", format_excerpt(name.as_ref())));
    let listed: Vec<_> = names.by_ref().take(MAX_LISTED_NAMES).collect();
    listed.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
