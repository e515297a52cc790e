"""Read a SQLite store whole, for moving it elsewhere."""

from typing import Any

from searchapp.records import Document
from searchapp.store.sqlite.database import Database
from searchapp.store.sqlite.documents import document_in

_BATCH = 1000
_KEPT = ("number", "predicted", "confidence", "duplicate_of")
# What OpenSearch holds instead, or what is copied in another way.
_NOT_COPIED = ("documents", "contents", "deletions", "revision", "settings")


def last_number(database: Database) -> int:
    """The highest that was ever given."""
    return database.integer("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'")


def records(database: Database, after: int) -> list[tuple[Document, dict[str, Any]]]:
    """The next batch of documents, each with all else that is known of it."""
    sql = f"""SELECT id, title, text, label, metadata, fields, {", ".join(_KEPT)}
              FROM documents JOIN contents USING (number) WHERE number > ? ORDER BY number LIMIT {_BATCH}"""
    return [
        (document_in(row[:6]), dict(zip(_KEPT, row[6:], strict=True))) for row in database.read(sql, [after])
    ]


def copy_settings(source: Database, target: Database) -> None:
    """But for the stamp, which tells one file from another."""
    settings = source.read("SELECT * FROM settings WHERE name != 'stamp'")
    target.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings)


def copy_tables(source: Database, target: Database) -> None:
    """All that stays in the file when the documents are on OpenSearch."""
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
    with source.transaction() as reader, target.transaction() as writer:
        for table in [name for name in target.column(sql) if name not in _NOT_COPIED]:
            rows = reader.execute(f"SELECT * FROM {table}")
            writer.execute(f"DELETE FROM {table}")
            writer.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
