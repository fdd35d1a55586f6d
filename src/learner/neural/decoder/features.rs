//! The network's inputs, in fixed point. They are statistics only: none depends on which symbol is which.
//!
//! Changing a feature invalidates every weights file, so it needs a new version in the weights header.

use super::lattice::Lattice;
use super::unigram::Spelling;
use super::{Mode, Options};
use crate::learner::neural::math::{ONE, log_ratio, log2, logit, to_fixed};
use crate::learner::neural::statistics::Statistics;
use crate::learner::neural::statistics::trie::{GAP_AFTER, GAP_BEFORE, Matches, NodeId, RATE_ONE};
use crate::learner::neural::window::{CONTEXT, ORDER, WINDOW, Window};

/// The features that all gaps of a window share.
pub const STREAM_FEATURES: usize = 32;
/// The features of a candidate.
pub const WORD_FEATURES: usize = 20;
/// A window has at most this many candidates for each symbol.
pub const CANDIDATES_PER_SYMBOL: usize = 3;

// The offsets of the groups in a gap's features.
/// The n-grams of orders 1 to 4 before the gap and after it, with 8 features each.
const ADJACENT: usize = 0;
/// The same for order 5, with 4 features each.
const ADJACENT_LONG: usize = ADJACENT + 64;
/// The 14 n-grams that span the gap with up to 4 symbols before it, with 2 features each.
const SPANNING: usize = ADJACENT_LONG + 8;
/// For orders 2 to 6, the recency of the most recent spanning n-gram.
const RECENCY: usize = SPANNING + 28;
/// Taught votes of the n-grams before the gap, after it, and spanning it: up to order 3, and above.
const VOTES: usize = RECENCY + 5;
/// The likeliest candidates that end at the gap, start at it and cover it, with their first 16 features each.
const NEAREST_WORDS: usize = VOTES + 4;
const LOCAL: usize = NEAREST_WORDS + 48;
/// The features of one gap.
pub const GAP_FEATURES: usize = LOCAL + 17;

/// A span that the unigram lattice finds plausible.
#[derive(bytemuck::Zeroable)]
pub struct Candidate {
    /// The position of its first symbol in the window.
    pub start: u8,
    /// One past the position of its last symbol.
    pub end: u8,
    /// Its statistics as a word.
    pub features: [i16; WORD_FEATURES],
}

/// All inputs for one window.
#[derive(bytemuck::Zeroable)]
pub struct Features {
    /// The symbols in the window.
    pub length: usize,
    /// The statistics of the stream, and the settings.
    pub stream: [i16; STREAM_FEATURES],
    /// Valid for the gaps before positions 1 to `length - 1`.
    pub gaps: [[i16; GAP_FEATURES]; WINDOW + 1],
    /// The vowels before each position.
    pub vowel_counts: [u8; WINDOW + 1],
    candidates: [Candidate; CANDIDATES_PER_SYMBOL * WINDOW],
    candidate_count: usize,
}

/// What features are computed from. `lattice` holds the unigram posterior.
pub struct Sources<'a> {
    pub statistics: &'a Statistics,
    pub window: &'a Window,
    pub matches: &'a Matches,
    pub spelling: &'a Spelling,
    pub lattice: &'a Lattice,
}

#[inline(always)]
fn write_features<const COUNT: usize>(row: &mut [i16], offset: usize, values: [i32; COUNT]) {
    row[offset..offset + COUNT].iter_mut().zip(values).for_each(|(feature, value)| *feature = value as i16);
}

#[inline(always)]
fn to_flag(is_set: bool) -> i32 {
    i32::from(is_set) * ONE
}

/// A larger count is outside the range that the network was fitted on.
#[inline(always)]
fn log_count(count: f32) -> i32 {
    log2(count + 1.0).min(13 * ONE)
}

/// 8 for an occurrence in the last window, falling to 0 after 256 windows.
#[inline(always)]
fn get_recency(clock: u32, last_seen: u32) -> i32 {
    8 * ONE - log2((clock.wrapping_sub(last_seen).min(255) + 1) as f32)
}

impl Features {
    /// The candidates, in order of their ends.
    pub fn get_candidates(&self) -> &[Candidate] {
        &self.candidates[..self.candidate_count]
    }

