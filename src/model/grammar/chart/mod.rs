//! The chart of an automaton: the mass of each state at each position. Every pass is linear in the utterance's length.

mod forward;
mod lattice;
mod trace;

use super::automaton::SMALL_SIZE;
use super::compiled::Grammar;
use crate::model::{ChartMode, Gap, Text};
use crate::store::{Id, MAX_WORD_LENGTH, Node, Yield};
use crate::util::{Budget, Buffer, Fallible};

/// The average capacity for matches. Any beyond it are ignored.
const MATCHES_PER_SYMBOL: usize = 8;
pub const BYTES_PER_SYMBOL: usize = size_of::<Row>() + MATCHES_PER_SYMBOL * size_of::<Match>();

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    /// One past the index of the last match that ends here.
    pub matches_end: u32,
    /// The row's masses are in units of `2^scale`.
    pub scale: i32,
}

/// An occurrence of a stored yield in the text.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub weight: f64,
    pub id: Id<Yield>,
    pub length: u16,
    pub category: u16,
}

pub struct Chart {
    /// One row of states per position, then padding, so that any byte is a valid index into any row.
    masses: Buffer<f64>,
    rows: Buffer<Row>,
    matches: Buffer<Match>,
    /// The trie node and the start of each span that ends at the current position.
    cursors: Buffer<(Id<Node>, u32)>,
    weights: Buffer<f64>,
    /// The index of the automaton that it parses with, which is 0 except while a label is resampled or scored.
    pub automaton: usize,
    pub mode: ChartMode,
}

/// The gap before `position`. The first is unknown even if `text` is a part of an utterance.
pub fn get_gap_before(text: Text<'_>, position: usize) -> Gap {
    if position == 0 { Gap::Unknown } else { text.gap(position) }
}

/// The matches that end at `end`, which must not be 0.
pub fn slice_matches<'a>(rows: &[Row], matches: &'a [Match], end: usize) -> &'a [Match] {
    &matches[rows[end - 1].matches_end as usize..rows[end].matches_end as usize]
}

impl Chart {
    pub fn new(grammar: &Grammar, max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        let mass_count = (max_length + 1).saturating_mul(grammar.max_over_automata(|automaton| automaton.state_count));
        let weight_count = grammar.max_over_automata(|automaton| automaton.formulas.weight_count());
        Ok(Self {
            masses: budget.buffer(mass_count.saturating_add(SMALL_SIZE))?,
            rows: budget.buffer(max_length + 1)?,
            matches: budget.buffer(MATCHES_PER_SYMBOL * max_length)?,
            cursors: budget.buffer(max_length.min(MAX_WORD_LENGTH) + 1)?,
            weights: budget.buffer(weight_count.max(SMALL_SIZE))?,
            automaton: 0,
            mode: ChartMode::Best,
        })
    }
}
