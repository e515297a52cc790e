"""Find out what a file was when it was last imported.

A file is known by its place on disk or, since uploads have none, by its name together with its content.
"""

import hashlib
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from searchapp.formats.sources import Source
from searchapp.importing.editions import Pair, is_edition, pair_records, resembles
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.imports import Fingerprint, ImportedFile


@dataclass(frozen=True)
class Past:
    """`pairs` has each record's earlier self, by its place in the file. `held` is what lay at this location.

    The file is an `edition` if most of an earlier one is still there, and has the `same_bytes` if only
    the way of reading it has changed.
    """

    pairs: Mapping[int, Pair] = field(default_factory=dict)
    held: Sequence[str] = ()
    edition: bool = False
    same_bytes: bool = False


def is_under(location: str, folders: Iterable[str]) -> bool:
    return any(f"{location}/".startswith(f"{folder}/") for folder in folders)


def _exists(location: str) -> bool:
    """Whether the file is still there, or else the archive that held it."""
    try:
        return any(path.is_file() for path in (Path(location), *Path(location).parents))
    except OSError:
        return True


def as_new(source: Source) -> ImportedFile:
    checksum = b""
    try:
        with source.path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").digest()[:7]
    except OSError:
        pass  # the reader will say why
    return ImportedFile(
        secrets.randbits(63), source.name, source.location, int.from_bytes(checksum), source.label
    )


class History:
    """For one import, which mirrors these `folders`."""

    def __init__(self, store: Store, folders: Sequence[str]) -> None:
        self._store, self._imports, self._folders = store, store.imports, folders
        self._seen: set[int] = set()

    def recognise(self, file: ImportedFile) -> tuple[ImportedFile, list[ImportedFile]]:
        """The file under any old key, and the earlier files that it may continue, itself first."""
        known = self._imports.files_like(file)
        same = next((other for other in known if other.location == file.location), None)
        if same and same.name.endswith(f"/{file.name}"):  # once indexed from a folder further up
            file = file._replace(name=same.name, label=same.label)
        if same := same or next((other for other in known if self._has_moved(other, file)), None):
            file = file._replace(key=same.key)
        self._seen.add(file.key)
        namesakes = [other for other in known if other.name == file.name and other.key != file.key]
        return file, [same, *namesakes] if same else namesakes

    def _has_moved(self, earlier: ImportedFile, file: ImportedFile) -> bool:
        alike = earlier.checksum == file.checksum and earlier.key not in self._seen
        return alike and is_under(earlier.location, self._folders) and not _exists(earlier.location)

    def unchanged(self, file: ImportedFile, earlier: Sequence[ImportedFile]) -> ImportedFile | None:
        """The earlier file that spares reading this one, with a location that is still good."""
        for other in [other for other in earlier if other.key == file.key] or earlier:
            alike = (other.name, other.checksum, other.label) == (file.name, file.checksum, file.label)
            if alike and other.records == self._imports.count(other):
                self._seen.add(other.key)
                return other if _exists(other.location) else other._replace(location=file.location)
        return None

    def compare(
        self,
        file: ImportedFile,
        earlier: Sequence[ImportedFile],
        content: Iterable[tuple[Document, Fingerprint]],
    ) -> Past:
        first, records = None, []
        for document, record in content:
            first = first or document
            records.append(record)
        held = {other: self._imports.records(other) for other in earlier}
        editions = [o for o in earlier if o.checksum == file.checksum or is_edition(held[o], records)]
        related = [other for other in earlier if other.key == file.key or other in editions]
        stored = {id_: record for other in related for id_, record in held[other].items()}
        same_bytes = {other.checksum for other in related} == {file.checksum}
        pairs = pair_records(stored, records, same_bytes=same_bytes)
        if first and len(records) == 1 and not pairs:
            pairs = self._lone_pair(file, held, first, records[0])
        here = list(held[earlier[0]]) if earlier[0].key == file.key else []
        return Past(pairs, here, bool(editions), same_bytes)

    def _lone_pair(
        self,
        file: ImportedFile,
        held: Mapping[ImportedFile, Mapping[str, Fingerprint]],
        document: Document,
        record: Fingerprint,
    ) -> dict[int, Pair]:
        """A document is what it was if it lies in the same place, or is much like one that is now gone."""
        for other, records in held.items():
            if not records:
                continue
            id_, old = list(records.items())[-1]
            if other.key == file.key and record.line is None and old.line is None:
                return {0: Pair(id_, old.whole)}
            if (
                len(records) == 1
                and not _exists(other.location)
                and resembles(self._store.documents.get(id_), document)
            ):
                return {0: Pair(id_, old.whole, ("title",))}
        return {}

    def vanished(self) -> list[ImportedFile]:
        """The files that the folders once held, and that this import has not met."""
        files = dict.fromkeys(file for folder in self._folders for file in self._imports.files_under(folder))
        return [file for file in files if file.key not in self._seen and not os.path.lexists(file.location)]
