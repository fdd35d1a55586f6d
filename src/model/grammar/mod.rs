//! Regular adaptor grammars (Johnson, Griffiths and Goldwater 2007), compiled to automata.
//!
//! The compiler's stages are `rules`, `recursion`, `expand`, `simplify` and `automaton`. An adapted category either
//! reuses a yield from the trie, or opens a table and expands its rules. So one linear pass replaces CKY.

mod audit;
mod automaton;
pub mod builtin;
mod chart;
mod compiled;
mod counts;
mod cuts;
mod decode;
mod expand;
#[cfg(feature = "morph")]
pub mod export;
#[cfg(test)]
mod naive;
pub mod parse;
mod probability;
mod proposal;
mod recursion;
pub mod rules;
mod seating;
mod simplify;
mod statistics;
mod step;
mod update;
mod weights;

pub use compiled::Grammar;
