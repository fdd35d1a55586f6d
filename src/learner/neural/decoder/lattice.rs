//! The distribution over the segmentations of a window in which each word has a score: forward-backward, and the
//! path with the most expected correct words.

use crate::learner::neural::math::{exp2_lanes, log2_lanes};
use crate::learner::neural::window::{WINDOW, Window};
use wide::f32x4;

const UNREACHABLE: f32 = -1e9;
/// The weight of a word's log probability in its gain. Without it, an impossible word would be as good as an unlikely one.
const LOG_WEIGHT: f32 = 0.03;

#[derive(bytemuck::Zeroable)]
pub struct Lattice {
    /// Indexed by `[end - 1][start]`. The caller writes each word's base-2 log score, and `solve` replaces it by the
    /// mass of the paths that end with the word, relative to the best path to `end`, so that nothing overflows.
    pub columns: [[f32; WINDOW]; WINDOW],
    /// The probability of a boundary at each position.
    pub boundaries: [f32; WINDOW + 4],
    best_scores: [f32; WINDOW + 4],
    masses: [f32; WINDOW + 4],
    /// What converts a column's masses to probabilities.
    scales: [f32; WINDOW + 1],
    best_starts: [u8; WINDOW + 1],
}

impl Lattice {
    /// Computes the probabilities from the scores in `columns`.
    pub fn solve(&mut self, window: &Window) {
        let length = window.len();
        // Positions that are not reached yet have no mass, which masks the unused lanes of a column.
        self.best_scores.fill(UNREACHABLE);
        self.masses.fill(0.0);
        (self.best_scores[0], self.masses[0]) = (0.0, 1.0);
        for end in (1..=length).filter(|&end| end == length || !window.is_joined(end)) {
            let column = &mut self.columns[end - 1].as_chunks_mut::<4>().0[..end.div_ceil(4)];
            let mut maxima = f32x4::splat(UNREACHABLE);
            for (scores, best) in column.iter_mut().zip(self.best_scores.as_chunks::<4>().0) {
                let totals = f32x4::from_array(*scores) + f32x4::from_array(*best);
                (maxima, *scores) = (maxima.fast_max(totals), totals.to_array());
            }
            let maximum = maxima.to_array().into_iter().fold(UNREACHABLE, |a, b| if b > a { b } else { a });
            let mut sums = f32x4::ZERO;
            for (totals, masses) in column.iter_mut().zip(self.masses.as_chunks::<4>().0) {
                let weights = exp2_lanes(f32x4::from_array(*totals) - maximum) * f32x4::from_array(*masses);
                (sums, *totals) = (sums + weights, weights.to_array());
            }
            // The order of `reduce_add` depends on the platform.
            let [a, b, c, d] = sums.to_array();
            (self.best_scores[end], self.masses[end]) = (maximum, (a + b) + (c + d));
        }
        self.boundaries.fill(0.0);
        self.boundaries[length] = 1.0;
        for end in (1..=length).rev() {
            self.boundaries[end] = self.boundaries[end].min(1.0);
            // The threshold keeps products out of the slow subnormal range.
            self.scales[end] = if self.boundaries[end] > 1e-10 { self.boundaries[end] / self.masses[end] } else { 0.0 };
            let column = &self.columns[end - 1].as_chunks::<4>().0[..end.div_ceil(4)];
            for (boundaries, masses) in self.boundaries.as_chunks_mut::<4>().0.iter_mut().zip(column) {
                *boundaries =
                    (f32x4::from_array(*boundaries) + f32x4::from_array(*masses) * self.scales[end]).to_array();
            }
        }
        self.boundaries[0] = 1.0;
    }

    /// The probability that exactly `start..end` is a word.
    #[inline]
    pub fn get_word_probability(&self, start: usize, end: usize) -> f32 {
        self.columns[end - 1][start] * self.scales[end]
    }

    /// The probability that the word before `end` starts at `start`, given a boundary at `end`.
    pub fn get_conditional_probability(&self, start: usize, end: usize) -> f32 {
        if self.masses[end] > 0.0 { self.columns[end - 1][start] / self.masses[end] } else { 0.0 }
    }

