//! Buffers that grow fallibly, each up to its allotment of one budget.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)] // So that a `Fallible<u32>` is two integers, which gives much smaller code.
pub enum AllocError {
    /// It has reached its limit. This happens at the same point on every platform.
    Limit,
    Allocation,
}

pub type Fallible<T = ()> = Result<T, AllocError>;

/// Converts [`AllocError::Limit`] to `None`, for work that may be skipped.
pub fn within_limit<T>(result: Fallible<T>) -> Fallible<Option<T>> {
    match result {
        Err(AllocError::Limit) => Ok(None),
        other => other.map(Some),
    }
}

/// Keeps every index within a `u32`, and a cell's address within 30 bits.
const MAX_ITEMS: usize = 1 << 30;

/// A buffer doubles until it exceeds its limit divided by this, and then grows to its limit. Reallocation needs the old
/// and the new block at once, so the budget reserves the same fraction.
const LAST_DOUBLING_DIVISOR: usize = 8;

/// The new capacity of a buffer that is too small for `required` items. It is not generic, so firmware has one copy.
#[inline(never)]
fn compute_next_capacity(required: usize, capacity: usize, limit: usize) -> Option<usize> {
    let doubled = required.max(capacity.saturating_mul(2)).max(8);
    let is_last = doubled > limit / LAST_DOUBLING_DIVISOR && limit < MAX_ITEMS;
    (required <= limit).then_some(if is_last { limit } else { doubled.min(limit) })
}

/// Divides the memory limit into fixed allotments, so that no sequence of calls can exceed it.
#[derive(Clone, Debug)]
pub struct Budget {
    remaining_bytes: u64,
    preallocate: bool,
}

impl Budget {
    pub fn new(bytes: u64, preallocate: bool) -> Self {
        // A small limit is preallocated, so that none of it is reserved for reallocation.
        let is_small = bytes <= 4 << 20;
        let remaining_bytes = if is_small { bytes } else { bytes - bytes / LAST_DOUBLING_DIVISOR as u64 };
        Self { remaining_bytes, preallocate: preallocate || is_small }
    }

    pub fn remaining_bytes(&self) -> u64 {
        self.remaining_bytes
    }

    pub fn preallocates(&self) -> bool {
        self.preallocate
    }

    pub fn charge(&mut self, bytes: u64) -> Fallible {
        self.remaining_bytes = self.remaining_bytes.checked_sub(bytes).ok_or(AllocError::Limit)?;
        Ok(())
    }

    pub fn split(&mut self, bytes: u64) -> Fallible<Self> {
        self.charge(bytes)?;
        Ok(Self { remaining_bytes: bytes, preallocate: self.preallocate })
    }

    /// A buffer for up to `items`. `T` must have the same size on every platform: no pointers, no `usize`.
    #[inline(never)]
    pub fn buffer<T>(&mut self, items: usize) -> Fallible<Buffer<T>> {
        let limit = items.min(MAX_ITEMS);
        self.charge(limit as u64 * size_of::<T>() as u64)?;
        let mut buffer = Buffer { items: Vec::new(), limit };
        if self.preallocate {
            buffer.reserve_exact(limit)?;
        }
        Ok(buffer)
    }

    pub fn buffer_of_bytes<T>(&mut self, bytes: u64) -> Fallible<Buffer<T>> {
        self.buffer((bytes / size_of::<T>() as u64).min(MAX_ITEMS as u64) as usize)
    }
}

/// A vector whose growth can fail, and stops at a limit.
#[derive(Debug)]
pub struct Buffer<T> {
    items: Vec<T>,
    limit: usize,
}

/// A buffer outside any budget: for initialization, and for results that the caller owns.
impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { items: Vec::new(), limit: MAX_ITEMS }
    }
}

impl<T> Buffer<T> {
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn has_capacity(&self, additional: usize) -> bool {
        additional <= self.items.capacity() - self.items.len()
    }

    pub fn reserve(&mut self, additional: usize) -> Fallible {
        if self.has_capacity(additional) { Ok(()) } else { self.grow(additional) }
    }

    pub fn reserve_exact(&mut self, additional: usize) -> Fallible {
        self.items.try_reserve_exact(additional).map_err(|_| AllocError::Allocation)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, additional: usize) -> Fallible {
        let length = self.items.len();
        let capacity = compute_next_capacity(length.saturating_add(additional), self.items.capacity(), self.limit)
            .ok_or(AllocError::Limit)?;
        self.reserve_exact(capacity - length)
    }

    pub fn push(&mut self, item: T) -> Fallible {
        self.reserve(1)?;
        self.items.push(item);
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }

    pub fn retain(&mut self, predicate: impl FnMut(&T) -> bool) {
        self.items.retain(predicate);
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }

    /// Collects into a buffer outside any budget.
    pub fn collect(items: impl IntoIterator<Item = T>) -> Fallible<Self> {
        let mut buffer = Self::default();
        let mut items = items.into_iter();
        buffer.reserve_exact(items.size_hint().0)?;
        items.try_for_each(|item| buffer.push(item))?;
        Ok(buffer)
    }
}

impl<T: Copy> Buffer<T> {
    pub fn extend(&mut self, items: &[T]) -> Fallible {
        self.reserve(items.len())?;
        self.items.extend_from_slice(items);
        Ok(())
    }

    pub fn grow_to(&mut self, length: usize, value: T) -> Fallible {
        if length > self.items.len() {
            self.reserve(length - self.items.len())?;
            self.items.resize(length, value);
        }
        Ok(())
    }

    pub fn reset(&mut self, length: usize, value: T) -> Fallible {
        self.items.clear();
        self.grow_to(length, value)
    }

    /// `length` copies of `value`, outside any budget.
    pub fn filled(length: usize, value: T) -> Fallible<Self> {
        Self::collect(core::iter::repeat_n(value, length))
    }

    /// The distinct items, sorted, outside any budget.
    pub fn collect_distinct(items: impl IntoIterator<Item = T>) -> Fallible<Self>
    where
        T: Ord,
    {
        let mut all = Self::collect(items)?;
        all.sort_unstable();
        Self::collect(all.chunk_by(T::eq).map(|same| same[0]))
    }

    /// A copy whose limit is its length, charged to `budget`.
    pub fn copy_into_budget(&self, budget: &mut Budget) -> Fallible<Self> {
        let mut copy = budget.buffer(self.len())?;
        copy.extend(self)?;
        Ok(copy)
    }

    pub fn drop_front(&mut self, count: usize) {
        self.items.drain(..count);
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
