//! Validates a delta graph that was loaded from a file.

use super::graph::DeltaGraph;
use super::states::ParticleStates;
use crate::store::audit::{AuditResult, ensure};
use crate::store::delta::to_cell_range;
use crate::store::records::{CELLS_PER_SLOT, FIRST_SLOT};
use crate::store::{Region, Store};

const INVALID: &str = "the particles' delta graph is invalid";

impl DeltaGraph {
    fn read_changed_cells(&self, store: &Store, node_count: u32) -> impl Iterator<Item = Option<u32>> {
        (0..node_count).flat_map(|node| store.read_changed_cells(self.get_delta(node)))
    }
}

impl ParticleStates {
    /// Checks that the graph has `particle_count` particles, and that every path to a node gives the same state.
    pub fn audit(&mut self, store: &mut Store) -> AuditResult {
        let (graph @ &DeltaGraph { ref nodes, ref cells, ring_size }, start) = (&self.graph, self.current);
        ensure((1..=nodes.len()).contains(&(ring_size as usize)), INVALID)?;
        ensure(nodes.len() + self.particle_count as usize <= nodes.limit(), INVALID)?;
        ensure(nodes.is_sorted_by_key(|node| node.delta_end), INVALID)?;
        ensure(nodes[nodes.len() - 1].delta_end as usize == cells.len(), INVALID)?;
        ensure(nodes.get(start as usize).is_some_and(|node| node.copy_count > 0), INVALID)?;
        // Each slot above those of the saved store must be copied in some delta.
        let max_slots =
            ((store.cells(Region::Slots).len() + cells.len()) / CELLS_PER_SLOT).min(store.slot_capacity() as usize);
        let (mut copy_count, mut weight) = (0, 0.0);
        for (index, node) in (0..).zip(nodes.iter()) {
            let is_connected = match index < ring_size {
                true => node.first_copied_slot <= nodes[((index + ring_size - 1) % ring_size) as usize].slot_count,
                false => nodes[..index as usize]
                    .get(node.parent as usize)
                    .is_some_and(|parent| (parent.slot_count, parent.copy_count) == (node.first_copied_slot, 0)),
            };
            let is_in_range = (FIRST_SLOT..=node.slot_count).contains(&node.first_copied_slot)
                && node.slot_count as usize <= max_slots;
            ensure(is_connected && (is_in_range || (nodes.len(), node.slot_count) == (1, 0)), INVALID)?;
            let copied_cells = to_cell_range(node.first_copied_slot..node.slot_count);
            ensure(copied_cells.len() <= graph.get_cells(index).len(), INVALID)?;
            ensure(node.weight.is_finite() && (node.copy_count == 0 || node.weight > 0.0), INVALID)?;
            store.reserve_slots(node.slot_count)?;
            copy_count += u64::from(node.copy_count);
            weight += node.weight * f64::from(node.copy_count);
        }
        ensure(graph.read_changed_cells(store, nodes.len() as u32).all(|cell| cell.is_some()), INVALID)?;
        let is_normalized = copy_count == u64::from(self.particle_count) && (weight - 1.0).abs() < 1e-6;
        ensure(is_normalized, "the particles' weights do not sum to 1")?;
        if nodes.len() > 1 {
            store.delta_writer().finish(nodes[start as usize].slot_count);
            // After one cycle, each copied cell has the same values in every cycle. The other cells must return too.
            [0, ring_size - 1, 0].into_iter().for_each(|node| _ = self.switch_to(store, node));
            let before = &mut self.spare.cells;
            before.clear();
            self.graph.read_changed_cells(store, ring_size).flatten().try_for_each(|cell| before.push(cell))?;
            [ring_size - 1, 0].into_iter().for_each(|node| _ = self.switch_to(store, node));
            let after = self.graph.read_changed_cells(store, ring_size).flatten();
            ensure(after.eq(self.spare.cells.iter().copied()), INVALID)?;
            self.switch_to(store, start);
        }
        Ok(())
    }
}
