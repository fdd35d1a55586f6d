"""The methods of `Segmenter` for a live utterance."""

from collections.abc import Iterable
from itertools import pairwise

from ._abi import (
    call,
    check_uint32,
    ffi,
    get_output,
    get_sized_output,
    lib,
)
from ._answers import (
    Segmentation,
    make_single_answer,
)
from ._base import SegmenterBase
from ._buffers import view_symbols

_ALL_STEPS = (1 << 32) - 1
_NO_WORDS = Segmentation(make_single_answer((), b""))


class LiveMethods(SegmenterBase):
    def feed(self, symbols: Iterable[str]) -> None:
        """Adds symbols to the live utterance, and commits the words that they make final.

        One symbol is `["dh"]`, as `"dh"` is two.
        """
        _, encoded, marked = self._encode_utterance(symbols)
        numbers = view_symbols(encoded)
        with self._lock:
            for start, end in pairwise((0, *marked, len(numbers))):
                if start > 0:
                    self.feed_boundary()
                call(lib.segue_feed, self._handle, numbers + start, end - start)

    def feed_boundary(self) -> None:
        """Marks a known word boundary after the symbols fed so far."""
        with self._lock:
            call(lib.segue_feed_boundary, self._handle)

    def set_live_learning(self, learns: bool) -> None:
        """Sets whether `feed` and `end_utterance` learn. If they do not, their words are those of `segment`."""
        with self._lock:
            call(lib.segue_set_live_learning, self._handle, bool(learns))

    def take_committed(self) -> Segmentation:
        """Returns the committed words, which are final, and removes them from `fed`, so that memory stays fixed."""
        with self._lock:
            if (symbol_count := self._get_statistic(lib.SEGUE_STAT_COMMITTED_SYMBOLS)) == 0:
                return _NO_WORDS
            inputs = self._handle, ffi.new("uint64_t *")
            return self._call_for_answer(lib.segue_take_committed, inputs, self.fed[:symbol_count])

    @property
    def taken_count(self) -> int:
        """The number of symbols taken from the live utterance: the position of `fed[0]` in it."""
        with self._lock:
            return self._get_statistic(lib.SEGUE_STAT_TAKEN)

    @property
    def fed(self) -> tuple[str, ...]:
        """The symbols of the live utterance that have not been taken."""
        with self._lock:
            return self._inventory.decode(*get_sized_output(lib.segue_fed, self._handle))

    def partial(self) -> Segmentation:
        """The words of `fed`: the committed ones, then tentative ones. It learns nothing."""
        with self._lock:
            return self._call_for_answer(lib.segue_partial, (self._handle,), self.fed)

    def end_utterance(self) -> Segmentation:
        """Learns the rest of the live utterance, returns the words of `fed`, and starts a new utterance."""
        with self._lock:
            return self._call_for_answer(lib.segue_end_utterance, (self._handle,), self.fed)

    def cancel_utterance(self) -> None:
        """Drops the live utterance."""
        with self._lock:
            call(lib.segue_cancel_utterance, self._handle)

    def rejuvenate(self, steps: int = _ALL_STEPS) -> int:
        """With `defer`, runs up to `steps` of the steps due for the last utterance, and returns how many are left."""
        with self._lock:
            return int(get_output(lib.segue_rejuvenate, self._handle, check_uint32(steps, "steps")))
