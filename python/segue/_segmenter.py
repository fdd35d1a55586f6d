"""The segmenter."""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from . import _config
from ._abi import (
    CData,
    Function,
    call,
    check_iterable,
    check_uint32,
    create_handle,
    encode,
    ffi,
    get_output,
    get_sized_output,
    lib,
)
from ._answers import (
    Segmentation,
)
from ._batch import Batch
from ._buffers import Buffers, view_symbols
from ._config import Option
from ._errors import InputError, SegueError
from ._formats import File
from ._inspection import InspectionMethods
from ._inventory import EPSILON, Characters, add_utterance_index
from ._live import LiveMethods
from ._network import ConfusionNetwork, EncodedNetwork
from ._saved import Persistent


class Segmenter(LiveMethods, InspectionMethods, Persistent):
    """Finds the words in utterances, and learns from each one.

    The keyword arguments are the command line's options, with underscores; `segue.options()` describes them.
    `inventory` and `weights` are paths. An utterance is a list of symbol names, or a str, split as by `--chars`.
    Any thread may call any method.

    >>> segmenter = Segmenter(model="unigram")
    >>> segmenter.push_all(["look", "doggy", "lookdoggy"])[-1].words
    ['look', 'doggy']
    """

    def __init__(self, **options: Option) -> None:
        self._initialize(create_handle(lib.segue_new, lib.segue_free, _config.create_config(options)))

    def __repr__(self) -> str:
        return f"Segmenter({', '.join(f'{name}={text!r}' for name, text in self._options.items())})"

    # Whole utterances

    def push(
        self, utterance: Iterable[str], *, boundaries: Iterable[int] = (), segmented: bool = False
    ) -> Segmentation:
        """Segments an utterance and learns from it.

        Words are known to start at `boundaries`, which are in order; with `segmented`, nowhere else.
        A batch learner only stores the utterance: call `sweep`, then `revise`.
        """
        symbols, numbers, known = self._encode_utterance(utterance, boundaries)
        with self._lock:
            return self._call_for_answer(lib.segue_push, (self._handle,), symbols, numbers, known, segmented)

    def segment(self, utterance: Iterable[str], *, boundaries: Iterable[int] = ()) -> Segmentation:
        """Segments an utterance without learning. Threads do this in parallel."""
        symbols, numbers, known = self._encode_utterance(utterance, boundaries)
        with self._lock.shared:
            workspace = self._take_workspace()
            answer = self._call_for_answer(lib.segue_segment_with, (self._handle, workspace), symbols, numbers, known)
        self._idle_workspaces.append(workspace)
        return answer

    def revise(
        self, number: int, utterance: Iterable[str], *, boundaries: Iterable[int] = (), segmented: bool = False
    ) -> Segmentation:
        """The final answer for an earlier utterance. `number` counts pushes from 0; the rest is what was pushed."""
        symbols, numbers, known = self._encode_utterance(utterance, boundaries)
        with self._lock:
            if not 0 <= number < (pushed := self._get_statistic(lib.SEGUE_STAT_UTTERANCES)):
                raise InputError(f"there is no utterance {number}: {pushed} have been pushed")
            return self._call_for_answer(lib.segue_revise, (self._handle, number), symbols, numbers, known, segmented)

    def push_network(self, network: ConfusionNetwork) -> Segmentation:
        """Like `push`, for a confusion network. The answer's `symbols` are the best of each slot."""
        return self._call_with_network(lib.segue_push_network, network)

    def segment_network(self, network: ConfusionNetwork) -> Segmentation:
        """Like `push_network`, without learning."""
        return self._call_with_network(lib.segue_segment_network, network)

    def _call_with_network(self, function: Function, network: ConfusionNetwork) -> Segmentation:
        encoded = EncodedNetwork(network, self._inventory)
        with self._lock:
            answers = Buffers().call_for_answer(function, (self._handle, encoded.struct), encoded.one_best)
            return Segmentation(answers, 0, self._details.read(answers, has_epsilons=EPSILON in encoded.one_best))

    def push_all(
        self,
        utterances: Iterable[Iterable[str]],
        *,
        boundaries: Iterable[Iterable[int]] | None = None,
        segmented: bool = False,
        final: bool = False,
    ) -> list[Segmentation]:
        """Learns from the utterances in order, and answers as `segue segment` does.

        The answers are those on arrival, or with `final` the revised ones. A batch learner runs its sweeps, and its
        answers are always final. `boundaries` has one list for each utterance.
        """
        batch = Batch(utterances, self._splitter)
        known = [] if boundaries is None else list(map(tuple, boundaries))
        if boundaries is not None and len(known) != batch.count:
            raise InputError(f"there are {batch.count} utterances, and {len(known)} lists of boundaries")
        if batch.boundaries:
            known = known or [()] * batch.count
            for index, marked in batch.boundaries.items():
                known[index] = tuple(sorted({*marked, *known[index]}))
        is_plain = not (segmented or any(known))
        with self._lock:
            first = self._get_statistic(lib.SEGUE_STAT_UTTERANCES)
            # The C batch call takes no boundaries and runs no deferred steps. It also needs its symbols named first,
            # which changes the results of a published model that has a notation and so expects them as they come.
            if is_plain and not self._options.keys() & {"defer", "notation"}:
                batch.encode_symbols(self._inventory)
                results = batch.call_batch(lib.segue_push_batch, self._details, self._handle)
                if self._run_remaining_sweeps() or final:
                    results = batch.revise(self._handle, first, self._details)
                return list(results)
            known = known or [()] * batch.count
            answers = self._push_each(batch, known, segmented)
            if not (self._run_remaining_sweeps() or final):
                return answers
            if is_plain:
                batch.encode_symbols(self._inventory)
                return list(batch.revise(self._handle, first, self._details))
            return [
                self.revise(first + index, symbols, boundaries=known[index], segmented=segmented)
                for index, symbols in enumerate(batch)
            ]

    def _run_remaining_sweeps(self) -> bool:
        """Runs the remaining sweeps, and returns whether there were any."""
        if remaining := self._get_statistic(lib.SEGUE_STAT_SWEEPS_LEFT):
            self.sweep()
        return remaining > 0

    def _push_each(self, batch: Batch, known: Sequence[Iterable[int]], segmented: bool) -> list[Segmentation]:
        if self._wants_all_symbols_first:
            batch.add_symbols(self._inventory)
        answers: list[Segmentation] = []
        try:
            for symbols, boundaries in zip(batch, known, strict=True):
                answer = self.push(symbols, boundaries=boundaries, segmented=segmented)
                if "defer" in self._options:
                    self.rejuvenate()
                answers.append(answer)
        except SegueError as error:
            raise add_utterance_index(len(answers), error) from None
        return answers

    def segment_all(self, utterances: Iterable[Iterable[str]]) -> list[Segmentation]:
        """Segments the utterances without learning. Threads do this in parallel."""
        batch = Batch(utterances, self._splitter)
        batch.encode_symbols(self._inventory)
        if batch.boundaries:
            return [self.segment(line, boundaries=batch.boundaries.get(index, ())) for index, line in enumerate(batch)]
        with self._lock.shared:
            workspace = self._take_workspace()
            results = batch.call_batch(lib.segue_segment_batch, self._details, self._handle, workspace)
        self._idle_workspaces.append(workspace)
        return list(results)

    def _take_workspace(self) -> CData:
        try:
            return self._idle_workspaces.pop()
        except IndexError:
            return create_handle(lib.segue_workspace_new, lib.segue_workspace_free, self._handle)

    def sweep(self, count: int | None = None) -> int:
        """Runs `count` of a batch learner's sweeps, or all of them, and returns how many are left."""
        with self._lock:
            remaining = self._get_statistic(lib.SEGUE_STAT_SWEEPS_LEFT)
            for _ in range(remaining if count is None else min(remaining, check_uint32(count, "count"))):
                remaining = get_output(lib.segue_sweep, self._handle)
            return remaining

    # Supervision

    def add_symbols(self, names: Iterable[str]) -> None:
        """Names symbols ahead of their use. The published models take the size of their inventory from these."""
        self._encode_utterance(names)

    def teach(self, words: Iterable[Iterable[str]]) -> Segmentation:
        """Learns from an utterance that is given as its words, each a sequence of symbols."""
        parts = [self._split_utterance(word)[0] for word in check_iterable(words, "words")]
        self._inventory.add(parts)
        return self.push(Characters(chain.from_iterable(parts)), boundaries=accumulate(map(len, parts)), segmented=True)

    def seed_word(self, word: Iterable[str], count: int = 1) -> None:
        """Teaches `count` tokens of a known word. Each counts as a push."""
        count, symbols = check_uint32(count, "count"), view_symbols(self._encode_utterance(word)[1])
        with self._lock:
            call(lib.segue_seed_word, self._handle, symbols, len(symbols), count)

    def add_word_list(
        self, path: File, *, format: str | None = None, chars: bool = False, count: int = 1, like: Iterable[str] = ()
    ) -> None:
        """Reads known words, as `--known-words` does: a plain list, words with counts, or a pronunciation dictionary.

        `format` is "symbols", "tsv" or "dict", for a file that is ambiguous. `chars` says that the input is unspaced.
        `like` is a sample of the input's symbols, so that a dictionary's letter case and stress digits can be matched
        to it; by default it is the symbols seen so far. `count` multiplies each word's count.
        """
        options = {"format": format, "chars": chars, "count": check_uint32(count, "count"), "like": list(like)}
        with self._lock:
            encoded_options = encode(json.dumps(_config.format_options(options)))
            _config.call_with_file(lib.segue_add_word_list, self._handle, path, encoded_options)

    # Snapshots

    def to_bytes(self) -> bytes:
        """A snapshot of the options, the symbols, what has been learned, and the live utterance."""
        with self._lock:
            return bytes(ffi.buffer(*get_sized_output(lib.segue_save, self._handle)))

    def __setstate__(self, snapshot: bytes) -> None:
        self._initialize(create_handle(lib.segue_load, lib.segue_free, snapshot, len(snapshot)))
