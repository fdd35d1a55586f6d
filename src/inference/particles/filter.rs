//! Extending, weighting and resampling the particles. Copies of one particle share a chart.

use super::graph::GraphNode;
use super::states::ParticleStates;
use crate::inference::{
    Chain, ChainVisitor, Cleanup, History, InferenceMethod, InferenceModel, MoveContext, Outcome, Scratch, State,
    VoteTable,
};
use crate::model::{ChartMode, Text, Work};
use crate::util::{AllocError, Budget, Buffer, Fallible, Random, Wide, within_limit};
use core::ops::Range;

/// Up to this many copies that sample the same path share one sample of its seating.
const MAX_SHARED_SEATINGS: u32 = 8;
/// The number of a particle's sampled paths that the next one is compared with.
const MAX_RECENT_PATHS: usize = 8;

struct RecentPath {
    /// A range of the buffers' `old_path`.
    steps: Range<usize>,
    child: usize,
    copy_count: u32,
}

/// A new leaf, before the weights are normalized.
#[derive(Clone, Copy, Debug)]
struct Child {
    weight: Wide,
    /// The index of its segmentation in the vote table. It is a `u64`, so that the size is the same on 32-bit x86.
    candidate: u64,
}

pub struct ParticleFilter {
    pub states: ParticleStates,
    /// The fraction of the particles below which the effective sample size triggers resampling.
    resample_threshold: f64,
    children: Buffer<Child>,
    cumulative_remainders: Buffer<f64>,
}

type LeafVisitor<'a, M> = dyn FnMut(&mut ParticleFilter, &mut Chain<M>, GraphNode) -> Fallible + 'a;

impl<M: InferenceModel> InferenceMethod<M> for ParticleFilter {
    /// Extends every particle that has a parse of `text`, reweights and resamples. Each votes for its segmentation.
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible<Outcome> {
        state.history.reserve(text.len())?;
        let history = &state.history;
        let result = self.run_generation(&mut state.chains[0], |filter, chain| {
            scratch.clear();
            filter.children.clear();
            let first_child = filter.states.graph.nodes.len();
            filter
                .visit_leaves(chain, &mut |this, chain, leaf| this.extend_leaf(chain, leaf, history, text, scratch))?;
            if filter.children.is_empty() {
                return Ok(());
            }
            filter.normalize_weights(first_child, &mut scratch.votes);
            filter.resample(first_child, &mut chain.random)
        });
        let is_learned = within_limit(result)?.is_some();
        if is_learned {
            scratch.votes.write_best_cuts(text.len(), &mut scratch.buffers.cuts)?;
        } else {
            scratch.clear();
            state.decode(text, scratch)?;
        }
        let outcome = if is_learned { Outcome::Learned } else { Outcome::Skipped };
        state.finish_learning(id, text, if scratch.buffers.cuts.is_empty() { Outcome::Unparsed } else { outcome })
    }

    fn revise(&mut self, state: &mut State<M>, index: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible {
        self.add_analysis_votes(state, index, scratch)?;
        scratch.votes.write_best_cuts(text.len(), &mut scratch.buffers.cuts)
    }

    fn visit_hypotheses(&mut self, chains: &mut [Chain<M>], visit: &mut ChainVisitor<'_, M>) -> Fallible {
        let (chain, start) = (&mut chains[0], self.states.current);
        let result =
            self.visit_leaves(chain, &mut |_, chain, leaf| visit(chain, leaf.weight * f64::from(leaf.copy_count)));
        self.states.switch_to(&mut chain.store, start);
        result
    }

    fn run_steps(&mut self, chain: &mut Chain<M>, count: u32, context: &mut MoveContext<'_, M>) -> Fallible {
        self.update_particles(chain, true, &mut |chain| (0..count).try_for_each(|_| chain.rejuvenate(context)))?;
        chain.pending_steps -= count;
        Ok(())
    }

    fn run_cleanup(&mut self, chain: &mut Chain<M>, cleanup: &Cleanup<'_, M>) -> Fallible {
        let mut update = |chain: &mut Chain<M>| cleanup(&chain.model, &mut chain.store, &mut chain.random);
        if self.update_particles(chain, false, &mut update)?.is_none() {
            self.states.collapse()?;
            chain.store.run_irreversibly(|store| cleanup(&chain.model, store, &mut chain.random))?;
        }
        Ok(())
    }
}

impl ParticleFilter {
    /// `delta_bytes` is the memory for the deltas between the particles.
    pub fn new(particle_count: u32, resample_threshold: f64, delta_bytes: u64, budget: &mut Budget) -> Fallible<Self> {
        Ok(Self {
            children: budget.buffer(particle_count as usize)?,
            cumulative_remainders: budget.buffer(particle_count as usize)?,
            states: ParticleStates::new(particle_count, delta_bytes, budget)?,
            resample_threshold,
        })
    }

