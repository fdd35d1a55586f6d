"""Saving, loading and pickling, all by the library's snapshots."""

import os
from abc import ABC, abstractmethod
from typing import Self

from ._errors import SnapshotError


class Persistent(ABC):
    """An object whose whole state is a snapshot."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """A snapshot, with the same bytes on every platform."""

    @abstractmethod
    def __setstate__(self, snapshot: bytes) -> None: ...

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    @classmethod
    def from_bytes(cls, snapshot: bytes) -> Self:
        """Restores a snapshot. The result continues exactly as the saved one would have."""
        restored = cls.__new__(cls)
        restored.__setstate__(bytes(memoryview(snapshot)))
        return restored

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a snapshot, as `--save` does. An old file is replaced whole or not at all."""
        snapshot, target = self.to_bytes(), os.path.realpath(path)
        temporary_path = os.path.join(os.path.dirname(target), f".segue-{os.urandom(8).hex()}")
        try:
            with open(temporary_path, "xb") as file:
                if os.path.exists(target):
                    os.chmod(temporary_path, os.stat(target).st_mode)
                file.write(snapshot)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary_path, target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            if os.path.exists(temporary_path):
                os.remove(temporary_path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a snapshot that `save` or the command's `--save` wrote."""
        try:
            with open(os.fspath(path), "rb") as file:
                return cls.from_bytes(file.read())
        except SnapshotError as error:
            raise SnapshotError(f"{path}: {error}") from None
