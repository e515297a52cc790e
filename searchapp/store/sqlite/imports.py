"""Each import: what was asked, what it found in each file, and what it changed."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple

from searchapp.errors import NotFoundError
from searchapp.records import Document
from searchapp.store.sqlite.database import LISTED, Tables, listed
from searchapp.store.sqlite.register import Fingerprint, Record

_AS_READ = "checksum, encoding, tables"
_KEY = "(SELECT key FROM records WHERE id = ?1)"
# The first later import that changed a record, or found it in its file.
_NEXT_IMPORT = """
    SELECT min(id) FROM imports WHERE state != 'undone' AND id IN (
        SELECT import FROM changes WHERE record = records.key AND import > ?1
        UNION ALL
        SELECT import FROM readings
        WHERE file = records.file AND import > ?1 AND import < coalesce(missing_since, import + 1))
"""


class ImportState(StrEnum):
    RUNNING = "running"
    INTERRUPTED = "interrupted"
    DONE = "done"
    UNDONE = "undone"


@dataclass
class Counts:
    """`duplicates` are those of the added records that are shown behind another.

    `missing` records are gone from their file or folder, but were not removed. A file that cannot be read
    at all counts as one `rejected`.
    """

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: int = 0
    removed: int = 0
    missing: int = 0
    rejected: int = 0


COUNTS = tuple(field.name for field in fields(Counts))  # the columns of `readings`, in their order


@dataclass(kw_only=True)
class Summary(Counts):
    """Of a whole import. `time` is in seconds since the epoch."""

    id: int
    time: float | None
    paths: list[str]
    options: dict[str, Any]
    state: ImportState
    file_count: int


class Reading(NamedTuple):
    """What an import found in one file. `counts` are in the order of `COUNTS`."""

    position: int
    file: int | None
    source: str
    problems: list[Any]
    counts: Sequence[int]


class Version(NamedTuple):
    """A record as it once was."""

    record: Record
    document: Document


def _written(version: Version | None) -> str | None:
    if not version:
        return None
    record, d = version
    content = [d.title, d.text, d.label, dict(d.metadata), dict(d.fields)]
    return json.dumps([record.file, record.fingerprint, *content], ensure_ascii=False)


def _version(id_: str, written: str | None) -> Version | None:
    if not written:
        return None
    file, parts, *content = json.loads(written)
    return Version(Record(id_, file, Fingerprint(*parts)), Document(id_, *content))


class ImportTable(Tables):
    def begin(self, paths: Sequence[str], options: Mapping[str, Any]) -> int:
        """Only one runs at a time, so any that still seems to was interrupted."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE imports SET state = 'interrupted' WHERE state = 'running'")
            sql = "INSERT INTO imports VALUES (NULL, ?, ?, ?, 'running') RETURNING id"
            return self._database.integer(sql, [time.time(), json.dumps(paths), json.dumps(options)])

    def set_state(self, import_id: int, state: ImportState) -> None:
        self._database.write("UPDATE imports SET state = ? WHERE id = ?", [(state, import_id)])

    def summaries(self, import_id: object = None) -> list[Summary]:
        """The latest first, or only this one."""
        totals = ", ".join(f"coalesce(sum({name}), 0)" for name in COUNTS)
        sql = f"""SELECT imports.*, count(position), {totals} FROM imports LEFT JOIN readings ON import = id
                  WHERE {"?1 IS NULL" if import_id is None else "id = ?1"} GROUP BY id ORDER BY id DESC"""
        summaries = []
        for id_, moment, paths, options, state, files, *counts in self._database.read(sql, [import_id]):
            asked = {"paths": json.loads(paths), "options": json.loads(options)}
            state = ImportState(state)
            summaries.append(Summary(*counts, id=id_, time=moment, **asked, state=state, file_count=files))
        return summaries

    def summary(self, import_id: object) -> Summary:
        for summary in self.summaries(str(import_id)):
            return summary
        raise NotFoundError("There is no import with the number %(id)s.", id=import_id)

    def readings(self, import_id: int) -> list[Reading]:
        sql = f"""SELECT position, file, source, problems, {", ".join(COUNTS)} FROM readings
                  WHERE import = ? ORDER BY position"""
        return [
            Reading(position, file, source, json.loads(problems), counts)
            for position, file, source, problems, *counts in self._database.read(sql, [import_id])
        ]

    def last_reading(self, file: int) -> tuple[int, int] | None:
        """The latest import that read this file and still stands, and the file's position in it."""
        sql = """SELECT import, position FROM readings JOIN imports ON id = import
                 WHERE file = ? AND state != 'undone' ORDER BY import DESC LIMIT 1"""
        return next(iter(self._database.read(sql, [file])), None)

    def put_readings(self, import_id: int, readings: Iterable[Reading]) -> None:
        self._database.write(
            f"""INSERT OR REPLACE INTO readings SELECT ?, ?, ?, ?, ?{", ?" * len(COUNTS)}, {_AS_READ}
                FROM (SELECT 1) LEFT JOIN files ON key = ?3""",
            (
                (import_id, r.position, r.file, r.source, json.dumps(r.problems, default=str), *r.counts)
                for r in readings
            ),
        )

    def note_changes(self, import_id: int, before: Mapping[str, Version | None]) -> None:
        """If the import has changed a record already, what it was at first is kept."""
        rows = ((id_, import_id, _written(version)) for id_, version in before.items())
        self._database.write(f"INSERT OR IGNORE INTO changes VALUES ({_KEY}, ?2, ?3)", rows)

    def added(self, import_id: int, ids: Iterable[str]) -> dict[str, bool]:
        """Of those that the import changed, whether it added each."""
        sql = f"""SELECT id, before IS NULL FROM records CROSS JOIN changes ON record = key
                  WHERE import = ? AND id {LISTED}"""
        return dict(self._database.read(sql, [import_id, listed(ids)]))

    def missing(self, import_id: int) -> list[str]:
        """The records that the import found gone from their files, and that have not been seen since."""
        sql = """SELECT id FROM records WHERE missing_since <= ?1
                 AND file IN (SELECT file FROM readings WHERE import = ?1 AND missing)"""
        return self._database.column(sql, [import_id])

    def whole_files(self, import_id: int) -> list[str]:
        sql = """SELECT id FROM readings JOIN records USING (file)
                 WHERE import = ? AND line IS NULL AND NOT deleted ORDER BY position"""
        return self._database.column(sql, [import_id])

    def count_removed(self, import_id: int, by_file: Mapping[int, int]) -> None:
        self._database.write(
            """UPDATE readings SET removed = removed + ?3, missing = max(missing - ?3, 0)
               WHERE import = ?1 AND file = ?2""",
            ((import_id, *counted) for counted in by_file.items()),
        )

    def changes(self, import_id: int) -> tuple[dict[str, Version | None], dict[str, int]]:
        """What each record was before the import, and the later import that relies on it, if one does."""
        sql = f"""SELECT id, before, ({_NEXT_IMPORT}) FROM changes JOIN records ON key = record
                  WHERE import = ?1 ORDER BY record"""
        rows = self._database.read(sql, [import_id])
        return {id_: _version(id_, before) for id_, before, _ in rows}, {r[0]: r[2] for r in rows if r[2]}

    def withdraw(self, import_id: int, successors: Mapping[str, int]) -> None:
        """Record an import as undone. Its change to a record becomes that of the record's successor."""
        with self._database.transaction() as connection:
            connection.executemany(
                f"UPDATE OR REPLACE changes SET import = ?2 WHERE record = {_KEY} AND import = ?3",
                ((id_, later, import_id) for id_, later in successors.items()),
            )
            read = "SELECT file FROM readings WHERE import = ?1"
            standing = "FROM readings JOIN imports ON id = import WHERE file = key AND state != 'undone'"
            for sql in (
                "DELETE FROM changes WHERE import = ?1",
                f"UPDATE records SET missing_since = NULL WHERE file IN ({read}) AND missing_since = ?1",
                "UPDATE imports SET state = 'undone' WHERE id = ?1",
                f"UPDATE files SET (records, encoding, tables) = (NULL, NULL, '[]') WHERE key IN ({read})",
                f"""UPDATE files SET ({_AS_READ}) = (SELECT {_AS_READ} {standing} ORDER BY import DESC)
                    WHERE key IN ({read}) AND EXISTS (SELECT 1 {standing})""",
            ):
                connection.execute(sql, [import_id])

    def forget_changes(self, ids: Iterable[str]) -> None:
        sql = f"DELETE FROM changes WHERE record IN (SELECT key FROM records WHERE id {LISTED})"
        self._database.write(sql, [[listed(ids)]])
