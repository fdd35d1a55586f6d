//! A compiled category, laid out for the chart.

use super::rules::Rules;
use super::simplify::{Graph, GraphArc, Span};
use super::step::Step;
use super::weights::WeightFormulas;
use crate::model::Gap;
use crate::util::{Budget, Buffer, Fallible};

/// An automaton with at most this many states and weights is indexed by bytes, which need no bounds checks.
pub const SMALL_SIZE: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Arc {
    /// The index of its weight, which excludes the probability of its input.
    pub weight_index: u32,
    pub from: u16,
    pub to: u16,
    /// Whether there is a word boundary just before its input.
    has_cut: bool,
}

impl Arc {
    pub fn is_compatible(&self, gap: Gap) -> bool {
        gap != if self.has_cut { Gap::NoBoundary } else { Gap::Boundary }
    }
}

/// An arc with the data that only the backward pass needs.
#[derive(Clone, Copy)]
pub struct IncomingArc {
    pub arc: Arc,
    pub input: Option<Step>,
    pub steps: Span,
}

pub struct Automaton {
    pub state_count: usize,
    pub start: usize,
    pub end: usize,
    /// First the arcs that read a symbol, then those that reuse a yield, then the epsilon arcs in topological order.
    pub arcs: Buffer<Arc>,
    /// Each step that reads a symbol, with its arcs.
    pub symbol_arcs: Buffer<(Step, Span)>,
    /// Indexed by category.
    pub reuse_arcs: Buffer<Span>,
    pub epsilon_arcs: Span,
    pub steps: Buffer<Step>,
    pub formulas: WeightFormulas,
    /// All arcs again, sorted by target.
    pub incoming_arcs: Buffer<IncomingArc>,
    /// Each state's range of `incoming_arcs`.
    pub incoming_spans: Buffer<Span>,
}

impl Automaton {
    pub fn new(mut graph: Graph, rules: &Rules, budget: &mut Budget) -> Fallible<Self> {
        let (start, end) = graph.sort_topologically()?;
        let get_key =
            |arc: &GraphArc| (arc.input.is_none(), arc.input.map(Step::sort_key), arc.from, arc.to, arc.steps);
        graph.arcs.sort_unstable_by_key(get_key);
        let (formulas, weight_indices) = WeightFormulas::new(&graph, rules, budget)?;
        let (mut incoming_arcs, mut steps) = (Buffer::default(), Buffer::default());
        for (path, &weight_index) in graph.arcs.iter().zip(weight_indices.iter()) {
            let arc = Arc { weight_index, from: path.from as u16, to: path.to as u16, has_cut: path.has_cut };
            let first_step = steps.len() as u32;
            steps.extend(&graph.steps[path.steps.range()])?;
            incoming_arcs.push(IncomingArc { arc, input: path.input, steps: Span(first_step, steps.len() as u32) })?;
        }
        let mut reuse_arcs = Buffer::filled(rules.categories.len(), Span::default())?;
        let (mut symbol_arcs, mut arcs, mut epsilon_arcs) = (Buffer::default(), Span::default(), Span::default());
        for group in graph.arcs.chunk_by(|a, b| a.input == b.input) {
            arcs = Span(arcs.1, arcs.1 + group.len() as u32);
            match group[0].input {
                Some(Step::Reuse { category, .. }) => reuse_arcs[usize::from(category)] = arcs,
                Some(input) => symbol_arcs.push((input, arcs))?,
                None => epsilon_arcs = arcs,
            }
        }
        let arcs = Buffer::collect(incoming_arcs.iter().map(|incoming| incoming.arc))?;
        // A reuse is the most probable way into a state, so it is tried first.
        incoming_arcs.sort_unstable_by_key(|&IncomingArc { arc, input, steps }| {
            (arc.to, !matches!(input, Some(Step::Reuse { .. })), steps, arc.from)
        });
        let find_first = |state| incoming_arcs.partition_point(|incoming| u32::from(incoming.arc.to) < state) as u32;
        let spans =
            Buffer::collect((0..graph.state_count).map(|state| Span(find_first(state), find_first(state + 1))))?;
        Ok(Self {
            state_count: graph.state_count as usize,
            start: start as usize,
            end: end as usize,
            arcs: arcs.copy_into_budget(budget)?,
            symbol_arcs: symbol_arcs.copy_into_budget(budget)?,
            reuse_arcs: reuse_arcs.copy_into_budget(budget)?,
            epsilon_arcs,
            steps: steps.copy_into_budget(budget)?,
            formulas,
            incoming_arcs: incoming_arcs.copy_into_budget(budget)?,
            incoming_spans: spans.copy_into_budget(budget)?,
        })
    }
}
