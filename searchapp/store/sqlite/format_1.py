"""Carry over what format 1 knew of imports. It kept files and records, but not the imports themselves."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from more_itertools import chunked, map_reduce

from searchapp.records import Document
from searchapp.store.sqlite.database import LISTED, OPENSEARCH, Database, Settings, listed
from searchapp.store.sqlite.documents import LocalDocuments, next_revision, whole_records
from searchapp.store.sqlite.imports import COUNTS, ImportState, ImportTable, Reading
from searchapp.store.sqlite.register import Record, Register, SourceFile, fingerprint
from searchapp.store.sqlite.works import Labels, Links

Row = Mapping[str, Any]

ON_OPENSEARCH = "format 1 on cluster"
"""A setting that is true while OpenSearch's own files and records are yet to be adopted."""

# Format 1 compared a record with the first so many that shared one of these hashes.
KEYS, _COMPARED = ("doi", "wording", "title"), 25

_POSSIBLE = 2  # `Likeness.POSSIBLE`, as it is stored
_UPLOAD = re.compile(r"(.*[/\\]searchapp-upload-\w+)[/\\]\w+[/\\]([^/\\]+)")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz")


def convert(database: Database) -> None:
    if Settings(database).get(OPENSEARCH):
        Settings(database).set(ON_OPENSEARCH, True)
    files, primaries = _rows(database, "SELECT * FROM imported_files"), LocalDocuments(database).primaries()
    adopt(database, files, _records(database), primaries)
    sql = f"SELECT id, {', '.join(KEYS)} FROM imported_records JOIN documents USING (number)"
    if separated := _rows(database, f"{sql} WHERE id IN separated ORDER BY number"):
        keep_apart(database, separated, _rows(database, f"{sql} ORDER BY number"), primaries)
    with database.transaction() as connection:
        if primaries:  # only the words of the copy that is shown were indexed
            sql = """UPDATE documents SET revision = ?1, text_revision = ?1
                     WHERE number IN (SELECT duplicate_of FROM documents)"""
            connection.execute(sql, [next_revision(connection)])
        for table in ("imported_files", "imported_records", "separated"):
            connection.execute(f"DROP TABLE {table}")


def _rows(database: Database, sql: str, *parameters: Any) -> list[dict[str, Any]]:
    with database.transaction() as connection:
        rows = connection.execute(sql, parameters)
        names = [name for name, *_ in rows.description]
        return [dict(zip(names, row, strict=True)) for row in rows]


def _records(database: Database) -> Iterator[tuple[Document, Row]]:
    for batch in whole_records(database):
        sql = f"SELECT * FROM imported_records WHERE number {LISTED}"
        found = {row["number"]: row for row in _rows(database, sql, listed(r["number"] for _, r in batch))}
        yield from ((document, found[row["number"]]) for document, row in batch if row["number"] in found)


def adopt(
    database: Database,
    files: Iterable[Row],
    records: Iterable[tuple[Document, Row]],
    primaries: Mapping[str, str],
) -> None:
    """Within a transaction. `records` are in the order in which they came."""
    register, labels, links = Register(database), Labels(database), Links(database)
    olds = {old["key"]: {**old, "location": _with_slashes(old["location"])} for old in files}
    known = {key: _source_file(number, old) for number, (key, old) in enumerate(olds.items(), 1)}
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    register.put_files(known.values())
    for batch in chunked((record for record in records if record[1]["file"] in known), 1000):
        adopted = []
        for document, row in batch:
            file = known[row["file"]]
            found = fingerprint(document, file.checksum, "", row.get("line"))
            if found.whole != row["whole"]:  # nothing but the user's label changed a stored record
                labels.choose(document.id, document.label)
            adopted.append(Record(document.id, file.key, found._replace(whole=row["whole"])))
            counts[row["file"]].update(added=1, duplicates=document.id in primaries)
        register.put(adopted)
        links.unsettle(record.id for record in adopted)
    # Such a file may hold records of an earlier edition, whose lines are not lines of these bytes.
    mixed = (known[key].key for key, count in counts.items() if known[key].records != count["added"])
    database.write(f"UPDATE records SET place = NULL WHERE file {LISTED}", [[listed(mixed)]])
    sql = "UPDATE files SET tables = '' WHERE key IN (SELECT file FROM records WHERE line IS NOT NULL)"
    database.write(sql, [()])
    # A copy that today's rules no longer hide is offered to the user.
    links.put(dict.fromkeys(primaries.items(), _POSSIBLE))

    imports = defaultdict(list)
    for key, count in counts.items():
        import_, path = _origin(olds[key], count["added"])
        imports[import_].append((path, known[key], count))
    for held in imports.values():
        _add_import(database, held)


