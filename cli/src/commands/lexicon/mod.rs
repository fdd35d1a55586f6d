//! `segue lexicon`.

mod arpa;
mod words;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use segue::Segmenter;

use crate::learning;
use crate::output::{Paths, write_atomically, write_json_line};
use words::LexiconWord;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The word, its count and its symbols, separated by tabs
    Tsv,
    /// A pronunciation dictionary for Kaldi and PocketSphinx
    Dict,
    /// Kaldi's lexiconp.txt: a dictionary with the probability of each pronunciation
    Lexiconp,
    /// A smoothed bigram model over the dictionary's headwords
    Arpa,
    /// JSON Lines: each word's id, count and variants
    Json,
}

/// Lists the words that a snapshot has learned, by descending count.
#[derive(clap::Args)]
pub struct Lexicon {
    /// A file that `segue segment --save` wrote
    snapshot: PathBuf,
    /// How to write the words
    #[arg(long, default_value = "tsv")]
    format: Format,
    /// Leave out words with fewer tokens than this
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
    /// Leave out the words that were listed with --known-words or taught
    #[arg(long)]
    new_only: bool,
    /// List the concentrations, deletion rates and rule probabilities instead
    #[arg(long, conflicts_with_all = ["format", "min_count", "new_only"])]
    parameters: bool,
    /// Write the list here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Lexicon {
    /// Prints the words, by descending count.
    pub fn run(self) -> Result<()> {
        Paths::default().reads([Some(&*self.snapshot)]).writes([self.output.as_deref()]).check()?;
        let segmenter = learning::load(&self.snapshot)?;
        let text = if self.parameters { format_parameters(&segmenter)?.into() } else { self.format_words(&segmenter)? };
        write_atomically(self.output.as_deref().unwrap_or(Path::new("-")), &text)
    }

    fn format_words(&self, segmenter: &Segmenter) -> Result<Vec<u8>> {
        ensure!(
            self.format != Format::Arpa || (self.min_count <= 1 && !self.new_only),
            "--format arpa has every word; filter the dictionary instead, since a recognizer uses only the words in that"
        );
        ensure!(
            segmenter.has_word_ids() || (self.format != Format::Arpa && !self.new_only),
            "--format arpa and --new-only need word ids, and {} has none; learn it with --word-ids",
            self.snapshot.display()
        );
        let groups_variants = segmenter.has_word_ids() && (self.format != Format::Tsv || self.new_only);
        let (words, mut buffer) = (words::list_words(segmenter, groups_variants)?, Vec::new());
        if self.format == Format::Arpa {
            arpa::write_arpa(&mut buffer, &segmenter.bigram_model()?, &words)?;
            return Ok(buffer);
        }
        // A count can round to 0, and the dictionary must still have every word of the bigram model.
        let is_listed = |word: &&LexiconWord<'_>| {
            word.count.max(1) >= self.min_count && (!self.new_only || word.is_new == Some(true))
        };
        words.iter().filter(is_listed).try_for_each(|word| self.write_word(&mut buffer, word))?;
        Ok(buffer)
    }

    fn write_word(&self, buffer: &mut Vec<u8>, word: &LexiconWord<'_>) -> Result<()> {
        let LexiconWord { spelling, headword, count, variants, .. } = word;
        for (number, variant) in (1..).zip(variants) {
            let symbols = variant.symbols.join(" ");
            match (self.format, number) {
                (Format::Json, 1) => write_json_line(buffer, word)?,
                (Format::Tsv, 1) => writeln!(buffer, "{spelling}\t{count}\t{symbols}")?,
                (Format::Dict, 1) => writeln!(buffer, "{headword} {symbols}")?,
                (Format::Dict, _) => writeln!(buffer, "{headword}({number}) {symbols}")?,
                // Kaldi refuses a probability of 0.
                (Format::Lexiconp, _) => writeln!(buffer, "{headword} {:.6} {symbols}", variant.probability.max(1e-6))?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// The model's numbers, as `name<TAB>value` lines.
pub fn format_parameters(segmenter: &Segmenter) -> Result<String> {
    Ok(segmenter.parameters()?.iter().map(|parameter| format!("{}\t{}\n", parameter.name, parameter.value)).collect())
}