    pub(super) fn compute(&mut self, sources: &Sources<'_>, options: Options, mode: Mode) {
        self.length = sources.window.len();
        self.gaps[1..self.length].fill([0; GAP_FEATURES]);
        for (position, &symbol) in sources.window.get_symbols().iter().enumerate() {
            let is_vowel = sources.statistics.get_symbol(symbol).get_vowel_score() > 0.0;
            self.vowel_counts[position + 1] = self.vowel_counts[position] + u8::from(is_vowel);
        }
        self.write_stream_features(sources, options, mode);
        self.write_ngram_features(sources, mode);
        self.select_candidates(sources);
        self.write_local_features(sources);
    }

    fn write_stream_features(
        &mut self,
        &Sources { statistics, window, .. }: &Sources<'_>,
        options: Options,
        mode: Mode,
    ) {
        let stream = &statistics.stream;
        // Features of supervision are scaled by how much of the stream it covers, so that a little of it changes little.
        let scale_by = |share: f32, feature: i32| (share * feature as f32) as i32;
        let listed_share = if stream.listed_type_count > 0 { stream.listed_type_share } else { 0.0 };
        let taught_share = stream.token_shares[1];
        let taught_length = log_ratio(stream.taught_symbol_count + 12.0, stream.taught_token_count + 3.0);
        let features: [i32; STREAM_FEATURES] = [
            log2(stream.symbol_count + 1.0).min(18 * ONE),
            log_ratio(stream.symbol_count + 10.0, stream.clause_count + 1.0).min(10 * ONE),
            log_ratio(stream.token_count + 3.0, stream.type_count + 3.0).min(5 * ONE),
            to_fixed(stream.surprisal[0]),
            to_fixed(stream.surprisal[1]),
            to_fixed(stream.surprisal[2]),
            to_fixed(stream.surprisal[4]),
            logit(stream.novelty[1]),
            logit(stream.novelty[2]),
            logit(stream.novelty[3]),
            logit(stream.novelty[5]),
            logit(stream.recent_novelty),
            2 * logit(stream.boundary_rate),
            to_fixed(16.0 * stream.uncertainty),
            logit(stream.token_shares[0]),
            to_fixed(4.0 * stream.alternation),
            to_fixed(4.0 * stream.vowel_share),
            to_flag(statistics.get_symbol(window.symbols[CONTEXT]).is_listed_vowel.is_some()),
            scale_by(taught_share, log_count(stream.taught_token_count)),
            to_fixed(4.0 * taught_share),
            scale_by(taught_share, 6 * taught_length.wrapping_add(log2(stream.boundary_rate)).clamp(-ONE, ONE)),
            scale_by(
                taught_share,
                log_ratio(stream.token_count + 1.0, stream.taught_token_count + 1.0).clamp(0, 10 * ONE),
            ),
            scale_by(listed_share, log2(stream.listed_type_count as f32 + 1.0).min(17 * ONE)),
            scale_by(listed_share, -log2(1.002 - stream.token_shares[2])),
            to_fixed(6.0 * listed_share),
            scale_by(
                listed_share,
                log_ratio(stream.listed_symbol_count as f32 + 1.0, stream.listed_type_count as f32 + 1.0),
            ),
            log2(window.len() as f32),
            to_flag(window.is_open),
            to_flag(window.clause_offset > 0),
            to_flag(mode == Mode::Replay),
            to_flag(mode == Mode::Revision),
            options.depth as i32 * ONE,
        ];
        write_features(&mut self.stream, 0, features);
    }

