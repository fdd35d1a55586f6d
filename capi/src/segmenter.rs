//! The segmenter: its creation, and the calls on whole utterances.

use crate::config::segue_config;
use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, borrow, borrow_mut, borrow_slice, free_handle};
use crate::utterance::segue_symbol;
use crate::utterance::{AnswerWriter, borrow_utterance, segue_answer, segue_utterance};
use crate::word_id_log::WordIdLog;
use segue::Segmenter;

/// Finds the words in utterances, and learns from each one.
pub struct segue_segmenter(pub(crate) Segmenter, pub(crate) WordIdLog);

impl From<Segmenter> for segue_segmenter {
    fn from(segmenter: Segmenter) -> Self {
        Self(segmenter, WordIdLog::default())
    }
}

/// Creates a segmenter that knows no words. It keeps no reference to the config.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_new(
    config: *const segue_config,
    segmenter: *mut *mut segue_segmenter,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `config`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(segmenter, "segmenter")?.set_handle(Segmenter::new(&borrow(config, "config")?.0)?.into())
        })
    }
}

/// Frees the segmenter. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_free(segmenter: *mut segue_segmenter) {
    // SAFETY: `segmenter` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(segmenter) }
}

/// Segments an utterance and learns from it.
///
/// A batch learner only stores it, and cuts it at its known boundaries: call segue_sweep, then segue_revise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_push(
    segmenter: *mut segue_segmenter,
    utterance: *const segue_utterance,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `utterance`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let utterance = borrow_utterance(utterance)?;
            AnswerWriter::new(answer, utterance.symbols(), segmenter, ids)?.write_answer(segmenter.push(utterance)?)
        })
    }
}

/// Segments an utterance without learning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_segment(
    segmenter: *mut segue_segmenter,
    utterance: *const segue_utterance,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `utterance`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let utterance = borrow_utterance(utterance)?;
            AnswerWriter::new(answer, utterance.symbols(), segmenter, ids)?.write_answer(segmenter.segment(utterance)?)
        })
    }
}

/// The final answer for an earlier utterance. `number` counts pushes from 0, and `utterance` is what was pushed.
///
/// While the window has it, that is the vote among its analyses, by the particles or by a batch learner's samples.
/// Otherwise it is a fresh segue_segment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_revise(
    segmenter: *mut segue_segmenter,
    number: u64,
    utterance: *const segue_utterance,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `utterance`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segue_segmenter(segmenter, ids) = borrow_mut(segmenter, "segmenter")?;
            let utterance = borrow_utterance(utterance)?;
            AnswerWriter::new(answer, utterance.symbols(), segmenter, ids)?
                .write_answer(segmenter.revise(number, utterance)?)
        })
    }
}

/// Teaches a known word, as if it had been heard alone `count` times. Each time counts as a push.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_seed_word(
    segmenter: *mut segue_segmenter,
    symbols: *const segue_symbol,
    length: usize,
    count: u32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `symbols`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            borrow_mut(segmenter, "segmenter")?.0.seed_word(borrow_slice(symbols, length, "symbols")?, count)
        })
    }
}

/// For segue_statistic: utterances pushed, empty ones too. It is also the number of the next one.
pub const SEGUE_STAT_UTTERANCES: u32 = 1;
/// Utterances that the grammar had no parse for. They were cut only at their known boundaries, and not learned.
pub const SEGUE_STAT_UNPARSED: u32 = 2;
/// Utterances that were answered but not learned, because each alone exceeded the memory limit.
pub const SEGUE_STAT_SKIPPED: u32 = 3;
/// The maximum number of symbols between two pauses.
pub const SEGUE_STAT_MAX_UTTERANCE: u32 = 4;
/// The number of symbols in the inventory.
pub const SEGUE_STAT_SYMBOLS: u32 = 5;
/// The inventory's capacity.
pub const SEGUE_STAT_MAX_SYMBOLS: u32 = 6;
/// Symbols of the live utterance that were fed and not yet taken by segue_take_committed.
pub const SEGUE_STAT_FED: u32 = 7;
/// Sweeps that a batch learner has still to run. Each push starts the count again. 0 for other learners.
pub const SEGUE_STAT_SWEEPS_LEFT: u32 = 8;
/// How many of the SEGUE_STAT_FED symbols are committed.
pub const SEGUE_STAT_COMMITTED_SYMBOLS: u32 = 9;
/// The number of words in those symbols. That many words at the start of segue_partial's answer are final.
pub const SEGUE_STAT_COMMITTED_WORDS: u32 = 10;
/// Symbols of the live utterance that were taken. Add it to a live answer's spans for positions in the utterance.
pub const SEGUE_STAT_TAKEN: u32 = 11;

/// Reads the value that a SEGUE_STAT_ constant names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_statistic(
    segmenter: *const segue_segmenter,
    statistic: u32,
    value: *mut u64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segmenter = &borrow(segmenter, "segmenter")?.0;
            Output::new(value, "value")?.set(match statistic {
                SEGUE_STAT_UTTERANCES => segmenter.statistics().utterances,
                SEGUE_STAT_UNPARSED => segmenter.statistics().unparsed,
                SEGUE_STAT_SKIPPED => segmenter.statistics().skipped,
                SEGUE_STAT_MAX_UTTERANCE => segmenter.max_utterance() as u64,
                SEGUE_STAT_SYMBOLS => segmenter.inventory().len() as u64,
                SEGUE_STAT_MAX_SYMBOLS => segmenter.inventory().capacity() as u64,
                SEGUE_STAT_FED => segmenter.fed().len() as u64,
                SEGUE_STAT_COMMITTED_SYMBOLS => segmenter.committed().symbols.len() as u64,
                SEGUE_STAT_COMMITTED_WORDS => segmenter.committed().words.len() as u64,
                SEGUE_STAT_TAKEN => segmenter.committed().offset,
                #[cfg(feature = "research")]
                SEGUE_STAT_SWEEPS_LEFT => segmenter.sweeps_left().into(),
                #[cfg(not(feature = "research"))]
                SEGUE_STAT_SWEEPS_LEFT => 0,
                _ => return Err(make_error!(Input, "there is no statistic {statistic}")),
            });
            Ok(())
        })
    }
}
