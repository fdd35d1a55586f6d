//! The live utterance, and rejuvenation when the host has time for it.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, borrow_slice};
use crate::segmenter::segue_segmenter;
use crate::utterance::segue_symbol;
use crate::utterance::{AnswerWriter, segue_answer};

/// Adds symbols to the live utterance, and learns and commits the words that they make final.
///
/// Every learner commits at a pause. The default learner also commits in between, so that fewer than 32 symbols are
/// ever pending. For an endless stream in fixed memory, call segue_take_committed after each feed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_feed(
    segmenter: *mut segue_segmenter,
    symbols: *const segue_symbol,
    length: usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `symbols`, and writable outputs.
    unsafe {
        run_guarded(error, || borrow_mut(segmenter, "segmenter")?.0.feed(borrow_slice(symbols, length, "symbols")?))
    }
}

/// Marks a known word boundary after the symbols fed so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_feed_boundary(segmenter: *mut segue_segmenter, error: *mut segue_error) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe { run_guarded(error, || borrow_mut(segmenter, "segmenter")?.0.feed_boundary()) }
}

/// Sets whether segue_feed and segue_end_utterance learn, as they do after segue_new and segue_load. If they do not,
/// their words are those of segue_segment, and commit as early.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_set_live_learning(
    segmenter: *mut segue_segmenter,
    learns: bool,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            borrow_mut(segmenter, "segmenter")?.0.set_live_learning(learns);
            Ok(())
        })
    }
}

/// Gives the committed words, which are final, and removes them and their symbols from the live utterance.
///
/// The answer needs a capacity of SEGUE_STAT_COMMITTED_SYMBOLS. `offset` gets the number of symbols taken before this
/// call: add it to the spans for positions in the whole utterance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_take_committed(
    segmenter: *mut segue_segmenter,
    offset: *mut u64,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let offset = Output::new(offset, "offset")?;
            let mut writer = AnswerWriter::for_symbols(answer, segmenter.committed().symbols.len(), ids)?;
            let committed = segmenter.take_committed();
            writer.append_words(committed.words, committed.boundaries, committed.symbols.len());
            writer.finish();
            offset.set(committed.offset);
            Ok(())
        })
    }
}

/// Copies the symbols of the live utterance that have not been taken. The spans of live answers index these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_fed(
    segmenter: *const segue_segmenter,
    symbols: *mut segue_symbol,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let fed = borrow(segmenter, "segmenter")?.0.fed();
            OutputBuffer::new(symbols, capacity, size, "symbols")?.fill(fed.len(), fed.iter().copied())
        })
    }
}

/// Gives the committed words that have not been taken, then tentative words for the rest. It learns nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_partial(
    segmenter: *mut segue_segmenter,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            AnswerWriter::for_symbols(answer, segmenter.fed().len(), ids)?.write_answer(segmenter.partial()?)
        })
    }
}

/// Learns the rest of the live utterance, gives the words that have not been taken, and starts a new utterance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_end_utterance(
    segmenter: *mut segue_segmenter,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            AnswerWriter::for_symbols(answer, segmenter.fed().len(), ids)?.write_answer(segmenter.end_utterance()?)
        })
    }
}

/// Drops the live utterance. What its committed words taught stays learned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_cancel_utterance(
    segmenter: *mut segue_segmenter,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            borrow_mut(segmenter, "segmenter")?.0.cancel_utterance();
            Ok(())
        })
    }
}

/// With the "defer" option, runs up to `steps` of the rejuvenation steps due for the last utterance. `remaining`
/// gets how many remain; the next push drops those. Running them all gives the results of a run without "defer"; the
/// particle filter must run them in one call for that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_rejuvenate(
    segmenter: *mut segue_segmenter,
    steps: u32,
    remaining: *mut u32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(remaining, "remaining")?.set(borrow_mut(segmenter, "segmenter")?.0.rejuvenate(steps)?);
            Ok(())
        })
    }
}
