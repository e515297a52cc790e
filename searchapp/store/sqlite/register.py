"""The files that were imported, and the records that each gave, with the hashes by which they are known."""

import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from searchapp.records import Document
from searchapp.store.sqlite.database import LISTED, Settings, Tables, listed

# What a record is called says nothing of what it is.
_NAMES = ("source", "id")


class Fingerprint(NamedTuple):
    """`line` is None for a whole file. `place` stands for that line of one table in exactly these bytes.

    `content` is of the `whole` without its label, source and row number. A missing part has no hash.
    """

    line: int | None
    place: int | None
    whole: int
    content: int
    title: int | None
    text: int | None
    doi: int | None


def digest(text: str) -> int:
    """Digests and fingerprints are stored, so they must not change."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def fingerprint(document: Document, checksum: int, table: str, line: int | None) -> Fingerprint:
    text, doi = digest(document.text) if document.text else None, document.metadata.get("doi")
    wording = digest(f"{text} {document.title}")
    described = [item for item in document.metadata.items() if item[0] not in _NAMES]
    return Fingerprint(
        line,
        digest(f"{checksum} {line} {table}"),
        digest(repr((wording, document.label, document.metadata, document.fields))),
        digest(repr((wording, sorted(described), document.fields))),
        digest(" ".join(document.title.casefold().split())) if document.title else None,
        text,
        digest(str(doi).lower()) if doi else None,
    )


_RECORD = ", ".join(("id", "file", *Fingerprint._fields))
_HAS_RECORDS = "EXISTS (SELECT 1 FROM records WHERE file = files.key AND deleted = 0)"
_LAST_READ = "(SELECT max(import) FROM readings WHERE file = files.key)"


class SourceFile(NamedTuple):
    """`source` is its `name`, numbered if another file has that. An upload has no `location`.

    `label` is its subfolder, and `tables` says in JSON how each was read, or is empty if that is not known.
    `encoding` is the one that the user named, or else an unsure guess.
    `records` is how many it gave, if it was read to the end with nothing to report.
    It is `copied` if the same bytes have come from another place too.
    """

    key: int
    name: str
    source: str
    location: str | None
    checksum: int
    label: str | None
    encoding: str | None = None
    tables: str = "[]"
    records: int | None = None
    copied: bool = False


class Record(NamedTuple):
    id: str
    file: int
    fingerprint: Fingerprint
    missing_since: int | None = None
    deleted: bool = False
    sketch: Sequence[int] = ()


class Register(Tables):
    def _files(self, condition: str, *parameters: Any) -> list[SourceFile]:
        """Those that still have records first, and then the last to be read."""
        sql = f"SELECT * FROM files WHERE {condition} ORDER BY {_HAS_RECORDS} DESC, {_LAST_READ} DESC"
        return [SourceFile(*row) for row in self._database.read(sql, parameters)]

    def files(self, keys: Iterable[int]) -> dict[int, SourceFile]:
        return {file.key: file for file in self._files(f"key {LISTED}", listed(keys))}

    def files_like(self, file: SourceFile) -> list[SourceFile]:
        return self._files("location = ? OR checksum = ?", file.location, file.checksum)

    def files_under(self, folder: str) -> list[SourceFile]:
        # In the order of characters, 0 follows the slash.
        return self._files("location > ?1 || '/' AND location < ?1 || '0'", folder)

    def sources_like(self, name: str) -> dict[int, str]:
        """By key, the sources that have records and are called `name`, perhaps with a number."""
        sql = f"SELECT key, source FROM files WHERE source BETWEEN ?1 AND ?1 || ' )' AND {_HAS_RECORDS}"
        return dict(self._database.read(sql, [name]))

    def checksums_in_use(self) -> set[int]:
        """Of the files that have records, or that gave none to an import which still stands."""
        sql = f"""SELECT checksum FROM files WHERE {_HAS_RECORDS} OR (
                      NOT EXISTS (SELECT 1 FROM records WHERE file = files.key) AND EXISTS (
                          SELECT 1 FROM readings JOIN imports ON id = import
                          WHERE file = files.key AND state != 'undone'))"""
        return set(self._database.column(sql))

    def last_key(self) -> int:
        return self._database.integer("SELECT coalesce(max(key), 0) FROM files")

    def put_files(self, files: Iterable[SourceFile]) -> None:
        self._database.write("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", files)

    def expect_readers(self, version: int) -> None:
        """No file that other readers read counts as read to the end, unless it could not be read so again."""
        with self._database.transaction():
            if (settings := Settings(self._database)).get("readers") != version:
                self._database.write("UPDATE files SET records = NULL WHERE tables != ''", [()])
                settings.set("readers", version)

    def _records(self, condition: str, parameter: Any) -> list[Record]:
        sql = f"SELECT {_RECORD}, missing_since, deleted, sketch FROM records WHERE {condition} ORDER BY +key"
        return [
            Record(id_, file, Fingerprint(*parts), since, bool(deleted), json.loads(sketch) if sketch else ())
            for id_, file, *parts, since, deleted, sketch in self._database.read(sql, [parameter])
        ]

    def find(self, ids: Iterable[str]) -> dict[str, Record]:
        return {record.id: record for record in self._records(f"id {LISTED}", listed(ids))}

    def records(self, file: int) -> list[Record]:
        """In the order in which they first came, the deleted ones too."""
        return self._records("file = ?", file)

    def ids(self, file: int, *, missing: bool) -> list[str]:
        """Of the records that are `missing` from it, or else of the others."""
        sql = "SELECT id FROM records WHERE file = ? AND (missing_since NOT NULL) = ?"
        return self._database.column(sql, [file, missing])

    def deleted_with(self, part: str, hashes: Iterable[int | None]) -> list[Record]:
        """Deleted records that have one of these as that part of their fingerprint."""
        return self._records(f"deleted AND {part} {LISTED}", listed(hashes))

    def put(self, records: Iterable[Record]) -> None:
        self._database.write(
            f"""INSERT INTO records ({_RECORD}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id)
                DO UPDATE SET ({_RECORD}, missing_since) = (id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, NULL)""",
            ((record.id, record.file, *record.fingerprint) for record in records),
        )

    def set_missing(self, ids: Iterable[str], since: int) -> None:
        sql = f"UPDATE records SET missing_since = ? WHERE id {LISTED} AND missing_since IS NULL"
        self._database.write(sql, [(since, listed(ids))])

    def set_deleted(self, ids: Iterable[str], deleted: bool) -> None:
        sql = f"UPDATE records SET deleted = ?1 WHERE id {LISTED} AND deleted != ?1"
        self._database.write(sql, [(deleted, listed(ids))])

    def set_sketches(self, sketches: Mapping[str, Sequence[int]]) -> None:
        rows = ((json.dumps(sketch), id_) for id_, sketch in sketches.items())
        self._database.write("UPDATE records SET sketch = ? WHERE id = ?", rows)
