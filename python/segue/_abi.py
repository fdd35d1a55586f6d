"""The C library's calling conventions. A call takes its inputs, then its outputs, then an error."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeAlias

from . import _errors as errors
from ._native import ffi as ffi
from ._native import lib as lib

CData: TypeAlias = Any
Function: TypeAlias = Callable[..., int]

_EXCEPTIONS: dict[int, type[errors.SegueError]] = {
    lib.SEGUE_BAD_ARGUMENT: errors.InputError,
    lib.SEGUE_BAD_CONFIG: errors.ConfigError,
    lib.SEGUE_BAD_SYMBOL: errors.SymbolError,
    lib.SEGUE_TOO_LONG: errors.TooLongError,
    lib.SEGUE_BAD_GRAMMAR: errors.GrammarError,
    lib.SEGUE_OUT_OF_MEMORY: errors.OutOfMemoryError,
    lib.SEGUE_MEMORY_LIMIT: errors.MemoryLimitError,
    lib.SEGUE_BAD_SNAPSHOT: errors.SnapshotError,
}
_ERROR = ffi.typeof("segue_error *")


def call(function: Function, *arguments: object, allow: int = 0) -> int:
    """Raises the exception for any status but success and `allow`."""
    error = ffi.new(_ERROR)
    status = function(*arguments, error)
    if status and status != allow:
        raise create_exception(error)
    return status


def create_exception(error: CData) -> errors.SegueError:
    """The exception for a segue_error."""
    return _EXCEPTIONS.get(error.status, errors.InternalError)(decode(error.message))


@cache
def _get_output_types(function: Function, first: int) -> tuple[CData, ...]:
    return tuple(ffi.typeof(function).args[first:-1])


@cache
def _get_array_type(function: Function, index: int) -> tuple[CData, int]:
    """The type of an array for an argument, and the size of its items."""
    item = ffi.typeof(function).args[index].item
    return ffi.typeof(ffi.getctype(item, "[]")), ffi.sizeof(item)


def _create_outputs(function: Function, first: int) -> list[CData]:
    return list(map(ffi.new, _get_output_types(function, first)))


def get_output(function: Function, *inputs: object) -> Any:
    """The one output of a call."""
    (output,) = _create_outputs(function, len(inputs))
    call(function, *inputs, output)
    # A struct that is read through its pointer keeps the memory alive.
    return output[0]


def get_outputs(function: Function, *inputs: object) -> list[Any]:
    """The outputs of a call, which are all numbers."""
    outputs = _create_outputs(function, len(inputs))
    call(function, *inputs, *outputs)
    return [output[0] for output in outputs]


def create_handle(function: Function, free: Function, *inputs: object) -> CData:
    """A new handle, which is freed with its last reference."""
    return ffi.gc(get_output(function, *inputs), free)


def create_list(function: Function, free: Function, *inputs: object) -> tuple[CData, range]:
    """A new handle to a list, and the indexes of its entries."""
    list_handle, count = _create_outputs(function, len(inputs))
    call(function, *inputs, list_handle, count)
    return ffi.gc(list_handle[0], free), range(count[0])


def get_sized_output(function: Function, *inputs: object, capacity: int = 128) -> list[Any]:
    """An output of variable size, and any outputs after it. `capacity` is a first guess."""
    array_type, item_size = _get_array_type(function, len(inputs))
    size, *others = _create_outputs(function, len(inputs) + 2)
    while True:
        items = ffi.new(array_type, capacity)
        if not call(function, *inputs, items, capacity, size, *others, allow=lib.SEGUE_BUFFER_TOO_SMALL):
            # Unlike a slice, this view keeps the array alive.
            result = ffi.from_buffer(array_type, ffi.buffer(items, size[0] * item_size))
            return [result, *[other[0] for other in others]]
        capacity = size[0]


def check_uint32(number: int, name: str) -> int:
    """Checks that a number fits in 32 bits."""
    if not 0 <= number < 1 << 32:
        raise errors.InputError(f"{name} must be from 0 to {(1 << 32) - 1}, not {number}")
    return number


def encode(text: str) -> bytes:
    """C would truncate the text at a NUL."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise errors.InputError(f"the text has a NUL character, in line {line}")
    return text.encode()


def decode(text: CData) -> str:
    return str(ffi.string(text), "utf-8")


def check_iterable(items: Iterable[Any], name: str) -> Iterator[Any]:
    """Rejects a string in place of a list, since each of its characters would be read as an item."""
    if isinstance(items, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a list or another iterable, not one {type(items).__name__}")
    return iter(items)


def encode_lines(lines: Iterable[str | Iterable[str]], name: str) -> bytes:
    """One line for each item, which is a line of text or its fields."""
    texts = [(line if isinstance(line, str) else " ".join(line)).rstrip("\r\n") for line in check_iterable(lines, name)]
    text = "\n".join([*texts, ""])
    if text.count("\n") > len(texts):
        index = next(index for index, line in enumerate(texts) if "\n" in line)
        raise errors.InputError(f"item {index} of {name} has a line break in it")
    return encode(text.removeprefix("\ufeff"))
