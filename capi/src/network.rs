//! Confusion networks: alternative symbols with posteriors, for each slot of an utterance.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, OutputSlice, borrow, borrow_mut, borrow_slice};
use crate::segmenter::segue_segmenter;
use crate::utterance::{AnswerWriter, SEGUE_EPSILON, segue_answer, segue_symbol};
use segue::Result;
use segue::identity::{CTC_ALTERNATIVES, ConfusionNetwork, CtcFrames, EPSILON};

/// The number of alternatives in each slot that segue_ctc_to_network writes.
pub const SEGUE_CTC_ALTERNATIVES: usize = 5;
const _: () = assert!(SEGUE_CTC_ALTERNATIVES == CTC_ALTERNATIVES && SEGUE_EPSILON == EPSILON);

/// A view of the host's arrays. The alternatives of a slot may be in any order, and a posterior of 0 is padding.
/// A NaN, infinite or negative posterior, or a slot with no positive one, gets SEGUE_BAD_ARGUMENT.
#[repr(C)]
pub struct segue_network {
    /// The alternatives of all slots, concatenated. Each is a symbol or SEGUE_EPSILON.
    pub symbols: *const segue_symbol,
    /// The posterior of each alternative.
    pub posteriors: *const f32,
    /// The number of alternatives.
    pub length: usize,
    /// Where each slot ends in those arrays, in order. The last is `length`.
    pub slot_ends: *const u32,
    /// The number of slots.
    pub slot_count: usize,
}

unsafe fn borrow_network<'a>(network: *const segue_network) -> Result<ConfusionNetwork<'a>> {
    // SAFETY: the caller guarantees that `network` is NULL or readable, and the host the lengths that it states.
    unsafe {
        let network = borrow(network, "network")?;
        ConfusionNetwork::new(
            borrow_slice(network.symbols, network.length, "symbols")?,
            borrow_slice(network.posteriors, network.length, "posteriors")?,
            borrow_slice(network.slot_ends, network.slot_count, "slot_ends")?,
        )
    }
}

/// Like segue_push, for a confusion network. The answer's spans and capacity count slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_push_network(
    segmenter: *mut segue_segmenter,
    network: *const segue_network,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `network`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segue_segmenter(segmenter, ids), network) =
                (borrow_mut(segmenter, "segmenter")?, borrow_network(network)?);
            AnswerWriter::for_symbols(answer, network.len(), ids)?.write_answer(segmenter.push_network(network)?)
        })
    }
}

/// Like segue_push_network, but it learns nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_segment_network(
    segmenter: *mut segue_segmenter,
    network: *const segue_network,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `network`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segue_segmenter(segmenter, ids), network) =
                (borrow_mut(segmenter, "segmenter")?, borrow_network(network)?);
            AnswerWriter::for_symbols(answer, network.len(), ids)?.write_answer(segmenter.segment_network(network)?)
        })
    }
}

/// Copies each slot's best alternative, which may be SEGUE_EPSILON. A word's span of these is its spelling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_network_one_best(
    network: *const segue_network,
    symbols: *mut segue_symbol,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees readable `network`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let network = borrow_network(network)?;
            OutputBuffer::new(symbols, capacity, size, "symbols")?.fill(network.len(), network.one_best())
        })
    }
}

/// Converts a CTC model's frame posteriors to a confusion network, with one slot for each run of a non-blank symbol.
///
/// `frame_posteriors` has `frame_count` rows of `column_count` probabilities, not logarithms. `columns` gives each
/// column's symbol, with SEGUE_EPSILON for the blank. There is at most one slot a frame, so the outputs are sized by
/// `frame_count`: `symbols` and `posteriors` need SEGUE_CTC_ALTERNATIVES elements a frame, `slot_ends` one, and `frames`
/// two. `frames` gets each slot's first frame and one past its last. `slot_count` gets the number of slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_ctc_to_network(
    frame_posteriors: *const f32,
    frame_count: usize,
    columns: *const segue_symbol,
    column_count: usize,
    symbols: *mut segue_symbol,
    posteriors: *mut f32,
    slot_ends: *mut u32,
    frames: *mut u32,
    slot_count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees readable `frame_posteriors` and `columns`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            if frame_count > u32::MAX as usize / CTC_ALTERNATIVES {
                return Err(make_error!(Input, "frame_count is too large: {frame_count}"));
            }
            let matrix = borrow_slice(frame_posteriors, frame_count.saturating_mul(column_count), "frame_posteriors")?;
            let input = CtcFrames::new(matrix, borrow_slice(columns, column_count, "columns")?)?;
            let symbols = OutputSlice::new(symbols.cast(), frame_count, "symbols")?;
            let posteriors = OutputSlice::new(posteriors.cast(), frame_count, "posteriors")?;
            let slot_ends = OutputSlice::new(slot_ends, frame_count, "slot_ends")?;
            let frames = OutputSlice::new(frames.cast(), frame_count, "frames")?;
            let (slot_count, mut count) = (Output::new(slot_count, "slot_count")?, 0);
            for slot in input.slots() {
                symbols.write(count, [slot.symbols]);
                posteriors.write(count, [slot.posteriors]);
                frames.write(count, [[slot.frames.start, slot.frames.end]]);
                slot_ends.write(count, [((count + 1) * CTC_ALTERNATIVES) as u32]);
                count += 1;
            }
            slot_count.set(count);
            Ok(())
        })
    }
}
