//! A string interner, whose ids are in insertion order.

use super::memory::{AllocError, Budget, Buffer, Fallible};
use crate::util::random::HASH_MULTIPLIER;
use hashbrown::HashTable;

/// An upper bound, on any platform, for the hash table while it grows.
const TABLE_BYTES_PER_NAME: u64 = 20;

#[derive(Debug, Default)]
pub struct Names {
    text: Buffer<u8>,
    ends: Buffer<u32>,
    index: HashTable<u32>,
}

/// FNV-1a, folded: names are short, and a seeded hasher would be global state.
fn hash_name(name: &[u8]) -> u64 {
    let sum = name.iter().fold(0xCBF2_9CE4_8422_2325_u64, |h, &b| (h ^ u64::from(b)).wrapping_mul(0x100_0000_01B3));
    (sum ^ sum >> 29).wrapping_mul(HASH_MULTIPLIER).rotate_left(26)
}

fn get_name_bytes<'a>(text: &'a [u8], ends: &[u32], id: u32) -> &'a [u8] {
    let start = id.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &text[start as usize..ends[id as usize] as usize]
}

/// One closure type, so that firmware has one copy of the table's growth.
fn create_hasher<'a>(text: &'a [u8], ends: &'a [u32]) -> impl Fn(&u32) -> u64 + Copy + 'a {
    move |&id| hash_name(get_name_bytes(text, ends, id))
}

impl Names {
    pub fn new(count: usize, bytes: u64, budget: &mut Budget) -> Fallible<Self> {
        budget.charge(count as u64 * TABLE_BYTES_PER_NAME)?;
        let (text, ends, mut index) = (budget.buffer_of_bytes(bytes)?, budget.buffer(count)?, HashTable::new());
        let capacity = if budget.preallocates() { count } else { 0 };
        index.try_reserve(capacity, create_hasher(&text, &ends)).map_err(|_| AllocError::Allocation)?;
        Ok(Self { text, ends, index })
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn limit(&self) -> usize {
        self.ends.limit()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let name = name.as_bytes();
        self.index.find(hash_name(name), |&id| get_name_bytes(&self.text, &self.ends, id) == name).copied()
    }

    pub fn get(&self, id: u32) -> &str {
        core::str::from_utf8(get_name_bytes(&self.text, &self.ends, id)).unwrap_or_default()
    }

    pub fn intern(&mut self, name: &str) -> Fallible<u32> {
        if let Some(id) = self.find(name) {
            return Ok(id);
        }
        self.ends.reserve(1)?;
        self.text.reserve(name.len())?;
        let rehash = create_hasher(&self.text, &self.ends);
        self.index.try_reserve(1, rehash).map_err(|_| AllocError::Allocation)?;
        let id = self.ends.len() as u32;
        self.index.insert_unique(hash_name(name.as_bytes()), id, rehash);
        self.text.extend(name.as_bytes())?;
        self.ends.push(self.text.len() as u32)?;
        Ok(id)
    }

    /// An upper bound on the memory of names that were collected outside a budget.
    pub fn budgeted_bytes(&self) -> u64 {
        2 * self.text.len() as u64 + self.len() as u64 * (8 + TABLE_BYTES_PER_NAME)
    }
}
