//! Updates of the lexicon and of the spelling model.

use super::tones::get_slot;
use super::trie::{Matches, NodeId, Trie, Word};
use super::{MAX_STORED_LENGTH, Statistics};
use crate::learner::neural::math::update_average;
use crate::learner::neural::window::{CONTEXT, Window, list_words};
use crate::model::Unit;

/// A taught token counts as this many inferred ones.
pub const TAUGHT_WEIGHT: f32 = 3.0;
/// A span of lower probability is not counted as a word.
const MIN_PROBABILITY: f32 = 0.04;

#[inline]
fn get_or_insert_span<'a>(
    trie: &'a mut Trie,
    window: &Window,
    matches: &Matches,
    span: (usize, usize),
) -> Option<&'a mut Word> {
    let (start, end) = span;
    let prefixes = matches.get_prefixes(CONTEXT + start);
    let prefixes = &prefixes[..prefixes.len().min(end - start)];
    let suffix = window.symbols[CONTEXT + start + prefixes.len()..CONTEXT + end].iter().copied();
    trie.get_or_insert_word(prefixes.last().copied().unwrap_or(NodeId::ROOT), suffix)
}

#[inline]
fn add_clamped(count: &mut f32, amount: f32) {
    *count = (*count + amount).max(0.0);
}

impl Statistics {
    /// Adds `weight` times each span's probability to its word, with independent boundaries. A negative `weight`
    /// reverses that. The moving averages and recency change only if `is_arrival`.
    pub fn count_words(&mut self, window: &Window, weight: f32, is_arrival: bool, matches: &Matches) {
        let (length, rate) = (window.len(), (3.0 * self.stream.get_average_rate(1)).min(0.1));
        let get_probability = |position: usize| match position {
            _ if position == 0 || position == length => 1.0,
            _ => f32::from(window.probabilities[CONTEXT + position]) * (1.0 / 255.0),
        };
        for start in 0..length {
            let mut prefix_probability = get_probability(start);
            for end in start + 1..=length {
                if prefix_probability < MIN_PROBABILITY {
                    break;
                }
                let probability = prefix_probability * get_probability(end);
                prefix_probability -= probability;
                if probability < MIN_PROBABILITY {
                    continue;
                }
                let Some(word) = get_or_insert_span(&mut self.trie, window, matches, (start, end)) else { continue };
                let (stream, old_count, amount) = (&mut self.stream, word.count, probability * weight);
                let (is_initial, is_final) =
                    (window.is_clause_start(CONTEXT + start), window.is_clause_end(CONTEXT + end));
                add_clamped(&mut word.count, amount);
                add_clamped(&mut word.initial_count, amount * f32::from(is_initial));
                add_clamped(&mut word.final_count, amount * f32::from(is_final));
                add_clamped(&mut word.isolated_count, amount * f32::from(is_initial && is_final));
                add_clamped(&mut stream.token_count, word.count - old_count);
                let type_change = word.count.min(1.0) - old_count.min(1.0);
                if is_arrival {
                    let properties = [old_count < 0.5, word.taught_count > 0, word.listed_count > 0];
                    for (share, has_property) in stream.token_shares.iter_mut().zip(properties) {
                        update_average(share, f32::from(has_property).max(1e-6), rate * probability);
                    }
                    let type_rate = type_change / (stream.type_count + 4.0).min(200.0);
                    update_average(&mut stream.listed_type_share, f32::from(properties[2]).max(1e-6), type_rate);
                    word.last_seen = if probability > 0.4 || old_count == 0.0 { stream.clock } else { word.last_seen };
                }
                if type_change != 0.0 {
                    self.count_spelling(window, (start, end), type_change, matches);
                }
            }
        }
    }

    fn count_spelling(&mut self, window: &Window, (start, end): (usize, usize), amount: f32, matches: &Matches) {
        add_clamped(&mut self.stream.type_count, amount);
        for position in start..end {
            let symbol = &mut self.symbols[get_slot(window.symbols[CONTEXT + position])];
            add_clamped(&mut symbol.spelling_count, amount);
            add_clamped(&mut symbol.spelling_initial_count, amount * f32::from(position == start));
            add_clamped(&mut symbol.spelling_final_count, amount * f32::from(position + 1 == end));
            let bigram = matches.get_node(CONTEXT + position, 2);
            if position + 1 < end && bigram != NodeId::ROOT {
                add_clamped(&mut self.trie[bigram].spelling_count, amount);
            }
        }
    }

    /// Adds the answered words to the lexicon, and records each one's neighbours.
    pub(super) fn record_answer(&mut self, window: &Window, ends: u64, is_taught: bool, matches: &Matches) {
        let mut previous: Option<(usize, u32)> = None;
        for (start, end) in list_words(ends) {
            let bit = 1 << (super::recent::hash_symbols(&window.get_symbols()[start..end]) >> 27);
            let Some(word) = get_or_insert_span(&mut self.trie, window, matches, (start, end)) else { continue };
            word.last_seen = self.stream.clock;
            word.lexicon_count = word.lexicon_count.saturating_add(1);
            word.taught_count = word.taught_count.saturating_add(u32::from(is_taught));
            word.neighbours[0] |= previous.map_or(0, |(_, bit)| bit);
            let node = word.node;
            if let Some((index, _)) = previous.replace((self.trie[node].word as usize, bit)) {
                self.trie.words[index].neighbours[1] |= bit;
            }
        }
        if is_taught {
            self.stream.taught_token_count += ends.count_ones() as f32;
            self.stream.taught_symbol_count += window.len() as f32;
        }
    }

    /// Adds tokens to the lexicon and to no other statistic: punctuation, numbers and listed words.
    pub fn add_lexicon_tokens(&mut self, symbols: impl ExactSizeIterator<Item = u16>, count: u32) -> Option<&mut Word> {
        if !(1..=MAX_STORED_LENGTH).contains(&symbols.len()) {
            return None;
        }
        self.ensure_free_records();
        let word = self.trie.get_or_insert_word(NodeId::ROOT, symbols)?;
        (word.lexicon_count, word.last_seen) = (word.lexicon_count.saturating_add(count), self.stream.clock);
        Some(word)
    }

    /// A word list says nothing about clauses, and most of it may never occur, so it only enters the base distribution.
    pub fn add_listed_word(&mut self, units: &[Unit], count: u32) {
        self.add_fused_pairs(units);
        let symbols: heapless::Vec<u16, { MAX_STORED_LENGTH + 1 }> =
            self.fuse_units(units).map(|(symbol, ..)| symbol).take(MAX_STORED_LENGTH + 1).collect();
        let length = symbols.len() as u32;
        let Some(word) = self.add_lexicon_tokens(symbols.iter().copied(), count) else { return };
        let is_new = word.listed_count == 0 && count > 0;
        word.listed_count = word.listed_count.saturating_add(count);
        let stream = &mut self.stream;
        stream.listed_token_count = stream.listed_token_count.saturating_add(u64::from(count));
        if is_new {
            stream.listed_type_count = stream.listed_type_count.saturating_add(1);
            stream.listed_symbol_count = stream.listed_symbol_count.saturating_add(length);
        }
    }
}
