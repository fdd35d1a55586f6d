//! The chart as a lattice, whose states are the automaton's.

use super::Chart;
use crate::model::grammar::compiled::Grammar;
use crate::model::grammar::counts::get_discount;
use crate::model::grammar::step::Step;
use crate::model::{ChartMode, Gap, Lattice, LatticeEdge, Text, Vertex};
use crate::store::Store;
use crate::util::{Budget, Fallible};

impl Lattice for Grammar {
    type Chart = Chart;

    fn build_lattice(&self, store: &Store, text: Text<'_>, capacity: usize) -> Fallible<Option<(Chart, u32)>> {
        let mut chart = Chart::new(self, capacity, &mut Budget::new(u64::MAX, false))?;
        let total = chart.fill(self, store, text, ChartMode::SAMPLES)?;
        Ok((!total.is_zero()).then_some((chart, self.automata[0].end as u32)))
    }

    fn visit_incoming_edges(&self, chart: &Chart, target: Vertex<'_>, mut visit: impl FnMut(LatticeEdge, f64)) {
        let Vertex { store, text, end, .. } = target;
        chart.visit_arcs(self, target, |(incoming, input), mass| {
            let start = end - input.input_length().max(incoming.input.iter().len());
            let (state, cuts) = (incoming.arc.from.into(), (!incoming.arc.is_compatible(Gap::NoBoundary)).into());
            match input {
                // The tables of one yield may differ in their inner boundaries, so each is an edge.
                Step::Reuse { category, source, .. } if mass > 0.0 && self.category(category).contains_words => {
                    let (id, units) = (source.stored_yield().unwrap_or_default(), &text.units[start..end]);
                    let (total, discount) = (self.get_reuse_weight(store, id, units), get_discount(store, category));
                    for table in self.iter_compatible_tables(store, id, units) {
                        let edge = LatticeEdge { start, state, cuts: cuts | self.get_inner_starts(store, table.id) };
                        visit(edge, mass * ((f64::from(table.size()) - discount) / total));
                    }
                }
                _ => visit(LatticeEdge { start, state, cuts }, mass),
            }
            false
        });
    }
}
