"""One exception for each status of the C library."""


class SegueError(Exception):
    """The base of the library's exceptions. The message names the cause."""


class InputError(SegueError, ValueError):
    """An argument is invalid: a boundary out of range, or texts that do not match."""


class ConfigError(SegueError, ValueError):
    """An option is unknown, out of range, or inconsistent with another."""


class SymbolError(InputError):
    """A symbol is outside the inventory, or the inventory is full."""


class TooLongError(InputError):
    """An utterance or a word is longer than the limit."""


class GrammarError(ConfigError):
    """A grammar is malformed, not regular, or too large."""


class OutOfMemoryError(SegueError, MemoryError):
    """An allocation failed."""


class MemoryLimitError(SegueError):
    """`memory_limit` is too low for the call."""


class SnapshotError(SegueError, ValueError):
    """A snapshot is truncated, damaged, or from a newer release."""


class InternalError(SegueError):
    """A bug in the library. Drop the object that raised it."""
