"""Segue finds the words in unsegmented symbol streams, and learns as it goes. Start with `Segmenter`."""

from . import _abi
from ._answers import Alternative, Hypothesis, LexiconEntry, Posterior, Segmentation, Statistics, Variant, WordIdentity
from ._config import options
from ._errors import (
    ConfigError,
    GrammarError,
    InputError,
    InternalError,
    MemoryLimitError,
    OutOfMemoryError,
    SegueError,
    SnapshotError,
    SymbolError,
    TooLongError,
)
from ._formats import Utterance, read_transcript
from ._morph import Splitter
from ._network import ConfusionNetwork
from ._scores import Measure, PairScores, Scores, adjusted_rand_index, score, score_morphs, score_pairs
from ._segmenter import Segmenter

__version__: str = _abi.decode(_abi.lib.segue_version())
__all__ = [
    "Alternative",
    "ConfigError",
    "ConfusionNetwork",
    "GrammarError",
    "Hypothesis",
    "InputError",
    "InternalError",
    "LexiconEntry",
    "Measure",
    "MemoryLimitError",
    "OutOfMemoryError",
    "PairScores",
    "Posterior",
    "Scores",
    "Segmentation",
    "Segmenter",
    "SegueError",
    "SnapshotError",
    "Splitter",
    "Statistics",
    "SymbolError",
    "TooLongError",
    "Utterance",
    "Variant",
    "WordIdentity",
    "adjusted_rand_index",
    "options",
    "read_transcript",
    "score",
    "score_morphs",
    "score_pairs",
]

# A pickle names its class's module. It must be the public one, so that the private ones are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