    fn write_ngram_features(&mut self, &Sources { statistics, window, matches, .. }: &Sources<'_>, mode: Mode) {
        let (trie, stream, own_count) = (&statistics.trie, &statistics.stream, u32::from(mode != Mode::Arrival));
        let (edge_rate, prior) =
            ((stream.clause_count + 1.0) / (stream.symbol_count + 10.0), logit(stream.boundary_rate));
        for start in window.get_first_index()..CONTEXT + self.length {
            for (order, &id) in (1..=ORDER).zip(matches.get_prefixes(start)) {
                let (node, end) = (&trie[id], start + order);
                if node.count <= own_count || end <= CONTEXT {
                    continue;
                }
                let (count, first_gap) = ((node.count - own_count) as f32, start.saturating_sub(CONTEXT));
                let get_rate = |gap: usize| logit(f32::from(node.boundary_rates[gap]) * (1.0 / RATE_ONE)) - prior;
                let get_edge_ratio = |edge_count: u32| log_ratio(edge_count as f32 + 0.3, count * edge_rate + 0.3);
                let get_vote = |gap: usize| i16::from(node.taught_votes[gap]) * (ONE / 4) as i16;
                let frequency = log_count(count);
                // Rows 0 and `length` receive the features of the window's edges, and are not read.
                if order < ORDER {
                    let word_share = to_fixed(4.0 * (trie.get_word(id).count / (count + 1.0)).min(1.0));
                    let [left_surprisal, right_surprisal] = node.surprisals.map(i32::from);
                    let final_count = node.final_count.saturating_sub(own_count & u32::from(window.is_clause_end(end)));
                    let initial_count =
                        node.initial_count.saturating_sub(own_count & u32::from(window.is_clause_start(start)));
                    let as_left = [get_edge_ratio(final_count), get_rate(GAP_AFTER), right_surprisal];
                    let as_right = [get_edge_ratio(initial_count), get_rate(GAP_BEFORE), left_surprisal];
                    for (side, gap, [a, b, c], [d, e, f]) in
                        [(0, end - CONTEXT, as_left, as_right), (1, first_gap, as_right, as_left)]
                    {
                        let row = &mut self.gaps[gap];
                        if order < 5 {
                            let features = [frequency, a, b, c, d, e, f, word_share];
                            write_features(row, ADJACENT + 16 * (order - 1) + 8 * side, features);
                        } else {
                            write_features(row, ADJACENT_LONG + 4 * side, [frequency, a, b, c]);
                        }
                        row[VOTES + side] = row[VOTES + side].wrapping_add(get_vote([GAP_AFTER, GAP_BEFORE][side]));
                    }
                }
                let recency = get_recency(stream.clock, node.last_seen) as i16;
                for inner in (CONTEXT + 1).saturating_sub(start).max(1)..order.min(GAP_AFTER) {
                    let (row, votes) = (&mut self.gaps[start + inner - CONTEXT], VOTES + 2 + usize::from(order > 3));
                    let index = (order - 1) * (order - 2) / 2 + inner - 1;
                    write_features(row, SPANNING + 2 * index, [frequency, get_rate(inner)]);
                    row[RECENCY + order - 2] = row[RECENCY + order - 2].max(recency);
                    row[votes] = row[votes].wrapping_add(get_vote(inner));
                }
            }
        }
    }

