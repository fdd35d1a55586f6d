"""The state and the calling conventions that all parts of `Segmenter` share."""

from collections.abc import Iterable, Sequence

from . import _config
from ._abi import (
    CData,
    Function,
    call,
    create_handle,
    ffi,
    get_output,
    lib,
)
from ._answers import (
    Segmentation,
)
from ._buffers import Buffers
from ._details import DetailReader
from ._formats import TextSplitter
from ._inventory import Inventory, Symbols, copy_symbols
from ._lock import ReadWriteLock


class SegmenterBase:
    def _initialize(self, segmenter: CData) -> None:
        self._handle = segmenter
        self._lock = ReadWriteLock()
        self._inventory = Inventory(segmenter, self._lock)
        self._details = DetailReader(segmenter, self._inventory)
        config = create_handle(lib.segue_config_of, lib.segue_config_free, segmenter)
        self._options = _config.get_options(config)
        self._splitter = TextSplitter(config, self._options)
        self._wants_all_symbols_first = get_output(lib.segue_config_wants_all_symbols_first, config)
        # A live stream reads a statistic for each symbol, so the output is reused.
        self._statistic = ffi.new("uint64_t *")
        # A call takes these out while it uses them, and puts them back if it succeeds.
        self._idle_workspaces: list[CData] = []
        self._idle_buffers: list[Buffers] = []

    def _split_utterance(self, utterance: Iterable[str]) -> tuple[Symbols, Sequence[int]]:
        """Its symbols, and the boundaries that a str itself marks."""
        if isinstance(utterance, str) and not self._splitter.is_trivial(utterance):
            return self._splitter.split_lines([utterance])[0]
        return copy_symbols(utterance), ()

    def _encode_utterance(
        self, utterance: Iterable[str], boundaries: Iterable[int] = ()
    ) -> tuple[Symbols, bytes, Sequence[int]]:
        symbols, marked = self._split_utterance(utterance)
        return symbols, self._inventory.encode(symbols), sorted({*marked, *boundaries}) if marked else tuple(boundaries)

    def _call_for_answer(
        self,
        function: Function,
        inputs: tuple[object, ...],
        symbols: Symbols,
        numbers: bytes | None = None,
        boundaries: Iterable[int] = (),
        segmented: bool = False,
    ) -> Segmentation:
        """Calls a function that answers for `symbols`. With `numbers`, the utterance is its last input."""
        try:
            buffers = self._idle_buffers.pop()
        except IndexError:
            buffers = Buffers()
        if numbers is not None:
            inputs += (buffers.fill_utterance(numbers, boundaries, segmented),)
        answers = buffers.call_for_answer(function, inputs, symbols)
        self._idle_buffers.append(buffers)
        workspace = inputs[1] if function is lib.segue_segment_with else None
        return Segmentation(answers, 0, self._details.read(answers, workspace))

    def _get_statistic(self, which: int) -> int:
        """The caller holds the lock exclusively."""
        call(lib.segue_statistic, self._handle, which, self._statistic)
        return int(self._statistic[0])
