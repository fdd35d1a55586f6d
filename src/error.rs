//! The one error type. It never allocates, so it can report a failed allocation.

use crate::util::AllocError;
use core::fmt::{self, Write};

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is unknown, out of range, or in conflict with another.
    Config,
    /// A symbol is outside the inventory, or the inventory is full.
    Symbol,
    /// An utterance is longer than the limit.
    TooLong,
    /// Another argument is invalid, such as a boundary past the end of its utterance.
    Input,
    /// A grammar is malformed, not regular, or too large.
    Grammar,
    /// The allocator refused a request.
    OutOfMemory,
    /// The memory limit is too low for the job.
    MemoryLimit,
    /// A snapshot is truncated, damaged, or from a newer release.
    Snapshot,
    /// The caller's buffer is too small.
    BufferTooSmall,
}

/// A failed call: its [kind](Self::kind), and a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Message,
}

/// Text that is truncated when it does not fit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Message(heapless::String<240, u8>);

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|c| self.0.push(c)).map_err(|_| fmt::Error)
    }
}

impl Error {
    /// An error of `kind`. The message is truncated to 240 bytes.
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        let mut text = Message::default();
        let _ = text.write_fmt(message);
        Self { kind, message: text }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// A description of the cause.
    pub fn message(&self) -> &str {
        &self.message.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for Error {}

/// Builds an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}
pub(crate) use error;

impl From<AllocError> for Error {
    #[cold]
    #[inline(never)]
    fn from(error: AllocError) -> Self {
        match error {
            AllocError::Allocation => error!(OutOfMemory, "out of memory: an allocation failed"),
            AllocError::Limit => error!(MemoryLimit, "the memory limit is too low for these settings or this input"),
        }
    }
}

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;
