//! A unigram model of words with a bigram spelling model. Its posterior selects the candidates and gives features.

use super::Mode;
use super::lattice::Lattice;
use crate::learner::neural::math::{exp2, log_ratio, log2, to_float};
use crate::learner::neural::statistics::Statistics;
use crate::learner::neural::statistics::trie::Matches;
use crate::learner::neural::window::{CONTEXT, WINDOW, Window};

/// The weight of the unigram distribution in each context of the spelling model.
const SPELLING_SMOOTHING: f32 = 10.0;
const PRIOR_STOP_PROBABILITY: f32 = 0.2;

/// Base-2 log probabilities in fixed point, for the symbol at each position.
#[derive(bytemuck::Zeroable)]
pub struct Spelling {
    /// In the stream.
    pub unigrams: [i32; WINDOW],
    /// As the first of a word.
    pub starts: [i32; WINDOW],
    /// After the previous symbol, in one word.
    pub steps: [i32; WINDOW],
    /// That a word ends after it.
    pub stops: [i32; WINDOW],
    /// The sum of `steps` up to and including it.
    step_sums: [i32; WINDOW],
}

impl Spelling {
    #[inline]
    pub fn get_log_probability(&self, start: usize, end: usize) -> i32 {
        self.starts[start] - self.step_sums[start] + self.step_sums[end - 1] + self.stops[end - 1]
    }

    pub fn compute(&mut self, statistics: &Statistics, window: &Window, matches: &Matches, mode: Mode) {
        let (stream, mut previous_total, mut step_sum) = (&statistics.stream, SPELLING_SMOOTHING, 0);
        let symbol_total = stream.symbol_count + 30.0;
        for (position, &symbol) in window.get_symbols().iter().enumerate() {
            let symbol = statistics.get_symbol(symbol);
            let share = if mode == Mode::Revision { 1.0 - 1.0 / symbol.count.max(1.0) } else { 1.0 };
            let unigram = (share * symbol.count + 1.0) / symbol_total;
            let total = share * symbol.spelling_count + SPELLING_SMOOTHING;
            let prior = SPELLING_SMOOTHING * unigram;
            self.unigrams[position] = log2(unigram);
            self.starts[position] =
                log_ratio(share * symbol.spelling_initial_count + prior, stream.type_count + SPELLING_SMOOTHING);
            self.stops[position] =
                log_ratio(share * symbol.spelling_final_count + SPELLING_SMOOTHING * PRIOR_STOP_PROBABILITY, total);
            if position > 0 {
                let count = statistics.trie[matches.get_node(CONTEXT + position - 1, 2)].spelling_count;
                self.steps[position] = log_ratio(count + prior * (1.0 - PRIOR_STOP_PROBABILITY), previous_total);
                step_sum += self.steps[position];
            }
            (self.step_sums[position], previous_total) = (step_sum, total);
        }
    }
}

/// Writes the log probability of every span as a word. Counts are discounted as by a Pitman-Yor process, whose base
/// distribution mixes the word list and the spelling model.
pub fn score_words(
    statistics: &Statistics,
    window: &Window,
    matches: &Matches,
    spelling: &Spelling,
    lattice: &mut Lattice,
) {
    let (stream, length) = (&statistics.stream, window.len());
    let concentration = 20.0 + 0.5 * stream.type_count;
    let total = stream.token_count + concentration;
    let listed_share = if stream.listed_type_count > 0 { stream.listed_type_share.clamp(0.05, 0.99) } else { 0.0 };
    let listed_weight = concentration * listed_share / (stream.listed_token_count + 1) as f32;
    let (new_word, unlisted_word) = (log2(concentration), log_ratio(concentration * (1.0 - listed_share), total));

    let mut start_scores = [0.0; WINDOW];
    for (position, score) in start_scores.iter_mut().enumerate().take(length) {
        *score = to_float(spelling.starts[position] - spelling.step_sums[position]);
    }
    for (last, column) in lattice.columns.iter_mut().enumerate().take(length) {
        let end_score = to_float(unlisted_word + spelling.step_sums[last] + spelling.stops[last]);
        column.iter_mut().zip(start_scores).for_each(|(score, start_score)| *score = start_score + end_score);
    }
    for (start, prefixes) in (0..length).map(|start| (start, matches.get_prefixes(CONTEXT + start))) {
        for (last, &id) in (start..).zip(prefixes) {
            if statistics.trie[id].word != 0 {
                let word = statistics.trie.get_word(id);
                let spelled = exp2(new_word + spelling.get_log_probability(start, last + 1));
                let base = match word.listed_count {
                    0 => spelled * (1.0 - listed_share),
                    listed_count => spelled + listed_weight * listed_count as f32,
                };
                let discounted = word.count * word.count / (word.count + 0.7);
                lattice.columns[last][start] = to_float(log_ratio(discounted + base, total));
            }
        }
    }
}

/// Scores every span by its count in earlier answers. An unseen span is far less probable.
pub fn score_lexicon_words(statistics: &Statistics, window: &Window, matches: &Matches, lattice: &mut Lattice) {
    // This is about an eighth of the tokens. With all of them, a pair that was joined once would be joined everywhere.
    let total = 0.5 * (statistics.stream.clock as f32 + 1.0);
    for (start, end) in (1..=window.len()).flat_map(|end| (0..end).map(move |start| (start, end))) {
        let count = statistics.trie.get_word(matches.get_node(CONTEXT + start, end - start)).lexicon_count;
        let penalty = if count == 0 { 12 + 4 * (end - start) } else { 0 };
        lattice.columns[end - 1][start] = to_float(log_ratio(count.max(1) as f32 - 0.5, total)) - penalty as f32;
    }
}
