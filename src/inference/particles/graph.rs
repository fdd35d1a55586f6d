//! The graph of deltas between states: a ring, with a tree under each of its nodes.

use crate::store::Store;
use crate::store::delta::{Delta, DeltaWriter};
use crate::util::Buffer;

/// A state of the store, with the delta from its parent or from its predecessor in the ring.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct GraphNode {
    /// The weight of each copy. The sum over all particles is 1.
    pub weight: f64,
    /// The number of particles in this state, which is zero except in a leaf.
    pub copy_count: u32,
    /// Always an earlier node. Unused in the ring.
    pub(super) parent: u32,
    /// The end of its delta in the graph's `cells`, which starts at the previous node's end.
    pub(super) delta_end: u32,
    /// Its delta has copies of the slots from this one up to `slot_count`.
    pub(super) first_copied_slot: u32,
    pub(super) slot_count: u32,
    /// The child to which the current traversal descends.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    pub(super) next_child: u32,
}

pub struct DeltaGraph {
    /// The ring, and then each generation in the ring's order. So a pass over all particles goes round the ring once,
    /// and traverses each tree edge twice.
    pub nodes: Buffer<GraphNode>,
    pub cells: Buffer<u32>,
    pub ring_size: u32,
}

impl DeltaGraph {
    pub(super) fn get_cells(&self, node: u32) -> &[u32] {
        let start = (node as usize).checked_sub(1).map_or(0, |previous| self.nodes[previous].delta_end);
        &self.cells[start as usize..self.nodes[node as usize].delta_end as usize]
    }

    pub(super) fn get_delta(&self, node: u32) -> Delta<'_> {
        let GraphNode { first_copied_slot, slot_count, .. } = self.nodes[node as usize];
        Delta::new(self.get_cells(node), first_copied_slot..slot_count)
    }

    /// Calls `visit` with each node whose delta is on the path from `current` to `target`, and whether it is inverted.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn visit_path(&mut self, mut current: u32, target: u32, mut visit: impl FnMut(&Self, u32, bool)) {
        let mut ancestor = target;
        while current != ancestor && current.max(ancestor) >= self.ring_size {
            if current > ancestor {
                visit(self, current, true);
                current = self.nodes[current as usize].parent;
            } else {
                let parent = self.nodes[ancestor as usize].parent;
                (self.nodes[parent as usize].next_child, ancestor) = (ancestor, parent);
            }
        }
        while current != target {
            current = match current == ancestor || current >= self.ring_size {
                true => self.nodes[current as usize].next_child,
                false if current + 1 == self.ring_size => 0,
                false => current + 1,
            };
            visit(self, current, false);
        }
    }

    /// Changes `store` from state `current` to state `target`. `inspect` gets each delta before it is applied.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn apply_path(
        &mut self,
        store: &mut Store,
        current: u32,
        target: u32,
        mut inspect: impl FnMut(&DeltaWriter<'_>, Delta<'_>),
    ) {
        let mut writer = store.delta_writer();
        self.visit_path(current, target, |graph, node, is_inverted| {
            let delta = if is_inverted { graph.get_delta(node).to_inverse() } else { graph.get_delta(node) };
            inspect(&writer, delta);
            writer.apply_delta(delta);
        });
        writer.finish(self.nodes[target as usize].slot_count);
    }
}
