"""Unspaced text and transcription files, read by the same Rust code as in the command."""

import json
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from ._abi import CData, Function, encode, ffi, get_output, lib
from ._config import Option, format_options
from ._inventory import Characters, Symbols

File: TypeAlias = str | os.PathLike[str]

_INVALID_CHARACTER = re.compile(r"[\s\0]")


def _call_for_json(function: Function, *inputs: object) -> Any:
    text = get_output(function, *inputs)
    try:
        result = json.loads(ffi.string(text))
    finally:
        lib.segue_json_free(text)
    for message in result["warnings"]:
        warnings.warn(message, stacklevel=3)
    return result


class TextSplitter:
    """Splits a str into symbols and known boundaries, as `segue segment --chars` does."""

    def __init__(self, config: CData, options: Mapping[str, str]) -> None:
        self._config = config
        self._has_long_names = "symbols" in options and any(
            len(name) > 1 for key in ("symbols", "vowels", "pauses") for name in options.get(key, "").split()
        )

    def is_trivial(self, text: str) -> bool:
        """Whether `text` can skip `split_lines`: each code point is a symbol, or the inventory will reject one."""
        # A language-switch flag ends in ")".
        return (text.isascii() and not self._has_long_names and ")" not in text) or bool(
            _INVALID_CHARACTER.search(text)
        )

    def split_lines(self, lines: Sequence[str]) -> list[tuple[Symbols, Sequence[int]]]:
        results = _call_for_json(lib.segue_split_text, self._config, encode("\n".join(lines)))["lines"]
        # A line of single code points stays a str, so that spans index it.
        return [
            (line if (names := symbols.split()) == list(line) else Characters(names), boundaries)
            for line, (symbols, boundaries) in zip(lines, results, strict=True)
        ]


class Utterance(NamedTuple):
    """An utterance of a file."""

    id: str
    """Its id, or "" if the format has none."""
    symbols: tuple[str, ...]
    boundaries: list[int]
    """The indexes of symbols that are known to start a word. In gold, these are all of them."""
    times: list[tuple[float, float]]
    """Each symbol's start and end in seconds, or empty if the file has no times."""

    @property
    def words(self) -> list[tuple[str, ...]]:
        """The symbols between the boundaries: in gold, the words, as `Segmenter.teach` takes them."""
        starts = [0, *self.boundaries, len(self.symbols)]
        return [type(self.symbols)(self.symbols[start:end]) for start, end in pairwise(starts) if start < end]


def read_transcript(path: File, **options: Option) -> list[Utterance]:
    """Reads text, Kaldi, CTM, CHAT, ELAN, TextGrid, CSV or TSV, as the command does.

    The options are the command's, with underscores: `chars`, `input_format`, `tier`, `column`, `speaker` and so on.
    `gold=True` reads the words too. `symbols` lists the digraphs of unspaced text.
    """
    with open(os.fspath(path), "rb") as file:
        contents = file.read()
    name, encoded_options = os.fsencode(path).decode(errors="replace"), json.dumps(format_options(options))
    result = _call_for_json(lib.segue_read_transcript, encode(name), contents, len(contents), encode(encoded_options))
    symbols_type = Characters if options.get("chars") else tuple
    return [
        Utterance(
            item["id"], symbols_type(item["symbols"].split()), item["boundaries"], list(map(tuple, item["times"]))
        )
        for item in result["utterances"]
    ]
