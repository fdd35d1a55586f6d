//! Utilities for all layers: budgeted memory, extended-range probabilities, string interning and seeded sampling.

#![cfg_attr(not(all(feature = "grammar", feature = "research", feature = "snapshot")), allow(unused))]

pub mod memory;
pub mod names;
pub mod random;
#[cfg(any(feature = "identity", feature = "baselines", feature = "grammar"))]
pub mod table;
pub mod wide;

pub use memory::{AllocError, Budget, Buffer, Fallible, within_limit};
pub use names::Names;
pub use random::Random;
pub use wide::{MIN_UNSCALED, Weight, Wide, get_rescale_exponent, scale_by_exponent};
