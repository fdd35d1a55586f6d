//! Running the batch samplers, and inspecting a sampler's state.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, free_handle, get_item};
use crate::segmenter::segue_segmenter;
use crate::utterance::{SEGUE_WORD_DELETED, segue_word};
use alloc::vec::Vec;
use segue::Hypothesis;

/// Runs one sweep of a batch learner, if any is left. `remaining` gets how many remain. A sweep that runs out of
/// memory keeps the moves that it made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_sweep(
    segmenter: *mut segue_segmenter,
    remaining: *mut u32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segmenter, remaining) =
                (&mut borrow_mut(segmenter, "segmenter")?.0, Output::new(remaining, "remaining")?);
            segmenter.sweep().map(|()| remaining.set(segmenter.sweeps_left()))
        })
    }
}

/// The natural logarithm of the joint probability of the state, as the weighted mean over particles or chains.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_log_probability(
    segmenter: *mut segue_segmenter,
    value: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(value, "value")?.set(borrow_mut(segmenter, "segmenter")?.0.log_probability()?);
            Ok(())
        })
    }
}

/// A copy of each distinct particle's or chain's analyses of the utterances in the window.
pub struct segue_hypotheses(Vec<Hypothesis>);

/// Lists the hypotheses, and gives their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_hypotheses_new(
    segmenter: *mut segue_segmenter,
    hypotheses: *mut *mut segue_hypotheses,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (hypotheses, count) = (Output::new(hypotheses, "hypotheses")?, Output::new(count, "count")?);
            hypotheses.set_list_handle(count, borrow_mut(segmenter, "segmenter")?.0.hypotheses()?, segue_hypotheses)
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_hypotheses_free(hypotheses: *mut segue_hypotheses) {
    // SAFETY: `hypotheses` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(hypotheses) }
}

/// Gives a hypothesis's share of the weight, and the number of its utterances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_hypotheses_entry(
    hypotheses: *const segue_hypotheses,
    index: usize,
    weight: *mut f64,
    utterances: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `hypotheses`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let entry = get_item(&borrow(hypotheses, "hypotheses")?.0, index)?;
            let (weight, utterances) = (Output::new(weight, "weight")?, Output::new(utterances, "utterances")?);
            weight.set(entry.weight);
            utterances.set(entry.words.len());
            Ok(())
        })
    }
}

/// Copies a hypothesis's words for one utterance of the window, oldest first. Their spans do not count pauses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_hypotheses_words(
    hypotheses: *const segue_hypotheses,
    index: usize,
    utterance: usize,
    words: *mut segue_word,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `hypotheses`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let ends = get_item(&get_item(&borrow(hypotheses, "hypotheses")?.0, index)?.words, utterance)?;
            let found = ends.iter().scan(0, |start, &(end, deleted)| {
                let span = core::mem::replace(start, end as usize)..end as usize;
                Some(segue_word { flags: SEGUE_WORD_DELETED * u32::from(deleted), ..segue_word::from_span(span) })
            });
            OutputBuffer::new(words, capacity, size, "words")?.fill(ends.len(), found)
        })
    }
}
