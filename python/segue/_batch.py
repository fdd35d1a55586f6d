"""Many utterances at once. They are concatenated, as an object for each would cost more than a fast learner does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, repeat

from ._abi import CData, Function, call, check_iterable, ffi, lib
from ._answers import Segmentation
from ._buffers import Answer, view_symbols
from ._details import DetailReader
from ._errors import SegueError
from ._formats import TextSplitter
from ._inventory import Characters, Inventory, Symbols, add_utterance_index

# Python sees Ctrl-C only between calls.
_UTTERANCES_PER_CALL = 256


def _view_offsets(offsets: CData) -> Sequence[int]:
    return memoryview(ffi.buffer(offsets)).cast("P")


class _Chunk:
    """The utterances of one call. `first` is the index of the first in its batch."""

    def __init__(self, first: int, symbols: Symbols, offsets: list[int]) -> None:
        self.first, self.count, self.symbols = first, len(offsets) - 1, symbols
        self._offsets = ffi.new("uintptr_t[]", offsets)

    def __iter__(self) -> Iterator[Symbols]:
        slices = (self.symbols[start:end] for start, end in pairwise(self._offsets))
        return map(Characters, slices) if isinstance(self.symbols, Characters) else slices

    def encode_symbols(self, inventory: Inventory) -> None:
        """Makes the segue_batch that `call_batch` needs."""
        self._numbers = view_symbols(inventory.encode(self.symbols))
        self._struct = ffi.new("segue_batch *", (self._numbers, len(self._numbers), self._offsets + 1, self.count))

    def call_batch(self, function: Function, inputs: Sequence[object], answer: Answer, allow: int = 0) -> Sequence[int]:
        """Calls a batch function, and returns the offsets between utterances in the answer's words."""
        word_offsets, completed_count = ffi.new("uintptr_t[]", self.count + 1), ffi.new("uintptr_t *")
        try:
            call(function, *inputs, self._struct, answer.struct, word_offsets + 1, completed_count, allow=allow)
        except SegueError as error:
            # The library counted from the start of this chunk.
            prefix, separator, cause = str(error).partition(" of the batch: ")
            if not separator:
                raise
            raise add_utterance_index(self.first + int(prefix.removeprefix("utterance ")), type(error)(cause)) from None
        return _view_offsets(word_offsets)

    def get_answers(self, function: Function, inputs: Sequence[object], reader: DetailReader) -> Iterator[Segmentation]:
        answer = Answer(len(self.symbols))
        word_offsets = self.call_batch(function, inputs, answer)
        answers = self.symbols, *answer.read(len(self.symbols)), _view_offsets(self._offsets), word_offsets
        details = reader.read(answers, inputs[1] if function is lib.segue_segment_batch else None)
        return map(Segmentation, repeat(answers), range(self.count), repeat(details))


class Batch:
    """A copy of some utterances, for the library's batch functions."""

    def __init__(self, utterances: Iterable[Iterable[str]], splitter: TextSplitter) -> None:
        self._chunks: list[_Chunk] = []
        self.count = 0
        self.boundaries: dict[int, Sequence[int]] = {}
        """The boundaries that the text itself marks, by utterance index."""
        for utterance_type, group in groupby(check_iterable(utterances, "utterances"), type):
            if not issubclass(utterance_type, str):
                self._add_chunks(utterance_type, group)
                continue
            while lines := list(islice(group, _UTTERANCES_PER_CALL)):
                if splitter.is_trivial("".join(lines)):
                    self._add_chunks(str, iter(lines))
                    continue
                results = splitter.split_lines(lines)
                self.boundaries |= {index: known for index, (_, known) in enumerate(results, self.count) if known}
                for symbols_type, run in groupby((symbols for symbols, _ in results), type):
                    self._add_chunks(symbols_type, run)

    def _add_chunks(self, utterance_type: type, utterances: Iterator[Iterable[str]]) -> None:
        """An answer returns a str for a str, so the utterances of a chunk have one type."""
        join: Callable[[list[str]], Symbols] = Characters if utterance_type is Characters else tuple
        if issubclass(utterance_type, str):
            join = "".join
        while True:
            symbols: list[str] = []
            offsets = [0]
            for utterance in islice(utterances, _UTTERANCES_PER_CALL):
                symbols.extend(utterance)
                offsets.append(len(symbols))
            if len(offsets) == 1:
                return
            self._chunks.append(_Chunk(self.count, join(symbols), offsets))
            self.count += len(offsets) - 1

    def __iter__(self) -> Iterator[Symbols]:
        return chain.from_iterable(self._chunks)

    def add_symbols(self, inventory: Inventory) -> None:
        inventory.add([chunk.symbols for chunk in self._chunks], self)

    def encode_symbols(self, inventory: Inventory) -> None:
        """Names and numbers the symbols, as `call_batch` and `revise` need."""
        self.add_symbols(inventory)
        for chunk in self._chunks:
            chunk.encode_symbols(inventory)

    def call_batch(self, function: Function, reader: DetailReader, *handles: CData) -> Iterator[Segmentation]:
        """Calls a batch function on each chunk, after it has validated all of them."""
        if len(self._chunks) > 1:
            # With an answer capacity of 0, the library checks the utterances and does nothing else.
            empty_answer = Answer(0)
            for chunk in self._chunks:
                if chunk.symbols:
                    chunk.call_batch(function, handles, empty_answer, allow=lib.SEGUE_BUFFER_TOO_SMALL)
        return chain.from_iterable([chunk.get_answers(function, handles, reader) for chunk in self._chunks])

    def revise(self, segmenter: CData, first: int, reader: DetailReader) -> Iterator[Segmentation]:
        """The final answers, if the utterances were pushed from number `first` on."""
        return chain.from_iterable(
            [
                chunk.get_answers(lib.segue_revise_batch, (segmenter, first + chunk.first), reader)
                for chunk in self._chunks
            ]
        )
