//! The states of all particles, in one store.
//!
//! Recent ancestors of the particles form a ring, in which related states are adjacent, and each has the
//! [delta](crate::store::delta) from its predecessor. Changes that two neighbours have both made since they diverged
//! cancel out. Each has a tree of descendants, whose edges are the deltas of single generations. Switching to a particle
//! applies the deltas on the path to it, so resampling copies nothing. Every few generations the ring is rebuilt.

use super::graph::{DeltaGraph, GraphNode};
use crate::store::Store;
use crate::store::delta::Delta;
use crate::util::{Budget, Fallible};

/// The changes of a longer delta are merged by address.
const MAX_UNMERGED_CELLS: usize = 384;
/// The most generations between rebuilds of the ring, and the memory per particle that each generation needs.
const MAX_GENERATIONS: u64 = 14;
const BYTES_PER_GENERATION: u64 = 1 << 11;
/// A ring with fewer cells fits in the processor's caches. It is cheaper to rebuild, and so is rebuilt more often.
const SMALL_RING_CELLS: usize = 1 << 18;
const SMALL_RING_GENERATIONS: usize = 8;

pub struct ParticleStates {
    pub graph: DeltaGraph,
    /// The buffers in which the next ring is built.
    pub spare: DeltaGraph,
    /// The node whose state the store has.
    pub current: u32,
    /// No earlier node has copies.
    pub first_leaf: u32,
    pub particle_count: u32,
}

impl ParticleStates {
    pub fn new(particle_count: u32, bytes: u64, budget: &mut Budget) -> Fallible<Self> {
        // The ring and each generation have at most one node per particle.
        let generation_count = (bytes / BYTES_PER_GENERATION / u64::from(particle_count)).clamp(1, MAX_GENERATIONS);
        let max_nodes = (1 + generation_count as usize) * particle_count as usize;
        let mut create_graph = || {
            Ok(DeltaGraph { nodes: budget.buffer(max_nodes)?, cells: budget.buffer_of_bytes(bytes / 2)?, ring_size: 1 })
        };
        let (graph, spare) = (create_graph()?, create_graph()?);
        let mut states = Self { graph, spare, current: 0, first_leaf: 0, particle_count };
        states.collapse().map(|()| states)
    }

    /// Makes every particle a copy of the store's current state.
    pub fn collapse(&mut self) -> Fallible {
        (self.current, self.first_leaf, self.graph.ring_size) = (0, 0, 1);
        self.graph.cells.clear();
        let weight = 1.0 / f64::from(self.particle_count);
        self.graph.nodes.reset(1, GraphNode { weight, copy_count: self.particle_count, ..GraphNode::default() })
    }

    /// Changes `store` to the state of `node`, and returns that node.
    pub fn switch_to(&mut self, store: &mut Store, node: u32) -> GraphNode {
        if self.current != node {
            self.graph.apply_path(store, core::mem::replace(&mut self.current, node), node, |_, _| {});
        }
        self.graph.nodes[node as usize]
    }

    /// Rolls back the store's uncommitted changes into a child of the current node, and returns the child's index.
    /// If one of the last few children is identical, that one gets the copies instead.
    #[inline]
    pub fn add_child(&mut self, store: &mut Store, copy_count: u32, weight: f64) -> Fallible<usize> {
        let DeltaGraph { nodes, cells, ring_size } = &mut self.graph;
        let (node_count, first_tree_node, start) = (nodes.len() as u32, *ring_size, cells.len());
        let added_slots = store.roll_back_into_delta(cells)?;
        if cells.len() - start > MAX_UNMERGED_CELLS {
            store.merge_changes(cells, start)?;
        }
        store.append_slot_copies(added_slots.clone(), cells)?;
        let (first_copied_slot, slot_count, delta_end) = (added_slots.start, added_slots.end, cells.len() as u32);
        if node_count == 1 {
            // The store may have changed directly while this was the only node.
            (nodes[0].first_copied_slot, nodes[0].slot_count) = (first_copied_slot, first_copied_slot);
        }
        let (graph, parent) = (&self.graph, self.current);
        let delta = Delta::new(&graph.cells[start..], added_slots);
        let mut siblings =
            (first_tree_node..node_count).rev().take(4).take_while(|&node| graph.nodes[node as usize].parent == parent);
        if let Some(duplicate) = siblings.find(|&node| graph.get_delta(node) == delta) {
            self.graph.cells.truncate(start);
            self.graph.nodes[duplicate as usize].copy_count += copy_count;
            return Ok(duplicate as usize);
        }
        let node = GraphNode { weight, copy_count, parent, delta_end, first_copied_slot, slot_count, next_child: 0 };
        self.graph.nodes.push(node)?;
        Ok(node_count as usize)
    }

