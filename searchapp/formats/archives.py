"""Find the files in folders and archives. A member of an archive is unpacked only while it is read."""

import gzip
import os
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from unicodedata import normalize

from searchapp.errors import Message, SearchAppError
from searchapp.formats import limits
from searchapp.formats.encoding import decode
from searchapp.text.folding import fold

DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError)
"""What unpacking raises on bad bytes."""

_LITTER = ("__macosx", "thumbs.db", "desktop.ini")
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_NOT_UNPACKED = Message("The file cannot be unpacked. Unpack the archive first.")


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | gzip.GzipFile | None]


@dataclass(frozen=True)
class InputFile:
    """A file to read at `path`, or the `problem` that prevents it.

    `name` is what the user sees, and leaves out where the folder or archive lies. `location` does not.
    `label` is the subfolder that holds it.
    """

    path: Path
    name: str
    location: str
    label: str | None = None
    problem: Message | None = None

    def __post_init__(self) -> None:
        """macOS parts accents from their letters, which keyboards do not."""
        object.__setattr__(self, "name", normalize("NFC", self.name))
        object.__setattr__(self, "label", self.label and normalize("NFC", self.label))

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0


def unopened(error: OSError) -> Message:
    """bzip2 raises this for bad bytes too, with no `strerror`."""
    return Message("The file cannot be opened: %(cause)s.", cause=error.strerror or str(error))


def _is_litter(part: str) -> bool:
    """Hidden files, Office's lock files, and what Windows and macOS leave in folders."""
    return part.startswith((".", "~$")) or part.lower() in _LITTER


