//! Updates of the n-gram statistics.

use super::Statistics;
use super::tones::get_slot;
use super::trie::{GAP_AFTER, GAP_BEFORE, Matches, Node, NodeId, RATE_ONE};
use crate::learner::neural::math::{log_ratio, to_float, update_average};
use crate::learner::neural::window::{CONTEXT, ORDER, Quantized, Window};

/// The weight of a running mean's newest sample, by its sample count, with 15 fraction bits. The mean starts from a
/// prior that counts as half a sample, and becomes a moving average at the end of the table.
const STEPS: [i16; 256] = {
    let (mut steps, mut count) = ([0; 256], 0);
    while count < steps.len() {
        steps[count] = ((2 << 15) / (2 * count + if count == 0 { 3 } else { 1 })) as i16;
        count += 1;
    }
    steps
};

/// Adds `difference` to one of the `count` samples of `mean`.
#[inline(always)]
fn adjust_mean(mean: &mut u16, difference: i32, count: u32) {
    let step = i32::from(STEPS[count.min(255) as usize]);
    *mean = (i32::from(*mean) + ((difference * step + (1 << 14)) >> 15)).clamp(0, RATE_ONE as i32) as u16;
}

/// Calls `update` for each gap of the n-gram at `start..end` that is not a clause's edge, with the gap's index in the
/// node, its index in the window's arrays, and its sample count.
#[inline(always)]
fn visit_gaps(
    node: &mut Node,
    window: &Window,
    start: usize,
    end: usize,
    update: impl Fn(&mut Node, usize, usize, u32),
) {
    if !window.is_clause_start(start) {
        update(node, GAP_BEFORE, start, node.count.saturating_sub(node.initial_count));
    }
    for gap in 1..(end - start).min(GAP_AFTER) {
        update(node, gap, start + gap, node.count);
    }
    if !window.is_clause_end(end) {
        update(node, GAP_AFTER, end, node.count.saturating_sub(node.final_count));
    }
}

impl Statistics {
    /// Counts the n-grams that end in the window, and adds the new ones to `matches`.
    pub(super) fn count_ngrams(&mut self, window: &Window, is_taught: bool, matches: &mut Matches) {
        let (trie, stream, length) = (&mut self.trie, &mut self.stream, window.len());
        let prior = (stream.boundary_rate * RATE_ONE) as u16;
        let (mut totals, mut novel_counts, mut surprisals) = ([0u32; ORDER], [0u32; ORDER], [0i32; ORDER]);
        for end in CONTEXT + 1..=CONTEXT + length {
            let (symbol, mut suffix) = (window.symbols[end - 1], NodeId::ROOT);
            for order in 1..=ORDER.min(end - window.get_first_index()) {
                let start = end - order;
                let prefix = if order == 1 { NodeId::ROOT } else { matches.get_node(start, order - 1) };
                let mut id = matches.get_node(start, order);
                if id == NodeId::ROOT {
                    let has_prefix = order == 1 || prefix != NodeId::ROOT;
                    let Some(child) = has_prefix.then(|| trie.get_or_insert_child(prefix, symbol)).flatten() else {
                        break;
                    };
                    (id, matches.nodes[start][order - 1], matches.lengths[start]) = (child, child, order as u8);
                }
                let node = &mut trie[id];
                if node.count == 0 {
                    (node.boundary_rates, node.surprisals) = ([prior; 6], [0; 2]);
                    novel_counts[order - 1] += 1;
                }
                node.count = node.count.saturating_add(1);
                node.initial_count = node.initial_count.saturating_add(u32::from(window.is_clause_start(start)));
                node.final_count = node.final_count.saturating_add(u32::from(window.is_clause_end(end)));
                node.last_seen = stream.clock;
                visit_gaps(node, window, start, end, |node, gap, index, count| {
                    let rate = &mut node.boundary_rates[gap];
                    adjust_mean(rate, (i32::from(window.probabilities[index]) << 7) - i32::from(*rate), count);
                    if is_taught {
                        let vote = if window.probabilities[index] == Quantized::MAX { 1 } else { -1 };
                        node.taught_votes[gap] = node.taught_votes[gap].saturating_add(vote).clamp(-6, 6);
                    }
                });
                let count = node.count as f32;
                totals[order - 1] += 1;
                if order == 1 {
                    surprisals[0] += log_ratio(stream.symbol_count + totals[0] as f32, count);
                } else {
                    for (side, shorter) in [suffix, prefix].into_iter().enumerate() {
                        let shorter = &mut trie[shorter];
                        let total = shorter.count.saturating_sub([shorter.initial_count, shorter.final_count][side]);
                        let (surprisal, mean) = (log_ratio(total as f32, count).max(0), &mut shorter.surprisals[side]);
                        adjust_mean(mean, surprisal - i32::from(*mean), total);
                        surprisals[order - 1] += surprisal * side as i32;
                    }
                }
                suffix = id;
            }
            self.symbols[get_slot(symbol)].count += 1.0;
        }
        for start in CONTEXT..CONTEXT + length {
            for &id in matches.get_prefixes(start).iter().take(CONTEXT + length - start).skip(ORDER) {
                trie[id].count = trie[id].count.saturating_add(1);
            }
        }

        for order in (0..ORDER).filter(|&order| totals[order] > 0) {
            let (total, rate) = (totals[order] as f32, stream.get_average_rate(totals[order] as usize));
            update_average(&mut stream.novelty[order], novel_counts[order] as f32 / total, rate);
            update_average(&mut stream.surprisal[order], to_float(surprisals[order]) / total, rate);
        }
        stream.recent_novelty += (novel_counts[2] as f32 - totals[2] as f32 * stream.recent_novelty) / 128.0;
        let (gap_count, rate) = (length - usize::from(!window.is_open), stream.get_average_rate(1));
        for &probability in &window.probabilities[CONTEXT + 1..][..gap_count] {
            let probability = f32::from(probability) / 255.0;
            update_average(&mut stream.boundary_rate, probability, rate.min(0.02));
            update_average(&mut stream.uncertainty, probability * (1.0 - probability) + 1e-6, rate);
        }
        stream.boundary_rate = stream.boundary_rate.clamp(0.01, 0.99);
        // A floor keeps the averages of a repetitive stream out of the slow subnormal range.
        for average in stream.novelty.iter_mut().chain(&mut stream.surprisal).chain([&mut stream.recent_novelty]) {
            *average = average.max(1e-6);
        }
        stream.symbol_count += length as f32;
        stream.clause_count += f32::from(!window.is_open);
    }

    /// Replaces the boundary probabilities of `old` by those of `new` in the n-grams' rates.
    pub fn revise_boundary_rates(&mut self, old: &Window, new: &Window, matches: &Matches) {
        for start in new.get_first_index()..CONTEXT + new.len() {
            for (end, &id) in
                (start + 1..).zip(matches.get_prefixes(start)).take(ORDER).filter(|(end, _)| *end > CONTEXT)
            {
                visit_gaps(&mut self.trie[id], new, start, end, |node, gap, index, count| {
                    let difference = i32::from(new.probabilities[index]) - i32::from(old.probabilities[index]);
                    adjust_mean(&mut node.boundary_rates[gap], difference << 7, count);
                });
            }
        }
    }
}