    /// Switches the store to each distinct particle in turn, from the current one, and calls `visit` with its node.
    fn visit_leaves<M>(&mut self, chain: &mut Chain<M>, visit: &mut LeafVisitor<'_, M>) -> Fallible {
        let ParticleStates { current, first_leaf, ref graph, .. } = self.states;
        for node in (current..graph.nodes.len() as u32).chain(first_leaf..current) {
            if self.states.graph.nodes[node as usize].copy_count > 0 {
                let leaf = self.states.switch_to(&mut chain.store, node);
                visit(self, chain, leaf)?;
            }
        }
        Ok(())
    }

    /// Atomically replaces the leaves by the children that `add_children` gives them, unless it gives none.
    ///
    /// At the memory limit it collapses the particles to the heaviest, and retries.
    fn run_generation<M>(
        &mut self,
        chain: &mut Chain<M>,
        mut add_children: impl FnMut(&mut Self, &mut Chain<M>) -> Fallible,
    ) -> Fallible {
        loop {
            let (start, node_count) = (self.states.current, self.states.graph.nodes.len());
            let (cell_count, saved_random) = (self.states.graph.cells.len(), chain.random.clone());
            let mut result = add_children(self, chain);
            if result.is_ok() && self.states.graph.nodes.len() > node_count {
                result = self.states.advance_generation(&mut chain.store, node_count);
                if result.is_ok() {
                    return result;
                }
            }
            chain.store.roll_back(0);
            chain.random = saved_random;
            self.states.switch_to(&mut chain.store, start);
            self.states.graph.nodes.truncate(node_count);
            self.states.graph.cells.truncate(cell_count);
            if result != Err(AllocError::Limit) || node_count == 1 {
                return result;
            }
            self.states.collapse()?;
        }
    }

    /// Samples a path for each copy of `leaf`, and adds a child for each distinct one.
    fn extend_leaf<M: InferenceModel>(
        &mut self,
        chain: &mut Chain<M>,
        leaf: GraphNode,
        history: &History,
        text: Text<'_>,
        Scratch { buffers, votes }: &mut Scratch<M>,
    ) -> Fallible {
        let total = chain.model.fill_chart(&chain.store, text, ChartMode::SAMPLES, &mut buffers.scratch)?;
        let mut recent_paths = heapless::Vec::<RecentPath, MAX_RECENT_PATHS>::new();
        buffers.old_path.clear();
        for _ in 0..if total.is_zero() { 0 } else { leaf.copy_count } {
            let Chain { model, store, random, .. } = &mut *chain;
            model.trace_path(store, &mut Work { text, buffers, random })?;
            let mut shareable = recent_paths.iter_mut().filter(|recent| recent.copy_count < MAX_SHARED_SEATINGS);
            if let Some(recent) = shareable.find(|recent| buffers.old_path[recent.steps.clone()] == *buffers.path) {
                self.states.graph.nodes[recent.child].copy_count += 1;
                recent.copy_count += 1;
                continue;
            }
            let proposal = model.compute_proposal_weight(store, &mut Work { text, buffers, random })? / total;
            model.write_path_cuts(store, &mut Work { text, buffers, random })?;
            let weight = chain.add_analysis::<true>(text, history, history.end(), buffers)? / proposal * leaf.weight;
            let node_count = self.states.graph.nodes.len();
            let child = self.states.add_child(&mut chain.store, 1, 0.0)?;
            if child == node_count {
                self.children.push(Child { weight, candidate: votes.add_vote(0, &buffers.cuts, 0.0)?.into() })?;
            }
            if recent_paths.is_full() || buffers.old_path.len() + buffers.path.len() > buffers.old_path.limit() {
                recent_paths.clear();
                buffers.old_path.clear();
            }
            let steps = buffers.old_path.len()..buffers.old_path.len() + buffers.path.len();
            let _ = recent_paths.push(RecentPath { steps, child, copy_count: 1 });
            buffers.old_path.extend(&buffers.path)?;
        }
        Ok(())
    }

