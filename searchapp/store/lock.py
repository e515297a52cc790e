"""The lock that lets one import or rebuild run at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from searchapp.errors import StorageError, another_writer, cannot_write, read_only

WAIT_SECONDS = 30


class WriterLock:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, FileLock(folder / "writer.lock")

    def is_busy(self) -> bool:
        try:
            with self.holding(wait=0):
                return self._lock.lock_counter > 1
        except StorageError:
            return True

    @contextmanager
    def holding(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        """Hold off other writers, in this process or another."""
        try:
            with self._lock.acquire(wait):
                yield
        except Timeout:
            raise another_writer() from None
        except OSError as error:
            if not os.access(self._folder, os.W_OK):
                raise read_only(self._folder) from error
            raise cannot_write(self._folder, error) from error
