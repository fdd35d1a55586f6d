"""Splitting words into morphs."""

from collections.abc import Iterable

from . import _config
from ._abi import call, check_iterable, create_handle, decode, encode_lines, ffi, get_output, get_sized_output, lib
from ._lock import ReadWriteLock
from ._saved import Persistent


class Splitter(Persistent):
    """A model that splits words into morphs, trained as `segue morph` trains it. Any thread may call any method.

    It learns from `words`, and from `labelled` words, each a list of morphs or a str with spaces between them.
    `method` is auto (the default), promodes-1, promodes-2 or promodes-committee.
    """

    def __init__(
        self,
        words: Iterable[str] = (),
        *,
        labelled: Iterable[str | Iterable[str]] = (),
        method: str | None = None,
        seed: int | None = None,
        threshold: float | None = None,
    ) -> None:
        options = create_handle(lib.segue_morph_options_new, lib.segue_morph_options_free)
        _config.set_options(
            lib.segue_morph_options_set, options, {"method": method, "seed": seed, "threshold": threshold}
        )
        texts = encode_lines(words, "words"), encode_lines(labelled, "labelled")
        self._handle, self._lock = (
            create_handle(lib.segue_morph_train, lib.segue_morph_free, options, *texts),
            ReadWriteLock(),
        )

    def __repr__(self) -> str:
        return f"<Splitter {self.method}, threshold {self.threshold:.3g}>"

    def split(self, word: str) -> list[str]:
        """The morphs of a word, which it need not have seen."""
        return self.split_all([word])[0]

    def split_all(self, words: Iterable[str]) -> list[list[str]]:
        """The morphs of each word. This is several times faster than `split` on each."""
        batch = list(check_iterable(words, "words"))
        text = encode_lines(batch, "words")
        with self._lock.shared:
            morphs = decode(*get_sized_output(lib.segue_morph_split, self._handle, text, capacity=2 * len(text) + 1))
        return [line.split() for line in morphs.split("\n")] if batch else []

    @property
    def method(self) -> str:
        """The method that it was trained by."""
        with self._lock.shared:
            return decode(*get_sized_output(lib.segue_morph_method, self._handle))

    @property
    def threshold(self) -> float:
        """The score above which a gap is cut, from 0 to 1. Set it lower for more morphs."""
        with self._lock.shared:
            return float(get_output(lib.segue_morph_threshold, self._handle))

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        with self._lock:
            call(lib.segue_morph_set_threshold, self._handle, threshold)

    def to_bytes(self) -> bytes:
        """The model, as `segue morph --save` writes it."""
        with self._lock.shared:
            return bytes(ffi.buffer(*get_sized_output(lib.segue_morph_save, self._handle)))

    def __setstate__(self, snapshot: bytes) -> None:
        self._handle, self._lock = (
            create_handle(lib.segue_morph_load, lib.segue_morph_free, snapshot, len(snapshot)),
            ReadWriteLock(),
        )
