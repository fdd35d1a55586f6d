"""Scores against a gold standard, as `segue eval` gives them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ._abi import CData, encode_lines, get_output, lib

Lines: TypeAlias = Iterable[str | Iterable[str]]


class Measure(NamedTuple):
    """One kind of score. A ratio is NaN where its denominator is zero."""

    precision: float
    recall: float
    fscore: float
    correct: int
    """Items in both the output and the gold."""
    found: int
    """Items in the output."""
    gold: int
    """Items in the gold."""


class Scores(NamedTuple):
    """The standard scores, with counts pooled over all lines."""

    token: Measure
    types: Measure
    boundary_all: Measure
    """Boundaries, with both edges of each line."""
    boundary_noedge: Measure
    """Boundaries inside lines."""


class PairScores(NamedTuple):
    """Morpho Challenge's pair measure. A value is NaN where there are no pairs."""

    precision: float
    recall: float
    fscore: float


def _convert_scores(result: CData) -> Scores:
    measures = (getattr(result, name) for name in Scores._fields)
    return Scores(*(Measure(*(getattr(measure, field) for field in Measure._fields)) for measure in measures))


def score(gold: Lines, output: Lines) -> Scores:
    """Scores utterances. Each is a line with white space between its words, a list of words, or a `Segmentation`."""
    return _convert_scores(get_output(lib.segue_score, encode_lines(gold, "gold"), encode_lines(output, "output")))


def adjusted_rand_index(gold: Lines, output: Lines, units: Lines) -> float:
    """The adjusted Rand index. `units` has the same utterances, split into their symbols."""
    texts = encode_lines(gold, "gold"), encode_lines(output, "output"), encode_lines(units, "units")
    return float(get_output(lib.segue_adjusted_rand_index, *texts))


def score_morphs(gold: Lines, output: Lines) -> Scores:
    """Scores the morphs of the gold's words; `boundary_noedge` is the usual measure.

    Each word is a list of morphs, or a line: its morphs, or Morpho Challenge's format. `output` may have more words
    than `gold`, in any order.
    """
    return _convert_scores(
        get_output(lib.segue_morph_score, encode_lines(gold, "gold"), encode_lines(output, "output"))
    )


def score_pairs(gold: Lines, output: Lines) -> PairScores:
    """Like `score_morphs`, but by the pair measure, so the gold may have labels in place of morphs."""
    result = get_output(lib.segue_morph_score_pairs, encode_lines(gold, "gold"), encode_lines(output, "output"))
    return PairScores(result.precision, result.recall, result.fscore)
