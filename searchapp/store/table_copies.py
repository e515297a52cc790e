"""Copies of files that came as uploads or in archives, so that columns or an encoding can be chosen later."""

import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path

from searchapp.errors import SearchAppError, writing_to
from searchapp.store.moving import move
from searchapp.store.sqlite.register import Register, SourceFile


def checksum_of(path: Path) -> int:
    """0 for a file that cannot be opened. Its reader will say why."""
    with suppress(OSError), path.open("rb") as file:
        return int.from_bytes(hashlib.file_digest(file, "sha256").digest()[:7])
    return 0


class TableCopies:
    def __init__(self, folder: Path, register: Register) -> None:
        self._folder, self._register = folder, register

    def _path(self, checksum: int) -> Path:
        return self._folder / f"{checksum:014x}"

    def keep(self, path: Path, file: SourceFile) -> None:
        with writing_to(self._folder):
            self._folder.mkdir(exist_ok=True)
            shutil.copyfile(path, draft := self._path(0))
            move(draft, self._path(file.checksum))

    def find(self, file: SourceFile) -> Path:
        """The bytes that were imported."""
        for path in (self._path(file.checksum), *([Path(file.location)] if file.location else [])):
            if path.is_file() and checksum_of(path) == file.checksum:
                return path
        raise SearchAppError(
            "%(name)s has changed, or is no longer at hand. Import it again, and then choose.",
            name=file.source,
        )

    def sweep(self) -> None:
        """A copy goes with the last of its records."""
        if self._folder.is_dir():
            wanted = set(map(self._path, self._register.checksums_in_use()))
            for path in set(self._folder.iterdir()) - wanted:
                if re.fullmatch(r"[0-9a-f]{14}", path.name):  # the folder may have been the user's first
                    path.unlink()
