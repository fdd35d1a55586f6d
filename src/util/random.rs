//! Seeded sampling that gives the same results on every platform.

use rand_core::{Rng, SeedableRng};
use rand_xorshift::XorShiftRng;

/// The multiplier of Fibonacci hashing: 2^64 divided by the golden ratio.
pub const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Random(XorShiftRng);

impl Random {
    /// One of many independent streams of the same seed.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(XorShiftRng::seed_from_u64(seed ^ stream.wrapping_mul(HASH_MULTIPLIER)))
    }

    /// Uniform, strictly between 0 and 1.
    pub fn sample_uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 4_294_967_296.0
    }

    pub fn sample_index(&mut self, count: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(count)) >> 32) as u32
    }

    pub fn sample_bool(&mut self, probability: f64) -> bool {
        self.sample_uniform() < probability
    }
}
