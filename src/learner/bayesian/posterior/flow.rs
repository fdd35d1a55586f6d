//! Propagates probability backwards through every chain's lattice, from the end of the text to its start.
//!
//! It does so for many partial paths at once, each with its own decisions about the gaps passed so far. A chart has
//! summed over everything before a gap, so a path's probability of a boundary there is exact.

use crate::inference::Chain;
use crate::model::lattice::{Lattice, LatticeEdge, Vertex};
use crate::model::{Gap, Text};
use crate::util::{Buffer, Fallible, Wide};

/// The probabilities of no boundary at a gap, and of a boundary.
pub type GapProbabilities = [f64; 2];

/// The edges that span a gap, with each path's probability of being on each.
#[derive(Default)]
struct Frontier {
    /// Sorted, so that the next to be expanded is the last. Each has the offset of its row in `masses`.
    edges: Buffer<(LatticeEdge, usize)>,
    masses: Buffer<f64>,
}

impl Frontier {
    /// Returns the offset of the row of `edge`, and adds a row of zeros if it has none.
    fn intern_row(&mut self, edge: LatticeEdge, path_count: usize) -> Fallible<usize> {
        let index = self.edges.partition_point(|other| other.0 < edge);
        if self.edges.get(index).is_none_or(|other| other.0 != edge) {
            self.edges.push((edge, self.masses.len()))?;
            self.edges[index..].rotate_right(1);
            self.masses.grow_to(self.masses.len() + path_count, 0.0)?;
        }
        Ok(self.edges[index].1)
    }
}

pub struct ChainFlow<'a, M: Lattice> {
    chain: &'a Chain<M>,
    chart: M::Chart,
    frontier: Frontier,
    /// The chain's probability given each path. On a long text it can leave the range of `f64`, and return to it.
    weights: Buffer<Wide>,
    probabilities: Buffer<GapProbabilities>,
}

impl<M: Lattice> ChainFlow<'_, M> {
    /// Expands the edges that start after `position`, and computes the probabilities of the gap before it.
    fn advance_to(&mut self, text: Text<'_>, position: usize, incoming: &mut Buffer<(LatticeEdge, f64)>) -> Fallible {
        let (path_count, Self { chain, chart, frontier, probabilities, .. }) = (self.weights.len(), self);
        while let Some(&(expanded, source)) = frontier.edges.last().filter(|last| last.0.start > position) {
            frontier.edges.pop();
            incoming.clear();
            let target = Vertex { store: &chain.store, text, end: expanded.start, state: expanded.state };
            let mut result = Ok(());
            chain.model.visit_incoming_edges(chart, target, |edge, weight| {
                if weight > 0.0 {
                    result = result.and_then(|()| incoming.push((edge, weight)));
                }
            });
            let total: f64 = result.map(|()| incoming.iter().map(|(_, weight)| weight).sum())?;
            for &(edge, weight) in incoming.iter() {
                let (target, probability) = (frontier.intern_row(edge, path_count)?, weight / total);
                let rows = [source..source + path_count, target..target + path_count];
                if let Ok([from, to]) = frontier.masses.get_disjoint_mut(rows) {
                    to.iter_mut().zip(from).for_each(|(to, from)| *to += *from * probability);
                }
            }
        }
        probabilities.reset(path_count, [0.0; 2])?;
        for &(edge, row) in frontier.edges.iter() {
            let outcome = usize::from(edge.take_cut(position).1);
            probabilities.iter_mut().zip(&frontier.masses[row..]).for_each(|(sums, mass)| sums[outcome] += mass);
        }
        Ok(())
    }
}

pub struct Flow<'a, M: Lattice> {
    text: Text<'a>,
    pub chains: Buffer<ChainFlow<'a, M>>,
    /// Summed over the chains.
    probabilities: Buffer<GapProbabilities>,
    // The rest is scratch space.
    incoming: Buffer<(LatticeEdge, f64)>,
    frontier: Frontier,
    weights: Buffer<Wide>,
    factors: Buffer<[f64; 2]>,
}

