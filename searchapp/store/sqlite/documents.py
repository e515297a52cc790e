"""Documents, their predicted categories, and the revisions by which derived data catches up with them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from heapq import nlargest
from operator import itemgetter
from typing import Any, NamedTuple

from more_itertools import map_reduce

from searchapp.records import Document, Prediction
from searchapp.store.base import (
    BATCH,
    Documents,
    Predictions,
    Standing,
    StoredDocument,
    sample_key,
    source_of,
    year_of,
)
from searchapp.store.sqlite.database import LISTED, Database, Tables, listed
from searchapp.store.sqlite.splits import SplitTable

_CHANGES, _WHOLE_BATCH = 50_000, 1000  # rows at a time
_COLUMNS = "id, title, text, label, metadata, fields"
_TABLES = "documents JOIN contents USING (number)"
_LABELLED = "label IS NOT NULL AND duplicate_of IS NULL"
_UNLABELLED = "label IS NULL AND duplicate_of IS NULL"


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
            [revision, *place, _CHANGES],
        ):
            yield [DocumentChange(*row[1:]) for row in rows]
            place = rows[-1][:2]

    def deleted_since(self, revision: int) -> list[int]:
        return self._database.column("SELECT number FROM deletions WHERE revision > ?", [revision])


def document_in(row: Sequence[Any]) -> Document:
    id_, title, text, label, metadata, fields = row
    return Document(id_, title, text, label, json.loads(metadata), json.loads(fields))


def _touch(connection: sqlite3.Connection, numbers: Iterable[int | None], revision: int) -> None:
    """Have these documents indexed again."""
    sql = "UPDATE documents SET revision = ?1, text_revision = ?1 WHERE number = ?2"
    connection.executemany(sql, [(revision, number) for number in numbers if number is not None])


def whole_records(database: Database, after: int = 0) -> Iterator[list[tuple[Document, dict[str, Any]]]]:
    """Batches of documents, each with all else that is known of it."""
    known = ("number", "predicted", "confidence", "duplicate_of")
    sql = f"SELECT {', '.join(known)}, {_COLUMNS} FROM {_TABLES} WHERE number > ? ORDER BY number LIMIT ?"
    for rows in database.batches(sql, [_WHOLE_BATCH], after):
        yield [(document_in(row[4:]), dict(zip(known, row[:4], strict=True))) for row in rows]


class LocalDocuments(Tables, Documents):
    def __len__(self) -> int:
        return self._database.integer("SELECT count(*) FROM documents")

    def __iter__(self) -> Iterator[Document]:
        sql = f"SELECT number, {_COLUMNS} FROM {_TABLES} WHERE number > ? ORDER BY number LIMIT {BATCH}"
        return (document_in(row) for rows in self._database.batches(sql) for _, *row in rows)

    def find(self, ids: Iterable[str]) -> dict[str, Document]:
        sql = f"SELECT {_COLUMNS} FROM {_TABLES} WHERE id {LISTED}"
        return {row[0]: document_in(row) for row in self._database.read(sql, [listed(ids)])}

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        sql = f"SELECT id, coalesce(duplicate_of, number) FROM documents WHERE id {LISTED}"
        return dict(self._database.read(sql, [listed(ids)]))

    def ids(self, numbers: Iterable[int]) -> dict[int, str]:
        sql = f"SELECT number, id FROM documents WHERE number {LISTED}"
        return dict(self._database.read(sql, [listed(numbers)]))

    def standings(self, ids: Iterable[str]) -> dict[str, Standing]:
        sql = f"SELECT id, number, coalesce(duplicate_of, number), label FROM documents WHERE id {LISTED}"
        return {id_: Standing(*row) for id_, *row in self._database.read(sql, [listed(ids)])}

    def ids_from(self, source: str) -> list[str]:
        return self._database.column("SELECT id FROM documents WHERE source = ?", [source])

    def shown_ids(self) -> Iterator[str]:
        sql = "SELECT id FROM documents WHERE duplicate_of IS NULL ORDER BY number"
        return iter(self._database.column(sql))

    def entries(self, numbers: Iterable[int]) -> dict[int, StoredDocument]:
        wanted = [listed(numbers)]
        sql = f"SELECT duplicate_of, {_COLUMNS} FROM {_TABLES} WHERE duplicate_of {LISTED} ORDER BY +number"
        duplicates = map_reduce(self._database.read(sql, wanted), itemgetter(0), lambda r: document_in(r[1:]))
        entries = {}
        sql = f"SELECT number, predicted, confidence, {_COLUMNS} FROM {_TABLES} WHERE number {LISTED}"
        for number, predicted, confidence, *row in self._database.read(sql, wanted):
            group = [document_in(row), *duplicates.get(number, ())]
            entries[number] = StoredDocument.of(number, group, predicted, confidence)
        return SplitTable(self._database).cut_short(entries)

    def put(self, documents: Sequence[Document]) -> dict[str, str]:
        with self._database.transaction() as connection:
            revision = next_revision(connection)
            for document in documents:
                metadata = json.dumps(dict(document.metadata), ensure_ascii=False)
                fields = json.dumps(dict(document.fields), ensure_ascii=False)
                row = (document.id, document.title, document.text, document.label, metadata, fields)
                old = connection.execute(f"SELECT {_COLUMNS} FROM {_TABLES} WHERE id = ?", row[:1]).fetchone()
                if old == row:
                    continue
                [(number, primary)] = connection.execute(
                    """INSERT INTO documents (id, label, year, source, revision, text_revision)
                       VALUES (?1, ?2, ?3, ?4, ?5, ?5)
                       ON CONFLICT (id) DO UPDATE SET label = ?2, year = ?3, source = ?4, revision = ?5,
                           text_revision = ?5, predicted = NULL, confidence = NULL
                       RETURNING number, duplicate_of""",
                    [document.id, document.label, year_of(document), source_of(document), revision],
                ).fetchall()
                contents = number, document.title, document.text, metadata, fields
                connection.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?, ?)", contents)
                if primary:
                    _touch(connection, [primary], revision)
        return {}

    def delete(self, ids: Iterable[str]) -> None:
        with self._database.transaction() as connection:
            numbers = [standing.number for standing in self.standings(ids).values()]
            revision = next_revision(connection)
            for number in sorted(numbers, reverse=True):  # duplicates first, so that few need a new primary
                sql = "SELECT number FROM documents WHERE duplicate_of = ? ORDER BY number"
                if heirs := [heir for (heir,) in connection.execute(sql, [number])]:
                    sql = "UPDATE documents SET duplicate_of = nullif(?, number) WHERE duplicate_of = ?"
                    connection.execute(sql, [heirs[0], number])
                sql = "DELETE FROM documents WHERE number = ? RETURNING duplicate_of"
                [(primary,)] = connection.execute(sql, [number]).fetchall()
                _touch(connection, [primary, *heirs], revision)
                connection.execute("INSERT INTO deletions VALUES (?, ?)", [number, revision])

    def set_labels(self, labels: Mapping[str, str | None]) -> None:
        with self._database.transaction() as connection:
            revision = next_revision(connection)
            rows = [(label, revision, id_) for id_, label in labels.items()]
            connection.executemany("UPDATE documents SET label = ?, revision = ? WHERE id = ?", rows)

    def label_names(self) -> list[str]:
        return self._database.column("SELECT DISTINCT label FROM documents WHERE label IS NOT NULL")

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        sql = f"SELECT id, coalesce(label, predicted) FROM documents WHERE id {LISTED}"
        return dict(self._database.read(sql, [listed(ids)]))

    def labels(self, enough: int | None = None) -> dict[str, str]:
        return dict(self._database.read(f"SELECT id, label FROM documents WHERE {_LABELLED} ORDER BY number"))

    def count_labelled(self) -> int:
        return self._database.integer(f"SELECT count(*) FROM documents WHERE {_LABELLED}")

    def regroup(self, works: Iterable[Sequence[int]]) -> None:
        rows = [(work[0], number) for work in works for number in work]
        with self._database.transaction() as connection:
            sql = "UPDATE documents SET duplicate_of = nullif(?, number) WHERE number = ?"
            connection.executemany(sql, rows)
            _touch(connection, (number for _, number in rows), next_revision(connection))

    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        chosen = "hidden.duplicate_of IS NOT NULL" if shown is None else f"shown.id {LISTED}"
        sql = f"""SELECT hidden.id, shown.id FROM documents hidden JOIN documents shown
                  ON shown.number = hidden.duplicate_of WHERE {chosen} ORDER BY shown.number, hidden.number"""
        return dict(self._database.read(sql, [] if shown is None else [listed(shown)]))

    def count_duplicates(self) -> int:
        return self._database.integer("SELECT count(*) FROM documents WHERE duplicate_of IS NOT NULL")

    def count_sources(self, last_number: int) -> list[tuple[str, int, int]]:
        sql = "SELECT coalesce(source, ''), count(*), count(duplicate_of) FROM documents WHERE number <= ?"
        return self._database.read(f"{sql} GROUP BY source", [last_number])


class LocalPredictions(Tables, Predictions):
    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        sql = f"""SELECT number, id FROM documents WHERE number > ? AND {_UNLABELLED}
                  AND (confidence IS NULL OR NOT ?) ORDER BY number LIMIT {BATCH}"""
        return ([id_ for _, id_ in rows] for rows in self._database.batches(sql, [new_only]))

    def count_unlabelled(self) -> int:
        return self._database.integer(f"SELECT count(*) FROM documents WHERE {_UNLABELLED}")

    def sample(self, size: int) -> list[str]:
        sql = f"SELECT number, id FROM documents WHERE {_UNLABELLED}"
        return [id_ for _, id_ in nlargest(size, self._database.read(sql), lambda row: sample_key(row[0]))]

    def least_certain(self, limit: int) -> list[str]:
        sql = f"""SELECT id FROM documents WHERE {_UNLABELLED} AND confidence IS NOT NULL
                  ORDER BY confidence LIMIT ?"""
        return self._database.column(sql, [limit])

    def put(self, predictions: Mapping[str, Prediction]) -> None:
        with self._database.transaction() as connection:
            revision = next_revision(connection)
            sql = "UPDATE documents SET predicted = ?, confidence = ?, revision = ? WHERE id = ?"
            for id_, p in predictions.items():
                connection.execute(sql, [None if p.abstained else p.label, p.certainty, revision, id_])

    @contextmanager
    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> Iterator[None]:
        # Made first, so that marks do not wait for the classifier.
        predictions = {id_: prediction for batch in batches for id_, prediction in batch.items()}
        with self._database.transaction() as connection:
            yield
            connection.execute(
                """UPDATE documents SET predicted = NULL, confidence = NULL, revision = ?
                   WHERE confidence IS NOT NULL""",
                [next_revision(connection)],
            )
            self.put(predictions)
