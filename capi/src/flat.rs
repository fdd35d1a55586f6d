//! The main calls with only arrays and integers as parameters, for hosts that declare no structs.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputSlice, borrow_mut, borrow_slice};
use crate::segmenter::segue_segmenter;
use crate::utterance::{segue_symbol, segue_word};
use crate::word_id_log::WordIdLog;
use segue::{Result, Segmentation};

/// The outputs of a flat call, checked before the segmenter learns.
struct FlatWriter<'a> {
    ids: &'a mut WordIdLog,
    spans: OutputSlice<[u32; 2]>,
    confidences: OutputSlice<f32>,
    count: Output<usize>,
}

impl<'a> FlatWriter<'a> {
    unsafe fn new(
        length: usize,
        spans: *mut u32,
        confidences: *mut f32,
        count: *mut usize,
        ids: &'a mut WordIdLog,
    ) -> Result<Self> {
        ids.reserve(length)?;
        // SAFETY: the host guarantees `2 * length` writable `spans`, `length` writable `confidences`, and `count`.
        unsafe {
            Ok(Self {
                ids,
                spans: OutputSlice::new(spans.cast(), length, "spans")?,
                confidences: OutputSlice::new_optional(confidences, length, "confidences")?,
                count: Output::new(count, "count")?,
            })
        }
    }

    fn write_answer(self, answer: Segmentation<'_>) -> Result<()> {
        let words = answer.words.iter().map(segue_word::from_word);
        self.spans.write(0, words.clone().map(|word| [word.start, word.end]));
        self.confidences.write(0, words.map(|word| word.confidence));
        self.ids.write(0, answer.words);
        self.count.set(answer.words.len());
        Ok(())
    }
}

/// segue_push without structs.
///
/// `spans` must have `2 * length` elements, and gets each word's start and end. `confidences` is NULL or has `length`
/// elements, and gets each word's confidence. `count` gets the number of words. `error` may be any buffer of
/// SEGUE_ERROR_SIZE bytes: see segue_error_message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_push_flat(
    segmenter: *mut segue_segmenter,
    symbols: *const segue_symbol,
    length: usize,
    spans: *mut u32,
    confidences: *mut f32,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `symbols`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let symbols = borrow_slice(symbols, length, "symbols")?;
            FlatWriter::new(length, spans, confidences, count, ids)?.write_answer(segmenter.push(symbols)?)
        })
    }
}

/// segue_segment without structs. The parameters are those of segue_push_flat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_segment_flat(
    segmenter: *mut segue_segmenter,
    symbols: *const segue_symbol,
    length: usize,
    spans: *mut u32,
    confidences: *mut f32,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `symbols`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let symbols = borrow_slice(symbols, length, "symbols")?;
            FlatWriter::new(length, spans, confidences, count, ids)?.write_answer(segmenter.segment(symbols)?)
        })
    }
}
