//! What `trainer/examples/identity` needs to fit the network that ranks a token's candidates. It is not stable.

pub use super::ranking::{FEATURE_COUNT, Features, HIDDEN_COUNT, Weights, compute_score};
use alloc::vec::Vec;

/// One learned token.
pub struct Token {
    /// For each candidate, an index of its spelling that holds until an eviction. The first is the token's own.
    pub spellings: Vec<u32>,
    /// For each candidate, the network's input. Empty if there is only one.
    pub features: Vec<Features>,
}

/// A record of the tokens that a segmenter has learned. It is outside the memory limit.
pub struct Trace {
    /// Used in place of the built-in weights.
    pub weights: Weights,
    /// In the order of the output.
    pub tokens: Vec<Token>,
}

impl Default for Trace {
    fn default() -> Self {
        Self { weights: super::WEIGHTS, tokens: Vec::new() }
    }
}
