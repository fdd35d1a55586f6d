//! Many utterances in one call, for hosts with a high call overhead.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputSlice, borrow, borrow_mut, borrow_slice};
use crate::segmenter::segue_segmenter;
use crate::utterance::segue_symbol;
use crate::utterance::{AnswerWriter, segue_answer};
use crate::word_id_log::WordIdLog;
use crate::workspace::segue_workspace;
use segue::{Error, Result, Segmenter};

/// Concatenated utterances.
#[repr(C)]
pub struct segue_batch {
    /// The symbols of all utterances.
    pub symbols: *const segue_symbol,
    /// The number of symbols.
    pub length: usize,
    /// Where each utterance ends in `symbols`, in order. The last is `length`.
    pub ends: *const usize,
    /// The number of utterances.
    pub count: usize,
}

/// A batch whose utterances and output capacity have been checked.
struct CheckedBatch<'a> {
    symbols: &'a [segue_symbol],
    ends: &'a [usize],
    writer: AnswerWriter<'a>,
    word_ends: OutputSlice<usize>,
    completed_count: Output<usize>,
}

fn add_utterance_index(index: usize, cause: Error) -> Error {
    Error::new(cause.kind(), format_args!("utterance {index} of the batch: {cause}"))
}

impl<'a> CheckedBatch<'a> {
    unsafe fn new(
        segmenter: &Segmenter,
        ids: &'a mut WordIdLog,
        batch: *const segue_batch,
        answer: *mut segue_answer,
        word_ends: *mut usize,
        completed_count: *mut usize,
    ) -> Result<Self> {
        // SAFETY: the host guarantees the lengths that `batch` states, and `batch.count` writable `word_ends`.
        unsafe {
            let batch = borrow(batch, "batch")?;
            let (symbols, ends) =
                (borrow_slice(batch.symbols, batch.length, "symbols")?, borrow_slice(batch.ends, batch.count, "ends")?);
            let (word_ends, completed_count) = (
                OutputSlice::new(word_ends, batch.count, "word_ends")?,
                Output::new(completed_count, "completed_count")?,
            );
            let mut start = 0;
            for (index, &end) in ends.iter().enumerate() {
                let utterance = symbols
                    .get(start..end)
                    .ok_or_else(|| make_error!(Input, "its end is before its start, or past the length"));
                utterance
                    .and_then(|symbols| segmenter.check(symbols))
                    .map_err(|cause| add_utterance_index(index, cause))?;
                start = end;
            }
            if start != symbols.len() {
                return Err(make_error!(
                    Input,
                    "the last utterance ends at {start}, and the length is {}",
                    symbols.len()
                ));
            }
            Ok(Self {
                symbols,
                ends,
                writer: AnswerWriter::for_symbols(answer, symbols.len(), ids)?,
                word_ends,
                completed_count,
            })
        }
    }

    /// `answer` takes an utterance and its index, appends to the writer, and returns the number of words so far.
    fn run(
        mut self,
        mut answer: impl FnMut(usize, &[segue_symbol], &mut AnswerWriter<'_>) -> Result<usize>,
    ) -> Result<()> {
        let (mut start, mut completed_count) = (0, 0);
        let outcome = self.ends.iter().try_for_each(|&end| {
            self.word_ends
                .write(completed_count, [answer(completed_count, &self.symbols[start..end], &mut self.writer)?]);
            (start, completed_count) = (end, completed_count + 1);
            Ok(())
        });
        self.completed_count.set(completed_count);
        self.writer.finish();
        outcome.map_err(|cause| add_utterance_index(completed_count, cause))
    }
}

/// Calls segue_push on each utterance of a batch.
///
/// The answer needs a capacity of the batch's length, and gets all the words; each span counts from the start of its own
/// utterance. `word_ends` has one entry for each utterance, and gets where its words end in the answer.
///
/// The whole batch is checked first, so bad input learns nothing. Only SEGUE_OUT_OF_MEMORY and SEGUE_MEMORY_LIMIT can
/// stop it part way. Then, as on success, `completed_count` gets how many utterances were learned, and their answers
/// are written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_push_batch(
    segmenter: *mut segue_segmenter,
    batch: *const segue_batch,
    answer: *mut segue_answer,
    word_ends: *mut usize,
    completed_count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `batch`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            CheckedBatch::new(segmenter, ids, batch, answer, word_ends, completed_count)?
                .run(|_, symbols, writer| Ok(writer.append(segmenter.push(symbols)?, symbols.len())))
        })
    }
}

/// Like segue_push_batch, but it calls segue_segment_with, and so learns nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_segment_batch(
    segmenter: *const segue_segmenter,
    workspace: *mut segue_workspace,
    batch: *const segue_batch,
    answer: *mut segue_answer,
    word_ends: *mut usize,
    completed_count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `workspace`, shared access to `segmenter`, readable `batch`, and
    // writable outputs.
    unsafe {
        run_guarded(error, || {
            let segmenter = &borrow(segmenter, "segmenter")?.0;
            let segue_workspace(workspace, ids) = borrow_mut(workspace, "workspace")?;
            CheckedBatch::new(segmenter, ids, batch, answer, word_ends, completed_count)?
                .run(|_, symbols, writer| Ok(writer.append(segmenter.segment_with(workspace, symbols)?, symbols.len())))
        })
    }
}

/// Like segue_push_batch, but it calls segue_revise, and so learns nothing. `first` is the first utterance's number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_revise_batch(
    segmenter: *mut segue_segmenter,
    first: u64,
    batch: *const segue_batch,
    answer: *mut segue_answer,
    word_ends: *mut usize,
    completed_count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `batch`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            if first.checked_add(borrow(batch, "batch")?.count as u64).is_none() {
                return Err(make_error!(Input, "first is out of range: {first}"));
            }
            CheckedBatch::new(segmenter, ids, batch, answer, word_ends, completed_count)?.run(
                |index, symbols, writer| {
                    Ok(writer.append(segmenter.revise(first + index as u64, symbols)?, symbols.len()))
                },
            )
        })
    }
}
