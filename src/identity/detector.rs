//! Decides whether the input has errors at all, from the symbols alone.
//!
//! In clean text, four symbols on each side nearly determine the one between them. In a recognizer's output it differs
//! from its last occurrence about as often as a symbol is wrong. The error model cannot decide this: it takes
//! inflections and minimal pairs for errors, at rates as high as a good recognizer's. A confusion network's
//! posteriors are a second estimate, which needs far fewer symbols.

use super::channel::{Class, EMPTY};
use crate::util::memory::{Budget, Buffer, Fallible};
use crate::util::random::HASH_MULTIPLIER;

/// The 40 clean training corpora of phones peak at .061. A simulated phone error rate of .12 gives about .1.
const MIN_ERROR_RATE: f32 = 0.07;
/// The numbers of symbols on each side. Short contexts recur sooner, and give the prior for the long ones.
const CONTEXT_WIDTHS: [u32; 2] = [3, 4];
/// Counts are halved at this many trials, so that the decision follows a change of source.
const MAX_TRIAL_COUNT: f32 = 2000.0;
const MAX_CACHE_LENGTH: u64 = 1 << 16;
/// The history at the start of a phrase: a 1 that marks its length, and an edge.
const PHRASE_START: u128 = 1 << 8 | EMPTY as u128;

pub struct NoiseDetector {
    /// Direct-mapped by context: 24 bits of its hash, then the class that it last had in the middle. 0 is free.
    pub cache: Buffer<u32>,
    /// The last classes of the phrase, one a byte.
    pub history: u128,
    /// For each width, the recurrences of a context, and those of them with a different middle.
    pub counts: [[f32; 2]; 2],
    /// The symbols, and the errors among them that the posteriors of confusion networks predict.
    pub uncertainty: [f32; 2],
}

impl NoiseDetector {
    /// Takes up to an eighth of `budget`.
    pub fn new(budget: &mut Budget) -> Fallible<Self> {
        let length = (budget.remaining_bytes() / 8 / 4).clamp(1, MAX_CACHE_LENGTH) as usize;
        Ok(Self { cache: budget.buffer(length)?, history: PHRASE_START, counts: [[0.0; 2]; 2], uncertainty: [0.0; 2] })
    }

    pub fn reserve(&mut self) -> Fallible {
        self.cache.grow_to(self.cache.limit(), 0)
    }

    pub fn is_noisy(&self) -> bool {
        let [[short_trials, short_mismatches], [trials, mismatches]] = self.counts;
        let prior_rate = 0.35 * short_mismatches / (short_trials + 20.0);
        let mismatch_rate = (mismatches + 60.0 * prior_rate) / (trials + 60.0);
        mismatch_rate.max(self.uncertainty[1] / (self.uncertainty[0] + 60.0)) > MIN_ERROR_RATE
    }

    /// Adds the posterior of a one-best symbol, which is 1 without a confusion network.
    pub fn add_posterior(&mut self, posterior: f32) {
        count_trial(&mut self.uncertainty, 1.0 - posterior);
    }

    pub fn start_phrase(&mut self) {
        self.history = PHRASE_START;
    }

    /// Adds a symbol, or [`EMPTY`] at the end of a phrase. One that the error model has no class for counts as a
    /// match, because merging is of no use where those are common.
    pub fn add_symbol(&mut self, class: Option<Class>) {
        let Some(class) = class else {
            self.history = 1;
            return self.counts.iter_mut().for_each(|counts| count_trial(counts, 0.0));
        };
        // Past 15 classes, the top byte stands in for the marker.
        self.history = self.history << 8 | u128::from(class) | self.history & 0xFF << 120;
        for (counts, bits) in self.counts.iter_mut().zip(CONTEXT_WIDTHS.map(|width| 8 * width)) {
            if self.history >> (2 * bits + 8) != 0 {
                let get_side = |shift: u32| (self.history >> shift) as u64 & ((1 << bits) - 1);
                let hash = (get_side(bits + 8) << 32 | get_side(0)).wrapping_mul(HASH_MULTIPLIER);
                let hash = (hash ^ hash >> 32).wrapping_mul(HASH_MULTIPLIER);
                let index = ((hash >> 32) * self.cache.len() as u64) >> 32;
                let new = (hash as u32 | 1 << 8) & !0xFF | u32::from((self.history >> bits) as Class);
                let old = core::mem::replace(&mut self.cache[index as usize], new);
                if old >> 8 == new >> 8 {
                    count_trial(counts, f32::from(old != new));
                }
            }
        }
    }
}

fn count_trial(counts: &mut [f32; 2], error_probability: f32) {
    let scale = if counts[0] >= MAX_TRIAL_COUNT { 0.5 } else { 1.0 };
    *counts = [scale * counts[0] + 1.0, scale * counts[1] + error_probability];
}
