//! Deltas between two states of a store, which is how particles are represented.
//!
//! A delta starts with XOR changes, which are their own inverse. Then come full copies of the highest slots. A new slot
//! differs in nearly every cell, and is ignored once it is past the slot count, so a copy is applied but never undone.

use super::cells::{Change, Region, Store, decode_address, encode_address};
use super::records::{CELLS_PER_SLOT, HEADER, Header};
use crate::util::memory::{Buffer, Fallible};
use core::ops::Range;

const SLOT_COUNT_ADDRESS: u32 = HEADER.index() * CELLS_PER_SLOT as u32 + Header::SLOT_COUNT.0 as u32;
/// The totals, which one step writes many times, are among this many cells at the start of each region.
const HOT_CELLS: usize = 16;

pub fn to_cell_range(slots: Range<u32>) -> Range<usize> {
    slots.start as usize * CELLS_PER_SLOT..slots.end as usize * CELLS_PER_SLOT
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Delta<'a> {
    changes: &'a [Change],
    first_copied_slot: u32,
    copied_cells: &'a [u32],
}

impl<'a> Delta<'a> {
    /// Parses `cells`, which end with the contents of `copied_slots`.
    pub fn new(cells: &'a [u32], copied_slots: Range<u32>) -> Self {
        let first_copied_slot = copied_slots.start;
        let (changes, copied_cells) = cells.split_at(cells.len() - to_cell_range(copied_slots).len());
        Self { changes: changes.as_chunks().0, first_copied_slot, copied_cells }
    }

    pub fn to_inverse(self) -> Self {
        Self { copied_cells: &[], ..self }
    }
}

/// Applies deltas to a store, bypassing the journal.
pub struct DeltaWriter<'a>([&'a mut [u32]; 4]);

impl<'a> DeltaWriter<'a> {
    fn new(regions: &'a mut [Buffer<u32>; 4]) -> Self {
        Self(regions.each_mut().map(|cells| &mut **cells))
    }

    fn cell_mut(&mut self, address: u32) -> &mut u32 {
        let (region, index) = decode_address(address);
        &mut self.0[region][index]
    }

    fn apply_changes(&mut self, changes: &[Change]) {
        changes.iter().for_each(|&[address, bits]| *self.cell_mut(address) ^= bits);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn apply_delta(&mut self, Delta { changes, first_copied_slot, copied_cells }: Delta<'_>) {
        self.apply_changes(changes);
        if !copied_cells.is_empty() {
            let target = &mut self.0[Region::Slots as usize][first_copied_slot as usize * CELLS_PER_SLOT..];
            target[..copied_cells.len()].copy_from_slice(copied_cells);
        }
    }

    /// Appends to `output` the XOR changes that applying `delta` would make, except in slots from `slot_limit` on.
    pub fn record_changes(&self, delta: Delta<'_>, slot_limit: u32, output: &mut Buffer<u32>) -> Fallible {
        let (slots, start) = (&*self.0[Region::Slots as usize], output.len());
        let excluded = slot_limit as usize * CELLS_PER_SLOT..slots.len();
        output.extend(delta.changes.as_flattened())?;
        // A branch-free filter, as the outcome is unpredictable.
        let (changes, mut kept_count): (&mut [Change], _) = (output[start..].as_chunks_mut().0, 0);
        for index in 0..changes.len() {
            let change = changes[index];
            changes[kept_count] = change;
            kept_count += usize::from(!excluded.contains(&(change[0] as usize)));
        }
        output.truncate(start + 2 * kept_count);
        for (address, new) in to_cell_range(delta.first_copied_slot..slot_limit).zip(delta.copied_cells) {
            if slots[address] != *new {
                output.extend(&[address as u32, slots[address] ^ new])?;
            }
        }
        Ok(())
    }

    /// Deltas do not contain the slot count, so the last step is to set it.
    pub fn finish(mut self, slot_count: u32) {
        *self.cell_mut(SLOT_COUNT_ADDRESS) = slot_count;
    }
}

impl Store {
    pub fn delta_writer(&mut self) -> DeltaWriter<'_> {
        DeltaWriter::new(&mut self.regions)
    }

