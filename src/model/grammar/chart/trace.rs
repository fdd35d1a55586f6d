//! The backward pass, which reads one path from a filled chart, last arc first.

use super::{Chart, get_gap_before, slice_matches};
use crate::model::grammar::automaton::IncomingArc;
use crate::model::grammar::compiled::Grammar;
use crate::model::grammar::recursion::MAX_ADAPTOR_DEPTH;
use crate::model::grammar::step::{Step, YieldSource};
use crate::model::{Text, Vertex, WeightedSelector};
use crate::store::Store;
use crate::util::{Buffer, Fallible, Random, scale_by_exponent};

/// An arc, and the step by which it read its input.
type Taken<'a> = (&'a IncomingArc, Step);

impl Chart {
    /// Returns the number of tables that the path opens.
    pub fn trace_path(
        &self,
        grammar: &Grammar,
        store: &Store,
        text: Text<'_>,
        path: &mut Buffer<Step>,
        random: &mut Random,
    ) -> Fallible<u32> {
        let automaton = &grammar.automata[self.automaton];
        let (mut end, mut state, mut new_table_count) = (text.len(), automaton.end, 0);
        let mut table_ends = heapless::Vec::<u32, MAX_ADAPTOR_DEPTH>::new();
        path.clear();
        // Only the start state has no incoming arcs.
        while !automaton.incoming_spans[state].range().is_empty() {
            let total = self.masses[end * automaton.state_count + state];
            let mut selector = WeightedSelector::new(self.mode, total, random);
            let target = Vertex { store, text, end, state: state as u32 };
            self.visit_arcs(grammar, target, |arc, mass| selector.add_candidate(arc, mass));
            let Some((incoming, input)) = selector.selected else { break };
            for mut step in automaton.steps[incoming.steps.range()].iter().rev().copied() {
                match &mut step {
                    Step::Close { .. } => _ = table_ends.push(end as u32),
                    Step::Open { length, .. } => {
                        (*length, new_table_count) = (table_ends.pop().unwrap_or(0) - end as u32, new_table_count + 1)
                    }
                    Step::Emit { .. } | Step::Reuse { .. } => (step, end) = (input, end - input.input_length()),
                    // A listed symbol that selects a rule is two steps.
                    Step::Listed { .. } => {
                        path.extend((input != Step::Terminal).then_some(Step::Terminal).as_slice())?;
                        (step, end) = (input, end - 1);
                    }
                    _ => {}
                }
                path.push(step)?;
            }
            state = usize::from(incoming.arc.from);
        }
        path.reverse();
        Ok(new_table_count)
    }

    /// Calls `visit` with each arc into a vertex and its mass, until it returns true.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn visit_arcs<'a>(&self, grammar: &'a Grammar, to: Vertex<'_>, mut visit: impl FnMut(Taken<'a>, f64) -> bool) {
        let (Vertex { store, text, end, state }, automaton) = (to, &grammar.automata[self.automaton]);
        let get_mass = |position: usize, state: u16| self.masses[position * automaton.state_count + usize::from(state)];
        let matches = if end == 0 { &[] } else { slice_matches(&self.rows, &self.matches, end) };
        for incoming in &automaton.incoming_arcs[automaton.incoming_spans[state as usize].range()] {
            let (IncomingArc { arc, input, .. }, scale) = (*incoming, self.rows[end].scale);
            let weight = self.weights[arc.weight_index as usize];
            let is_compatible = |start: usize| arc.is_compatible(get_gap_before(text, start));
            let get_source_mass = |start: usize| if is_compatible(start) { get_mass(start, arc.from) } else { 0.0 };
            let compute_mass = |start: usize, factor: f64| {
                get_source_mass(start) * (weight * scale_by_exponent(factor, i64::from(self.rows[start].scale - scale)))
            };
            let is_done = match input {
                None => visit((incoming, Step::Cut), get_mass(end, arc.from) * weight),
                Some(Step::Reuse { category, .. }) => {
                    matches.iter().filter(|found| found.category == category).any(|found| {
                        let (length, source) = (found.length.into(), YieldSource::from_store(found.id));
                        let step = Step::Reuse { category, length, source };
                        visit((incoming, step), compute_mass(end - usize::from(found.length), found.weight))
                    })
                }
                Some(_) if end == 0 || get_source_mass(end - 1) == 0.0 => false,
                Some(input) => {
                    grammar.match_symbol(input, text.units[end - 1].symbol, text.alphabet).is_some_and(|step| {
                        let factor = self.mode.temper(grammar.get_step_factor(store, step, text.alphabet));
                        visit((incoming, step), compute_mass(end - 1, factor))
                    })
                }
            };
            if is_done {
                break;
            }
        }
    }
}
