//! A filled chart as a graph, traversed backwards from the end of the text. Posteriors need nothing else of a model.

use super::text::Text;
use super::traits::Model;
use crate::store::{MAX_WORD_LENGTH, Store};
use crate::util::Fallible;

const _: () = assert!(MAX_WORD_LENGTH <= u128::BITS as usize);

/// An edge whose source is `state` at position `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LatticeEdge {
    pub start: usize,
    pub state: u32,
    /// Bit `n` is set if a word starts at `start + n`.
    pub cuts: u128,
}

impl LatticeEdge {
    /// Clears and returns the cut at `position`, so that edges which differ only there become equal.
    pub fn take_cut(self, position: usize) -> (Self, bool) {
        let bit = 1_u128.unbounded_shl((position - self.start) as u32);
        (Self { cuts: self.cuts & !bit, ..self }, self.cuts & bit != 0)
    }
}

/// A state at position `end` of the chart that was filled from `store` and `text`.
pub struct Vertex<'a> {
    pub store: &'a Store,
    pub text: Text<'a>,
    pub end: usize,
    pub state: u32,
}

pub trait Lattice: Model {
    type Chart;

    /// Fills a new chart for `capacity` symbols, outside any budget. Returns it with the final state, if there is a path.
    fn build_lattice(&self, store: &Store, text: Text<'_>, capacity: usize) -> Fallible<Option<(Self::Chart, u32)>>;

    /// Calls `visit` with each edge into `target`, which is not at position 0, and with its unnormalized probability.
    /// An edge that reads no input comes from a lower state.
    fn visit_incoming_edges(&self, chart: &Self::Chart, target: Vertex<'_>, visit: impl FnMut(LatticeEdge, f64));
}
