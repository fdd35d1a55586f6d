//! Optimized paths for common cases. Each is tested against the general path, and saves over 10% of a learner's
//! instructions on Brent.

pub mod site_odds;
#[cfg(test)]
mod tests;
pub mod unigram_chart;
pub mod unigram_moves;
