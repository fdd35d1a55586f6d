//! The baselines of acquisition research, with the conventions of wordseg (Bernard et al. 2020).
//!
//! PUDDLE evicts its rarest words at the memory limit. TP and DiBS answer a phrase whose counts do not fit, and report
//! it as skipped.

mod dibs;
mod pair_cache;
mod puddle;
mod random;
mod transitional;
mod word_counts;

use super::{Gap, Output, Setup, Unit, split_at_boundaries};
use crate::util::memory::Fallible;
use crate::util::table::Table;
pub use dibs::Dibs;
pub use puddle::Puddle;
pub use random::RandomCuts;
pub use transitional::Transitional;

const MAX_RECORDS: u64 = 1 << 28;

/// A table that takes `1 / divisor` of the remaining budget.
fn create_table<V: Copy + Default>(setup: &mut Setup<'_>, divisor: u64) -> Fallible<Table<V>> {
    let capacity = setup.budget.remaining_bytes() / divisor / Table::<V>::BYTES_PER_RECORD as u64;
    Table::new(capacity.min(MAX_RECORDS) as usize, setup.budget)
}

/// Writes the words of `units`. `is_boundary` is called for each gap in turn, with the index of the unit after it, and
/// decides the unknown ones.
#[inline(always)]
fn write_words(units: &[Unit], output: &mut Output<'_>, mut is_boundary: impl FnMut(usize) -> bool) {
    // The decisions are gathered as bits, because a branch on each one would often be mispredicted.
    for (start, chunk) in (1..).step_by(64).zip(units[1..].chunks(64)) {
        let mut cuts = 0_u64;
        for (offset, unit) in chunk.iter().enumerate() {
            let is_cut = (is_boundary(start + offset) & (unit.gap == Gap::Unknown)) | (unit.gap == Gap::Boundary);
            cuts |= u64::from(is_cut) << offset;
        }
        while cuts != 0 {
            output.push_word(start + cuts.trailing_zeros() as usize, None);
            cuts &= cuts - 1;
        }
    }
    output.push_word(units.len(), None);
}
