//! `segue suggest`: active learning by greedy coverage of the contexts of uncertain boundaries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hashbrown::{HashMap, HashSet};

use super::{disable_word_ids, print_note, warn, write_output};
use crate::input::gold::WORD_TAG;
use crate::input::{Corpus, Entry, InputOptions, Records};
use crate::learning::{self, CorpusAdapter, InitialState, Settings};
use crate::output::Paths;
use crate::progress::Progress;
use crate::text::Reader;

const DEFAULT_LINE_COUNT: usize = 200;
/// A gap's type is its context: this many symbols on each side.
const CONTEXT_LENGTH: usize = 2;
/// The factor by which a gap type's value falls each time that a chosen line contains it.
const REPEAT_DISCOUNT: f64 = 0.3;

/// Ranks the lines that have not been taught by what the learner would gain from their boundaries, for each symbol.
#[derive(clap::Args)]
pub struct Suggest {
    /// The input, as for `segue segment` [default: standard input]
    file: Option<PathBuf>,
    /// List at most this many lines [default: 200, or no limit with --budget]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// List lines with at most this many symbols in all
    #[arg(long, value_name = "SYMBOLS")]
    budget: Option<usize>,
    /// Write the table here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    start: InitialState,
    #[command(flatten)]
    settings: Settings,
}

/// A line that could be annotated.
struct Candidate {
    line: u64,
    symbol_count: usize,
    /// The learner's segmentation, as gold for `--teach`.
    words: String,
    /// Each of its gap types, and the expected number of boundary errors at that type on all other lines.
    errors: Vec<(usize, f64)>,
}

impl Suggest {
    /// Learns from the input, and writes the ranking.
    pub fn run(self) -> Result<()> {
        let paths = Paths::default().reads_or_stdin(self.file.as_deref()).reads([self.start.load.as_deref()]);
        paths
            .reads(self.settings.get_files())
            .reads(self.start.get_training_files())
            .writes([self.output.as_deref()])
            .check()?;
        let (candidates, type_count) = self.list_candidates()?;
        let max_count = self.count.unwrap_or(if self.budget.is_some() { usize::MAX } else { DEFAULT_LINE_COUNT });
        let mut table = String::from("line\tsymbols\tgain\twords\n");
        for (candidate, gain) in
            rank_candidates(&candidates, type_count, self.budget.unwrap_or(usize::MAX)).take(max_count)
        {
            writeln!(table, "{}\t{}\t{gain:.4}\t{}", candidate.line, candidate.symbol_count, candidate.words)?;
        }
        write_output(self.output.as_deref(), &table)
    }

    /// The first copy of each untaught line, and the number of gap types.
    fn list_candidates(&self) -> Result<(Vec<Candidate>, usize)> {
        let mut config = disable_word_ids(self.settings.build_config()?, &self.start);
        if self.start.load.is_none() {
            config.confidence.get_or_insert(true);
        }
        let mut segmenter = self.start.create_segmenter(&self.settings, &config)?;
        let input = self.input.with_inventory(&segmenter.config()?);
        let training_data = self.start.read_training_data(&input)?;
        let records = Records::new(Reader::open(self.file.as_deref())?, &input)?;
        records.list_warnings().into_iter().for_each(warn);
        let word_tag = (!records.options().chars).then(|| input.boundary.as_deref().unwrap_or(WORD_TAG));
        let (mut corpus, mut adapter) = (Corpus::read_records(records)?, CorpusAdapter::default());
        corpus.get_warning().into_iter().for_each(warn);
        adapter.name_new_symbols(&mut segmenter, &mut corpus)?.into_iter().for_each(print_note);
        training_data.teach(&mut segmenter, corpus.names())?;
        let first_push = segmenter.statistics().utterances;
        let mut progress = Progress::new("utterances", Some(2 * corpus.len() as u64));
        for entry in corpus.iter() {
            adapter.push(&mut segmenter, &entry)?;
            progress.set_position(entry.index as u64);
        }
        learning::finish_sweeps(&mut segmenter, |_, _| Ok(()))?;

        let spell = |entry: &Entry<'_>| entry.names(0..entry.symbols.len()).collect::<Vec<_>>().join(" ");
        let mut seen_lines: HashSet<_> =
            training_data.get_gold().into_iter().flat_map(Corpus::iter).map(|entry| spell(&entry)).collect();
        let (mut type_indices, mut type_errors, mut candidates) = (HashMap::new(), Vec::new(), Vec::new());
        for entry in corpus.iter() {
            let (answer, mut errors) = (adapter.revise(&mut segmenter, first_push, &entry)?, Vec::new());
            ensure!(
                answer.boundaries.len() == entry.symbols.len(),
                "the ranking needs a learner that gives confidences"
            );
            for (position, &probability) in answer.boundaries.iter().enumerate().skip(1) {
                let context = &entry.symbols
                    [position.saturating_sub(CONTEXT_LENGTH)..entry.symbols.len().min(position + CONTEXT_LENGTH)];
                let error = f64::from(probability.min(1.0 - probability).max(0.0));
                let index = *type_indices.entry(context).or_insert(type_errors.len());
                type_errors.resize(type_indices.len(), 0.0);
                type_errors[index] += error;
                errors.push((index, error));
            }
            if !errors.is_empty() && seen_lines.insert(spell(&entry)) {
                let (line, symbol_count) = (entry.line(), entry.symbols.len());
                candidates.push(Candidate {
                    line,
                    symbol_count,
                    words: format_gold(&entry, answer.words, word_tag),
                    errors,
                });
            }
            progress.set_position((corpus.len() + entry.index) as u64);
        }
        for Candidate { errors, .. } in &mut candidates {
            errors.sort_by_key(|&(index, _)| index);
            let subtract_own = |own: &[(usize, f64)]| {
                (own[0].0, (type_errors[own[0].0] - own.iter().map(|token| token.1).sum::<f64>()).max(0.0))
            };
            *errors = errors.chunk_by(|left, right| left.0 == right.0).map(subtract_own).collect();
        }
        Ok((candidates, type_errors.len()))
    }
}

