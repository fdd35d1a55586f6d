"""Conversion between symbol names and a segmenter's symbol numbers."""

import struct
import unicodedata
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TypeAlias

from ._abi import CData, decode, encode, get_output, get_sized_output, lib
from ._errors import SegueError, SymbolError
from ._lock import ReadWriteLock

Symbols: TypeAlias = str | tuple[str, ...]
SYMBOL_SIZE = struct.calcsize("H")
EPSILON = "<eps>"
_MAX_CACHED_SPELLINGS = 1 << 16


class Characters(tuple[str, ...]):
    """Symbols that were split from unspaced text. As in a str, their digits are joined with no separator."""

    __slots__ = ()


def copy_symbols(utterance: Iterable[str]) -> Symbols:
    """A copy that an answer can keep."""
    return utterance if isinstance(utterance, str | Characters) else tuple(utterance)


def add_utterance_index(index: int, error: Exception) -> Exception:
    return type(error)(f"utterance {index} of the batch: {error}")


def _check_name(name: object) -> None:
    """Rejects names that result from misreading a file, which the library would accept as symbols."""
    if not isinstance(name, str):
        raise TypeError(f"a symbol is a str, not {type(name).__name__}: {name!r:.40}")
    if any(character.isspace() for character in name):
        raise SymbolError(f"symbol {name!r:.40} has white space: pass line.split(), or line.strip() for characters")
    if name.startswith("\ufeff"):
        raise SymbolError(f"symbol {name!r:.40} has a byte order mark: open the file with encoding='utf-8-sig'")
    if "\0" in name:
        raise SymbolError(f"symbol {name!r:.40} has a NUL character")


class Inventory:
    """A cache of a segmenter's inventory, which only grows."""

    def __init__(self, segmenter: CData, lock: ReadWriteLock) -> None:
        self._segmenter, self._lock = segmenter, lock
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []
        self._spellings: dict[Symbols, str] = {}
        self._has_integer_names = False
        self.needs_spelling = False
        """Whether some word's text may differ from the concatenation of its symbols."""

    def encode(self, symbols: Symbols) -> bytes:
        """The symbols as an array of segue_symbol. New ones are named in the order that they come."""
        length, numbers = len(symbols), self._numbers
        try:
            # An itemgetter is the fastest way, but gives a tuple only for two or more.
            result = itemgetter(*symbols)(numbers) if length > 1 else [numbers[name] for name in symbols]
        except KeyError:
            self.add([symbols])
            return self.encode(symbols)
        return struct.pack(f"{length}H", *result)

    def add(self, runs: Sequence[Symbols], utterances: Iterable[Symbols] = ()) -> None:
        """Names the new symbols in the order that they come. An error says which of `utterances` has the bad one."""
        new: dict[str, None] = {}
        characters: set[str] = set()
        for run in runs:
            unnamed = set(run).difference(self._numbers)
            if unnamed.difference(new):
                new |= dict.fromkeys(filter(unnamed.__contains__, run))
            if isinstance(run, str | Characters):
                characters |= unnamed
        if not new:
            return
        try:
            # A symbol cannot be removed, so all are checked first.
            for name in new:
                _check_name(name)
            with self._lock:
                for name in new:
                    text = encode(unicodedata.normalize("NFC", name))
                    number = get_output(lib.segue_symbol_add, self._segmenter, text)
                    self._classify_symbol(number, is_integer=name.isdigit() and name not in characters)
                    self._numbers[name] = number
        except (SegueError, TypeError) as error:
            for index, utterance in enumerate(utterances):
                if name in tuple(utterance):
                    raise add_utterance_index(index, error) from None
            raise

    def _classify_symbol(self, number: int, *, is_integer: bool) -> None:
        if is_integer and not self._has_integer_names:
            self._has_integer_names = True
            self._spellings.clear()
        if is_integer or get_output(lib.segue_symbol_flags, self._segmenter, number) & lib.SEGUE_SYMBOL_BLANK:
            self.needs_spelling = True

    def encode_alternatives(self, names: tuple[str, ...]) -> list[int]:
        """The numbers of a confusion network's symbols."""
        if not self._numbers.keys() >= set(names) - {EPSILON}:
            self.add([tuple(name for name in names if name != EPSILON)])
        return [lib.SEGUE_EPSILON if name == EPSILON else self._numbers[name] for name in names]

    def spell_word(self, symbols: Symbols) -> str:
        """A word's text, as the command prints it."""
        if (text := self._spellings.get(symbols)) is None:
            if len(self._spellings) >= _MAX_CACHED_SPELLINGS:
                self._spellings.clear()
            numbers = [self._find_number(name) for name in symbols if name != EPSILON]
            text = self._spellings[symbols] = self.spell_numbers(numbers)
        return text

    def _find_number(self, name: str) -> int:
        # The live utterance of a loaded segmenter has symbols that were never encoded here.
        return self._numbers[name] if name in self._numbers else self._names.index(name)

    def spell_numbers(self, numbers: Sequence[int]) -> str:
        inputs = self._segmenter, numbers, len(numbers), self._has_integer_names
        return decode(*get_sized_output(lib.segue_spell_word, *inputs))

    def decode_word(self, numbers: Sequence[int]) -> tuple[str, tuple[str, ...]]:
        """A word's text and its symbols."""
        symbols = self.decode(numbers)
        if not self.needs_spelling:
            return "".join(symbols), symbols
        with self._lock:
            return self.spell_numbers(numbers), symbols

    def decode(self, numbers: Sequence[int]) -> tuple[str, ...]:
        """The names of some symbols."""
        try:
            return tuple(map(self._names.__getitem__, numbers))
        except IndexError:
            return tuple(map(self.get_names().__getitem__, numbers))

    def get_names(self) -> list[str]:
        """Each symbol's name, by number."""
        with self._lock:
            symbol_count = get_output(lib.segue_statistic, self._segmenter, lib.SEGUE_STAT_SYMBOLS)
            for number in range(len(self._names), symbol_count):
                name = decode(*get_sized_output(lib.segue_symbol_name, self._segmenter, number))
                # For a loaded segmenter, only a name of several digits shows that its input was spaced.
                self._classify_symbol(number, is_integer=name.isdigit() and len(name) > 1)
                self._names.append(name)
            return self._names
