//! Everything that is learned from the stream.

pub mod eviction;
mod ngrams;
pub mod recent;
pub mod tones;
pub mod trie;
mod words;

use super::characters::CharacterClass;
use super::window::{CONTEXT, ORDER, Window};
use crate::util::memory::{Budget, Buffer, Fallible};
use recent::Recent;
use tones::{FusedPairs, MAX_FUSED, get_slot};
use trie::{Matches, Trie};

/// All counts are halved at this many symbols, which keeps the features in the range that the network was fitted on.
const MAX_SYMBOL_COUNT: f32 = (1 << 20) as f32;

/// Longer words are answered but not stored.
pub const MAX_STORED_LENGTH: usize = 128;

/// Where a window's boundaries come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Decoded,
    Taught,
    /// Another learner's analysis, whose words are counted separately.
    #[cfg(feature = "snapshot")]
    Imported,
}

/// What learning a window did.
pub enum Update {
    Counted,
    /// It is a repetition, and only entered the lexicon.
    Repeated,
    /// All counts were then scaled, so no earlier window's contribution can be reversed.
    Scaled,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct SymbolStatistics {
    #[cfg_attr(feature = "snapshot", serde(skip))]
    pub class: CharacterClass,
    /// Whether the user listed it as a vowel, if the user listed any.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    pub is_listed_vowel: Option<bool>,
    pub is_tone: bool,
    /// Occurrences in the windows that were learned.
    pub count: f32,
    /// Occurrences in word types: anywhere, first and last.
    pub spelling_count: f32,
    pub spelling_initial_count: f32,
    pub spelling_final_count: f32,
    /// Positive for vowels and negative for consonants, by how they alternate.
    pub alternation: f32,
    /// Occurrences in texts, punctuation too: anywhere, and first or last.
    pub text_count: f32,
    pub text_edge_count: f32,
    /// A one-hash Bloom filter of the symbols beside it at the edge of a text.
    pub edge_neighbours: u32,
    /// Scratch for the passes over the recent symbols.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    sums: [f32; 2],
}

impl SymbolStatistics {
    /// Positive for a vowel.
    #[inline]
    pub fn get_vowel_score(&self) -> f32 {
        self.is_listed_vowel.map_or(self.alternation, |is_vowel| if is_vowel { 1.25 } else { -0.8 })
    }
}

/// Totals, and moving averages over the last few thousand symbols.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct StreamStatistics {
    /// The windows learned so far, wrapping.
    pub clock: u32,
    pub symbol_count: f32,
    pub clause_count: f32,
    pub token_count: f32,
    pub type_count: f32,
    pub text_count: f32,
    pub text_symbol_count: f32,
    /// The share of symbols in a script other than Latin and Greek, over the last few lines.
    pub other_script_share: f32,
    /// For each order, the share of n-grams that are new, and the surprisal of their last symbol in bits.
    pub novelty: [f32; 6],
    pub surprisal: [f32; 6],
    /// The share of new trigrams over the last few lines.
    pub recent_novelty: f32,
    pub boundary_rate: f32,
    /// The mean of p (1 - p) over boundary probabilities p.
    pub uncertainty: f32,
    /// The shares of tokens whose word is new, was taught, and is listed.
    pub token_shares: [f32; 3],
    /// The share of new types that are listed.
    pub listed_type_share: f32,
    pub taught_token_count: f32,
    pub taught_symbol_count: f32,
    pub listed_type_count: u32,
    pub listed_symbol_count: u32,
    pub listed_token_count: u64,
    /// The correlation of adjacent alternation scores, negated, and the share of positive ones.
    pub alternation: f32,
    pub vowel_share: f32,
    pub has_tones: bool,
    /// The number of the first utterance after the last change of language.
    pub first_counted_utterance: u64,
}

impl StreamStatistics {
    /// Returns the moving averages to their priors.
    fn reset_averages(&mut self) {
        (self.novelty, self.surprisal, self.recent_novelty) = ([1.0; 6], [0.0; 6], 1.0);
        (self.boundary_rate, self.uncertainty, self.alternation, self.vowel_share) = (0.3, 0.0, 0.0, 0.0);
        (self.token_shares, self.listed_type_share) = ([1.0, 0.0, 0.5], 0.5);
    }

    /// The weight of `length` symbols in the moving averages.
    fn get_average_rate(&self, length: usize) -> f32 {
        length as f32 / (self.symbol_count + length as f32 + 4.0).min(3000.0)
    }
}

pub struct Statistics {
    pub trie: Trie,
    /// Indexed by [`get_slot`].
    pub symbols: Buffer<SymbolStatistics>,
    pub fused_pairs: FusedPairs,
    pub stream: StreamStatistics,
    pub recent: Recent,
    /// The number of the utterance that is being learned.
    pub utterance: u64,
}

