//! What the runs measured.

use std::cmp::Reverse;

use anyhow::Result;
use hashbrown::HashMap;
use segue::eval::{self, Confusion, Counts, Outcome, Scores};

use super::dataset::{StudyCorpus, Transcript};
use super::plan::Configuration;

/// How many words and errors the report lists.
const LISTED_COUNT: usize = 15;
/// The utterances are dealt into this many interleaved blocks, to estimate the sampling error of token F.
const BLOCK_COUNT: usize = 10;

/// Which answers are scored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    Arrival,
    Final,
    HeldOut,
}

impl Scoring {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Arrival => "arrival",
            Self::Final => "final",
            Self::HeldOut => "held-out",
        }
    }
}

/// The scores of one run after `size` utterances.
pub struct Measure {
    pub scoring: Scoring,
    pub size: usize,
    pub scores: Scores,
    /// The token F of each block of utterances.
    pub block_fscores: [Option<f64>; BLOCK_COUNT],
    /// Tokens, with reasonable errors counted as correct.
    pub reasonable: Option<Counts>,
    /// `None` for a learner that has no joint probability.
    pub log_probability: Option<f64>,
}

pub fn score_blocks(Transcript { gold, output }: &Transcript) -> [Option<f64>; BLOCK_COUNT] {
    std::array::from_fn(|block| {
        let select_lines = |text: &str| text.split_inclusive('\n').skip(block).step_by(BLOCK_COUNT).collect::<String>();
        eval::score(&select_lines(gold), &select_lines(output)).ok()?.token.fscore()
    })
}

/// The most frequent words and errors of an output.
pub struct FrequencyLists {
    pub scoring: Scoring,
    /// Each word, how often it was output, and how often correctly.
    pub words: Vec<(String, u64, u64)>,
    pub errors: Vec<Confusion>,
    /// The gold tokens that had each of [`Outcome::ALL`].
    pub outcomes: [u64; 4],
}

impl FrequencyLists {
    pub fn new(scoring: Scoring, Transcript { gold, output }: &Transcript) -> Result<Self> {
        let summary = eval::summarise(gold, output)?;
        let mut counts: HashMap<&str, (u64, u64)> = HashMap::new();
        output.split_whitespace().for_each(|word| counts.entry(word).or_default().0 += 1);
        summary.words(Outcome::Correct).iter().for_each(|&(word, correct)| counts.entry(word).or_default().1 = correct);
        let mut words: Vec<_> = counts.into_iter().collect();
        words.sort_unstable_by_key(|&(word, (count, _))| (Reverse(count), word));
        Ok(Self {
            scoring,
            words: words
                .iter()
                .take(LISTED_COUNT)
                .map(|&(word, (count, correct))| (word.into(), count, correct))
                .collect(),
            errors: summary.confusions().iter().take(LISTED_COUNT).cloned().collect(),
            outcomes: Outcome::ALL.map(|outcome| summary.tokens(outcome)),
        })
    }
}

/// One seed of one configuration on one fold.
#[derive(Default)]
pub struct Run {
    pub seed: u64,
    pub fold_index: usize,
    /// Every run has the same sizes and scorings, in the same order.
    pub measures: Vec<Measure>,
    /// The log-probability after each sweep; or after each utterance, divided by the symbols so far.
    pub trace: Vec<(f64, f64)>,
    pub frequency_lists: Vec<FrequencyLists>,
    pub unparsed_count: u64,
    pub skipped_count: u64,
}

/// Every run of one configuration on one corpus, by fold and then by seed. There is at least one.
pub struct Results<'d> {
    pub corpus: &'d StudyCorpus,
    pub configuration: &'d Configuration,
    pub runs: Vec<Run>,
}

impl Results<'_> {
    /// For each size and scoring, the measures of all the runs.
    pub fn iter_groups(&self) -> impl Iterator<Item = Vec<&Measure>> {
        (0..self.runs[0].measures.len()).map(|index| self.runs.iter().map(|run| &run.measures[index]).collect())
    }

    pub fn list_warnings(&self) -> impl Iterator<Item = String> {
        let find_max = |get_count: fn(&Run) -> u64| self.runs.iter().map(get_count).max().unwrap_or(0);
        let warnings =
            crate::learning::format_warnings(find_max(|run| run.unparsed_count), find_max(|run| run.skipped_count));
        warnings.map(|warning| format!("{}, {}: up to {warning}", self.corpus.name, self.configuration.label))
    }
}