    /// Makes the nodes from `first_child` on the leaves, and switches to the heaviest. A failure changes only `current`.
    pub fn advance_generation(&mut self, store: &mut Store, mut first_child: usize) -> Fallible {
        let DeltaGraph { nodes, cells, ring_size } = &mut self.graph;
        let ring_cells = nodes[*ring_size as usize - 1].delta_end as usize;
        let are_trees_large = cells.len() > (ring_cells / 2 * 5).min(cells.limit() / 4);
        let mut ancestors = core::iter::successors(Some(self.current), |&node| {
            (node >= *ring_size).then(|| nodes[node as usize].parent)
        });
        let are_trees_deep = ring_cells < SMALL_RING_CELLS && ancestors.nth(SMALL_RING_GENERATIONS - 1).is_some();
        if are_trees_large || are_trees_deep || nodes.len() + self.particle_count as usize > nodes.limit() {
            self.rebuild_ring(store, first_child)?;
            first_child = 0;
        } else {
            nodes[self.first_leaf as usize..first_child].iter_mut().for_each(|parent| parent.copy_count = 0);
        }
        // Among equal weights, this order prefers the node with the shortest path.
        let (nodes, current) = (&self.graph.nodes, (first_child == 0).then_some(self.current as usize));
        let leaves = (first_child..nodes.len()).rev().chain(current).filter(|&child| nodes[child].copy_count > 0);
        let heaviest = leaves.max_by(|&a, &b| nodes[a].weight.total_cmp(&nodes[b].weight)).unwrap_or(first_child);
        self.first_leaf = first_child as u32;
        self.switch_to(store, heaviest as u32);
        Ok(())
    }

    /// Builds a ring of the nodes from `first_child` on that have copies. The first of them becomes its last node, and
    /// the current one.
    fn rebuild_ring(&mut self, store: &mut Store, first_child: usize) -> Fallible {
        // Until its delta is built, a new node's `parent` is its index in the old graph.
        let Self { graph: DeltaGraph { nodes, .. }, spare, .. } = self;
        let mut leaves = (first_child as u32..nodes.len() as u32).filter(|&child| nodes[child as usize].copy_count > 0);
        let first = leaves.next().unwrap_or(0);
        spare.nodes.clear();
        spare.cells.clear();
        for parent in leaves.chain([first]) {
            let node = nodes[parent as usize];
            spare.nodes.push(GraphNode { parent, first_copied_slot: node.slot_count, ..node })?;
        }
        self.switch_to(store, first);

        // Two neighbours share the slots that no delta on the path between them copies.
        let (Self { graph, spare, current, .. }, mut previous) = (self, first);
        let (mut lowest, mut second_lowest) = (u32::MAX, u32::MAX);
        for node in spare.nodes.iter_mut() {
            graph.visit_path(previous, node.parent, |graph, visited, _| {
                node.first_copied_slot = node.first_copied_slot.min(graph.nodes[visited as usize].first_copied_slot);
            });
            second_lowest = second_lowest.min(lowest.max(node.first_copied_slot));
            (previous, lowest) = (node.parent, lowest.min(node.first_copied_slot));
        }
        for node in spare.nodes.iter_mut() {
            // One path passes through the extinct lineages, and so understates the slots that its two ends share.
            node.first_copied_slot = node.first_copied_slot.max(second_lowest).min(node.slot_count);
            let (start, target, mut result) = (spare.cells.len(), core::mem::take(&mut node.parent), Ok(()));
            graph.apply_path(store, core::mem::replace(current, target), target, |writer, delta| {
                result = result.and_then(|()| writer.record_changes(delta, node.first_copied_slot, &mut spare.cells));
            });
            result?;
            store.merge_changes(&mut spare.cells, start)?;
            store.append_slot_copies(node.first_copied_slot..node.slot_count, &mut spare.cells)?;
            node.delta_end = spare.cells.len() as u32;
        }
        spare.ring_size = spare.nodes.len() as u32;
        *current = spare.ring_size - 1;
        core::mem::swap(graph, spare);
        Ok(())
    }
}
