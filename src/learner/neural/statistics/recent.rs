//! What is computed from the last two thousand symbols: repetitions, vowels, and a change of language.

use super::Statistics;
use super::tones::get_slot;
use super::trie::NodeId;
use crate::learner::neural::math::{log_ratio, log2, to_float, update_average};
use crate::learner::neural::window::{WINDOW, Window};
use crate::util::memory::{Budget, Buffer, Fallible};

/// The symbols between two analyses, once the stream is long.
const BLOCK: usize = 512;
const KEPT_SYMBOLS: usize = 4 * BLOCK;
/// Follows each clause. No symbol has this rank.
pub const SEPARATOR: u16 = u16::MAX;

/// A window is a repetition if this many of the last 64 equal it.
const MAX_COPIES: usize = 4;
/// So is each window after this many consecutive symbols without a new n-gram: a text is being read again.
const MAX_KNOWN_SYMBOLS: u16 = 512;

/// A change of language needs this many consecutive blocks whose divergence exceeds twice the usual one by the margin.
const CHANGED_BLOCKS: u8 = 3;
const MARGIN_BITS: f32 = 0.2;
/// The blocks that only measure the usual divergence.
const CALIBRATION_BLOCKS: u8 = 4;

/// The start of the stream is examined after this many windows.
const FALSE_START_CLOCK: u32 = 16;

