//! Contracts an expanded grammar to a small graph whose arcs each have several steps.

use super::expand::{END, Edge, START};
use super::rules::Category;
use super::step::Step;
use crate::util::{Buffer, Fallible};

/// Eliminating states takes quadratic time, so it is skipped for a graph with more arcs.
const MAX_CONTRACTED_ARCS: usize = 4000;

/// A range of indices that is `Copy` and has the same size on every platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub u32, pub u32);

impl Span {
    pub fn range(self) -> core::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GraphArc {
    pub from: u32,
    pub to: u32,
    pub steps: Span,
    /// The one step that reads input.
    pub input: Option<Step>,
    /// Whether there is a word boundary just before that input.
    pub has_cut: bool,
}

pub struct Graph {
    pub arcs: Buffer<GraphArc>,
    pub steps: Buffer<Step>,
    pub state_count: u32,
}

impl Graph {
    /// Splits each state by whether a word boundary follows the last input. Each arc that reads input then has a fixed
    /// `has_cut`, which suffices to enforce known gaps.
    pub fn new(mut edges: Buffer<Edge>, state_count: u32, categories: &[Category]) -> Fallible<Self> {
        edges.sort_unstable_by_key(|edge| (edge.from, edge.to, edge.step.map(Step::sort_key)));
        let mut graph = Self { arcs: Buffer::default(), steps: Buffer::default(), state_count: 2 };
        let mut split_states = Buffer::filled(state_count as usize, [None; 2])?;
        split_states[END as usize] = [Some(END); 2];
        let mut stack = Buffer::collect([(START, true, START)])?;
        while let Some((state, is_after_cut, from)) = stack.pop() {
            let first_edge = edges.partition_point(|edge| edge.from < state);
            for edge in edges[first_edge..].iter().take_while(|edge| edge.from == state) {
                let is_cut = match edge.step {
                    Some(Step::Open { category, .. } | Step::Close { category } | Step::Reuse { category, .. }) => {
                        categories[usize::from(category)].has_edge_cuts()
                    }
                    step => step == Some(Step::Cut),
                };
                let input = edge.step.filter(Step::reads_input);
                let ends_after_cut = is_cut || (is_after_cut && input.is_none());
                let to = *split_states[edge.to as usize][usize::from(ends_after_cut)].get_or_insert(graph.state_count);
                if to == graph.state_count {
                    stack.push((edge.to, ends_after_cut, to))?;
                    graph.state_count += 1;
                }
                let steps = Span(graph.steps.len() as u32, (graph.steps.len() + edge.step.iter().len()) as u32);
                let has_cut = input.is_some() && (is_after_cut || is_cut);
                graph.steps.extend(edge.step.as_slice())?;
                graph.arcs.push(GraphArc { from, to, steps, input, has_cut })?;
            }
        }
        if graph.arcs.len() <= MAX_CONTRACTED_ARCS {
            while (2..graph.state_count).try_fold(false, |any, state| Ok(graph.eliminate_state(state)? | any))? {}
        }
        Ok(graph)
    }

    /// Concatenates each arc into `state` with each arc out of it, unless that adds arcs. Returns whether it did.
    fn eliminate_state(&mut self, state: u32) -> Fallible<bool> {
        let incoming = || self.arcs.iter().copied().filter(|arc| arc.to == state);
        let outgoing = || self.arcs.iter().copied().filter(|arc| arc.from == state);
        let (in_degree, out_degree) = (incoming().count(), outgoing().count());
        let reads_input = |arc: GraphArc| arc.input.is_some();
        if in_degree + out_degree == 0
            || in_degree * out_degree > in_degree + out_degree
            || incoming().any(|arc| arc.from == state)
            || (incoming().any(reads_input) && outgoing().any(reads_input))
        {
            return Ok(false);
        }
        let (incoming, outgoing) = (Buffer::collect(incoming())?, Buffer::collect(outgoing())?);
        self.arcs.retain(|arc| arc.from != state && arc.to != state);
        for (first, second) in incoming.iter().flat_map(|first| outgoing.iter().map(move |second| (first, second))) {
            let (first_step, mut indices) = (self.steps.len() as u32, first.steps.range().chain(second.steps.range()));
            indices.try_for_each(|index| self.steps.push(self.steps[index]))?;
            let (steps, input) = (Span(first_step, self.steps.len() as u32), first.input.or(second.input));
            let has_cut = first.has_cut | second.has_cut;
            self.arcs.push(GraphArc { from: first.from, to: second.to, steps, input, has_cut })?;
        }
        Ok(true)
    }

    /// Renumbers the states densely, so that each epsilon arc leads to a higher state. Returns the start and the end.
    pub fn sort_topologically(&mut self) -> Fallible<(u32, u32)> {
        self.arcs.sort_unstable_by_key(|arc| (arc.from, arc.to, arc.steps, arc.has_cut));
        // For each state that is used, the number of epsilon arcs into it from states that are not yet numbered.
        let mut in_degrees = Buffer::filled(self.state_count as usize, None)?;
        in_degrees[..2].fill(Some(0));
        for arc in self.arcs.iter() {
            in_degrees[arc.from as usize].get_or_insert(0);
            *in_degrees[arc.to as usize].get_or_insert(0) += u32::from(arc.input.is_none());
        }
        let mut queue = Buffer::collect((0..self.state_count).filter(|&state| in_degrees[state as usize] == Some(0)))?;
        let mut new_states = Buffer::filled(self.state_count as usize, 0)?;
        self.state_count = 0;
        while let Some(&state) = queue.get(self.state_count as usize) {
            new_states[state as usize] = self.state_count;
            self.state_count += 1;
            let arcs = self.arcs[self.arcs.partition_point(|arc| arc.from < state)..].iter();
            for arc in arcs.take_while(|arc| arc.from == state).filter(|arc| arc.input.is_none()) {
                in_degrees[arc.to as usize] = in_degrees[arc.to as usize].map(|degree| degree - 1);
                if in_degrees[arc.to as usize] == Some(0) {
                    queue.push(arc.to)?;
                }
            }
        }
        let renumber = |state: u32| new_states[state as usize];
        self.arcs.iter_mut().for_each(|arc| (arc.from, arc.to) = (renumber(arc.from), renumber(arc.to)));
        Ok((renumber(START), renumber(END)))
    }
}
