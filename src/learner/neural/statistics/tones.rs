//! Detects tones that are written as symbols of their own, and fuses each with the symbol before it.
//!
//! Separate tones would hide the alternation of vowels and consonants, and shorten the reach of every n-gram.

use super::Statistics;
use super::trie::NodeId;
use crate::learner::neural::math::ONE;
use crate::model::{Gap, Unit};

/// Further pairs stay unfused.
pub const MAX_FUSED: usize = 96;
/// Fused symbols are numbered down from here, far above the ranks of any inventory that has tones.
const LAST_FUSED: u16 = u16::MAX - 1;

/// The rank of a symbol and of its tone, for each fused symbol.
pub type FusedPairs = heapless::Vec<[u16; 2], MAX_FUSED, u8>;

/// The index of a symbol's statistics. The fused symbols come first.
#[inline]
pub fn get_slot(symbol: u16) -> usize {
    if symbol == u16::MAX { usize::MAX } else { usize::from(symbol.wrapping_add(MAX_FUSED as u16 + 1)) }
}

impl Statistics {
    /// The ranks that a symbol stands for, if it is a fused one.
    pub fn split_fused(&self, symbol: u16) -> Option<[u16; 2]> {
        self.fused_pairs.get(usize::from(LAST_FUSED.wrapping_sub(symbol))).copied()
    }

    /// The ranks of the first two units, if the second is a tone of the first.
    #[inline]
    fn get_toned_pair(&self, units: &[Unit]) -> Option<[u16; 2]> {
        let [base, tone] = units.first_chunk().filter(|_| self.stream.has_tones)?;
        let is_tone = |unit: &Unit| self.get_symbol(unit.symbol).is_tone;
        (is_tone(tone) && !is_tone(base) && tone.gap != Gap::Boundary).then_some([base.symbol, tone.symbol])
    }

    /// Gives a fused symbol to each new pair in `units`.
    pub fn add_fused_pairs(&mut self, units: &[Unit]) {
        for index in 0..if self.stream.has_tones { units.len() } else { 0 } {
            if let Some(pair) = self.get_toned_pair(&units[index..]).filter(|pair| !self.fused_pairs.contains(pair)) {
                let _ = self.fused_pairs.push(pair);
            }
        }
    }

    /// The symbols of `units` with their tones fused: each with the index of its first unit, and whether it has two.
    #[inline]
    pub fn fuse_units(&self, units: &[Unit]) -> impl Iterator<Item = (u16, usize, bool)> {
        let mut next_index = 0;
        core::iter::from_fn(move || {
            let (index, unit) = (next_index, units.get(next_index)?);
            let fused = self
                .get_toned_pair(&units[index..])
                .and_then(|pair| self.fused_pairs.iter().position(|&other| other == pair));
            next_index += 1 + usize::from(fused.is_some());
            Some((fused.map_or(unit.symbol, |fused| LAST_FUSED - fused as u16), index, fused.is_some()))
        })
    }

    fn count_bigram(&self, first: u16, second: u16) -> f32 {
        match self.trie.find_child(NodeId::ROOT, first) {
            NodeId::ROOT => 0.0,
            id => self.trie[self.trie.find_child(id, second)].count as f32,
        }
    }

    /// The total count of the symbols that `tones` regularly follow, and how often a tone is followed by one of those or
    /// by a tone. Consonants mostly follow a tone; but they both precede and follow a vowel.
    fn count_bearers(&self, tones: &[u16]) -> (f32, f32) {
        let (mut bearer_count, mut successor_count) = (0.0, 0.0);
        for other in 0..self.count_ranks() as u16 {
            let (count, is_tone) = (self.get_symbol(other).count, tones.contains(&other));
            if is_tone || 32.0 * tones.iter().map(|&tone| self.count_bigram(other, tone)).sum::<f32>() > count {
                bearer_count += if is_tone { 0.0 } else { count };
                successor_count += tones.iter().map(|&tone| self.count_bigram(tone, other)).sum::<f32>();
            }
        }
        (bearer_count, successor_count)
    }

    /// Whether a symbol is frequent, starts no clause, follows few symbols, and is mostly followed by others.
    fn behaves_as_tone(&self, rank: u16) -> bool {
        let (node, stream) = (&self.trie[self.trie.find_child(NodeId::ROOT, rank)], &self.stream);
        let count = node.count as f32;
        count >= 0.015 * stream.symbol_count
            && count * stream.clause_count / stream.symbol_count >= 3.0 + 16.0 * node.initial_count as f32
            && i32::from(node.surprisals[0]) <= 7 * ONE / 2
            && self.count_bearers(&[rank]).1 < 0.42 * (count - node.final_count as f32)
    }

    /// Marks the tones of a young alphabetic stream, and returns whether they are the first. Unlike codas, tones are
    /// over a tenth of the stream, and follow a large share of their bearers.
    pub(super) fn detect_tones(&mut self) -> bool {
        let (stream, ranks) = (self.stream, 0..self.count_ranks() as u16);
        // A word list was stored unfused, and makes up for the shorter reach.
        let has_list = stream.listed_type_count > 0;
        if !(700.0..8192.0).contains(&stream.symbol_count)
            || stream.surprisal[0] > 5.5
            || has_list
            || ranks.end > 1 << 14
        {
            return false;
        }
        let tones: heapless::Vec<u16, 16> = ranks.filter(|&rank| self.behaves_as_tone(rank)).take(16).collect();
        let count: f32 = tones.iter().map(|&rank| self.get_symbol(rank).count).sum();
        if count > 0.11 * stream.symbol_count {
            let (bearer_count, successor_count) = self.count_bearers(&tones);
            let (coverage, are_vowels) = (count / bearer_count, bearer_count > 0.22 * stream.symbol_count);
            self.stream.has_tones |= are_vowels && coverage > 0.36 && coverage - successor_count / count > 0.15;
        }
        for &rank in tones.iter().filter(|_| self.stream.has_tones) {
            self.symbols[get_slot(rank)].is_tone = true;
        }
        self.stream.has_tones && !stream.has_tones
    }
}
