"""The C library's rule for threads: many may read a segmenter, and one that changes it needs exclusive access."""

import threading


class _Readers:
    """Counts the active readers. A reader acquires the mutex briefly to enter."""

    def __init__(self, mutex: "threading.RLock") -> None:
        self._mutex = mutex
        # A list changes atomically, so a reader exits without a lock unless a writer waits for it.
        self.active: list[None] = []
        self._has_waiting_writer = False
        self._reader_exited = threading.Condition()

    def __enter__(self) -> None:
        with self._mutex:
            self.active.append(None)

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self.active.pop()
        if self._has_waiting_writer:
            with self._reader_exited:
                self._reader_exited.notify()

    def wait(self) -> None:
        """Blocks until no reader is active. The caller holds the mutex."""
        with self._reader_exited:
            self._has_waiting_writer = True
            self._reader_exited.wait_for(lambda: not self.active)
            self._has_waiting_writer = False


class ReadWriteLock:
    """`with lock` gives exclusive access, and is reentrant. A waiting writer blocks new readers.

    `with lock.shared` gives shared access, and is not reentrant.
    """

    def __init__(self) -> None:
        self._mutex = threading.RLock()
        self.shared = _Readers(self._mutex)

    def __enter__(self) -> None:
        self._mutex.acquire()
        if self.shared.active:
            try:
                self.shared.wait()
            except BaseException:
                self._mutex.release()
                raise

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self._mutex.release()