impl<'a, M: Lattice> Flow<'a, M> {
    /// Starts `path_count` empty paths, with charts for `max_length` symbols. Returns `None` if a chain has no parse.
    pub fn new(chains: &'a [Chain<M>], text: Text<'a>, max_length: usize, path_count: usize) -> Fallible<Option<Self>> {
        let mut flows = Buffer::default();
        for chain in chains {
            let lattice = chain.model.build_lattice(&chain.store, text, max_length)?;
            let Some((chart, state)) = lattice else { return Ok(None) };
            let edges = Buffer::collect([(LatticeEdge { start: text.len(), state, cuts: 0 }, 0)])?;
            let frontier = Frontier { edges, masses: Buffer::filled(path_count, 1.0)? };
            let weights = Buffer::filled(path_count, Wide::new(1.0 / chains.len() as f64, 0))?;
            flows.push(ChainFlow { chain, chart, frontier, weights, probabilities: Buffer::default() })?;
        }
        let (probabilities, incoming, frontier, weights, factors) = Default::default();
        Ok(Some(Self { text, chains: flows, probabilities, incoming, frontier, weights, factors }))
    }

    /// Returns each path's probabilities for the gap before `position`. All later gaps must have been decided.
    pub fn advance_to(&mut self, position: usize) -> Fallible<&[GapProbabilities]> {
        self.probabilities.clear();
        for chain in self.chains.iter_mut() {
            chain.advance_to(self.text, position, &mut self.incoming)?;
            self.probabilities.grow_to(chain.probabilities.len(), [0.0; 2])?;
            for ((sum, own), weight) in self.probabilities.iter_mut().zip(&*chain.probabilities).zip(&*chain.weights) {
                let weight = weight.value();
                *sum = [sum[0] + weight * own[0], sum[1] + weight * own[1]];
            }
        }
        // Normalizing stops rounding errors from accumulating, and gives a known gap a probability of exactly 1.
        for pair in self.probabilities.iter_mut() {
            *pair = pair.map(|probability| if probability > 0.0 { probability / (pair[0] + pair[1]) } else { 0.0 });
        }
        Ok(&self.probabilities)
    }

    /// The index of the chain that gives the most probability to `path` with the outcome `is_cut` at the current gap.
    pub fn find_best_chain(&self, path: usize, is_cut: bool) -> usize {
        let outcome = usize::from(is_cut);
        let masses = self.chains.iter().map(|chain| chain.weights[path].value() * chain.probabilities[path][outcome]);
        masses.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }

    /// Replaces the paths by `decisions`: each is the index of an old path, and its decision for the current gap.
    pub fn apply_decisions(&mut self, position: usize, decisions: &[(usize, Gap)]) -> Fallible {
        for chain in self.chains.iter_mut() {
            self.weights.clear();
            self.factors.clear();
            for &(parent, gap) in decisions {
                let (mut weight, mut factors) = (chain.weights[parent], [1.0; 2]);
                if gap != Gap::Unknown {
                    let outcome = usize::from(gap == Gap::Boundary);
                    let (own, joint) = (chain.probabilities[parent][outcome], self.probabilities[parent][outcome]);
                    (weight, factors) = (Wide::ZERO, [0.0; 2]);
                    if own.is_normal() && joint.is_normal() {
                        (weight, factors[outcome]) = (chain.weights[parent] * Wide::new(own / joint, 0), 1.0 / own);
                    }
                }
                self.weights.push(weight)?;
                self.factors.push(factors)?;
            }
            self.frontier.edges.clear();
            self.frontier.masses.clear();
            for &(edge, source) in chain.frontier.edges.iter() {
                let (edge, is_cut) = edge.take_cut(position);
                let target = self.frontier.intern_row(edge, decisions.len())?;
                let (to, from) = (&mut self.frontier.masses[target..], &chain.frontier.masses[source..]);
                for ((to, &(parent, _)), factors) in to.iter_mut().zip(decisions).zip(&*self.factors) {
                    *to += from[parent] * factors[usize::from(is_cut)];
                }
            }
            core::mem::swap(&mut chain.frontier, &mut self.frontier);
            core::mem::swap(&mut chain.weights, &mut self.weights);
        }
        Ok(())
    }
}