impl Statistics {
    /// The trie gets the rest of the budget.
    pub fn new(max_symbols: usize, budget: &mut Budget) -> Fallible<Self> {
        let (mut symbols, recent) = (budget.buffer(MAX_FUSED + 1 + max_symbols)?, Recent::new(budget)?);
        let node_limit = (budget.remaining_bytes() / Trie::BYTES_PER_NODE as u64).min(1 << 26) as usize;
        let (trie, mut stream) = (Trie::new(node_limit.max(eviction::MIN_NODES), budget)?, StreamStatistics::default());
        stream.reset_averages();
        symbols.grow_to(MAX_FUSED + 1, SymbolStatistics::default())?;
        Ok(Self { trie, symbols, fused_pairs: FusedPairs::new(), stream, recent, utterance: 0 })
    }

    pub fn count_ranks(&self) -> usize {
        self.symbols.len() - (MAX_FUSED + 1)
    }

    /// A symbol that has no rank has no statistics.
    #[inline]
    pub fn get_symbol(&self, symbol: u16) -> SymbolStatistics {
        self.symbols.get(get_slot(symbol)).copied().unwrap_or_default()
    }

    /// Whether all of the window's n-grams have been counted before.
    pub fn knows_ngrams(&self, window: &Window, matches: &Matches) -> bool {
        (0..window.len())
            .all(|start| self.trie[matches.get_node(CONTEXT + start, ORDER.min(window.len() - start))].count > 0)
    }

    /// Learns from a window's boundary probabilities, and from `ends`, the word ends that were answered.
    /// Every symbol must have a rank, and `matches` must be current.
    pub fn learn_window(&mut self, window: &Window, ends: u64, source: Source, matches: &mut Matches) -> Update {
        let (is_taught, has_words) = (source == Source::Taught, matches!(source, Source::Decoded | Source::Taught));
        self.stream.clock = self.stream.clock.wrapping_add(1);
        let is_known = self.knows_ngrams(window, matches);
        // Copies of a text say nothing new about the language, and would make its accidents look like words.
        let is_counted = !self.recent.record_repetition(window.get_symbols(), is_known) || is_taught;
        if is_counted {
            self.count_ngrams(window, is_taught, matches);
        }
        if is_counted && has_words {
            self.count_words(window, if is_taught { words::TAUGHT_WEIGHT } else { 1.0 }, true, matches);
        }
        if has_words {
            self.record_answer(window, ends, is_taught, matches);
        }
        if !is_counted {
            return Update::Repeated;
        }
        if self.record_recent_symbols(window) {
            self.restart();
        } else if self.stream.symbol_count > MAX_SYMBOL_COUNT {
            self.scale_counts(0.5);
        } else {
            return Update::Counted;
        }
        Update::Scaled
    }

    /// Starts again as on a new stream. The lexicon and supervision stay.
    fn restart(&mut self) {
        self.scale_counts(0.0);
        self.stream.reset_averages();
        self.recent.symbols.clear();
        self.symbols.iter_mut().for_each(|symbol| symbol.alternation = 0.0);
    }

    /// Multiplies the counts by `factor`, below 1. Lexicon counts and supervision stay.
    #[cold]
    pub fn scale_counts(&mut self, factor: f32) {
        let scale = |counts: &mut [&mut f32]| {
            counts.iter_mut().for_each(|count| **count = if **count > 1e-3 { **count * factor } else { 0.0 });
        };
        for node in self.trie.nodes.iter_mut() {
            for count in [&mut node.count, &mut node.initial_count, &mut node.final_count] {
                *count = (*count as f32 * factor + 0.5) as u32;
            }
            scale(&mut [&mut node.spelling_count]);
        }
        let stream = &mut self.stream;
        let old_type_count = core::mem::take(&mut stream.type_count);
        for word in self.trie.words.iter_mut() {
            scale(&mut [&mut word.count, &mut word.initial_count, &mut word.final_count, &mut word.isolated_count]);
            word.neighbours = if word.count < 0.25 { [0; 2] } else { word.neighbours };
            stream.type_count += word.count.min(1.0);
        }
        stream.type_count = stream.type_count.min(old_type_count);
        for symbol in self.symbols.iter_mut() {
            scale(&mut [&mut symbol.count, &mut symbol.text_count, &mut symbol.text_edge_count]);
            scale(&mut [
                &mut symbol.spelling_count,
                &mut symbol.spelling_initial_count,
                &mut symbol.spelling_final_count,
            ]);
        }
        scale(&mut [&mut stream.symbol_count, &mut stream.clause_count, &mut stream.token_count]);
        scale(&mut [&mut stream.text_count, &mut stream.text_symbol_count]);
    }
}
