//! `segue morph`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use segue::eval::Analyses;
use segue::morph::{Method, Options, Splitter, check_word};

use super::write_output;
use crate::learning::load_with;
use crate::output::{Paths, check_replaceable, write_atomically};
use crate::text::{Reader, format_excerpt};

/// The arguments of `segue morph`.
#[derive(clap::Args)]
pub struct Morph {
    /// One word a line, or a count and a word [default: standard input]
    file: Option<PathBuf>,
    /// auto, promodes-1, promodes-2 or promodes-committee
    #[arg(long, default_value_t, conflicts_with = "load")]
    method: Method,
    /// Also learn from these words, whose morphs are separated by spaces, and calibrate the threshold on them
    #[arg(long, value_name = "LABELLED", conflicts_with = "load")]
    train: Option<PathBuf>,
    /// Split the input without learning from it; --load implies this
    #[arg(long)]
    frozen: bool,
    /// Cut where a gap's score is above this, from 0 to 1; lower gives more morphs
    #[arg(long, value_name = "X")]
    threshold: Option<String>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "load")]
    seed: u64,
    /// How to write each word
    #[arg(long, default_value = "text")]
    format: Format,
    /// Save the trained model
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use a saved model
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write the morphs here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Its morphs, separated by a space
    Text,
    /// Morpho Challenge's: the word, a tab, and its morphs
    Challenge,
}

impl Morph {
    /// Learns, and prints the morphs of each word.
    pub fn run(self) -> Result<()> {
        // Inside the pool, the library uses every core.
        rayon::scope(|_| self.learn_and_split())
    }

    fn learn_and_split(&self) -> Result<()> {
        let mut options = Options::default();
        (options.method, options.seed) = (self.method, self.seed);
        self.threshold.iter().try_for_each(|threshold| options.set("threshold", threshold))?;
        ensure!(
            !self.frozen || self.train.is_some() || self.load.is_some(),
            "--frozen leaves nothing to learn from: add --train or --load"
        );
        Paths::default()
            .reads_or_stdin(self.file.as_deref())
            .reads([self.train.as_deref(), self.load.as_deref()])
            .writes([self.output.as_deref(), self.save.as_deref()])
            .check()?;
        self.save.iter().try_for_each(|path| check_replaceable(path, b"SEGUE\0MO", "morph model"))?;
        let loaded = self.load.as_deref().map(|path| load_with(path, Splitter::load)).transpose()?;
        let labelled = self.train.as_deref().map(read_labelled).transpose()?.unwrap_or_default();
        let mut reader = Reader::open(self.file.as_deref())?;
        let text = reader.read_all()?;
        let words = (1..).zip(text.lines()).map(|(number, line): (u64, _)| {
            parse_word(line).with_context(|| format!("{}, line {number}", reader.name()))
        });
        let words = words.collect::<Result<Vec<_>>>()?;

        let progress =
            ProgressBar::new_spinner().with_message("learning").with_finish(indicatif::ProgressFinish::AndClear);
        progress.enable_steady_tick(Duration::from_millis(200));
        let mut splitter = match loaded {
            Some(splitter) => splitter,
            None => {
                let words = if self.frozen { &[] } else { &words[..] };
                ensure!(
                    self.save.is_none() || !labelled.is_empty() || words.iter().any(|word| !word.is_empty()),
                    "{} has no words, so there is no model to save",
                    reader.name()
                );
                Splitter::train(&options, words, &labelled.iter().map(String::as_str).collect::<Vec<_>>())?
            }
        };
        options.threshold.map_or(Ok(()), |threshold| splitter.set_threshold(threshold))?;
        if let Some(path) = &self.save {
            write_atomically(path, &splitter.save()?)?;
        }
        progress.set_message("splitting");
        let report = self.format_words(&words, splitter.split_all(&words)?);
        drop(progress);
        write_output(self.output.as_deref(), &report)
    }

    fn format_words(&self, words: &[&str], morphs: Vec<Vec<&str>>) -> String {
        let mut report = String::new();
        for (word, morphs) in words.iter().zip(morphs) {
            if self.format == Format::Challenge && !word.is_empty() {
                report.extend([word, "\t"]);
            }
            report.extend(morphs.into_iter().flat_map(|morph| [" ", morph]).skip(1).chain(["\n"]));
        }
        report
    }
}

/// The word on a line, which is empty if the line is blank.
fn parse_word(line: &str) -> Result<&str> {
    let mut fields = line.split_whitespace();
    let word = match (fields.next(), fields.next(), fields.next()) {
        (word, None, _) => word.unwrap_or_default(),
        (Some(count), Some(word), None) if count.bytes().all(|byte| byte.is_ascii_digit()) => word,
        _ => bail!(
            "\"{}\" is not a word, or a count and a word; words that are already split go to --train",
            format_excerpt(line.trim())
        ),
    };
    check_word(word)?;
    Ok(word)
}

/// Every analysis of every word, as morphs separated by a space.
fn read_labelled(path: &Path) -> Result<Vec<String>> {
    let text = crate::text::read(path)?;
    let parse = || -> Result<Vec<String>> {
        let mut labelled = Vec::new();
        for word in Analyses::parse(&text)?.words() {
            check_word(&word.word).with_context(|| format!("line {}", word.line))?;
            labelled.extend(word.segmentations()?.iter().map(|morphs| morphs.join(" ")));
        }
        ensure!(labelled.iter().any(|word| word.contains(' ')), "no word is split: put spaces between the morphs");
        Ok(labelled)
    };
    parse().with_context(|| path.display().to_string())
}
