"""One utterance and its answer as the C structs."""

from collections.abc import Iterable

from ._abi import CData, Function, check_uint32, create_exception, ffi, lib
from ._answers import PROBABILITY, WORD, Answers, make_single_answer
from ._inventory import SYMBOL_SIZE, Symbols

_SYMBOLS = ffi.typeof("segue_symbol[]")


def view_symbols(numbers: bytes) -> CData:
    return ffi.from_buffer(_SYMBOLS, numbers)


class Answer:
    """A segue_answer, and the arrays that it points to."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        words, probabilities = ffi.new("segue_word[]", capacity), ffi.new("float[]", capacity)
        self.struct = ffi.new("segue_answer *", (words, probabilities, capacity, 0))
        self._words, self._probabilities = ffi.buffer(words), ffi.buffer(probabilities)

    def read(self, length: int) -> tuple[bytes, bytes]:
        """Copies of the words and the probabilities, for `length` symbols."""
        return self._words[: self.struct.count * WORD.size], self._probabilities[: length * PROBABILITY.size]


class Buffers:
    """The structs for a call on one utterance. They cost more to make than a fast call does, so they are reused."""

    def __init__(self) -> None:
        self._utterance, self._error = ffi.new("segue_utterance *"), ffi.new("segue_error *")
        self._answer = Answer(0)

    def fill_utterance(self, numbers: bytes, boundaries: Iterable[int], segmented: bool) -> CData:
        """A segue_utterance, which lasts until the next."""
        utterance = self._utterance
        utterance.symbols = self._symbols = view_symbols(numbers)
        utterance.length = len(numbers) // SYMBOL_SIZE
        if known := tuple(boundaries):
            utterance.boundaries = self._known = ffi.new(
                "uint32_t[]", [check_uint32(index, "a boundary") for index in known]
            )
        utterance.boundary_count = len(known)
        utterance.flags = lib.SEGUE_UTTERANCE_SEGMENTED if segmented else 0
        return utterance

    def call_for_answer(self, function: Function, inputs: tuple[object, ...], symbols: Symbols) -> Answers:
        """Calls a function whose output is the answer for `symbols`."""
        answer, length = self._answer, len(symbols)
        if length > answer.capacity:
            answer = self._answer = Answer(length)
        if function(*inputs, answer.struct, self._error):
            raise create_exception(self._error)
        return make_single_answer(symbols, *answer.read(length))
