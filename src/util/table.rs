//! A budgeted map from a pair of indices to a value. Records stay in insertion order, so no result depends on a hash.

use super::memory::{AllocError, Budget, Buffer, Fallible};
use super::random::HASH_MULTIPLIER;
use core::ops::{Index, IndexMut};
use hashbrown::HashTable;

/// The most that the hash index takes for each record, on any platform, while it grows.
const INDEX_BYTES_PER_RECORD: usize = 20;

pub type Key = [u32; 2];

/// The default table is outside any budget.
#[derive(Default)]
pub struct Table<V> {
    records: Buffer<(Key, V)>,
    indices: HashTable<u32>,
}

fn hash_key([first, second]: Key) -> u64 {
    (u64::from(first) << 32 | u64::from(second)).wrapping_mul(HASH_MULTIPLIER).rotate_left(26)
}

impl<V: Copy + Default> Table<V> {
    pub const BYTES_PER_RECORD: usize = size_of::<(Key, V)>() + INDEX_BYTES_PER_RECORD;

    pub fn new(capacity: usize, budget: &mut Budget) -> Fallible<Self> {
        budget.charge((capacity * INDEX_BYTES_PER_RECORD) as u64)?;
        let mut table = Self { records: budget.buffer(capacity)?, indices: HashTable::new() };
        table.reserve(if budget.preallocates() { capacity } else { 0 })?;
        Ok(table)
    }

    pub fn records(&self) -> &[(Key, V)] {
        &self.records
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn capacity(&self) -> usize {
        self.records.limit()
    }

    pub fn count_free(&self) -> usize {
        self.capacity() - self.len()
    }

    /// Allocates for `count` more records, or for as many as the capacity allows.
    pub fn reserve(&mut self, count: usize) -> Fallible {
        let count = count.min(self.count_free());
        self.records.reserve(count)?;
        let rehash = |&index: &u32| hash_key(self.records[index as usize].0);
        self.indices.try_reserve(count, rehash).map_err(|_| AllocError::Allocation)
    }

    pub fn find(&self, key: Key) -> Option<u32> {
        self.indices.find(hash_key(key), |&index| self.records[index as usize].0 == key).copied()
    }

    /// The index of the record for `key`, which is added with a default value if it is new.
    pub fn find_or_insert(&mut self, key: Key) -> Fallible<u32> {
        if let Some(index) = self.find(key) {
            return Ok(index);
        }
        self.reserve(1)?;
        self.records.push((key, V::default()))?;
        let index = self.len() as u32 - 1;
        self.indices.insert_unique(hash_key(key), index, |&index| hash_key(self.records[index as usize].0));
        Ok(index)
    }

    /// Replaces each record by what `update` returns, in order, and removes it for `None`. Keys must stay distinct.
    #[cfg(any(feature = "identity", feature = "baselines"))]
    pub fn filter_map(&mut self, mut update: impl FnMut(Key, V) -> Option<(Key, V)>) {
        self.indices.clear();
        let mut length = 0;
        for index in 0..self.len() {
            if let Some(record) = update(self.records[index].0, self.records[index].1) {
                self.records[length] = record;
                let rehash = |&index: &u32| hash_key(self.records[index as usize].0);
                self.indices.insert_unique(hash_key(record.0), length as u32, rehash);
                length += 1;
            }
        }
        self.records.truncate(length);
    }
}

impl<V> Index<u32> for Table<V> {
    type Output = V;

    fn index(&self, index: u32) -> &V {
        &self.records[index as usize].1
    }
}

impl<V> IndexMut<u32> for Table<V> {
    fn index_mut(&mut self, index: u32) -> &mut V {
        &mut self.records[index as usize].1
    }
}
