"""What each imported file held, and the keys by which its records find their duplicates."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from searchapp.store.database import Database

_RECORDS = "imported_records JOIN documents USING (number)"
_LISTED = "IN (SELECT value FROM json_each(?))"
_DUPLICATE_KEYS = ("doi", "wording", "title")
# So that a title shared by thousands of records does not have each compared with all the others.
_CANDIDATES = 25
_BULK_CACHE_KIB = 200_000


class ImportedFile(NamedTuple):
    key: int
    name: str
    location: str
    checksum: int
    label: str | None
    records: int | None = None


class Fingerprint(NamedTuple):
    """A record's line, and hashes of all of it, of its title with its text, and of single parts.

    `title` is of the normalised title. A part that is missing, or a generic title, has no hash.
    """

    line: int | None
    whole: int
    wording: int
    title: int | None
    text: int | None
    doi: int | None
    own_id: int | None


_PRINT = ", ".join(Fingerprint._fields)


class Imports:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Hashes land all over their indexes, which would not fit in the small default cache."""
        [(usual,)] = self._database.read("PRAGMA cache_size")
        self._database.read(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        try:
            yield
        finally:
            self._database.read(f"PRAGMA cache_size = {usual}")

    def files_like(self, file: ImportedFile) -> list[ImportedFile]:
        sql = "SELECT * FROM imported_files WHERE name = ? OR location = ? OR checksum = ?"
        rows = self._database.read(sql, [file.name, file.location, file.checksum])
        return [ImportedFile(*row) for row in rows]

    def files_under(self, folder: str) -> list[ImportedFile]:
        # In the order of characters, 0 follows the slash.
        sql = "SELECT * FROM imported_files WHERE location > ?1 || '/' AND location < ?1 || '0'"
        return [ImportedFile(*row) for row in self._database.read(sql, [folder])]

    def put_files(self, files: Iterable[ImportedFile]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO imported_files VALUES (?, ?, ?, ?, ?, ?)", files)

    def forget_empty_files(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                """DELETE FROM imported_files
                   WHERE NOT EXISTS (SELECT 1 FROM imported_records WHERE file = key)"""
            )

    def count(self, file: ImportedFile) -> int:
        return int(
            self._database.read("SELECT count(*) FROM imported_records WHERE file = ?", [file.key])[0][0]
        )

    def records(self, file: ImportedFile) -> dict[str, Fingerprint]:
        """By document id, in the order in which they were added."""
        sql = f"SELECT id, {_PRINT} FROM {_RECORDS} WHERE file = ? ORDER BY number"
        return {id_: Fingerprint(*parts) for id_, *parts in self._database.read(sql, [file.key])}

    def fingerprint(self, document_id: str) -> Fingerprint:
        return Fingerprint(
            *self._database.read(f"SELECT {_PRINT} FROM {_RECORDS} WHERE id = ?", [document_id])[0]
        )

    def put_records(self, records: Iterable[tuple[str, int, Fingerprint]]) -> None:
        """Each is a document's id, its file's key and its fingerprint."""
        with self._database.transaction() as connection:
            connection.executemany(
                """INSERT OR REPLACE INTO imported_records
                   SELECT number, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 FROM documents WHERE id = ?1""",
                ((id_, file, *fingerprint) for id_, file, fingerprint in records),
            )

    def with_candidates(self, ids: Iterable[str]) -> list[str]:
        """Those that share a key with an earlier record, and that the user has not separated."""
        shared = " OR ".join(
            f"EXISTS (SELECT 1 FROM imported_records e WHERE e.{key} = r.{key} AND e.number < r.number)"
            for key in _DUPLICATE_KEYS
        )
        sql = f"""SELECT id FROM imported_records r JOIN documents USING (number)
                  WHERE id {_LISTED} AND ({shared}) AND id NOT IN separated
                  ORDER BY number"""
        return [id_ for (id_,) in self._database.read(sql, [json.dumps(list(ids))])]

    def candidates(self, document_id: str) -> dict[str, Fingerprint]:
        """The earlier records that share a key with this one, the strongest key first."""
        found: dict[str, Fingerprint] = {}
        for key in _DUPLICATE_KEYS:
            sql = f"""SELECT id, {_PRINT} FROM {_RECORDS}
                      WHERE {key} = (SELECT {key} FROM {_RECORDS} WHERE id = ?1)
                        AND number < (SELECT number FROM documents WHERE id = ?1)
                      ORDER BY imported_records.number LIMIT {_CANDIDATES}"""
            found |= {id_: Fingerprint(*parts) for id_, *parts in self._database.read(sql, [document_id])}
        return found

    def group_dois(self, document_id: str) -> set[int]:
        """The DOIs in the group that this record belongs to."""
        sql = f"""WITH shown AS (SELECT coalesce(duplicate_of, number) AS first FROM documents WHERE id = ?)
                  SELECT DISTINCT doi FROM shown, {_RECORDS}
                  WHERE (documents.number = first OR duplicate_of = first) AND doi IS NOT NULL"""
        return {doi for (doi,) in self._database.read(sql, [document_id])}

    def separate(self, document_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO separated VALUES (?)", [document_id])

    def shown_ids(self) -> list[str]:
        sql = "SELECT id FROM documents WHERE duplicate_of IS NULL ORDER BY number"
        return [id_ for (id_,) in self._database.read(sql)]

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        sql = f"SELECT id, coalesce(label, predicted) FROM documents WHERE id {_LISTED}"
        return dict(self._database.read(sql, [json.dumps(list(ids))]))

    def primaries(self) -> dict[str, str]:
        """The id of each hidden duplicate, with that of the record which is shown for it."""
        sql = """SELECT hidden.id, shown.id FROM documents hidden JOIN documents shown
                 ON shown.number = hidden.duplicate_of WHERE hidden.duplicate_of IS NOT NULL
                 ORDER BY shown.number, hidden.number"""
        return dict(self._database.read(sql))
