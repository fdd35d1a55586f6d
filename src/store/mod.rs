//! A model's learned state, in one journalled [`Store`] of `u32` cells.
//!
//! Every write is journalled, so one list of changed cells serves to reject a move, to undo a failed call and to
//! describe the delta between two particles.

#![cfg_attr(not(all(feature = "grammar", feature = "research", feature = "snapshot")), allow(unused))]

pub mod audit;
mod cells;
mod counters;
pub mod delta;
mod index;
pub mod list;
pub mod pairs;
pub mod records;
pub mod restaurant;
mod slots;
pub mod trie;
pub mod yields;

use crate::util::memory::{AllocError, Budget, Fallible};
pub use cells::{Region, Store};
pub use counters::Counters;
pub use index::Index;
use records::{CELLS_PER_SLOT, FIRST_SLOT};
pub use records::{Dish, HEADER, Header, Id, List, Node, Pair, ROOT, Record, Table, Yield};
pub use trie::{MAX_WORD_LENGTH, RootCache};

const MIN_SLOTS: usize = 64;

impl Store {
    /// Creates a store that takes all of `budget`. The journal gets at least `journal_bytes`, up to half of the budget.
    pub fn new(mut budget: Budget, counter_count: usize, window_size: usize, journal_bytes: u64) -> Fallible<Self> {
        let counters = budget.buffer(counter_count)?;
        let bytes = budget.remaining_bytes();
        let min_journal_bytes = bytes / if bytes < 4 << 20 { 10 } else { 4 };
        let journal = budget.buffer_of_bytes(journal_bytes.clamp(min_journal_bytes, bytes / 2))?;
        let window = budget.buffer(window_size)?;
        // The index may need one bucket per slot.
        let slot_capacity = (budget.remaining_bytes() / (4 * (CELLS_PER_SLOT + 1)) as u64).min(1 << 27) as usize;
        if slot_capacity < MIN_SLOTS {
            return Err(AllocError::Limit);
        }
        let regions = [budget.buffer(slot_capacity * CELLS_PER_SLOT)?, budget.buffer(slot_capacity)?, counters, window];
        let mut store = Self { regions, journal, is_irreversible: false };
        store.reserve_slots(FIRST_SLOT + 1)?;
        store.initialize_index(1)?;
        store.set(HEADER, Header::SLOT_COUNT, FIRST_SLOT)?;
        store.commit();
        Ok(store)
    }

    /// The cells of each region, without the slots past [`slot_count`](Self::slot_count).
    pub fn regions(&self) -> [&[u32]; 4] {
        let [slots, buckets, counters, window] = &self.regions;
        [&slots[..self.slot_count() as usize * CELLS_PER_SLOT], buckets, counters, window]
    }

    /// For loading a snapshot. The store must then pass an [audit] before any other use.
    pub fn regions_mut(&mut self) -> &mut [crate::util::memory::Buffer<u32>; 4] {
        &mut self.regions
    }
}
