//! Statuses, messages, and the guard that every call runs in.

use core::ffi::c_char;
use segue::{ErrorKind, Result};

/// What a call returns. The numbers never change, and later releases may add others.
pub type segue_status = i32;

/// Success.
pub const SEGUE_OK: segue_status = 0;
/// An argument is invalid: a NULL pointer, an index out of range, text that is not UTF-8.
pub const SEGUE_BAD_ARGUMENT: segue_status = 1;
/// An option is unknown, out of range, or inconsistent with another.
pub const SEGUE_BAD_CONFIG: segue_status = 2;
/// A symbol is outside the inventory, or the inventory is full.
pub const SEGUE_BAD_SYMBOL: segue_status = 3;
/// An utterance is longer than the limit.
pub const SEGUE_TOO_LONG: segue_status = 4;
/// A grammar is malformed, not regular, or too large.
pub const SEGUE_BAD_GRAMMAR: segue_status = 5;
/// An allocation failed.
pub const SEGUE_OUT_OF_MEMORY: segue_status = 6;
/// The memory limit is too low for the call.
pub const SEGUE_MEMORY_LIMIT: segue_status = 7;
/// A snapshot is truncated, damaged, or from a newer release.
pub const SEGUE_BAD_SNAPSHOT: segue_status = 8;
/// A buffer is too small. The call did nothing but report the size that it needs.
pub const SEGUE_BUFFER_TOO_SMALL: segue_status = 9;
/// A bug in the library. Free the handles that the call was given.
pub const SEGUE_INTERNAL: segue_status = 10;

/// Why a call failed. It is the last argument of each call, may be NULL, and is written only on failure.
#[repr(C)]
pub struct segue_error {
    /// What the call returned.
    pub status: segue_status,
    /// The cause, as NUL-terminated UTF-8.
    pub message: [c_char; 252],
}

/// The size of a segue_error, for a host that passes a byte buffer in its place. The buffer needs no alignment.
pub const SEGUE_ERROR_SIZE: usize = 256;
const _: () = assert!(size_of::<segue_error>() == SEGUE_ERROR_SIZE);

/// The address of the message in `error`, for a host that declares no structs. NULL gives an empty string.
#[unsafe(no_mangle)]
pub extern "C" fn segue_error_message(error: *const segue_error) -> *const c_char {
    if error.is_null() {
        c"".as_ptr()
    } else {
        error.wrapping_byte_add(core::mem::offset_of!(segue_error, message)).cast()
    }
}

/// Builds a [`segue::Error`] from a kind and a format string.
macro_rules! make_error {
    ($kind:ident, $($message:tt)+) => {
        segue::Error::new(segue::ErrorKind::$kind, format_args!($($message)+))
    };
}
pub(crate) use make_error;

fn get_status(kind: ErrorKind) -> segue_status {
    match kind {
        ErrorKind::Input => SEGUE_BAD_ARGUMENT,
        ErrorKind::Config => SEGUE_BAD_CONFIG,
        ErrorKind::Symbol => SEGUE_BAD_SYMBOL,
        ErrorKind::TooLong => SEGUE_TOO_LONG,
        ErrorKind::Grammar => SEGUE_BAD_GRAMMAR,
        ErrorKind::OutOfMemory => SEGUE_OUT_OF_MEMORY,
        ErrorKind::MemoryLimit => SEGUE_MEMORY_LIMIT,
        ErrorKind::Snapshot => SEGUE_BAD_SNAPSHOT,
        ErrorKind::BufferTooSmall => SEGUE_BUFFER_TOO_SMALL,
        _ => SEGUE_INTERNAL,
    }
}

#[cold]
unsafe fn write_error(error: *mut segue_error, status: segue_status, text: &str) -> segue_status {
    if !error.is_null() {
        let mut report = segue_error { status, message: [0; 252] };
        let max_length = report.message.len() - 1;
        report.message.iter_mut().zip(text.bytes().take(max_length)).for_each(|(to, byte)| *to = byte as c_char);
        // SAFETY: the pointer is non-null, and the caller guarantees that it is writable.
        unsafe { error.write_unaligned(report) };
    }
    status
}

/// Runs the body of a call, and turns its failure or its panic into a status and a message.
#[inline]
pub(crate) unsafe fn run_guarded(error: *mut segue_error, body: impl FnOnce() -> Result<()>) -> segue_status {
    let run = || match body() {
        Ok(()) => SEGUE_OK,
        // SAFETY: the caller guarantees that `error` is NULL or writable.
        Err(cause) => unsafe { write_error(error, get_status(cause.kind()), cause.message()) },
    };
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(run)).unwrap_or_else(|_| {
        // SAFETY: the caller guarantees that `error` is NULL or writable.
        unsafe { write_error(error, SEGUE_INTERNAL, "internal error: Segue panicked") }
    });
    #[cfg(not(feature = "std"))]
    run()
}
