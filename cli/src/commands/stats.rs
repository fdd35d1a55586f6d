//! `segue stats`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::io::Cursor;
use std::path::PathBuf;

use anyhow::Result;
use segue_formats::gold::{Gold, Unit};
use segue_formats::symbols::split_characters;
use serde_json::{Value, json};

use super::prep::GoldArguments;
use super::{warn, write_output};
use crate::output::Paths;
use crate::text::Reader;

/// The number of words in a window of the moving-average type-token ratio.
const MATTR_WINDOW: usize = 10;

/// Describes a gold corpus, as wordseg-stats does.
#[derive(clap::Args)]
pub struct Stats {
    /// Gold, in any format that `segue prep` reads [default: standard input]
    #[arg(value_name = "GOLD")]
    file: Option<PathBuf>,
    /// Write one JSON object
    #[arg(long)]
    json: bool,
    /// Write the statistics here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    gold_arguments: GoldArguments,
}

impl Stats {
    /// Prints the statistics.
    pub fn run(self) -> Result<()> {
        Paths::default().reads_or_stdin(self.file.as_deref()).writes([self.output.as_deref()]).check()?;
        let mut reader = Reader::open(self.file.as_deref())?;
        let (text, options) = (reader.read_all()?, self.gold_arguments.create_options());
        let read_gold = |unit| {
            let mut options = options.clone();
            options.tags.unit = unit;
            Gold::read(Reader::new(reader.name(), Cursor::new(text.clone())), &options)
        };
        let mut gold = read_gold(Unit::Phone)?;
        gold.warnings.drain(..).filter(|_| !self.quiet).for_each(warn);
        let word_counts = gold.utterances.iter().map(|utterance| utterance.iter_words().count());
        let (words, phones): (Vec<_>, _) =
            (iterate_words(&gold).map(|word| word.replace(' ', "")).collect(), list_symbols(&gold));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let mut report = json!({
            "corpus": {
                "nutts": word_counts.clone().filter(|&count| count > 0).count(),
                "nutts_single_word": word_counts.filter(|&count| count == 1).count(),
                "mattr": compute_mattr(&words),
            },
            "words": describe_tokens(&words),
        });
        let tags = &options.tags;
        if !tags.syllable_separator.is_empty() && text.contains(&tags.syllable_separator) {
            report["syllables"] = describe_tokens(&list_symbols(&read_gold(Unit::Syllable)?));
        } else if !tags.syllable_separator.is_empty() && !gold.is_unspaced && text.contains(&tags.word_separator) {
            // As in wordseg, a word without a syllable separator is one syllable.
            report["syllables"] = report["words"].clone();
        }
        if !tags.phone_separator.is_empty() {
            report["corpus"]["entropy"] = json!(compute_entropy(&words, phones.len()));
            report["phones"] = describe_tokens(&phones);
        }
        let text = if self.json { serde_json::to_string_pretty(&report)? + "\n" } else { format_lines(&report)? };
        write_output(self.output.as_deref(), &text)
    }
}

fn iterate_words(gold: &Gold) -> impl Iterator<Item = &str> {
    gold.utterances.iter().flat_map(|utterance| utterance.iter_words())
}

fn list_symbols(gold: &Gold) -> Vec<&str> {
    match gold.is_unspaced {
        true => iterate_words(gold).flat_map(split_characters).collect(),
        false => iterate_words(gold).flat_map(|word| word.split(' ')).collect(),
    }
}

fn count_types<'t>(tokens: &[&'t str]) -> HashMap<&'t str, usize> {
    let mut counts = HashMap::new();
    tokens.iter().for_each(|&token| *counts.entry(token).or_default() += 1);
    counts
}

fn describe_tokens(tokens: &[&str]) -> Value {
    let counts = count_types(tokens);
    json!({"tokens": tokens.len(), "types": counts.len(), "hapaxes": counts.values().filter(|&&count| count == 1).count()})
}

/// The moving-average type-token ratio (Covington and McFall 2010). wordseg leaves out the last window.
fn compute_mattr(words: &[&str]) -> Option<f64> {
    let windows = words.split_last()?.1.windows(MATTR_WINDOW);
    let ratios = windows.map(|window| window.iter().collect::<HashSet<_>>().len() as f64 / MATTR_WINDOW as f64);
    (words.len() > MATTR_WINDOW).then(|| ratios.sum::<f64>() / (words.len() - MATTR_WINDOW) as f64)
}

/// wordseg's form of the normalized segmentation entropy (Fourtassi et al. 2013), which sums over word tokens.
fn compute_entropy(words: &[&str], phone_count: usize) -> Option<f64> {
    let counts = count_types(words);
    let probabilities = words.iter().map(|word| counts[word] as f64 / words.len() as f64);
    (phone_count > 1).then(|| probabilities.map(|p| -p * p.log2() / (phone_count - 1) as f64).sum())
}

fn format_lines(report: &Value) -> Result<String> {
    let mut text = String::new();
    for (level, values) in report.as_object().into_iter().flatten() {
        for (name, value) in values.as_object().into_iter().flatten() {
            writeln!(text, "{level} {name} {}", if value.is_null() { "None".into() } else { value.to_string() })?;
        }
    }
    Ok(text)
}
