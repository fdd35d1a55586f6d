//! Scores against a gold standard.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, borrow_str};
use core::ffi::c_char;
use segue::eval::{self, Counts};

/// One kind of score. A ratio is NaN where its denominator is zero.
#[repr(C)]
pub struct segue_measure {
    /// `correct` over `found`.
    pub precision: f64,
    /// `correct` over `gold`.
    pub recall: f64,
    /// Their harmonic mean.
    pub fscore: f64,
    /// Items in both the output and the gold.
    pub correct: u64,
    /// Items in the output.
    pub found: u64,
    /// Items in the gold.
    pub gold: u64,
}

/// The standard scores, with counts pooled over all utterances.
#[repr(C)]
pub struct segue_scores {
    /// Word tokens.
    pub token: segue_measure,
    /// Distinct words.
    pub types: segue_measure,
    /// Boundaries, with both edges of each utterance.
    pub boundary_all: segue_measure,
    /// Boundaries inside utterances.
    pub boundary_noedge: segue_measure,
}

fn convert_counts(counts: Counts) -> segue_measure {
    let [precision, recall, fscore] =
        [counts.precision(), counts.recall(), counts.fscore()].map(|ratio| ratio.unwrap_or(f64::NAN));
    segue_measure { precision, recall, fscore, correct: counts.correct, found: counts.found, gold: counts.gold }
}

impl From<eval::Scores> for segue_scores {
    fn from(found: eval::Scores) -> Self {
        Self {
            token: convert_counts(found.token),
            types: convert_counts(found.types),
            boundary_all: convert_counts(found.boundary_all),
            boundary_noedge: convert_counts(found.boundary_noedge),
        }
    }
}

/// Scores `output` against `gold`. Each has one utterance a line, with words separated by white space. Texts that differ
/// in more than their spaces get SEGUE_BAD_ARGUMENT, and a message that names the line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_score(
    gold: *const c_char,
    output: *const c_char,
    scores: *mut segue_scores,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees NUL-terminated `gold` and `output`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let scores = Output::new(scores, "scores")?;
            let found = eval::score(borrow_str(gold, "gold")?, borrow_str(output, "output")?)?;
            scores.set(found.into());
            Ok(())
        })
    }
}

/// The adjusted Rand index of `output` against `gold`. `units` is the same text, with white space between its symbols.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_adjusted_rand_index(
    gold: *const c_char,
    output: *const c_char,
    units: *const c_char,
    value: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees NUL-terminated `gold`, `output` and `units`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(value, "value")?.set(eval::adjusted_rand_index(
                borrow_str(gold, "gold")?,
                borrow_str(output, "output")?,
                borrow_str(units, "units")?,
            )?);
            Ok(())
        })
    }
}
