//! From a window and the statistics to a distribution over its segmentations.

pub mod features;
pub mod lattice;
pub mod network;
mod unigram;

cfg_select! {
    any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128") => {
        #[cfg(test)]
        mod scalar_sums;
        mod vector_sums;
        use vector_sums::Sums;
    }
    _ => {
        mod scalar_sums;
        use scalar_sums::Sums;
    }
}

use super::statistics::Statistics;
use super::statistics::trie::Matches;
use super::window::{CONTEXT, WINDOW, Window};
use crate::util::memory::{AllocError, Budget, Fallible};
use alloc::boxed::Box;
use features::{Features, Sources};
use lattice::Lattice;
use network::{Activations, Network};
use unigram::Spelling;

/// Whether the statistics already include the window. If so, the window is discounted from them, since it would
/// otherwise confirm its earlier answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Arrival,
    /// Its n-grams are included, and its words are not.
    Replay,
    /// Both are included.
    Revision,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many of the network's convolutions run.
    pub depth: usize,
    /// The base-2 log of a factor on each word's weight.
    pub boundary_bias: f32,
}

/// The scratch space for one window.
#[derive(bytemuck::Zeroable)]
pub struct Decoder {
    pub matches: Matches,
    pub features: Features,
    pub lattice: Lattice,
    spelling: Spelling,
    activations: Activations,
}

impl Decoder {
    /// An upper bound on its size on any platform.
    const BYTES: u64 = 36 << 10;

    /// It is too large for a firmware's stack, so it is created in place.
    pub fn create(budget: &mut Budget) -> Fallible<Box<Self>> {
        const { assert!(size_of::<Self>() as u64 <= Self::BYTES) };
        budget.charge(Self::BYTES)?;
        bytemuck::try_zeroed_box().map_err(|()| AllocError::Allocation)
    }

    /// Fills `lattice`, and writes the window's boundary probabilities. `matches` must be current.
    pub fn decode_window(
        &mut self,
        network: &Network,
        statistics: &Statistics,
        options: Options,
        mode: Mode,
        window: &mut Window,
    ) {
        let Self { matches, features, lattice, spelling, activations } = self;
        spelling.compute(statistics, window, matches, mode);
        unigram::score_words(statistics, window, matches, spelling, lattice);
        lattice.solve(window);
        features.compute(&Sources { statistics, window, matches, spelling, lattice }, options, mode);
        network.score_words(features, (options.depth, options.boundary_bias), activations, lattice);
        self.finish_window(statistics, window);
    }

    /// Like `decode_window`, by the lexicon's counts alone.
    pub fn decode_by_lexicon(&mut self, statistics: &Statistics, window: &mut Window) {
        unigram::score_lexicon_words(statistics, window, &self.matches, &mut self.lattice);
        self.finish_window(statistics, window);
    }

    fn finish_window(&mut self, statistics: &Statistics, window: &mut Window) {
        let lattice = &mut self.lattice;
        lattice.solve(window);
        // A word raises the expected F if its probability is over half of that F, which falls as the uncertainty rises.
        lattice.find_best_paths(window, (0.42 - 2.6 * statistics.stream.uncertainty).max(0.08));
        for position in 1..window.len() {
            window.probabilities[CONTEXT + position] = (lattice.boundaries[position] * 255.0 + 0.5) as u8;
        }
    }

    /// The probability that `start..end` is a word. The lattice takes the window's first boundary as given.
    pub fn get_confidence(&self, window: &Window, start: usize, end: usize) -> f32 {
        let entry = if start == 0 { f32::from(window.probabilities[CONTEXT]) / 255.0 } else { 1.0 };
        (entry * self.lattice.get_word_probability(start, end)).min(1.0)
    }

    /// Visits the probability of a boundary before each answered symbol, with the index of the symbol's first unit.
    #[inline]
    pub fn visit_boundaries(&self, window: &Window, ends: u64, mut visit: impl FnMut(usize, f32)) {
        visit(0, f32::from(window.probabilities[CONTEXT]) / 255.0);
        (1..ends.ilog2() as usize)
            .for_each(|position| visit(window.count_units(position), self.lattice.boundaries[position]));
    }

    /// The word ends of the answer, as bits. The answer for an open window stops at a confident boundary.
    pub fn select_words(&self, window: &Window) -> u64 {
        let ends = self.lattice.trace_best_path(window.len());
        if !window.is_open {
            return ends;
        }
        // A boundary in this range has enough right context, and does not leave much to decode again.
        let (min_position, max_position) = (window.len() * 7 / 16, window.len() * 3 / 4);
        let get_merit = |position: usize| match position {
            _ if window.is_joined(position) => -4.0,
            _ if ends >> position & 1 == 0 => self.lattice.boundaries[position] - 3.0,
            _ if position > max_position => -(position as f32) / WINDOW as f32,
            _ if position < min_position => {
                0.5 * self.lattice.boundaries[position] * position as f32 / min_position as f32
            }
            _ => self.lattice.boundaries[position] + 0.002 * position as f32,
        };
        let candidates = (1..window.len()).map(|position| (position, get_merit(position)));
        let (commit, _) = candidates.fold((1, f32::MIN), |best, next| if next.1 > best.1 { next } else { best });
        if window.is_joined(commit) { 1 << commit } else { self.lattice.trace_best_path(commit) }
    }
}
