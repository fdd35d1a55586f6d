//! The word ids of a handle's last answer. They are kept beside the answer because `segue_word` cannot grow.

use segue::{Result, Word};

/// The id of a word that has none: a call that does not learn met an unseen word.
#[cfg(feature = "identity")]
pub const SEGUE_NO_WORD_ID: u32 = 0xFFFF_FFFF;

/// `None` until the host asks for ids, so that other hosts pay no allocation.
#[derive(Default)]
pub(crate) struct WordIdLog(#[cfg(feature = "identity")] pub(crate) Option<alloc::vec::Vec<u32>>);

#[cfg_attr(not(feature = "identity"), allow(unused_variables))]
impl WordIdLog {
    /// An empty log that is enabled if this one is.
    pub(crate) fn clone_empty(&self) -> Self {
        Self(
            #[cfg(feature = "identity")]
            self.0.as_ref().map(|_| alloc::vec::Vec::new()),
        )
    }

    /// Call this before learning, so that `write` cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self, word_count: usize) -> Result<()> {
        #[cfg(feature = "identity")]
        if let Some(ids) = &mut self.0
            && ids.try_reserve(word_count.saturating_sub(ids.len())).is_err()
        {
            return Err(crate::error::make_error!(OutOfMemory, "out of memory: cannot allocate {word_count} word ids"));
        }
        Ok(())
    }

    /// Replaces the ids from index `offset` on.
    #[inline]
    pub(crate) fn write(&mut self, offset: usize, words: &[Word]) {
        #[cfg(feature = "identity")]
        if let Some(ids) = &mut self.0 {
            ids.truncate(offset);
            ids.extend(words.iter().map(|word| word.id().unwrap_or(SEGUE_NO_WORD_ID)));
        }
    }
}
