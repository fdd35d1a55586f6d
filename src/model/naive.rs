//! Reference charts for tests. They score every substring, in log space.

use super::selector::ChartMode;
use super::text::{Gap, Text};
use super::traits::Decode;
use crate::store::Store;

pub const LOG_ZERO: f64 = f64::NEG_INFINITY;

pub trait Naive: Decode {
    /// The logarithm of the expected result of [`Decode::fill_chart`].
    fn compute_naive_total(&self, store: &Store, text: Text<'_>, mode: ChartMode) -> f64;
}

pub fn combine_logs(mode: ChartMode, weights: impl Iterator<Item = f64>) -> f64 {
    weights.filter(|&weight| weight != LOG_ZERO).fold(LOG_ZERO, |a, b| match mode {
        ChartMode::Best => a.max(b),
        ChartMode::Sum(_) => a.max(b) + libm::log1p(libm::exp(-(a - b).abs())),
    })
}

pub fn can_be_word(text: Text<'_>, start: usize, end: usize) -> bool {
    [start, end].iter().all(|&position| text.gap(position) != Gap::NoBoundary)
        && (start + 1..end).all(|position| text.gap(position) != Gap::Boundary)
}
