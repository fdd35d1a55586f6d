"""Confusion networks: a recognizer's alternatives for each slot of an utterance."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, Self, TypeAlias

from ._abi import CData, call, check_iterable, ffi, get_sized_output, lib
from ._errors import InputError
from ._inventory import EPSILON, Inventory

# Nested sequences or a two-dimensional NumPy array.
Matrix: TypeAlias = Iterable[Iterable[Any]]


def _convert_rows(matrix: Matrix, name: str) -> list[list[Any]]:
    rows = matrix.tolist() if hasattr(matrix, "tolist") else matrix
    return [list(check_iterable(row, f"a row of {name}")) for row in check_iterable(rows, name)]


def _flatten_frames(posteriors: Matrix, column_count: int) -> bytes:
    """The matrix as 32-bit floats. A NumPy array is converted without a Python object for each value."""
    if hasattr(posteriors, "astype") and getattr(posteriors, "shape", ())[1:] == (column_count,):
        return bytes(posteriors.astype("float32").tobytes())
    rows = _convert_rows(posteriors, "posteriors")
    for index, row in enumerate(rows):
        if len(row) != column_count:
            raise InputError(f"frame {index} has {len(row)} posteriors, but there are {column_count} names")
    return array("f", chain.from_iterable(rows)).tobytes()


class ConfusionNetwork:
    """Alternative symbols with their posteriors, for `Segmenter.push_network`.

    `symbols` and `posteriors` have a row for each slot. `symbols` holds names, with "<eps>" for no symbol, or indexes
    into `names`. Rows may differ in length, and a posterior of 0 is padding.
    """

    def __init__(self, symbols: Matrix, posteriors: Matrix, *, names: Sequence[str] | None = None) -> None:
        symbol_rows, posterior_rows = _convert_rows(symbols, "symbols"), _convert_rows(posteriors, "posteriors")
        if list(map(len, symbol_rows)) != list(map(len, posterior_rows)):
            raise InputError("symbols and posteriors must have the same shape")
        self._posteriors = array("f", chain.from_iterable(posterior_rows))
        self._slot_ends = array("I", accumulate(map(len, symbol_rows)))
        names_by_index = None if names is None else dict(enumerate(names))
        try:
            self._symbols: tuple[str, ...] = tuple(
                EPSILON if posterior == 0 else symbol if names_by_index is None else names_by_index[symbol]
                for symbol, posterior in zip(chain.from_iterable(symbol_rows), self._posteriors, strict=True)
            )
        except KeyError as error:
            raise InputError(f"symbol {error} is not an index into names") from None
        self.frames: list[tuple[int, int]] = []
        """From `from_ctc`: each slot's first frame, and one past its last."""

    @classmethod
    def from_ctc(cls, posteriors: Matrix, names: Sequence[str], blank: int = 0) -> Self:
        """Converts a CTC model's output, with a slot for each run of a non-blank symbol.

        `posteriors` has a row of probabilities for each frame, and `names` names its columns. `blank` is a column.
        """
        if not 0 <= blank < len(names) <= lib.SEGUE_EPSILON:
            raise InputError(f"blank is {blank}: it must index the {len(names)} names, which may be up to 65,535")
        matrix = ffi.from_buffer("float[]", _flatten_frames(posteriors, len(names)))
        columns = [lib.SEGUE_EPSILON if index == blank else index for index in range(len(names))]
        frame_count, width = len(matrix) // len(names), lib.SEGUE_CTC_ALTERNATIVES
        symbols, values = ffi.new("segue_symbol[]", frame_count * width), ffi.new("float[]", frame_count * width)
        slot_ends, frames = ffi.new("uint32_t[]", frame_count), ffi.new("uint32_t[]", 2 * frame_count)
        count = ffi.new("uintptr_t *")
        call(
            lib.segue_ctc_to_network,
            matrix,
            frame_count,
            columns,
            len(names),
            symbols,
            values,
            slot_ends,
            frames,
            count,
        )
        # The arrays are converted whole, because a row at a time takes most of the call.
        network, length = cls((), ()), count[0] * width
        network._posteriors.frombytes(ffi.buffer(values)[: length * ffi.sizeof("float")])
        network._slot_ends.extend(ffi.unpack(slot_ends, count[0]))
        names_by_column = {**dict(enumerate(names)), lib.SEGUE_EPSILON: EPSILON}
        network._symbols = tuple(map(names_by_column.__getitem__, ffi.unpack(symbols, length)))
        bounds = ffi.unpack(frames, 2 * count[0])
        network.frames = list(zip(bounds[::2], bounds[1::2], strict=True))
        return network

    def __len__(self) -> int:
        return len(self._slot_ends)


class EncodedNetwork:
    """A segue_network in one segmenter's symbol numbers, and the arrays that it points to."""

    def __init__(self, network: ConfusionNetwork, inventory: Inventory) -> None:
        if not isinstance(network, ConfusionNetwork):
            raise TypeError(f"network must be a ConfusionNetwork, not {type(network).__name__}")
        self._arrays = symbols, posteriors, slot_ends = (
            ffi.new("segue_symbol[]", inventory.encode_alternatives(network._symbols)),
            ffi.from_buffer("float[]", network._posteriors),
            ffi.from_buffer("uint32_t[]", network._slot_ends),
        )
        self.struct: CData = ffi.new("segue_network *", (symbols, posteriors, len(symbols), slot_ends, len(slot_ends)))
        (best,) = get_sized_output(lib.segue_network_one_best, self.struct, capacity=len(slot_ends))
        names = inventory.get_names()
        self.one_best = tuple(EPSILON if number == lib.SEGUE_EPSILON else names[number] for number in best)
