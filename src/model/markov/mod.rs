//! The unigram and bigram models of Goldwater, Griffiths and Johnson (2009).
//!
//! A word is a trie node, which is also its dish in the shared restaurant. In the bigram model each pair of words is a
//! dish in the first word's restaurant, and each of its tables is labelled with a table of the shared restaurant. The
//! trie's root stands for the utterance boundary, called the *edge*. `probability` defines a word's probability.

mod audit;
mod chart;
mod counters;
mod decode;
mod deletion;
mod fast;
mod generator;
mod lattice;
#[cfg(test)]
mod naive;
mod parameters;
mod probability;
mod seating;
mod sites;
mod statistics;
mod trace;
mod update;
mod word;

pub use deletion::Deletion;
pub use parameters::{BIGRAM_ALPHA, BIGRAM_ALPHA1, Markov, UNIGRAM_ALPHA};