    /// Takes the spans above a probability threshold, which rises until few enough remain.
    fn select_candidates(&mut self, sources: &Sources<'_>) {
        let (lattice, mut threshold) = (sources.lattice, 0.004);
        'selection: loop {
            self.candidate_count = 0;
            for end in (1..=self.length).filter(|&end| lattice.boundaries[end] >= threshold) {
                for start in (0..end).filter(|&start| lattice.get_word_probability(start, end) >= threshold) {
                    if self.candidate_count == CANDIDATES_PER_SYMBOL * self.length {
                        threshold *= 2.5;
                        continue 'selection;
                    }
                    let candidate = &mut self.candidates[self.candidate_count];
                    (candidate.start, candidate.end) = (start as u8, end as u8);
                    self.candidate_count += 1;
                }
            }
            break;
        }
        for index in 0..self.candidate_count {
            let &Candidate { start, end, .. } = &self.candidates[index];
            let features = self.compute_word_features(sources, usize::from(start), usize::from(end));
            write_features(&mut self.candidates[index].features, 0, features);
        }
    }

    #[inline]
    fn compute_word_features(&self, sources: &Sources<'_>, start: usize, end: usize) -> [i32; WORD_FEATURES] {
        let &Sources { statistics: Statistics { trie, stream, .. }, matches, spelling, lattice, .. } = sources;
        let id = matches.get_node(CONTEXT + start, end - start);
        let (word, probability) = (trie.get_word(id), lattice.get_word_probability(start, end));
        let (count, vowel_count) = (word.count, self.vowel_counts[end] - self.vowel_counts[start]);
        let edge_rate = (stream.clause_count + 1.0) / (stream.token_count + 3.0);
        let get_edge_ratio = |edge_count: f32| log_ratio(edge_count + 0.3, count * edge_rate + 0.3);
        let get_diversity = |side: usize, edge_count: f32| {
            log_ratio(word.neighbours[side].count_ones() as f32 + 1.0, (count - edge_count).clamp(0.0, 40.0) + 1.0)
        };
        let mean_listed_count = (stream.listed_token_count + 1) as f32 / (stream.listed_type_count as f32 + 1.0);
        [
            log2(probability) + 8 * ONE,
            to_fixed(2.0 * probability),
            2 * log2((end - start) as f32),
            log2(count * 8.0 + 1.0).min(14 * ONE),
            to_flag(vowel_count == 0),
            2 * log2(f32::from(vowel_count) + 1.0),
            get_edge_ratio(word.initial_count),
            get_edge_ratio(word.final_count),
            log_count(word.isolated_count),
            get_diversity(0, word.initial_count),
            get_diversity(1, word.final_count),
            i32::from(count > 0.0) * get_recency(stream.clock, word.last_seen),
            log_ratio(count + 0.25, trie[id].count as f32 + 0.25).clamp(-8 * ONE, 2 * ONE),
            log_count(2.0 * word.taught_count as f32),
            2 * to_flag(word.listed_count > 0),
            (spelling.get_log_probability(start, end) / 4).max(-16 * ONE),
            to_flag(start == 0),
            to_flag(end == self.length),
            log_count(word.lexicon_count.saturating_sub(word.listed_count) as f32),
            i32::from(word.listed_count > 0)
                * log_ratio(word.listed_count as f32, mean_listed_count).clamp(-6 * ONE, 8 * ONE),
        ]
    }

    fn write_local_features(&mut self, &Sources { statistics, window, matches, spelling, lattice }: &Sources<'_>) {
        // For each gap and relation, a key that orders candidates by their first feature, with the index in its low byte.
        let mut nearest = [[0i32; WINDOW + 1]; 3];
        for (index, candidate) in self.candidates[..self.candidate_count].iter().enumerate() {
            let (start, end) = (usize::from(candidate.start), usize::from(candidate.end));
            let key = (i32::from(candidate.features[0]) + ONE) << 8 | index as i32;
            nearest[0][end] = nearest[0][end].max(key);
            nearest[1][start] = nearest[1][start].max(key);
            nearest[2][start + 1..end].iter_mut().for_each(|best| *best = key.max(*best));
        }
        let (symbols, mut match_end) = (window.get_symbols(), 0);
        let get_log_word_count = |start: usize, end: usize| {
            let id = if start < end { matches.get_node(CONTEXT + start, end - start) } else { NodeId::ROOT };
            log_count(statistics.trie.get_word(id).count)
        };
        for gap in 1..self.length {
            let (row, mut cover) = (&mut self.gaps[gap], (gap, gap));
            for (relation, keys) in nearest.iter().enumerate().filter(|(_, keys)| keys[gap] > 0) {
                let candidate = &self.candidates[keys[gap] as usize & 255];
                row[NEAREST_WORDS + 16 * relation..][..16].copy_from_slice(&candidate.features[..16]);
                cover = if relation == 2 { (usize::from(candidate.start), usize::from(candidate.end)) } else { cover };
            }
            match_end = match_end.max(gap - 1 + usize::from(matches.lengths[CONTEXT + gap - 1]));
            let features: [i32; GAP_FEATURES - LOCAL] = [
                logit(lattice.boundaries[gap]),
                to_fixed(2.0 * lattice.boundaries[gap]),
                log2((gap - cover.0 + 1) as f32),
                log2((cover.1 - gap + 1) as f32),
                get_log_word_count(cover.0, gap),
                get_log_word_count(gap, cover.1),
                spelling.stops[gap - 1],
                spelling.steps[gap] - spelling.unigrams[gap],
                spelling.starts[gap] - spelling.unigrams[gap],
                to_fixed(statistics.get_symbol(symbols[gap - 1]).get_vowel_score()),
                to_fixed(statistics.get_symbol(symbols[gap]).get_vowel_score()),
                to_flag(symbols[gap - 1] == symbols[gap]),
                to_flag(window.is_joined(gap)),
                log2((gap + usize::from(window.clause_offset)).min(8) as f32),
                log2((self.length - gap).min(8) as f32),
                log2(f32::from(matches.lengths[CONTEXT + gap]) + 1.0),
                log2(match_end.saturating_sub(gap) as f32 + 1.0),
            ];
            write_features(row, LOCAL, features);
        }
    }
}
