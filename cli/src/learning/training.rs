//! What a segmenter knows before its input: a snapshot, known words, and segmented utterances.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use segue::{Config, Segmenter, Symbol};
use segue_formats::word_list::{Spelling, WordList, WordListFormat};

use super::{CorpusAdapter, Settings, name_symbols_first};
use crate::input::{Corpus, InputOptions, Names};
use crate::interrupt;
use crate::text::{self, Reader};

/// The arguments that say where a segmenter starts from.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Starting point")]
pub struct InitialState {
    /// Continue from a snapshot, with its settings
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Learn these words first: a plain list, a table with counts, or a pronunciation dictionary
    #[arg(long, value_name = "FILE")]
    pub known_words: Option<PathBuf>,
    /// The format of --known-words, where it is ambiguous
    #[arg(long, value_name = "FORMAT", requires = "known_words")]
    pub known_words_format: Option<WordListFormat>,
    /// How many times each known word is learned [default: 1]
    #[arg(long, value_name = "N", requires = "known_words")]
    pub known_count: Option<u32>,
    /// Learn from this gold first: tagged, or plain with --chars
    #[arg(long, value_name = "FILE")]
    pub teach: Option<PathBuf>,
}

impl InitialState {
    /// The files that [`read_training_data`](Self::read_training_data) reads.
    pub fn get_training_files(&self) -> [Option<&Path>; 2] {
        [self.known_words.as_deref(), self.teach.as_deref()]
    }

    /// Whether the segmenter starts with no knowledge.
    pub fn is_empty(&self) -> bool {
        self.load.is_none() && self.get_training_files() == [None, None]
    }

    /// A new segmenter, or the snapshot's. A snapshot's settings may be repeated but not changed.
    pub fn create_segmenter(&self, settings: &Settings, config: &Config) -> Result<Segmenter> {
        let Some(path) = &self.load else { return settings.create_segmenter(config) };
        ensure!(config.weights.is_none(), "a snapshot keeps its weights, so leave out --weights");
        let segmenter = super::load(path)?;
        let saved = segmenter.config()?;
        for (name, value) in config.entries() {
            if !saved.entries().any(|entry| entry.0 == name && entry.1.to_string() == value.to_string()) {
                bail!(
                    "{} was not saved with this --{name}; a snapshot keeps its settings, so leave it out",
                    path.display()
                );
            }
        }
        Ok(segmenter)
    }

    /// Reads the known words and the gold, whose symbols are spelled as `input` says.
    pub fn read_training_data(&self, input: &InputOptions) -> Result<TrainingData> {
        let read_words = |path: &Path| {
            let words = WordList::parse(&text::read(path)?, self.known_words_format, &input.build_tokenizer());
            let is_checked = !input.chars && !input.no_input_check;
            let words =
                words.and_then(|words| if is_checked { words.check_spacing().map(|()| words) } else { Ok(words) });
            words.with_context(|| path.display().to_string())
        };
        let read_gold = |path| Corpus::from_gold(Reader::open(Some(path))?, input);
        Ok(TrainingData {
            words: self.known_words.as_deref().map(read_words).transpose()?.unwrap_or_default(),
            words_path: self.known_words.clone().unwrap_or_default(),
            count: self.known_count.unwrap_or(1),
            gold: self.teach.as_deref().map(read_gold).transpose()?,
        })
    }
}

/// Known words and segmented utterances, which any number of segmenters can be taught.
#[derive(Debug)]
pub struct TrainingData {
    words: WordList,
    words_path: PathBuf,
    count: u32,
    gold: Option<Corpus>,
}

impl TrainingData {
    /// The segmented utterances.
    pub fn get_gold(&self) -> Option<&Corpus> {
        self.gold.as_ref()
    }

    /// Whether they have no word.
    pub fn is_empty(&self) -> bool {
        (self.words.words.is_empty() || self.count == 0)
            && self.gold.as_ref().is_none_or(|gold| gold.symbol_count() == 0)
    }

    /// The input's spelling decides, or before any input the gold's or that of the segmenter's inventory.
    fn find_spelling(&self, segmenter: &Segmenter, input_names: &Names) -> Option<Spelling> {
        let inventory = segmenter.inventory();
        let known_names = (0..inventory.len() as Symbol).filter_map(|symbol| inventory.name(symbol));
        let names = input_names.iter().chain(self.gold.iter().flat_map(|gold| gold.names().iter()));
        self.words.find_spelling(names.map(|(name, _)| name).chain(known_names))
    }

    /// Whether the input's symbols so far show how the known words must be spelled.
    pub fn is_ready(&self, segmenter: &Segmenter, input_names: &Names) -> bool {
        self.find_spelling(segmenter, input_names).is_some()
    }

    /// Teaches them, with the known words in the letter case and stress marking of `input_names`. If the model needs
    /// all symbols first, name those of the input before this.
    pub fn teach(&self, segmenter: &mut Segmenter, input_names: &Names) -> Result<()> {
        let WordList { names, words } =
            self.words.respell(self.find_spelling(segmenter, input_names).unwrap_or_default());
        let format_location = |line| format!("{}, line {line}", self.words_path.display());
        let mut numbers = vec![None; names.len()];
        for word in &words {
            for index in word.symbols.iter().map(|&index| index as usize) {
                if numbers[index].is_none() {
                    numbers[index] = Some(segmenter.symbol(&names[index]).with_context(|| format_location(word.line))?);
                }
            }
        }
        self.gold.iter().try_for_each(|gold| name_symbols_first(segmenter, gold))?;
        for word in &words {
            interrupt::check_signal()?;
            let symbols: Vec<_> = word.symbols.iter().filter_map(|&index| numbers[index as usize]).collect();
            let count = word.count.saturating_mul(self.count);
            segmenter.seed_word(&symbols, count).with_context(|| format_location(word.line))?;
        }
        let mut adapter = CorpusAdapter::default();
        for entry in self.gold.iter().flat_map(Corpus::iter) {
            interrupt::check_signal()?;
            adapter.push(segmenter, &entry)?;
        }
        Ok(())
    }
}
