//! Splitting words into morphs.

use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_mut, borrow_slice, borrow_str, free_handle};
use alloc::vec::Vec;
use core::ffi::c_char;
use core::fmt;
use segue::Result;
use segue::morph::{Options, Splitter};

/// How a splitter is trained.
pub struct segue_morph_options(Options);

/// A trained model that splits words into morphs. It has no memory limit.
pub struct segue_morph(Splitter);

/// Creates options that are all at their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_options_new(
    options: *mut *mut segue_morph_options,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees writable outputs.
    unsafe {
        run_guarded(error, || Output::new(options, "options")?.set_handle(segue_morph_options(Options::default())))
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_options_free(options: *mut segue_morph_options) {
    // SAFETY: `options` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(options) }
}

/// Sets "method" (auto, promodes-1, promodes-2 or promodes-committee), "seed" or "threshold".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_options_set(
    options: *mut segue_morph_options,
    name: *const c_char,
    value: *const c_char,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `options`, NUL-terminated `name` and `value`, and writable
    // outputs.
    unsafe {
        run_guarded(error, || {
            borrow_mut(options, "options")?.0.set(borrow_str(name, "name")?, borrow_str(value, "value")?)
        })
    }
}

fn split_lines(text: &str) -> Result<Vec<&str>> {
    let (lines, mut list) = (text.trim_start_matches('\u{FEFF}').lines().map(str::trim), Vec::new());
    list.try_reserve_exact(lines.clone().count())
        .map_err(|_| make_error!(OutOfMemory, "out of memory: an allocation failed"))?;
    list.extend(lines);
    Ok(list)
}

/// Trains a splitter. `words` has one word a line, and `labelled` one word a line with spaces between its morphs.
/// Either may be "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_train(
    options: *const segue_morph_options,
    words: *const c_char,
    labelled: *const c_char,
    morph: *mut *mut segue_morph,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `options`, NUL-terminated `words` and `labelled`, and writable
    // outputs.
    unsafe {
        run_guarded(error, || {
            let (options, morph) = (&borrow(options, "options")?.0, Output::new(morph, "morph")?);
            let (words, labelled) =
                (split_lines(borrow_str(words, "words")?)?, split_lines(borrow_str(labelled, "labelled")?)?);
            morph.set_handle(segue_morph(Splitter::train(options, &words, &labelled)?))
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_free(morph: *mut segue_morph) {
    // SAFETY: `morph` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(morph) }
}

/// Splits `words`, which has one word a line. `morphs` gets a line for each, with a space between its morphs, and with
/// a newline between the lines. A capacity of 2 * strlen(words) + 1 is always enough. Many words in one call are
/// several times faster than one in each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_split(
    morph: *const segue_morph,
    words: *const c_char,
    morphs: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    struct Lines<'a>(Vec<Vec<&'a str>>);
    impl fmt::Display for Lines<'_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let line = |morphs| <[_]>::iter(morphs).flat_map(|&morph| [" ", morph]).skip(1);
            self.0
                .iter()
                .flat_map(|morphs| ["\n"].into_iter().chain(line(morphs)))
                .skip(1)
                .try_for_each(|part| f.write_str(part))
        }
    }
    // SAFETY: the host guarantees shared access to `morph`, NUL-terminated `words`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (splitter, buffer) = (&borrow(morph, "morph")?.0, OutputBuffer::new(morphs, capacity, size, "morphs")?);
            buffer.fill_text(Lines(splitter.split_all(&split_lines(borrow_str(words, "words")?)?)?))
        })
    }
}

/// Copies the name of the method that it was trained by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_method(
    morph: *const segue_morph,
    name: *mut c_char,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `morph`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            OutputBuffer::new(name, capacity, size, "name")?.fill_text(borrow(morph, "morph")?.0.method())
        })
    }
}

/// The score above which a gap is cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_threshold(
    morph: *const segue_morph,
    threshold: *mut f32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `morph`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(threshold, "threshold")?.set(borrow(morph, "morph")?.0.threshold());
            Ok(())
        })
    }
}

/// Sets the threshold, from 0 to 1. A lower one gives more morphs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_set_threshold(
    morph: *mut segue_morph,
    threshold: f32,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `morph`, and writable outputs.
    unsafe { run_guarded(error, || borrow_mut(morph, "morph")?.0.set_threshold(threshold)) }
}

/// Writes the model, as `segue morph --save` does. It has the same bytes on every platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_save(
    morph: *const segue_morph,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `morph`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let buffer = OutputBuffer::new(bytes, capacity, size, "bytes")?;
            let file = borrow(morph, "morph")?.0.save()?;
            buffer.fill(file.len(), file)
        })
    }
}

/// Creates a splitter from a saved model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_load(
    bytes: *const u8,
    size: usize,
    morph: *mut *mut segue_morph,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees readable `bytes`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(morph, "morph")?.set_handle(segue_morph(Splitter::load(borrow_slice(bytes, size, "bytes")?)?))
        })
    }
}

/// Morpho Challenge's pair measure. A value is NaN where there are no pairs.
#[cfg(feature = "eval")]
#[repr(C)]
pub struct segue_pair_scores {
    /// How far the words that share a morph in the output share a morpheme in the gold.
    pub precision: f64,
    /// The reverse.
    pub recall: f64,
    /// Their harmonic mean.
    pub fscore: f64,
}

#[cfg(feature = "eval")]
unsafe fn parse_analyses<'a>(list: *const c_char, name: &str) -> Result<segue::eval::Analyses<'a>> {
    // SAFETY: the caller guarantees that `list` is NULL or NUL-terminated.
    segue::eval::Analyses::parse(unsafe { borrow_str(list, name) }?)
        .map_err(|cause| segue::Error::new(cause.kind(), format_args!("{name}: {cause}")))
}

/// Scores the morphs of the gold's words; `boundary_noedge` is the usual measure. Each text has one word a line, as
/// its morphs or in Morpho Challenge's format. `output` may have more words than `gold`, in any order.
#[cfg(feature = "eval")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_score(
    gold: *const c_char,
    output: *const c_char,
    scores: *mut crate::score::segue_scores,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees NUL-terminated `gold` and `output`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let scores = Output::new(scores, "scores")?;
            scores.set(
                segue::eval::score_morphs(&parse_analyses(gold, "gold")?, &parse_analyses(output, "output")?)?.into(),
            );
            Ok(())
        })
    }
}

/// Like segue_morph_score, but by the pair measure, so the gold may have labels in place of morphs.
#[cfg(feature = "eval")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_morph_score_pairs(
    gold: *const c_char,
    output: *const c_char,
    scores: *mut segue_pair_scores,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees NUL-terminated `gold` and `output`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let scores = Output::new(scores, "scores")?;
            let found = segue::eval::score_pairs(&parse_analyses(gold, "gold")?, &parse_analyses(output, "output")?)?;
            let [precision, recall, fscore] =
                [found.precision, found.recall, found.fscore()].map(|figure| figure.unwrap_or(f64::NAN));
            scores.set(segue_pair_scores { precision, recall, fscore });
            Ok(())
        })
    }
}
