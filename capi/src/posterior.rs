//! The posterior over one utterance's segmentations.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, free_handle, get_item};
use crate::segmenter::segue_segmenter;
use crate::utterance::{borrow_utterance, segue_utterance, segue_word};
use segue::Posterior;

/// The posterior over one utterance's segmentations. Its words have no confidences.
pub struct segue_posterior(Posterior);

/// Analyzes an utterance without learning, and keeps its `max_count` best segmentations. `count` gets how many there are.
/// `max_count` may be up to 1,000. An utterance that might need over about 1 GiB, outside the memory limit, is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_new(
    segmenter: *mut segue_segmenter,
    utterance: *const segue_utterance,
    max_count: usize,
    posterior: *mut *mut segue_posterior,
    count: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, readable `utterance`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (posterior, count) = (Output::new(posterior, "posterior")?, Output::new(count, "count")?);
            let analysis = borrow_mut(segmenter, "segmenter")?.0.posterior(borrow_utterance(utterance)?, max_count)?;
            let found = analysis.best.len();
            posterior.set_handle(segue_posterior(analysis)).map(|()| count.set(found))
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_free(posterior: *mut segue_posterior) {
    // SAFETY: `posterior` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(posterior) }
}

/// Copies one of the best segmentations, best first, and gives its exact probability.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_best(
    posterior: *const segue_posterior,
    index: usize,
    words: *mut segue_word,
    capacity: usize,
    size: *mut usize,
    probability: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `posterior`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (best, probability) =
                (get_item(&borrow(posterior, "posterior")?.0.best, index)?, Output::new(probability, "probability")?);
            OutputBuffer::new(words, capacity, size, "words")?
                .fill(best.words.len(), best.words.iter().cloned().map(segue_word::from_span))?;
            probability.set(best.probability);
            Ok(())
        })
    }
}

/// Copies, for each symbol, the exact probability that a word starts at it; 0 for a pause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_marginals(
    posterior: *const segue_posterior,
    probabilities: *mut f64,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `posterior`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let marginals = &borrow(posterior, "posterior")?.0.boundaries;
            OutputBuffer::new(probabilities, capacity, size, "probabilities")?
                .fill(marginals.len(), marginals.iter().copied())
        })
    }
}

/// The entropy: exact over the segmentations that the search found, and estimated by sampling over the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_entropy(
    posterior: *const segue_posterior,
    bits: *mut f64,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `posterior`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(bits, "bits")?.set(borrow(posterior, "posterior")?.0.entropy);
            Ok(())
        })
    }
}

/// Copies the gamma-certain words: each edge is a boundary with probability above `gamma`, and each gap inside is one
/// with probability below 1 - `gamma`. `gamma` is from 0.5 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_posterior_certain_words(
    posterior: *const segue_posterior,
    gamma: f64,
    words: *mut segue_word,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `posterior`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (posterior, buffer) =
                (&borrow(posterior, "posterior")?.0, OutputBuffer::new(words, capacity, size, "words")?);
            if !(0.5..=1.0).contains(&gamma) {
                return Err(make_error!(Input, "gamma must be from 0.5 to 1"));
            }
            buffer
                .fill(posterior.certain_words(gamma).count(), posterior.certain_words(gamma).map(segue_word::from_span))
        })
    }
}
