//! Summing and maximising are one forward pass with different operators. Sampling and backtracking are one backward pass.

use crate::util::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChartMode {
    Best,
    /// Sums over paths, with every factor raised to this inverse temperature: 1, or less while annealing.
    Sum(f64),
}

impl ChartMode {
    pub const SAMPLES: Self = Self::Sum(1.0);

    /// Only the batch samplers anneal, so a build without them omits the code.
    pub fn is_tempered(self) -> bool {
        cfg!(feature = "research") && matches!(self, Self::Sum(power) if power != 1.0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn temper(self, factor: f64) -> f64 {
        match self {
            // Much faster than `pow`, and annealing does not need its last digits.
            Self::Sum(power) if self.is_tempered() => libm::exp(power * libm::log(factor)),
            _ => factor,
        }
    }
}

pub fn combine<const BEST: bool>(a: f64, b: f64) -> f64 {
    if BEST { if b > a { b } else { a } } else { a + b }
}

/// Selects from a stream of weighted candidates, given their sum or maximum, so that a chart needs no back-pointers.
pub struct WeightedSelector<T> {
    threshold: f64,
    pub is_sampling: bool,
    /// Until a candidate passes the threshold, the heaviest so far, in case rounding errors let none pass.
    pub selected: Option<T>,
    selected_weight: f64,
}

impl<T> WeightedSelector<T> {
    pub fn new(mode: ChartMode, total: f64, random: &mut Random) -> Self {
        let is_sampling = mode != ChartMode::Best;
        let fraction = if is_sampling { random.sample_uniform() } else { 1.0 - 1e-9 };
        Self { threshold: total * fraction, is_sampling, selected: None, selected_weight: 0.0 }
    }

    /// Returns whether the selection is final.
    pub fn add_candidate(&mut self, candidate: T, weight: f64) -> bool {
        let is_final = weight > self.threshold;
        if is_final || weight > self.selected_weight {
            (self.selected, self.selected_weight) = (Some(candidate), weight);
        }
        if self.is_sampling {
            self.threshold -= weight;
        }
        is_final
    }
}
