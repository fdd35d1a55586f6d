//! Word ids, and the pronunciation variants that share one. They need the "word-ids" option.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, free_handle, get_item};
use crate::segmenter::segue_segmenter;
use crate::utterance::{SEGUE_WORD_KNOWN, segue_symbol};
use crate::word_id_log::WordIdLog;
use crate::workspace::segue_workspace;
use alloc::vec::Vec;
use segue::Result;
use segue::identity::WordIdentity;

/// Makes the segmenter, and workspaces created from it afterwards, keep the word ids of their last answer.
///
/// It allocates for answers of up to `capacity` symbols, outside the memory limit; a longer answer allocates more.
/// A snapshot does not hold this setting. Without "word-ids" it returns SEGUE_BAD_CONFIG.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_keep_word_ids(
    segmenter: *mut segue_segmenter,
    capacity: usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segmenter, mut log) = (borrow_mut(segmenter, "segmenter")?, WordIdLog(Some(Vec::new())));
            if !segmenter.0.has_word_ids() {
                return Err(make_error!(Config, "the segmenter has no word-ids"));
            }
            log.reserve(capacity).map(|()| segmenter.1 = log)
        })
    }
}

fn copy_ids(log: &WordIdLog, buffer: OutputBuffer<u32>) -> Result<()> {
    let ids = log.0.as_ref().ok_or_else(|| make_error!(Input, "call segue_keep_word_ids first"))?;
    buffer.fill(ids.len(), ids.iter().copied())
}

/// Copies the id of each word in the segmenter's last answer. Variants of one word share an id, and no id is reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_word_ids(
    segmenter: *const segue_segmenter,
    ids: *mut u32,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            copy_ids(&borrow(segmenter, "segmenter")?.1, OutputBuffer::new(ids, capacity, size, "ids")?)
        })
    }
}

/// Like segue_word_ids, for the last answer of a call that took this workspace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_workspace_word_ids(
    workspace: *const segue_workspace,
    ids: *mut u32,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `workspace`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            copy_ids(&borrow(workspace, "workspace")?.1, OutputBuffer::new(ids, capacity, size, "ids")?)
        })
    }
}

/// A copy of the words that have ids, most frequent first.
pub struct segue_identities(Vec<WordIdentity>);

/// Lists the words that have ids, and gives their number. Without "word-ids" it returns SEGUE_BAD_CONFIG.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_identities_new(
    segmenter: *const segue_segmenter,
    identities: *mut *mut segue_identities,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (identities, count) = (Output::new(identities, "identities")?, Output::new(count, "count")?);
            identities.set_list_handle(count, borrow(segmenter, "segmenter")?.0.word_identities()?, segue_identities)
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_identities_free(identities: *mut segue_identities) {
    // SAFETY: `identities` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(identities) }
}

/// Gives a word's id, its token count, its flags (0 or SEGUE_WORD_KNOWN), and its number of variants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_identities_entry(
    identities: *const segue_identities,
    index: usize,
    id: *mut u32,
    tokens: *mut u64,
    flags: *mut u32,
    variant_count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `identities`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let entry = get_item(&borrow(identities, "identities")?.0, index)?;
            let (id, tokens) = (Output::new(id, "id")?, Output::new(tokens, "tokens")?);
            let (flags, variant_count) = (Output::new(flags, "flags")?, Output::new(variant_count, "variant_count")?);
            id.set(entry.id);
            tokens.set(entry.count);
            flags.set(SEGUE_WORD_KNOWN * u32::from(entry.is_known));
            variant_count.set(entry.variants.len());
            Ok(())
        })
    }
}

/// Copies the symbols of one of a word's variants, and gives its token count and its probability among them.
/// Variant 0 is the canonical form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_identities_variant(
    identities: *const segue_identities,
    index: usize,
    variant: usize,
    symbols: *mut segue_symbol,
    capacity: usize,
    size: *mut usize,
    tokens: *mut u64,
    probability: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `identities`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let variant = get_item(&get_item(&borrow(identities, "identities")?.0, index)?.variants, variant)?;
            let (tokens, probability) = (Output::new(tokens, "tokens")?, Output::new(probability, "probability")?);
            OutputBuffer::new(symbols, capacity, size, "symbols")?
                .fill(variant.symbols.len(), variant.symbols.iter().copied())?;
            tokens.set(variant.count);
            probability.set(variant.probability);
            Ok(())
        })
    }
}
