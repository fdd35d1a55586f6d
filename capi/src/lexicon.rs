//! The learned words.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, free_handle, get_item};
use crate::segmenter::segue_segmenter;
use crate::utterance::segue_symbol;
use alloc::vec::Vec;
use segue::LexiconEntry;

/// A copy of the learned words, most frequent first.
pub struct segue_lexicon(Vec<LexiconEntry>);

/// Lists the learned words, and gives their number. Chains are averaged, and a particle filter
/// reports the particle of highest weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_lexicon_new(
    segmenter: *const segue_segmenter,
    lexicon: *mut *mut segue_lexicon,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (lexicon, count) = (Output::new(lexicon, "lexicon")?, Output::new(count, "count")?);
            lexicon.set_list_handle(count, borrow(segmenter, "segmenter")?.0.lexicon()?, segue_lexicon)
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_lexicon_free(lexicon: *mut segue_lexicon) {
    // SAFETY: `lexicon` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(lexicon) }
}

/// Copies a word's spelling, which has at most 128 symbols, and gives how many of its tokens the model holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_lexicon_entry(
    lexicon: *const segue_lexicon,
    index: usize,
    symbols: *mut segue_symbol,
    capacity: usize,
    size: *mut usize,
    tokens: *mut u64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `lexicon`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (entry, tokens) = (get_item(&borrow(lexicon, "lexicon")?.0, index)?, Output::new(tokens, "tokens")?);
            OutputBuffer::new(symbols, capacity, size, "symbols")?
                .fill(entry.symbols.len(), entry.symbols.iter().copied())?;
            tokens.set(entry.count);
            Ok(())
        })
    }
}