pub fn hash_symbols(symbols: &[u16]) -> u32 {
    symbols.iter().fold(1, |hash: u32, &symbol| (hash.rotate_left(5) ^ u32::from(symbol)).wrapping_mul(0x9E37_79B1))
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct RecentState {
    /// A ring of the hashes of the last windows.
    hashes: [[u32; 32]; 2],
    hash_cursor: u8,
    known_symbol_count: u16,
    unanalyzed_count: u16,
    usual_divergence: f32,
    measured_blocks: u8,
    changed_blocks: u8,
    /// Raises the margin after each change, so that a stream that keeps alternating is learned as one mixture.
    extra_margin: f32,
}

pub struct Recent {
    pub symbols: Buffer<u16>,
    pub state: RecentState,
}

impl Recent {
    pub fn new(budget: &mut Budget) -> Fallible<Self> {
        let mut symbols = budget.buffer(KEPT_SYMBOLS + BLOCK + 2 * WINDOW)?;
        symbols.reserve(symbols.limit())?;
        Ok(Self { symbols, state: RecentState::default() })
    }

    /// Returns whether the window is a repetition. `is_known` says that all of its n-grams have been counted before.
    pub fn record_repetition(&mut self, symbols: &[u16], is_known: bool) -> bool {
        let known_count = &mut self.state.known_symbol_count;
        *known_count = if is_known { known_count.saturating_add(symbols.len() as u16) } else { 0 };
        let (hash, hashes) = (hash_symbols(symbols), self.state.hashes.as_flattened_mut());
        let copy_count: u32 = hashes.iter().map(|&other| u32::from(other == hash)).sum();
        self.state.hash_cursor = self.state.hash_cursor.wrapping_add(1);
        hashes[usize::from(self.state.hash_cursor) % hashes.len()] = hash;
        copy_count as usize >= MAX_COPIES || self.is_rereading()
    }

    pub fn is_rereading(&self) -> bool {
        self.state.known_symbol_count > MAX_KNOWN_SYMBOLS
    }
}

impl Statistics {
    /// Returns whether the statistics must restart, because the language has changed or tones are found.
    pub(super) fn record_recent_symbols(&mut self, window: &Window) -> bool {
        if self.stream.clock == FALSE_START_CLOCK && self.detect_false_start() {
            return true;
        }
        let Recent { symbols, state } = &mut self.recent;
        // The buffer is allocated in full, and trimmed after each block.
        let _ = symbols.extend(window.get_symbols());
        let _ = symbols.extend(if window.is_open { &[] } else { &[SEPARATOR] });
        state.unanalyzed_count =
            state.unanalyzed_count.saturating_add(window.len() as u16 + u16::from(!window.is_open));
        if usize::from(state.unanalyzed_count) < BLOCK.min(symbols.len() / 4) {
            return false;
        }
        state.unanalyzed_count = 0;
        let is_full = symbols.len() >= KEPT_SYMBOLS;
        symbols.drop_front(symbols.len().saturating_sub(KEPT_SYMBOLS));
        let is_settled = self.stream.symbol_count > 4.0 * KEPT_SYMBOLS as f32;
        (0..if is_settled { 1 } else { 5 }).for_each(|_| self.update_alternation());
        if is_full && self.detect_change() {
            (self.stream.has_tones, self.stream.first_counted_utterance) = (false, self.utterance.saturating_add(1));
            self.symbols.iter_mut().for_each(|symbol| symbol.is_tone = false);
            return true;
        }
        self.detect_tones()
    }

    /// Whether an alphabetic stream began with symbols that it no longer uses, such as a title in another script. They
    /// are too few for `detect_change`, but the first answers have a lasting effect on the length of the words.
    fn detect_false_start(&self) -> bool {
        let is_stale = |&&symbol: &&u16| {
            let id = self.trie.find_child(NodeId::ROOT, symbol);
            id != NodeId::ROOT && self.trie[id].last_seen < FALSE_START_CLOCK / 2
        };
        self.stream.surprisal[0] < 6.0 && self.recent.symbols.iter().take(16).filter(is_stale).count() >= 14
    }

    /// One power iteration toward the most alternating scores of the symbols, which separates vowels from consonants.
    fn update_alternation(&mut self) {
        let (recent, symbols) = (&*self.recent.symbols, &mut *self.symbols);
        for pair in recent.windows(2) {
            if let Ok([left, right]) = symbols.get_disjoint_mut([get_slot(pair[0]), get_slot(pair[1])]) {
                left.sums = [left.sums[0] + 1.0, left.sums[1] + right.alternation];
                right.sums = [right.sums[0] + 1.0, right.sums[1] + left.alternation];
            }
        }
        let (mut total, mut square_sum, mut product_sum) = (1e-3, 1e-3, 0.0);
        for (rank, symbol) in symbols.iter_mut().enumerate().filter(|(_, symbol)| symbol.sums[0] > 0.0) {
            let [degree, neighbour_sum] = symbol.sums;
            // The perturbation starts the iteration, and differs between symbols.
            let perturbation = (hash_symbols(&[rank as u16; 2]) >> 24) as f32 / 12_800.0 - 0.01;
            product_sum += symbol.alternation * neighbour_sum;
            symbol.alternation += perturbation - neighbour_sum / (degree + 3.0);
            total += degree;
            square_sum += degree * symbol.alternation * symbol.alternation;
        }
        let (scale, mut orientation, mut positive_total) = (libm::sqrtf(total / square_sum), 0.0, 0.0);
        for symbol in symbols.iter_mut().filter(|symbol| symbol.sums[0] > 0.0) {
            let (degree, score) = (symbol.sums[0], (symbol.alternation * scale).clamp(-2.5, 2.5));
            // Vowels are the smaller class by tokens, and each is more frequent than a consonant.
            orientation += degree * score * (score * score + 0.3 * to_float(log2(16.0 * degree / total)));
            positive_total += degree * f32::from(score > 0.0);
            (symbol.alternation, symbol.sums) = (score, [0.0; 2]);
        }
        if orientation < 0.0 {
            symbols.iter_mut().for_each(|symbol| symbol.alternation = -symbol.alternation);
            positive_total = total - positive_total;
        }
        (self.stream.alternation, self.stream.vowel_share) = (-product_sum / total, positive_total / total);
    }

    /// Measures by how many bits a symbol the last block predicts itself better than the older stream does.
    fn detect_change(&mut self) -> bool {
        let (Recent { symbols: recent, state }, symbols) = (&mut self.recent, &mut *self.symbols);
        let older_total = self.stream.symbol_count - KEPT_SYMBOLS as f32;
        if older_total < 2.0 * BLOCK as f32 {
            return false;
        }
        let mut block_total = 0.0;
        for (index, &rank) in recent.iter().enumerate() {
            if let Some(symbol) = symbols.get_mut(get_slot(rank)) {
                let is_in_block = f32::from(index >= KEPT_SYMBOLS - BLOCK);
                symbol.sums = [symbol.sums[0] + 1.0, symbol.sums[1] + is_in_block];
                block_total += is_in_block;
            }
        }
        let mut gain = 0.0;
        for symbol in symbols.iter_mut().filter(|symbol| symbol.sums[0] > 0.0) {
            let [recent_count, block_count] = core::mem::take(&mut symbol.sums);
            let older = ((symbol.count - recent_count).max(0.0) + 0.5) / older_total;
            // Each occurrence is left out of its own prediction, so a stationary stream gains nothing.
            let block = ((block_count - 1.0).max(0.0) + 128.0 * older) / (block_total + 127.0);
            gain += block_count * to_float(log_ratio(block, older)).min(4.0);
        }
        let divergence = (gain / (block_total + 1.0)).max(0.0);
        let threshold = 2.0 * state.usual_divergence + MARGIN_BITS + state.extra_margin;
        state.extra_margin = (state.extra_margin * 0.998).max(1e-6);
        if state.measured_blocks < CALIBRATION_BLOCKS || divergence < threshold {
            state.measured_blocks = state.measured_blocks.saturating_add(1).min(16);
            update_average(&mut state.usual_divergence, divergence.max(1e-6), 1.0 / f32::from(state.measured_blocks));
            state.changed_blocks = 0;
            return false;
        }
        state.changed_blocks = state.changed_blocks.saturating_add(1);
        let has_changed = state.changed_blocks >= CHANGED_BLOCKS;
        if has_changed {
            (state.measured_blocks, state.changed_blocks) = (0, 0);
            state.extra_margin = 2.0 * state.extra_margin + MARGIN_BITS;
        }
        has_changed
    }
}
