//! A trie of words and their counts.

use crate::learner::{Unit, WordVisitor};
use crate::util::memory::{Buffer, Fallible};
use crate::util::table::Table;

/// A longer word is not stored.
pub const MAX_WORD_LENGTH: usize = 128;
/// The parent of a word's first symbol.
const ROOT: u32 = u32::MAX;

/// Token counts, keyed by parent and rank.
pub struct WordCounts(pub Table<u32>);

impl WordCounts {
    /// The nodes of the stored prefixes of `units`, shortest first.
    #[inline]
    pub fn iterate_prefixes(&self, units: &[Unit]) -> impl Iterator<Item = u32> {
        units.iter().scan(ROOT, |node, unit| self.0.find([*node, unit.symbol.into()]).inspect(|&child| *node = child))
    }

    /// Counts a token, and returns whether it is the first of its word.
    pub fn add_token(&mut self, word: &[Unit]) -> Fallible<bool> {
        if word.len() > MAX_WORD_LENGTH {
            return Ok(false);
        }
        let node = word.iter().try_fold(ROOT, |parent, unit| self.0.find_or_insert([parent, unit.symbol.into()]))?;
        self.0[node] = self.0[node].saturating_add(1);
        Ok(self.0[node] == 1)
    }

    /// Halves each count, rounding down, and removes the nodes that then lead to no word. `new_indices` is scratch space.
    pub fn halve_counts(&mut self, new_indices: &mut Buffer<u32>) -> Fallible {
        const REMOVED: u32 = u32::MAX;
        new_indices.reset(self.0.len(), REMOVED)?;
        // A parent precedes its children.
        for (node, &([parent, _], count)) in self.0.records().iter().enumerate().rev() {
            if count > 1 || new_indices[node] != REMOVED {
                new_indices[node] = 0;
                new_indices.get_mut(parent as usize).into_iter().for_each(|index| *index = 0);
            }
        }
        (0..).zip(new_indices.iter_mut().filter(|index| **index != REMOVED)).for_each(|(new, index)| *index = new);
        let mut is_kept = new_indices.iter().map(|&index| index != REMOVED);
        self.0.filter_map(|[parent, rank], count| {
            is_kept.next()?.then(|| ([new_indices.get(parent as usize).copied().unwrap_or(ROOT), rank], count / 2))
        });
        Ok(())
    }

    /// The ranks of the word that ends at `node`. `None` if it is too long, which only a damaged snapshot has.
    fn get_spelling(&self, mut node: u32) -> Option<heapless::Vec<u16, MAX_WORD_LENGTH>> {
        let mut ranks = heapless::Vec::new();
        while node != ROOT {
            let [parent, rank] = self.0.records().get(node as usize)?.0;
            ranks.push(rank as u16).ok()?;
            node = parent;
        }
        ranks.reverse();
        Some(ranks)
    }

    pub fn visit_words(&self, visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        let mut words = (0..self.0.len() as u32).filter(|&node| self.0[node] > 0);
        words.try_for_each(|node| visit(&self.get_spelling(node).unwrap_or_default(), self.0[node].into())).map(|()| 1)
    }

    #[cfg(feature = "snapshot")]
    pub fn load(&mut self, reader: &mut crate::persist::Reader<'_>, inventory: &crate::Inventory) -> crate::Result<()> {
        reader.read_table(&mut self.0, |[_, rank], _| (rank as usize) < inventory.ranked().len())?;
        let is_trie = (0..self.0.len() as u32).all(|node| {
            self.0.records()[node as usize].0[0].wrapping_add(1) <= node && self.get_spelling(node).is_some()
        });
        if is_trie { Ok(()) } else { Err(crate::persist::make_damage_error()) }
    }
}
