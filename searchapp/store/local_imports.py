"""The record of imports, in the SQLite file."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from searchapp.store.database import Database
from searchapp.store.documents import Documents
from searchapp.store.imports import (
    CANDIDATES,
    DUPLICATE_KEYS,
    Fingerprint,
    Imported,
    ImportedFile,
    Imports,
    Suspect,
)

_RECORDS = "imported_records JOIN documents USING (number)"
_LISTED = "IN (SELECT value FROM json_each(?))"
_BULK_CACHE_KIB = 200_000
_PRINT = ", ".join(Fingerprint._fields)


class LocalImports(Imports):
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Hashes land all over their indexes, which would not fit in the small default cache."""
        [(usual,)] = self._database.read("PRAGMA cache_size")
        self._database.read(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        try:
            yield
        finally:
            self._database.read(f"PRAGMA cache_size = {usual}")

    @contextmanager
    def settling(self, ids: Collection[str]) -> Iterator[list[str]]:
        with self._database.transaction():
            yield []

    def files_like(self, file: ImportedFile) -> list[ImportedFile]:
        sql = "SELECT * FROM imported_files WHERE name = ? OR location = ? OR checksum = ?"
        rows = self._database.read(sql, [file.name, file.location, file.checksum])
        return [ImportedFile(*row) for row in rows]

    def files_under(self, folder: str) -> list[ImportedFile]:
        # In the order of characters, 0 follows the slash.
        sql = "SELECT * FROM imported_files WHERE location > ?1 || '/' AND location < ?1 || '0'"
        return [ImportedFile(*row) for row in self._database.read(sql, [folder])]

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
        sql = f"SELECT id, {_PRINT} FROM {_RECORDS} WHERE file = ? ORDER BY number"
        return {id_: Fingerprint(*parts) for id_, *parts in self._database.read(sql, [file.key])}

    def put(self, files: Collection[ImportedFile], records: Sequence[Imported]) -> dict[str, str]:
        with self._database.transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO imported_files VALUES (?, ?, ?, ?, ?, ?)", files)
            if changed := [record.document for record in records if record.changed]:
                self._documents.put(changed)
            connection.executemany(
                """INSERT OR REPLACE INTO imported_records
                   SELECT number, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 FROM documents WHERE id = ?1""",
                ((record.document.id, record.file, *record.fingerprint) for record in records),
            )
        return {}

    def suspects(self, ids: Iterable[str]) -> Iterator[Suspect]:
        shared = " OR ".join(
            f"EXISTS (SELECT 1 FROM imported_records e WHERE e.{key} = r.{key} AND e.number < r.number)"
            for key in DUPLICATE_KEYS
        )
        sql = f"""SELECT id, {_PRINT} FROM imported_records r JOIN documents USING (number)
                  WHERE id {_LISTED} AND ({shared}) AND id NOT IN separated
                  ORDER BY number"""
        for id_, *parts in self._database.read(sql, [json.dumps(list(ids))]):
            yield Suspect(id_, Fingerprint(*parts), self._earlier(id_))

    def _earlier(self, document_id: str) -> dict[str, Fingerprint]:
        found: dict[str, Fingerprint] = {}
        for key in DUPLICATE_KEYS:
            sql = f"""SELECT id, {_PRINT} FROM {_RECORDS}
                      WHERE {key} = (SELECT {key} FROM {_RECORDS} WHERE id = ?1)
                        AND number < (SELECT number FROM documents WHERE id = ?1)
                      ORDER BY imported_records.number LIMIT {CANDIDATES}"""
            found |= {id_: Fingerprint(*parts) for id_, *parts in self._database.read(sql, [document_id])}
        return found

    def group_dois(self, document_id: str) -> set[int]:
        sql = f"""WITH shown AS (SELECT coalesce(duplicate_of, number) AS first FROM documents WHERE id = ?)
                  SELECT DISTINCT doi FROM shown, {_RECORDS}
                  WHERE (documents.number = first OR duplicate_of = first) AND doi IS NOT NULL"""
        return {doi for (doi,) in self._database.read(sql, [document_id])}

    def separate(self, document_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO separated VALUES (?)", [document_id])

    def shown_ids(self) -> Iterator[str]:
        sql = "SELECT id FROM documents WHERE duplicate_of IS NULL ORDER BY number"
        return (id_ for (id_,) in self._database.read(sql))

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        sql = f"SELECT id, coalesce(label, predicted) FROM documents WHERE id {_LISTED}"
        return dict(self._database.read(sql, [json.dumps(list(ids))]))

    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        chosen = "hidden.duplicate_of IS NOT NULL" if shown is None else f"shown.id {_LISTED}"
        sql = f"""SELECT hidden.id, shown.id FROM documents hidden JOIN documents shown
                  ON shown.number = hidden.duplicate_of WHERE {chosen} ORDER BY shown.number, hidden.number"""
        return dict(self._database.read(sql, [] if shown is None else [json.dumps(list(shown))]))
