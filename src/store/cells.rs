//! Arrays of cells, and the journal that can undo writes to them.

use super::records::{CELLS_PER_SLOT, Slot};
use crate::util::memory::{Buffer, Fallible};

/// The arrays of a store. Each grows independently, and reads as zero past its end.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Slots,
    Buckets,
    /// The model's counts and hyperparameters.
    Counters,
    /// A ring buffer with the analysis of each utterance in the window.
    Window,
}

const REGION_SHIFT: u32 = 30;

/// A cell's address, with its old value (in the journal) or with the XOR of its two values (in a delta).
pub(super) type Change = [u32; 2];

pub(super) fn encode_address(region: usize, index: u32) -> u32 {
    (region as u32) << REGION_SHIFT | index
}

pub(super) fn decode_address(address: u32) -> (usize, usize) {
    ((address >> REGION_SHIFT) as usize, (address & ((1 << REGION_SHIFT) - 1)) as usize)
}

#[derive(Debug)]
pub struct Store {
    pub(super) regions: [Buffer<u32>; 4],
    pub(super) journal: Buffer<Change>,
    /// Whether a full journal is cleared instead of grown.
    pub(super) is_irreversible: bool,
}

impl Store {
    pub fn cells(&self, region: Region) -> &[u32] {
        &self.regions[region as usize]
    }

    pub fn capacity(&self, region: Region) -> usize {
        self.regions[region as usize].limit()
    }

    pub fn read_cell(&self, region: Region, index: u32) -> u32 {
        self.cells(region).get(index as usize).copied().unwrap_or(0)
    }

    /// Replaces a cell's value by `update(value)`, and returns the old value.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn update_cell(&mut self, region: Region, index: u32, update: impl FnOnce(u32) -> u32) -> Fallible<u32> {
        loop {
            match self.regions[region as usize].get_mut(index as usize) {
                Some(cell) if self.journal.has_capacity(1) => {
                    let old = *cell;
                    self.journal.push([encode_address(region as usize, index), old])?;
                    *cell = update(old);
                    return Ok(old);
                }
                _ => self.reserve_write(region, index)?,
            }
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn write_cell(&mut self, region: Region, index: u32, value: u32) -> Fallible {
        self.update_cell(region, index, |_| value).map(drop)
    }

    /// Grows `region` to include `index`, and reserves journal entries for one slot.
    #[cold]
    #[inline(never)]
    fn reserve_write(&mut self, region: Region, index: u32) -> Fallible {
        if self.is_irreversible {
            self.commit();
        }
        self.journal.reserve(CELLS_PER_SLOT)?;
        if (index as usize) < self.cells(region).len() { Ok(()) } else { self.grow_region(region, index) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn overwrite_slot(&mut self, index: u32, contents: Slot) -> Fallible {
        let first = index * CELLS_PER_SLOT as u32;
        if !self.journal.has_capacity(CELLS_PER_SLOT) {
            self.reserve_write(Region::Slots, first)?;
        }
        let slot = &mut self.regions[Region::Slots as usize].as_chunks_mut().0[index as usize];
        let changes: [Change; CELLS_PER_SLOT] = core::array::from_fn(|cell| [first + cell as u32, slot[cell]]);
        self.journal.extend(&changes)?;
        *slot = contents;
        Ok(())
    }

    /// Grows `region` to include `index`. The new cells already read as zero, so this is not journalled.
    #[cold]
    pub(super) fn grow_region(&mut self, region: Region, index: u32) -> Fallible {
        let cells = &mut self.regions[region as usize];
        let length = index as usize + 1;
        cells.grow_to(length.next_multiple_of(256).min(cells.limit()).max(length), 0)
    }

    /// The argument with which [`roll_back`](Self::roll_back) restores the current state.
    pub fn savepoint(&self) -> usize {
        self.journal.len()
    }

    pub fn is_journal_half_full(&self) -> bool {
        self.journal.len() > self.journal.limit() / 2
    }

    pub fn commit(&mut self) {
        self.journal.clear();
    }

    pub fn roll_back(&mut self, savepoint: usize) {
        for &[address, old] in self.journal[savepoint..].iter().rev() {
            let (region, index) = decode_address(address);
            self.regions[region][index] = old;
        }
        self.journal.truncate(savepoint);
    }

    pub fn run_atomically<T>(&mut self, operation: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let savepoint = self.savepoint();
        operation(self).inspect_err(|_| self.roll_back(savepoint))
    }

    /// Runs `operation` without growing the journal, and commits. An operation that only removes records cannot fail.
    pub fn run_irreversibly<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> T {
        self.is_irreversible = true;
        let result = operation(self);
        self.is_irreversible = false;
        self.commit();
        result
    }
}