/// Plain gold, or with a `word_tag` tagged gold. That keeps the pauses, so that the taught line equals the input's.
fn format_gold(entry: &Entry<'_>, words: &[segue::Word], word_tag: Option<&str>) -> String {
    let Some(word_tag) = word_tag else {
        return Vec::from_iter(words.iter().map(|word| entry.spell(word.span(), ""))).join(" ");
    };
    let ends = words.iter().skip(1).map(|word| word.span().start).chain([entry.symbols.len()]);
    let (mut fields, mut start) = (Vec::new(), 0);
    for end in ends {
        fields.extend(entry.names(std::mem::replace(&mut start, end)..end).chain([word_tag]));
    }
    fields.join(" ")
}

/// The candidates with a positive gain that fit in `budget` symbols, best first, each with its gain for one symbol.
///
/// The square root keeps a few frequent types from dominating. A gain only falls as lines are chosen, so it is
/// recomputed only when its line reaches the top of the heap (lazy greedy selection; Minoux 1978).
fn rank_candidates(
    candidates: &[Candidate],
    type_count: usize,
    mut budget: usize,
) -> impl Iterator<Item = (&Candidate, f64)> {
    let mut weights = vec![1.0; type_count];
    // The bits of non-negative floats have the order of their values.
    let create_key = |index: usize, weights: &[f64]| {
        let Candidate { errors, symbol_count, .. } = &candidates[index];
        let gain = errors.iter().map(|&(gap_type, error)| weights[gap_type] * error.sqrt()).sum::<f64>();
        ((gain / *symbol_count as f64).abs().to_bits(), Reverse(index))
    };
    let mut heap: BinaryHeap<_> = (0..candidates.len()).map(|index| create_key(index, &weights)).collect();
    std::iter::from_fn(move || {
        loop {
            let stale_key @ (gain_bits, Reverse(index)) = heap.pop().filter(|key| key.0 > 0)?;
            let (candidate, key) = (&candidates[index], create_key(index, &weights));
            if key != stale_key {
                heap.push(key);
            } else if let Some(remaining) = budget.checked_sub(candidate.symbol_count) {
                budget = remaining;
                candidate.errors.iter().for_each(|&(gap_type, _)| weights[gap_type] *= REPEAT_DISCOUNT);
                return Some((candidate, f64::from_bits(gain_bits)));
            }
        }
    })
}

#[test]
fn a_covered_type_loses_value_and_a_line_over_the_budget_is_skipped() {
    let create = |line, symbol_count, errors: &[(usize, f64)]| Candidate {
        line,
        symbol_count,
        words: String::new(),
        errors: errors.into(),
    };
    let candidates =
        [create(1, 2, &[(0, 16.0)]), create(2, 2, &[(0, 16.0)]), create(3, 4, &[(1, 16.0)]), create(4, 1, &[(2, 0.0)])];
    let rank = |budget| {
        rank_candidates(&candidates, 3, budget).map(|(candidate, gain)| (candidate.line, gain)).collect::<Vec<_>>()
    };
    assert_eq!(rank(100), [(1, 2.0), (3, 1.0), (2, 0.6)]);
    assert_eq!(rank(5), [(1, 2.0), (2, 0.6)]);
}
