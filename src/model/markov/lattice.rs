//! The general chart as a lattice.
//!
//! Between words, the state is the next word's node if its probability depends on its context, and otherwise nil. An
//! unknown word may start anywhere, so it is read one symbol at a time through two states that all such words share.

use super::chart::Chart;
use super::parameters::Markov;
use super::trace::Tracer;
use crate::model::{ChartMode, Gap, Lattice, LatticeEdge, Text, Vertex};
use crate::store::{Id, Node, ROOT, Store, trie};
use crate::util::{Budget, Buffer, Fallible, Wide};

const NIL_STATE: u32 = 0;
/// The states inside a new word, indexed by whether it has a vowel so far. No node id is this large.
const INSIDE_STATES: [u32; 2] = [u32::MAX - 1, u32::MAX];

pub struct LatticeChart {
    chart: Chart,
    /// The mass of the [`INSIDE_STATES`] at each position, on its row's scale.
    inside_masses: Buffer<[f64; 2]>,
}

impl Lattice for Markov {
    type Chart = LatticeChart;

    fn build_lattice(&self, store: &Store, text: Text<'_>, capacity: usize) -> Fallible<Option<(Self::Chart, u32)>> {
        let mut chart = Chart::new(capacity, &mut Budget::new(u64::MAX, false))?;
        if chart.fill(self, store, text, ChartMode::SAMPLES)?.is_zero() {
            return Ok(None);
        }
        let mut lattice = LatticeChart { chart, inside_masses: Buffer::filled(text.len(), [0.0; 2])? };
        for end in (1..text.len()).filter(|&end| text.gap(end) != Gap::Boundary) {
            let mut sums = [0.0; 2];
            for (sum, state) in sums.iter_mut().zip(INSIDE_STATES) {
                self.visit_incoming_edges(&lattice, Vertex { store, text, end, state }, |_, weight| *sum += weight);
            }
            lattice.inside_masses[end] = sums;
        }
        Ok(Some((lattice, if self.is_bigram() { ROOT.index() } else { NIL_STATE })))
    }

    fn visit_incoming_edges(&self, lattice: &Self::Chart, target: Vertex<'_>, mut visit: impl FnMut(LatticeEdge, f64)) {
        let Vertex { store, text, end, state } = target;
        let tracer @ Tracer { chart, frozen } = &Tracer::new(&lattice.chart, self, store, text);
        // A word without customers is in no pair. Its probability, which may underflow, is then a common factor.
        let (next, is_inside) = (Id::<Node>::new(state), INSIDE_STATES.contains(&state));
        let mut shared_probability = 1.0;
        if !is_inside && store.get(next).customer_count() > 0 {
            let base_weight: Wide =
                frozen.compute_base_weight(next == ROOT, trie::read_spelling(store, next).into_iter());
            shared_probability = frozen.score_word(Id::NIL, next, base_weight, &[]).value();
        }
        let back_off_weight = if self.is_bigram() { shared_probability * frozen.alpha1 } else { shared_probability };
        for word in chart.get_known_words(end).iter().filter(|_| !is_inside) {
            let weight = word.mass * (back_off_weight + f64::from(frozen.get_counts(word.node, next).pair));
            let state = if self.is_bigram() { word.node.index() } else { NIL_STATE };
            visit(LatticeEdge { start: word.start(), state, cuts: 1 }, weight);
        }
        // A new word is spelled backwards past the known words' starts, which it skips, and then enters an inside state.
        for deleted in [false].into_iter().chain(self.deletion().filter(|_| !is_inside).map(|_| true)) {
            let mut known_starts = tracer.iter_known_starts(end, deleted).filter(|_| !is_inside).peekable();
            let factor = shared_probability * frozen.get_deletion_probability(end, deleted);
            let inside_weights = INSIDE_STATES.map(|inside| f64::from(inside == state));
            let mut weights = if is_inside { inside_weights } else { tracer.compute_final_weights(deleted, factor) };
            for start in (0..end).rev() {
                weights = tracer.extend_suffix(start, weights);
                if known_starts.next_if_eq(&start).is_none() {
                    visit(
                        LatticeEdge { start, state: NIL_STATE, cuts: 1 },
                        weights[0] * chart.rows[start].start_weight,
                    );
                }
                if known_starts.peek().is_none() {
                    for ((state, weight), mass) in
                        INSIDE_STATES.into_iter().zip(weights).zip(lattice.inside_masses[start])
                    {
                        visit(LatticeEdge { start, state, cuts: 0 }, weight * mass);
                    }
                    break;
                }
            }
        }
    }
}
