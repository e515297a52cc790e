"""Read a SQLite store whole, for moving it elsewhere."""

import json
from collections.abc import Iterator
from typing import Any

from searchapp.records import Document
from searchapp.store.database import Database
from searchapp.store.imports import Fingerprint, ImportedFile

_BATCH = 1000
_KEPT = ("number", "predicted", "confidence", "duplicate_of", "file")


def last_number(database: Database) -> int:
    """The highest that was ever given."""
    return int(
        database.read("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'")[0][0]
    )


def records(database: Database, after: int) -> list[tuple[Document, dict[str, Any]]]:
    """The next batch of documents, each with all else that is known of it."""
    columns = [*_KEPT, *(f"imported_records.{name}" for name in Fingerprint._fields)]
    sql = f"""SELECT id, contents.title, contents.text, label, metadata, fields, {", ".join(columns)}
              FROM documents JOIN contents USING (number) LEFT JOIN imported_records USING (number)
              WHERE number > ? ORDER BY number LIMIT {_BATCH}"""
    return [
        (
            Document(id_, title, text, label, json.loads(metadata), json.loads(fields)),
            dict(zip((*_KEPT, *Fingerprint._fields), rest, strict=True)),
        )
        for id_, title, text, label, metadata, fields, *rest in database.read(sql, [after])
    ]


def files(database: Database) -> Iterator[ImportedFile]:
    return map(ImportedFile._make, database.read("SELECT * FROM imported_files"))


def separated(database: Database) -> list[str]:
    return [id_ for (id_,) in database.read("SELECT id FROM separated")]


def copy_settings(source: Database, target: Database) -> None:
    with target.transaction() as connection:
        connection.executemany(
            "INSERT OR REPLACE INTO settings VALUES (?, ?)", source.read("SELECT * FROM settings")
        )


def copy_sessions(source: Database, target: Database) -> None:
    with target.transaction() as connection:
        connection.execute("DELETE FROM sessions")
        for session in source.read("SELECT * FROM sessions"):
            connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", session)
            events = source.read("SELECT * FROM events WHERE session = ?", session[:1])
            connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", events)
