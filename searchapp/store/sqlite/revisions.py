"""What has changed among the documents, for derived data to catch up with."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from searchapp.store.sqlite.database import Tables

_BATCH = 50_000


class DocumentChange(NamedTuple):
    number: int
    category: str | None
    year: int | None
    source: str | None
    duplicate_of: int | None
    needs_indexing: bool


def next_revision(connection: sqlite3.Connection) -> int:
    return int(connection.execute("UPDATE revision SET value = value + 1 RETURNING value").fetchall()[0][0])


class Revisions(Tables):
    def current(self) -> int:
        return self._database.integer("SELECT value FROM revision")

    def changed_since(self, revision: int) -> Iterator[list[DocumentChange]]:
        """In batches, so that memory does not grow with the collection."""
        place = (revision + 1, 0)
        while rows := self._database.read(
            """SELECT revision, number, coalesce(label, predicted), year, source, duplicate_of,
                      text_revision > ?
               FROM documents WHERE (revision, number) > (?, ?) ORDER BY revision, number LIMIT ?""",
            [revision, *place, _BATCH],
        ):
            yield [DocumentChange(*row[1:]) for row in rows]
            place = rows[-1][:2]

    def deleted_since(self, revision: int) -> list[int]:
        return self._database.column("SELECT number FROM deletions WHERE revision > ?", [revision])
