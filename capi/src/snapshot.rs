//! Saving and loading, to and from memory.

use crate::config::segue_config;
use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, OutputBuffer, borrow, borrow_slice};
use crate::segmenter::segue_segmenter;
use segue::Segmenter;

/// Writes a snapshot of everything: the config, the symbols, what has been learned, and the live utterance. It has the
/// same bytes on every platform. The call allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_save(
    segmenter: *const segue_segmenter,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segmenter = &borrow(segmenter, "segmenter")?.0;
            OutputBuffer::new(bytes, capacity, size, "bytes")?
                .fill_with(segmenter.snapshot_size(), |bytes| segmenter.save_into(bytes))
        })
    }
}

/// Creates a segmenter from a snapshot. It continues exactly as the saved one would have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_load(
    bytes: *const u8,
    size: usize,
    segmenter: *mut *mut segue_segmenter,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees readable `bytes`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(segmenter, "segmenter")?
                .set_handle(Segmenter::load(borrow_slice(bytes, size, "bytes")?)?.into())
        })
    }
}

/// Creates a copy of the config that a segmenter was created with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_of(
    segmenter: *const segue_segmenter,
    config: *mut *mut segue_config,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            Output::new(config, "config")?.set_handle(segue_config(borrow(segmenter, "segmenter")?.0.config()?))
        })
    }
}
