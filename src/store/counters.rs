//! A model's counts, and its hyperparameters, which take two counters each.

use super::cells::{Region, Store};
use crate::util::Fallible;

/// Decodes an `f64` from two cells. The low half comes first, so a little-endian processor needs one load.
fn decode_f64(low: u32, high: u32) -> f64 {
    f64::from_bits(u64::from(high) << 32 | u64::from(low))
}

/// A block of `N` counters, behind one bounds check.
#[derive(Clone, Copy)]
pub struct Counters<'a, const N: usize>(&'a [u32; N]);

impl<'a, const N: usize> Counters<'a, N> {
    pub fn new(store: &'a Store, block: usize) -> Self {
        Self(store.cells(Region::Counters).as_chunks().0.get(block).unwrap_or(&[0; N]))
    }

    pub fn get(self, offset: u32) -> u32 {
        self.0[offset as usize]
    }

    pub fn get_pair(self, offset: u32) -> [u32; 2] {
        [self.get(offset), self.get(offset + 1)]
    }

    pub fn get_f64(self, offset: u32) -> f64 {
        decode_f64(self.get(offset), self.get(offset + 1))
    }
}

impl Store {
    pub fn get_counter(&self, counter: u32) -> u32 {
        self.read_cell(Region::Counters, counter)
    }

    /// Returns the count before the increment.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn increment_counter(&mut self, counter: u32, amount: u32) -> Fallible<u32> {
        self.update_cell(Region::Counters, counter, |count| count.saturating_add(amount))
    }

    /// Returns the count after the decrement.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn decrement_counter(&mut self, counter: u32, amount: u32) -> Fallible<u32> {
        Ok(self.update_cell(Region::Counters, counter, |count| count.saturating_sub(amount))?.saturating_sub(amount))
    }

    pub fn get_f64(&self, counter: u32) -> f64 {
        decode_f64(self.get_counter(counter), self.get_counter(counter + 1))
    }

    pub fn set_f64(&mut self, counter: u32, value: f64) -> Fallible {
        self.write_cell(Region::Counters, counter, value.to_bits() as u32)?;
        self.write_cell(Region::Counters, counter + 1, (value.to_bits() >> 32) as u32)
    }
}
