//! A hash index that finds a record by its owner and its key.
//!
//! It uses linear hashing: each new key splits a few buckets. A full rehash would stall a live stream, and make the
//! delta between two particles large.

use super::cells::{Region, Store};
use super::records::{HEADER, Header, Id, Record, Slot, Untyped};
use crate::util::memory::Fallible;
use crate::util::random::HASH_MULTIPLIER;
use core::hint::select_unpredictable;

const BUCKETS_PER_KEY: u32 = 4;

fn hash_key(owner: u32, key: u32) -> u32 {
    ((u64::from(owner) << 32 | u64::from(key)).wrapping_mul(HASH_MULTIPLIER) >> 32) as u32
}

/// One less than the smallest power of two that is at least `bucket_count` and at least 2.
fn compute_mask(bucket_count: u32) -> u32 {
    u32::MAX >> ((bucket_count - 1) | 1).leading_zeros()
}

fn select_bucket(owner: u32, key: u32, bucket_count: u32, mask: u32) -> u32 {
    let bucket = hash_key(owner, key) & mask;
    select_unpredictable(bucket < bucket_count, bucket, bucket & (mask >> 1))
}

/// A read-only view of the records and their index, for inner loops.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    pub(super) slots: &'a [Slot],
    buckets: &'a [u32],
    mask: u32,
}

impl<'a> Index<'a> {
    pub fn get<R: Copy>(&self, id: Id<R>) -> Record<'a, R> {
        Record { id, cells: &self.slots[id.index() as usize] }
    }

    /// Drops the slots from `slot_count` on, whose contents are stale.
    pub fn truncate(self, slot_count: u32) -> Self {
        Self { slots: &self.slots[..slot_count as usize], ..self }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn get_bucket_head(&self, owner: u32, key: u32) -> Id<Untyped> {
        Id::new(self.buckets[select_bucket(owner, key, self.buckets.len() as u32, self.mask) as usize])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn search_chain(&self, mut id: Id<Untyped>, owner: u32, key: u32) -> Option<Record<'a, Untyped>> {
        while !id.is_nil() {
            let record = self.get(id);
            if (record.owner() == owner) & (record.key() == key) {
                return Some(record);
            }
            id = record.next();
        }
        None
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn find_key(&self, owner: u32, key: u32) -> Id<Untyped> {
        self.search_chain(self.get_bucket_head(owner, key), owner, key).map_or(Id::NIL, |record| record.id)
    }
}

impl Store {
    pub fn initialize_index(&mut self, key_count: u32) -> Fallible {
        self.set_bucket_count(key_count.min(self.slot_capacity() / BUCKETS_PER_KEY) * BUCKETS_PER_KEY)
    }

    fn set_bucket_count(&mut self, bucket_count: u32) -> Fallible {
        self.grow_region(Region::Buckets, bucket_count - 1)?;
        self.set(HEADER, Header::BUCKET_COUNT, bucket_count)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn index(&self) -> Index<'_> {
        let bucket_count = self.get(HEADER).bucket_count();
        let buckets = &self.cells(Region::Buckets)[..bucket_count as usize];
        Index { slots: self.slots(), buckets, mask: compute_mask(bucket_count) }
    }

    fn find_bucket(&self, id: Id<Untyped>) -> u32 {
        let (record, bucket_count) = (self.get(id), self.get(HEADER).bucket_count());
        select_bucket(record.owner(), record.key(), bucket_count, compute_mask(bucket_count))
    }

    /// Adds a record to the index. Its `next` field must be nil.
    pub(super) fn insert_key(&mut self, id: Id<Untyped>) -> Fallible {
        let key_count = self.add(HEADER, Header::INDEXED_COUNT, 1)?;
        let old_count = self.get(HEADER).bucket_count();
        let new_count = old_count + BUCKETS_PER_KEY;
        if key_count * BUCKETS_PER_KEY > old_count && new_count as usize <= self.capacity(Region::Buckets) {
            self.set_bucket_count(new_count)?;
            (old_count..new_count).try_for_each(|bucket| self.split_bucket(bucket))?;
        }
        let next = Id::new(self.update_cell(Region::Buckets, self.find_bucket(id), |_| id.index())?);
        if next.is_nil() { Ok(()) } else { self.set(id, Untyped::NEXT, next) }
    }

    /// Removes from the index a record that is about to be freed.
    pub(super) fn remove_key(&mut self, id: Id<Untyped>) -> Fallible {
        let bucket = self.find_bucket(id);
        let (mut previous, mut current) = (Id::NIL, Id::new(self.read_cell(Region::Buckets, bucket)));
        while current != id && !current.is_nil() {
            (previous, current) = (current, self.get(current).next());
        }
        self.set_successor(bucket, previous, self.get(id).next())?;
        self.add(HEADER, Header::INDEXED_COUNT, -1).map(drop)
    }

    /// Moves the keys that hash to `new_bucket` out of the bucket that held them until it existed.
    fn split_bucket(&mut self, new_bucket: u32) -> Fallible {
        let mask = compute_mask(new_bucket + 1);
        let old_bucket = new_bucket & (mask >> 1);
        let (mut previous, mut id) = (Id::NIL, Id::<Untyped>::new(self.read_cell(Region::Buckets, old_bucket)));
        while !id.is_nil() {
            let record = self.get(id);
            let next = record.next();
            if hash_key(record.owner(), record.key()) & mask == new_bucket {
                self.set_successor(old_bucket, previous, next)?;
                self.set(id, Untyped::NEXT, Id::new(self.read_cell(Region::Buckets, new_bucket)))?;
                self.write_cell(Region::Buckets, new_bucket, id.index())?;
            } else {
                previous = id;
            }
            id = next;
        }
        Ok(())
    }

    fn set_successor(&mut self, bucket: u32, previous: Id<Untyped>, next: Id<Untyped>) -> Fallible {
        match previous.is_nil() {
            true => self.write_cell(Region::Buckets, bucket, next.index()),
            false => self.set(previous, Untyped::NEXT, next),
        }
    }
}
