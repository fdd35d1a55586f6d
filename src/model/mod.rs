//! The probabilistic models, and the traits through which inference uses them.
//!
//! A model is immutable. Its learned state is in a [`Store`](crate::store::Store), and its scratch space is in [`WorkBuffers`].
//!
//! A *path* is one derivation of an utterance in the chart. An *analysis* is a path whose words are seated in the
//! restaurants, stored as a list. The chart scores a path with frozen counts, whereas the true probability conditions
//! each word on the earlier ones. The ratio of the two is the importance weight.

#![cfg_attr(not(all(feature = "grammar", feature = "research", feature = "snapshot")), allow(unused))]

#[cfg(feature = "grammar")]
pub mod grammar;
pub mod lattice;
pub mod markov;
#[cfg(test)]
pub mod naive;
pub mod resample;
mod selector;
pub mod statistics;
mod text;
mod traits;

pub use {lattice::*, resample::*, selector::*, statistics::*, text::*, traits::*};
