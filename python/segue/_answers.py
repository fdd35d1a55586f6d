"""A segmenter's results: plain data that can be pickled."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ._abi import lib
from ._inventory import Symbols

# A segue_word: start, end, confidence and flags.
WORD = struct.Struct("IIfI")
PROBABILITY = struct.Struct("f")
_ID = struct.Struct("I")

# The answers for concatenated utterances: their symbols, segue_words and probabilities, then the offsets
# between utterances in the symbols and in the words. The offsets start with 0.
Answers: TypeAlias = tuple[Symbols, bytes, bytes, Sequence[int], Sequence[int]]
# For the same words: their ids, or b"" without word ids, and their texts, or None if each is its symbols joined.
Details: TypeAlias = tuple[bytes, list[str] | None]
NO_DETAILS: Details = (b"", None)


def make_single_answer(symbols: Symbols, words: bytes, probabilities: bytes = b"") -> Answers:
    """The answer for one utterance."""
    return symbols, words, probabilities, (0, len(symbols)), (0, len(words) // WORD.size)


def _convert_probability(probability: float) -> float | None:
    return None if probability < 0 else probability


class Segmentation:
    """The words of an utterance. Iterating gives `words`, and `str` gives the command line's output."""

    # It is an index into the library's arrays, so that a caller pays only for the views that it reads.
    __slots__ = ("_answers", "_details", "_index")

    def __init__(self, answers: Answers, index: int = 0, details: Details = NO_DETAILS) -> None:
        self._answers = answers
        self._index = index
        self._details = details

    @property
    def symbols(self) -> Symbols:
        """The utterance."""
        (symbols, _, _, offsets, _), index = self._answers, self._index
        return symbols[offsets[index] : offsets[index + 1]]

    @property
    def _words(self) -> bytes:
        (_, words, _, _, offsets), index = self._answers, self._index
        return words[offsets[index] * WORD.size : offsets[index + 1] * WORD.size]

    @property
    def _ids(self) -> bytes:
        offsets, index = self._answers[-1], self._index
        return self._details[0][offsets[index] * _ID.size : offsets[index + 1] * _ID.size]

    @property
    def _probabilities(self) -> bytes:
        (_, _, probabilities, offsets, _), index = self._answers, self._index
        return probabilities[offsets[index] * PROBABILITY.size : offsets[index + 1] * PROBABILITY.size]

    @property
    def words(self) -> list[str]:
        """Each word, with its symbols joined. Pauses are in none."""
        # This is read most, so it slices the arrays itself: going through the properties would add a quarter.
        (symbols, packed, _, offsets, word_offsets), index = self._answers, self._index
        if (texts := self._details[1]) is not None:
            return texts[word_offsets[index] : word_offsets[index + 1]]
        symbols = symbols[offsets[index] : offsets[index + 1]]
        words = WORD.iter_unpack(packed[word_offsets[index] * WORD.size : word_offsets[index + 1] * WORD.size])
        if isinstance(symbols, str):
            return [symbols[start:end] for start, end, _, _ in words]
        return ["".join(symbols[start:end]) for start, end, _, _ in words]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Each word's start and end in `symbols`, as for a slice."""
        return [(start, end) for start, end, _, _ in WORD.iter_unpack(self._words)]

    @property
    def confidences(self) -> list[float | None]:
        """For each word, the probability that exactly its span is a word. See the `confidence` option."""
        return [_convert_probability(confidence) for _, _, confidence, _ in WORD.iter_unpack(self._words)]

    @property
    def deleted(self) -> list[bool]:
        """For each word, whether it lost the final symbol that the `delete` option names."""
        return [bool(flags & lib.SEGUE_WORD_DELETED) for _, _, _, flags in WORD.iter_unpack(self._words)]

    @property
    def ids(self) -> list[int | None]:
        """For each word, the id that its pronunciation variants share. See the `word_ids` option."""
        ids = [None if word_id == lib.SEGUE_NO_WORD_ID else word_id for (word_id,) in _ID.iter_unpack(self._ids)]
        return ids or [None] * len(self)

    @property
    def known(self) -> list[bool]:
        """For each word, whether it was listed or taught. The others are new words. See the `word_ids` option."""
        return [bool(flags & lib.SEGUE_WORD_KNOWN) for _, _, _, flags in WORD.iter_unpack(self._words)]

    @property
    def probabilities(self) -> list[float | None]:
        """For each symbol, the probability that a word starts at it. See the `confidence` option."""
        return [_convert_probability(p) for (p,) in PROBABILITY.iter_unpack(self._probabilities)] or [None] * len(
            self.symbols
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        (_, _, _, _, offsets), index = self._answers, self._index
        return offsets[index + 1] - offsets[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Segmentation):
            return NotImplemented
        return (tuple(self.symbols), self._words, self._ids, self.probabilities) == (
            tuple(other.symbols),
            other._words,
            other._ids,
            other.probabilities,
        )

    def __hash__(self) -> int:
        return hash(self._words)

    def __reduce__(self) -> tuple[type["Segmentation"], tuple[Answers, int, Details]]:
        details = self._ids, None if self._details[1] is None else self.words
        return Segmentation, (make_single_answer(self.symbols, self._words, self._probabilities), 0, details)

    def __str__(self) -> str:
        return " ".join(self.words)

    def __repr__(self) -> str:
        return f"<Segmentation {str(self)!r}>"


class Alternative(NamedTuple):
    """One segmentation of an utterance, and its exact probability."""

    segmentation: Segmentation
    probability: float


class Posterior(NamedTuple):
    """The posterior over one utterance's segmentations."""

    best: list[Alternative]
    """The likeliest segmentations, best first. The default learner puts its answer first."""
    marginals: list[float]
    """For each symbol, the exact probability that a word starts at it; 0 for a pause."""
    entropy: float
    """In bits: exact over the segmentations that the search found, and estimated by sampling over the rest."""
    certain: Segmentation
    """Only the gamma-certain words."""


class LexiconEntry(NamedTuple):
    """A learned word, and how many of its tokens the model holds."""

    word: str
    symbols: tuple[str, ...]
    tokens: int


class Variant(NamedTuple):
    """One pronunciation of a word."""

    word: str
    symbols: tuple[str, ...]
    tokens: int
    probability: float


class WordIdentity(NamedTuple):
    """A word, and the pronunciations that share its id."""

    id: int
    tokens: int
    known: bool
    """Whether it was listed or taught."""
    variants: list[Variant]
    """The canonical form first."""


class Hypothesis(NamedTuple):
    """One particle's or chain's analyses of the utterances in the window."""

    weight: float
    """Its share of the weight."""
    spans: list[list[tuple[int, int]]]
    """The words of each utterance, oldest first. Pauses are not counted."""


class Statistics(NamedTuple):
    """A segmenter's counts and limits."""

    utterances: int
    """Utterances pushed, empty ones too. It is also the number of the next one."""
    unparsed: int
    """Those that the grammar had no parse for. They were cut only at their known boundaries, and not learned."""
    skipped: int
    """Those that were answered but not learned, because each alone exceeded the memory limit."""
    sweeps_left: int
    """Sweeps that a batch learner has still to run."""
    max_utterance: int
    """The maximum number of symbols between two pauses."""
    max_symbols: int
    """The inventory's capacity."""