    /// Rolls back the whole journal, and appends the XOR changes that redo it to `output`. Returns the added slots.
    pub fn roll_back_into_delta(&mut self, output: &mut Buffer<u32>) -> Fallible<Range<u32>> {
        let slot_count = self.slot_count();
        let first_change = self.journal.iter().find(|change| change[0] == SLOT_COUNT_ADDRESS);
        let added_slots = first_change.map_or(slot_count, |change| change[1])..slot_count;
        let added_cells = to_cell_range(added_slots.clone());
        // The output is built in place at the end of the journal, behind the entry being read.
        let (mut first_kept, journal) = (self.journal.len(), &mut *self.journal);
        let (mut writer, mut hot_values, mut hot_mask) =
            (DeltaWriter::new(&mut self.regions), [0; 4 * HOT_CELLS], 0_u64);
        let mut undo = |journal: &mut [Change], [address, old]: Change| {
            let bits = core::mem::replace(writer.cell_mut(address), old) ^ old;
            journal[first_kept - 1] = [address, bits];
            first_kept -= usize::from(bits != 0 && address != SLOT_COUNT_ADDRESS);
        };
        for entry in (0..journal.len()).rev() {
            let (change, (region, index)) = (journal[entry], decode_address(journal[entry][0]));
            if index < HOT_CELLS {
                hot_values[region * HOT_CELLS + index] = change[1];
                hot_mask |= 1 << (region * HOT_CELLS + index);
            } else if (change[0] as usize).wrapping_sub(added_cells.start) >= added_cells.len() {
                undo(journal, change);
            }
        }
        while hot_mask != 0 {
            let bit = hot_mask.trailing_zeros() as usize;
            undo(journal, [encode_address(bit / HOT_CELLS, (bit % HOT_CELLS) as u32), hot_values[bit]]);
            hot_mask &= hot_mask - 1;
        }
        let result = output.extend(journal[first_kept..].as_flattened());
        self.journal.clear();
        result.map(|()| added_slots)
    }

    /// Completes the delta in `output` with the current contents of `slots`.
    pub fn append_slot_copies(&self, slots: Range<u32>, output: &mut Buffer<u32>) -> Fallible {
        output.extend(&self.cells(Region::Slots)[to_cell_range(slots)])
    }

    /// Merges the XOR changes in `cells[start..]`, so that each address occurs at most once.
    /// It accumulates them in the store's own cells, whose values it saves in the journal meanwhile.
    pub fn merge_changes(&mut self, cells: &mut Buffer<u32>, start: usize) -> Fallible {
        let changes: &mut [Change] = cells[start..].as_chunks_mut().0;
        self.journal.grow_to(changes.len(), [0; 2])?;
        let (mut writer, mut length) = (DeltaWriter::new(&mut self.regions), 0);
        for (saved, &[address, _]) in self.journal.iter_mut().zip(&*changes) {
            *saved = [address, *writer.cell_mut(address)];
        }
        writer.apply_changes(changes);
        for &[address, old] in self.journal.iter() {
            let bits = core::mem::replace(writer.cell_mut(address), old) ^ old;
            changes[length] = [address, bits];
            length += usize::from(bits != 0);
        }
        self.journal.clear();
        cells.truncate(start + 2 * length);
        Ok(())
    }

    /// The current value of each cell that `delta` XORs, or `None` where the address is out of range.
    pub fn read_changed_cells(&self, delta: Delta<'_>) -> impl Iterator<Item = Option<u32>> {
        let addresses = delta.changes.iter().map(|change| decode_address(change[0]));
        addresses.map(|(region, index)| self.regions[region].get(index).copied())
    }
}