    fn normalize_weights(&mut self, first_child: usize, votes: &mut VoteTable) {
        let leaves = &mut self.states.graph.nodes[first_child..];
        let weights = self.children.iter().map(|child| child.weight);
        let max_weight = weights.fold(Wide::ZERO, |a, b| if a.is_zero() || (b / a).value() > 1.0 { b } else { a });
        let mut total = 0.0;
        for (leaf, child) in leaves.iter_mut().zip(self.children.iter()) {
            // Without resampling a weight could underflow to zero, and could then not be compared.
            leaf.weight = (child.weight / max_weight).value().max(1e-300);
            total += leaf.weight * f64::from(leaf.copy_count);
        }
        for (leaf, child) in leaves.iter_mut().zip(self.children.iter()) {
            leaf.weight /= total;
            votes.add_weight(child.candidate as u32, leaf.weight * f64::from(leaf.copy_count));
        }
    }

    /// Residual resampling: each leaf keeps the integer part of its expected count, and the remainders are sampled.
    fn resample(&mut self, first_child: usize, random: &mut Random) -> Fallible {
        let (leaves, count) = (&mut self.states.graph.nodes[first_child..], f64::from(self.states.particle_count));
        let sum_of_squares: f64 =
            leaves.iter().map(|leaf| f64::from(leaf.copy_count) * leaf.weight * leaf.weight).sum();
        if self.resample_threshold < 1.0 && 1.0 / sum_of_squares >= self.resample_threshold * count {
            return Ok(());
        }
        self.cumulative_remainders.clear();
        let (mut sum, mut unassigned_count) = (0.0, self.states.particle_count);
        for leaf in leaves.iter_mut() {
            let expected_count = leaf.weight * f64::from(leaf.copy_count) * count;
            (leaf.copy_count, leaf.weight) = (((expected_count + 1e-9) as u32).min(unassigned_count), 1.0 / count);
            unassigned_count -= leaf.copy_count;
            sum += (expected_count - f64::from(leaf.copy_count)).max(0.0);
            self.cumulative_remainders.push(sum)?;
        }
        for _ in 0..unassigned_count {
            let threshold = random.sample_uniform() * sum;
            let index = self.cumulative_remainders.partition_point(|&sum| sum <= threshold);
            leaves[index.min(leaves.len() - 1)].copy_count += 1;
        }
        Ok(())
    }

    /// Applies `update` to each copy of every particle if `is_per_copy`, or else once to all copies of a state.
    /// Returns `None` if the memory limit prevents it.
    fn update_particles<M>(
        &mut self,
        chain: &mut Chain<M>,
        is_per_copy: bool,
        update: &mut dyn FnMut(&mut Chain<M>) -> Fallible,
    ) -> Fallible<Option<()>> {
        let mut add_children = |filter: &mut Self, chain: &mut Chain<M>, leaf: GraphNode| {
            let (child_count, copy_count) = if is_per_copy { (leaf.copy_count, 1) } else { (1, leaf.copy_count) };
            (0..child_count).try_for_each(|_| {
                update(chain)?;
                filter.states.add_child(&mut chain.store, copy_count, leaf.weight).map(drop)
            })
        };
        within_limit(self.run_generation(chain, |filter, chain| filter.visit_leaves(chain, &mut add_children)))
    }
}