def _readable(name: str) -> str:
    """A name in GBK on a UTF-8 system, as unpacking a Chinese Windows archive leaves it."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return _decoded([os.fsencode(name)])[0]
    return name


def _decoded(names: Sequence[bytes]) -> list[str]:
    try:
        decoded = decode(b"\n".join(names)).split("\n")
    except SearchAppError:
        decoded = []
    return decoded if len(decoded) == len(names) else [name.decode(errors="replace") for name in names]


def _as_listed(folder: Path) -> Path:
    """macOS opens a folder however its case and accents are typed, and `resolve` keeps what was typed."""
    if folder == folder.parent:
        return folder
    parent = _as_listed(folder.parent)
    with suppress(OSError):
        if folder.name not in (names := os.listdir(parent)):  # noqa: PTH208 - far quicker than `iterdir`
            alike = (parent / name for name in names if fold(name) == fold(folder.name))
            return next(filter(folder.samefile, alike), folder)
    return parent / folder.name


def location_of(path: Path) -> str:
    """One spelling for each place: with slashes even on Windows, and none at the end of a drive."""
    real = Path(path.resolve().as_posix())
    listed = _as_listed(real) if path.is_dir() else _as_listed(real.parent) / real.name
    return os.fsencode(listed.as_posix().rstrip("/")).decode(errors="backslashreplace")


def _labels(names: Sequence[str], *, packed: bool) -> list[str | None]:
    """The first folder in which the names differ. A folder that only wraps the others says nothing."""
    folders = [PurePosixPath(name).parts[:-1] for name in names]
    nested = set(filter(None, folders))
    depth = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*nested, strict=False))))
    if len(nested) == 1 and (not packed or () in folders):
        depth -= 1
    return [parts[depth] if len(parts) > depth else None for parts in folders]


def _folder(root: Path) -> list[InputFile]:
    paths: list[Path] = []
    errors: list[OSError] = []
    visited = set()
    for folder, subfolders, files in os.walk(root, onerror=errors.append, followlinks=True):
        # A link may lead in a circle, and a collection may be kept inside the folder that it indexes.
        if (real := Path(folder).resolve()) in visited or "collection.sqlite3" in files:
            subfolders.clear()
            continue
        visited.add(real)
        # A page saved from a browser keeps its scripts and pictures in a folder named after it.
        assets = {f"{Path(name).stem}_files" for name in files if name.endswith((".html", ".htm"))}
        subfolders[:] = sorted(name for name in subfolders if not _is_litter(name) and name not in assets)
        paths += [Path(folder, name) for name in sorted(files) if not _is_litter(name)]
    paths += [Path(error.filename) for error in errors]
    names = ["/".join(map(_readable, path.relative_to(root).parts)) for path in paths]
    base = location_of(root)
    return [
        InputFile(path, name or _readable(root.name), f"{base}/{name}", label)
        for path, name, label in zip(paths, names, _labels(names, packed=False), strict=True)
    ]


def find_files(path: Path) -> list[InputFile]:
    """The file at `path`, or those in the folder there. Archives are not yet opened."""
    itself = InputFile(path, _readable(path.name), location_of(path))
    if not path.is_dir():
        return [itself]
    return _folder(path) or [replace(itself, problem=Message("The folder holds no files."))]


def _zip_members(archive: zipfile.ZipFile) -> list[_Member]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise SearchAppError("The archive is locked with a password. Unpack it first.")
    # Windows and macOS write names in the system's encoding, and do not say which.
    unsaid = [member for member in members if not member.flag_bits & _UTF8_NAME]
    decoded = _decoded([member.orig_filename.encode("cp437") for member in unsaid])
    names = {member: member.filename for member in members} | dict(zip(unsaid, decoded, strict=True))
    return [_Member(names[m].replace("\\", "/"), m.file_size, partial(archive.open, m)) for m in members]


def _members(path: Path, kind: str, stack: ExitStack) -> list[_Member]:
    if kind.lower().endswith(".zip"):
        members = _zip_members(stack.enter_context(zipfile.ZipFile(path)))
    else:
        tar = stack.enter_context(tarfile.open(path, "r:"))  # noqa: SIM115
        members = [_Member(_readable(m.name), m.size, partial(tar.extractfile, m)) for m in tar if m.isfile()]
    return [m for m in members if not any(_is_litter(p) and p != ".." for p in PurePosixPath(m.name).parts)]


class _Unpacker:
    """Unpacks one archive and those inside it, all within one allowance of bytes."""

    def __init__(self, packed: int) -> None:
        self._limit = limits.unpacked_limit(packed)
        self._unpacked = 0

    def _copy(self, member: _Member, target: Path) -> None:
        stream = member.open()
        assert stream is not None
        with stream, target.open("wb") as copy:
            while block := stream.read(limits.MEGABYTE):
                self._unpacked += len(block)
                limits.check_unpacked(self._unpacked, self._limit)
                copy.write(block)

    def _open(self, file: InputFile, kind: str, depth: int) -> Iterator[InputFile]:
        if depth > limits.ARCHIVE_DEPTH:
            raise SearchAppError("Archives are nested more than %(limit)s deep.", limit=limits.ARCHIVE_DEPTH)
        with ExitStack() as stack:
            # Never under the member's own name, which could lead out of the folder.
            target = Path(stack.enter_context(tempfile.TemporaryDirectory()), "member")
            if kind.lower().endswith("gz"):
                self._copy(_Member(kind, 0, partial(gzip.open, file.path)), target)
                inner_kind = kind[:-4] + ".tar" if kind.lower().endswith(".tgz") else kind[:-3]
                yield from self.files(replace(file, path=target), inner_kind, depth)
                return
            members = _members(file.path, kind, stack)
            if not 0 < len(members) <= limits.ARCHIVE_FILES:
                raise SearchAppError(
                    "An archive must hold from 1 to %(limit)s files.", limit=f"{limits.ARCHIVE_FILES:,}"
                )
            limits.check_unpacked(self._unpacked + sum(member.size for member in members), self._limit)
            for member, label in zip(members, _labels([m.name for m in members], packed=True), strict=True):
                name = PurePosixPath(member.name)
                label = label or file.label
                inside = InputFile(target, f"{file.name}/{name}", f"{file.location}/{name}", label)
                try:
                    self._copy(member, target)
                except (*DAMAGE, NotImplementedError):
                    yield replace(inside, problem=_NOT_UNPACKED)
                else:
                    yield from self.files(inside, name.name, depth + 1)

    def files(self, file: InputFile, kind: str, depth: int) -> Iterator[InputFile]:
        """`kind` is the file's name without the endings of the layers already taken off."""
        if not kind.lower().endswith((".zip", ".tar", ".gz", ".tgz")):
            yield file
            return
        try:
            yield from self._open(file, kind, depth)
        except SearchAppError as error:
            yield replace(file, problem=error.message)
        except (*DAMAGE, gzip.BadGzipFile, tarfile.TarError, ValueError):
            yield replace(file, problem=Message("The archive is damaged."))
        except NotImplementedError:  # a kind of zip file that Python does not know
            yield replace(file, problem=_NOT_UNPACKED)
        except OSError as error:
            yield replace(file, problem=unopened(error))


def unpacked(file: InputFile) -> Iterator[InputFile]:
    """The file itself, or each file in the archive that it is. Each lasts until the next is asked for."""
    try:
        ordinary = stat.S_ISREG(file.path.stat().st_mode)
    except FileNotFoundError:
        yield replace(file, problem=Message("There is no such file or folder."))
    except OSError as error:
        yield replace(file, problem=unopened(error))
    else:
        if ordinary:
            yield from _Unpacker(file.size).files(file, file.name, 1)
        else:
            problem = Message("This is not an ordinary file, or may not be read.")
            yield replace(file, problem=file.problem or problem)