    /// Finds, for each end, the path whose words have the greatest total gain. A word's gain is its probability less
    /// `word_cost`. The most probable path would join words wherever it is unsure of the boundaries between them.
    pub fn find_best_paths(&mut self, window: &Window, word_cost: f32) {
        let (length, mut gains) = (window.len(), [UNREACHABLE; WINDOW + 4]);
        gains[0] = 0.0;
        for end in (1..=length).filter(|&end| end == length || !window.is_joined(end)) {
            let column = &self.columns[end - 1].as_chunks::<4>().0[..end.div_ceil(4)];
            let (mut maxima, mut arguments) = (f32x4::splat(UNREACHABLE), f32x4::ZERO);
            let mut starts = f32x4::from_array([0.0, 1.0, 2.0, 3.0]);
            for (masses, gains) in column.iter().zip(gains.as_chunks::<4>().0) {
                let probabilities = f32x4::from_array(*masses) * self.scales[end];
                let totals = f32x4::from_array(*gains) + probabilities + log2_lanes(probabilities) * LOG_WEIGHT;
                arguments = totals.simd_gt(maxima).select(starts, arguments);
                (maxima, starts) = (maxima.fast_max(totals), starts + 4.0);
            }
            let lanes = maxima.to_array().into_iter().zip(arguments.to_array());
            let (maximum, start) =
                lanes.fold((UNREACHABLE, 0.0), |best, lane| if lane.0 > best.0 { lane } else { best });
            (gains[end], self.best_starts[end]) = (maximum - word_cost, start as u8);
        }
    }

    /// The word ends of the best path to `end`, as bits.
    pub fn trace_best_path(&self, mut end: usize) -> u64 {
        let mut ends = 0;
        while end > 0 {
            ends |= 1 << end;
            end = usize::from(self.best_starts[end]).min(end - 1);
        }
        ends
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::neural::window::list_words;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn probabilities_match_enumeration(
            length in 1..=9usize,
            joined in any::<[u16; 2]>(),
            scores in prop::collection::vec(-12.0..12.0f32, 81),
            word_cost in 0.0..0.5f32,
        ) {
            let (mut window, mut lattice) = (Window::EMPTY, <Lattice as bytemuck::Zeroable>::zeroed());
            (0..length).for_each(|position| window.push(0, (joined[0] & joined[1]) >> position & 1 != 0, false));
            (0..81).for_each(|index| lattice.columns[index / 9][index % 9] = scores[index]);
            lattice.solve(&window);

            let get_weight = |&ends: &u64| list_words(ends).map(|(start, end)| f64::from(scores[(end - 1) * 9 + start]).exp2()).product::<f64>();
            let paths = || (0..1u64 << (length - 1)).map(|inner| inner << 1 | 1 << length).filter(|ends| ends & window.joined == 0);
            let total: f64 = paths().map(|ends| get_weight(&ends)).sum();
            for end in 1..=length {
                let expected: f64 = paths().filter(|ends| ends >> end & 1 != 0).map(|ends| get_weight(&ends) / total).sum();
                prop_assert!((f64::from(lattice.boundaries[end]) - expected).abs() < 1e-3);
                for start in 0..end {
                    let containing = paths().filter(|&ends| list_words(ends).any(|word| word == (start, end)));
                    let expected: f64 = containing.map(|ends| get_weight(&ends) / total).sum();
                    prop_assert!((f64::from(lattice.get_word_probability(start, end)) - expected).abs() < 1e-3);
                }
            }
            lattice.find_best_paths(&window, word_cost);
            let get_gain = |ends: u64| -> f32 {
                let probabilities = list_words(ends).map(|(start, end)| lattice.get_word_probability(start, end));
                probabilities.map(|probability| probability + LOG_WEIGHT * probability.log2() - word_cost).sum()
            };
            let best = lattice.trace_best_path(length);
            prop_assert!(best & window.joined == 0 && paths().all(|ends| get_gain(ends) < get_gain(best) + 0.02));
        }
    }
}