def _with_slashes(location: str) -> str:
    """On Windows, format 1 mixed them with backslashes."""
    return location if location.startswith("/") else PureWindowsPath(location).as_posix()


def _source_file(key: int, old: Row) -> SourceFile:
    location = None if _UPLOAD.match(old["location"]) else old["location"]
    name, records = old["name"], old.get("records")
    return SourceFile(key, name, name, location, old["checksum"], old.get("label"), records=records)


def _origin(file: Row, records: int) -> tuple[str, str]:
    """What it shares with the other files of its import, and the path that the user gave for it.

    An export or an archive may have been named alone, so it is not undone with the folder that holds it.
    """
    name, location = file["name"], file["location"]
    if upload := _UPLOAD.match(location):
        return upload[1], upload[2]
    if not location.endswith(name):  # it was named by a link
        return location, location
    folder, top = location.removesuffix(name), name.split("/")[0]
    alone = top.lower().endswith(_ARCHIVES) or (top == name and records > 1)
    path = folder + top if alone else folder[:-1]
    return path, path


def _add_import(database: Database, held: Sequence[tuple[str, SourceFile, Counter[str]]]) -> None:
    paths = list(dict.fromkeys(path for path, _, _ in held))
    options = {} if held[0][1].location else {"uploaded": True}
    sql = "INSERT INTO imports VALUES (NULL, NULL, ?, ?, ?) RETURNING id"
    import_id = database.integer(sql, [json.dumps(paths), json.dumps(options), ImportState.DONE])
    readings = [
        Reading(position, file.key, file.source, [], [counts[name] for name in COUNTS])
        for position, (_, file, counts) in enumerate(held)
    ]
    ImportTable(database).put_readings(import_id, readings)
    sql = f"INSERT INTO changes SELECT key, ?, NULL FROM records WHERE file {LISTED}"
    database.write(sql, [(import_id, listed(file.key for _, file, _ in held))])


def keep_apart(
    database: Database, separated: Sequence[Row], records: Iterable[Row], primaries: Mapping[str, str]
) -> None:
    """Format 1 noted only the record that the user took out, and not the work that it left.

    So it is kept from each work that it could have been taken for, and each of those stays together.
    """
    holders: dict[tuple[str, int], list[str]] = {key: [] for row in separated for key in _keys(row)}
    for row in records:
        for key in holders.keys() & _keys(row):
            holders[key].append(primaries.get(row["id"], row["id"]))
    copies = map_reduce(primaries, primaries.get)
    for row in separated:
        alike = dict.fromkeys(id_ for key in _keys(row) for id_ in holders[key][:_COMPARED])
        others = [id_ for id_ in alike if id_ != row["id"]]
        together = [(id_, copy, True) for id_ in others for copy in copies.get(id_, ())]
        Links(database).decide([*((row["id"], id_, False) for id_ in others), *together])
    database.write("UPDATE decisions SET time = NULL", [()])


def _keys(row: Row) -> list[tuple[str, int]]:
    return [(name, row[name]) for name in KEYS if row.get(name)]
