//! Training examples and accuracy tables for the default learner. `docs/training.md` describes the method.

pub mod benchmark;
pub mod conversation;
pub mod corpus;
pub mod examples;
pub mod noise;
pub mod recipe;
pub mod scenario;
pub mod score;
pub mod transform;
pub mod word_list;

/// A generator whose output is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;
