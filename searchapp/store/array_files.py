"""Derived files: written durably, mapped into memory, and checked for damage."""

import mmap
import os
import re
import shutil
import zlib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from searchapp.store.moving import move

SMALLEST_MAPPED = 1 << 20
"""A smaller file is read, since a mapped one stays open, and macOS lets a process have only 256."""

Checksums = dict[str, tuple[int, int, int]]
"""Each file's size, time of change and checksum, by its path within a folder."""

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, EOFError)
"""What loading raises if files that match their checksums are not of our making, such as pickled arrays."""


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def map_array(folder: Path, name: str) -> NDArray[Any]:
    path = folder / f"{name}.npy"
    mode: Literal["r"] | None = None if path.stat().st_size < SMALLEST_MAPPED else "r"
    # A plain view: indexing an `np.memmap` costs several times as much.
    array = np.asarray(np.load(path, mmap_mode=mode, allow_pickle=False))
    array.flags.writeable = False
    return array


def map_bytes(path: Path) -> bytes | mmap.mmap:
    if path.stat().st_size <= SMALLEST_MAPPED:
        return path.read_bytes()
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum


def checksum_files(folder: Path) -> Checksums:
    """Flush every file under `folder` to disk, which Whoosh never does, and record its state."""
    checksums = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        status = path.stat()
        checksums[path.relative_to(folder).as_posix()] = status.st_size, status.st_mtime_ns, _checksum(path)
    return checksums


def is_intact(folder: Path, checksums: Checksums) -> bool:
    """Only a file that has been touched since its checksum was taken is read."""
    for name, (size, changed, checksum) in checksums.items():
        path = folder / name
        if not path.is_file() or (status := path.stat()).st_size != size:
            return False
        if status.st_mtime_ns != changed and _checksum(path) != checksum:
            return False
    return True


def sweep(parent: Path, ours: re.Pattern[str], keep: Container[str]) -> None:
    """Remove folders that were replaced or left unfinished. `parent` may be a link to anywhere."""
    for path in parent.glob("*"):
        if ours.fullmatch(path.name) and path.name not in keep:
            shutil.rmtree(path, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` whole, or not at all."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)  # a link would be written through
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)
