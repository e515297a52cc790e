"""Carry over what format 1 knew of imports. It kept files and records, but not the imports themselves."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from more_itertools import chunked

from searchapp.records import Document
from searchapp.store import transfer
from searchapp.store.database import LISTED, Database, listed
from searchapp.store.fingerprints import fingerprint
from searchapp.store.imports import COUNTS, Imports, ImportState, Reading
from searchapp.store.labels import Labels
from searchapp.store.links import Links
from searchapp.store.register import Record, Register, SourceFile
from searchapp.store.revisions import next_revision
from searchapp.store.settings import CLUSTER, Settings

Row = Mapping[str, Any]

ON_CLUSTER = "format 1 on cluster"
"""A setting that is true while the cluster's own files and records are yet to be adopted."""

_FILE = ("key", "name", "location", "checksum", "label", "records")
_UPLOADS = "/searchapp-upload-"


def convert(database: Database) -> None:
    if Settings(database).get(CLUSTER):
        Settings(database).set(ON_CLUSTER, True)
    files = [dict(zip(_FILE, row, strict=True)) for row in database.read("SELECT * FROM imported_files")]
    adopt(database, files, _records(database), [id_ for (id_,) in database.read("SELECT id FROM separated")])
    with database.transaction() as connection:
        if database.read("SELECT 1 FROM documents WHERE duplicate_of IS NOT NULL LIMIT 1"):
            # Only the words of the copy that is shown were indexed.
            sql = """UPDATE documents SET revision = ?1, text_revision = ?1
                     WHERE number IN (SELECT duplicate_of FROM documents)"""
            connection.execute(sql, [next_revision(connection)])
        for table in ("imported_files", "imported_records", "separated"):
            connection.execute(f"DROP TABLE {table}")


def _records(database: Database) -> Iterator[tuple[Document, Row]]:
    last = 0
    while batch := transfer.records(database, last):
        sql = f"SELECT number, file, line, whole FROM imported_records WHERE number {LISTED}"
        found = database.read(sql, [listed(row["number"] for _, row in batch)])
        origins = {
            number: {"file": file, "line": line, "whole": whole} for number, file, line, whole in found
        }
        yield from ((d, row | origins[row["number"]]) for d, row in batch if row["number"] in origins)
        last = batch[-1][1]["number"]


def adopt(
    database: Database,
    files: Sequence[Row],
    records: Iterable[tuple[Document, Row]],
    separated: Sequence[str],
) -> None:
    """The files that came from one folder, or in one upload, become one import."""
    register, labels = Register(database), Labels(database)
    known = {file["key"]: _source_file(key, file) for key, file in enumerate(files, 1)}
    counts: dict[int, Counter[str]] = {key: Counter() for key in known}
    with database.transaction():
        register.put_files(known.values())
        for batch in chunked((record for record in records if record[1]["file"] in known), 1000):
            adopted = []
            for document, row in batch:
                file = known[row["file"]]
                found = fingerprint(document, file.checksum, "", row.get("line"))
                if found.whole != row["whole"]:  # nothing but the user's label changed a stored record
                    labels.choose(document.id, document.label)
                adopted.append(Record(document.id, file.key, found._replace(whole=row["whole"])))
                counts[row["file"]].update(added=1, duplicates=bool(row.get("duplicate_of")))
            register.put(adopted)
            Links(database).unsettle(record.id for record in adopted)
        # Such a file may hold records of an earlier edition, whose lines are not lines of these bytes.
        mixed = (file.key for old, file in known.items() if file.records != counts[old]["added"])
        database.write(f"UPDATE records SET place = NULL WHERE file {LISTED}", [[listed(mixed)]])

        roots: dict[str, list[tuple[SourceFile, Counter[str]]]] = {}
        for old in files:
            root = old["location"].removesuffix(f"/{old['name']}")
            roots.setdefault(root, []).append((known[old["key"]], counts[old["key"]]))
        for root, held in roots.items():
            _add_import(database, root, held)
        _keep_apart(database, separated)


def _source_file(key: int, old: Row) -> SourceFile:
    location = None if _UPLOADS in old["location"] else old["location"]
    return SourceFile(
        key, old["name"], old["name"], location, old["checksum"], old.get("label"), records=old.get("records")
    )


def _add_import(database: Database, root: str, files: Sequence[tuple[SourceFile, Counter[str]]]) -> None:
    tops = list(dict.fromkeys(file.name.split("/")[0] for file, _ in files))
    paths = tops if _UPLOADS in root else [root if len(tops) > 1 else f"{root}/{tops[0]}"]
    sql = "INSERT INTO imports VALUES (NULL, NULL, ?, '{}', ?) RETURNING id"
    [(import_id,)] = database.read(sql, [json.dumps(paths), ImportState.DONE])
    readings = [
        Reading(position, file.key, file.source, [], [counts[name] for name in COUNTS])
        for position, (file, counts) in enumerate(files)
    ]
    Imports(database).put_readings(import_id, readings)
    sql = f"INSERT INTO changes SELECT key, ?, NULL FROM records WHERE file {LISTED}"
    database.write(sql, [(import_id, listed(file.key for file, _ in files))])


def _keep_apart(database: Database, separated: Sequence[str]) -> None:
    """Format 1 noted only the record. It was kept from every earlier one with its DOI, title or text."""
    sql = """SELECT own.id, other.id, FALSE FROM records own JOIN records other ON other.key < own.key
             AND (other.doi = own.doi OR other.title = own.title OR other.text = own.text)
             WHERE own.id = ? ORDER BY other.key LIMIT 25"""
    for id_ in separated:
        Links(database).decide(database.read(sql, [id_]))
