//! A dense cache of a value for each pair of the first ranks, which saves a hash lookup for each gap.

use crate::util::memory::{Budget, Buffer, Fallible};
use crate::util::table::Key;

/// Phone inventories have fewer symbols than this.
const ROW_LENGTH: usize = 128;

/// A cell that equals `V::default()` is empty, so that value is never cached.
pub struct PairCache<V>(Buffer<[V; ROW_LENGTH]>);

impl<V: Copy + Default + PartialEq> PairCache<V> {
    /// A cache that takes up to a sixteenth of `budget`.
    pub fn new(budget: &mut Budget) -> Fallible<Self> {
        let max_bytes = size_of::<[[V; ROW_LENGTH]; ROW_LENGTH]>() as u64;
        budget.buffer_of_bytes(max_bytes.min(budget.remaining_bytes() / 16)).map(Self)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn get_or_insert_with(&mut self, key: Key, compute_value: impl FnOnce() -> V) -> V {
        match self.0.get(key[0] as usize).and_then(|row| row.get(key[1] as usize)) {
            Some(&value) if value != V::default() => value,
            _ => self.insert_with(key, compute_value),
        }
    }

    #[inline(never)]
    fn insert_with(&mut self, key: Key, compute_value: impl FnOnce() -> V) -> V {
        let ([row, column], value) = (key.map(|rank| rank as usize), compute_value());
        // A row that cannot be allocated only costs time.
        if row < self.0.limit() && column < ROW_LENGTH && self.0.grow_to(row + 1, [V::default(); ROW_LENGTH]).is_ok() {
            self.0[row][column] = value;
        }
        value
    }
}
