//! What a learner is created from.

use crate::config::{Config, Settings};
use crate::inventory::Inventory;
use crate::util::{Budget, Fallible};

/// The segmenter's own buffers for each symbol of the longest phrase: its unit, word, probability and live symbol.
const SEGMENTER_BYTES_PER_SYMBOL: u64 = 30;
const MAX_DEFAULT_LENGTH: u64 = 1 << 20;

pub struct Setup<'a> {
    /// The validated options. A learner inserts each default that it uses, so that a snapshot records it.
    pub config: &'a mut Config,
    pub settings: Settings,
    pub inventory: &'a mut Inventory,
    /// What remains of the memory limit. The learner may take all of it, after `reserve_max_length`.
    pub budget: &'a mut Budget,
    pub max_length: Option<usize>,
}

impl Setup<'_> {
    /// Returns the maximum length of an input, and charges the budget for the segmenter's buffers of that length.
    ///
    /// The default length is what fits in a share of the budget, if the learner needs `bytes_per_symbol` too.
    pub fn reserve_max_length(&mut self, bytes_per_symbol: usize) -> Fallible<usize> {
        if let Some(max_length) = self.max_length {
            return Ok(max_length);
        }
        let share = self.budget.remaining_bytes() / if self.settings.memory_limit <= 4 << 20 { 6 } else { 3 };
        let default = (share / (bytes_per_symbol as u64 + SEGMENTER_BYTES_PER_SYMBOL)).clamp(16, MAX_DEFAULT_LENGTH);
        let max_length = *self.config.max_utterance.get_or_insert(default as u32);
        self.budget.charge(u64::from(max_length) * SEGMENTER_BYTES_PER_SYMBOL)?;
        Ok(*self.max_length.insert(max_length as usize))
    }
}
