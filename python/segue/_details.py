"""The parts of an answer that take further calls: word ids, and texts that are not plain concatenations."""

from itertools import pairwise

from ._abi import CData, call, ffi, lib
from ._answers import NO_DETAILS, WORD, Answers, Details
from ._inventory import Inventory

_IDS = ffi.typeof("uint32_t[]")
_SIZE = ffi.typeof("uintptr_t *")


class DetailReader:
    """The caller holds the segmenter's lock from the call that gave the answers until `read` returns."""

    def __init__(self, segmenter: CData, inventory: Inventory) -> None:
        self._segmenter, self._inventory = segmenter, inventory
        self._has_ids = not call(lib.segue_keep_word_ids, segmenter, 0, allow=lib.SEGUE_BAD_CONFIG)

    def read(self, answers: Answers, workspace: CData = None, *, has_epsilons: bool = False) -> Details:
        needs_spelling = has_epsilons or self._inventory.needs_spelling
        if not (self._has_ids or needs_spelling):
            return NO_DETAILS
        return self._read_ids(answers, workspace), self.spell_words(answers) if needs_spelling else None

    def _read_ids(self, answers: Answers, workspace: CData) -> bytes:
        if not self._has_ids:
            return b""
        ids = ffi.new(_IDS, len(answers[1]) // WORD.size)
        function = lib.segue_workspace_word_ids if workspace else lib.segue_word_ids
        call(function, workspace or self._segmenter, ids, len(ids), ffi.new(_SIZE))
        return bytes(ffi.buffer(ids))

    def spell_words(self, answers: Answers) -> list[str]:
        symbols, words, _, offsets, word_offsets = answers
        return [
            self._inventory.spell_word(symbols[offset + start : offset + end])
            for offset, (first, last) in zip(offsets, pairwise(word_offsets), strict=False)
            for start, end, _, _ in WORD.iter_unpack(words[first * WORD.size : last * WORD.size])
        ]
