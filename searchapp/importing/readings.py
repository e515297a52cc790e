"""A reading as a file, for a second reader on another laptop: the question and the records, with no marks.

It is JSON Lines. The first line has the question, and each of the others is a row of an export.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, BinaryIO

from more_itertools import chunked

from searchapp.checks import MAX_NOTE_LENGTH, checked_count, checked_text, checked_texts
from searchapp.errors import SearchAppError, using
from searchapp.formats.base import ReadRecord
from searchapp.formats.export_row import ExportedRecord, from_row, is_ours
from searchapp.formats.fields import parse_json
from searchapp.formats.writers import writer_for
from searchapp.importing.marks import WorkFinder
from searchapp.session import Session
from searchapp.session.coverage import Coverage
from searchapp.session.second_readings import Question, checked_portion
from searchapp.store import Store
from searchapp.text.query_parser import parse

_SIGNATURE = "searchapp_reading"
_BATCH = 500
_MALFORMED = (ValueError, LookupError, TypeError, RecursionError, StopIteration)


def _covered(session: Session, store: Store) -> Iterator[ExportedRecord]:
    """In the order of the collection, which says nothing of anyone's ranking."""
    coverage = Coverage(session.journal.clusters())
    for numbers in chunked(coverage.snapshot.listed(coverage.scope, coverage.covered), _BATCH):
        ids = list(store.documents.ids(numbers).values())
        yield from (ExportedRecord(entry.document) for entry in store.works.entries(ids).values())


def export_reading(session: Session, store: Store, output: BinaryIO) -> None:
    heading = {_SIGNATURE: asdict(Question.of(session))}
    output.write(json.dumps(heading, ensure_ascii=False).encode() + b"\n")
    writer_for(".jsonl").write(_covered(session, store), output)


def is_reading(file: IO[bytes]) -> bool:
    """By how it begins. The file is left at its start."""
    beginning = file.read(2 * len(_SIGNATURE))
    file.seek(0)
    return f'"{_SIGNATURE}"'.encode() in beginning


def _question(given: Any) -> Question:
    return Question(
        id=checked_text(given["id"], "id"),
        name=checked_text(given["name"], "name"),
        stage=checked_count(given["stage"], "stage", 1),
        share=None if given["share"] is None else checked_portion(given["share"]),
        queries=[parse(query).text for query in given["queries"]],
        criteria=checked_text(given["criteria"], "criteria", MAX_NOTE_LENGTH),
        **{name: checked_texts(given[name], name) for name in ("reasons", "include", "exclude")},
    )


def _read(path: Path) -> tuple[Question, list[ReadRecord]]:
    with using(path), path.open("rb") as file, suppress(*_MALFORMED):
        lines = (parse_json(line.decode("utf-8-sig")) for line in file if line.strip())
        question, rows = _question(next(lines)[_SIGNATURE]), list(lines)
        if all(isinstance(row, dict) and is_ours(list(row)) for row in rows):
            return question, [from_row(line, row, escaped=False) for line, row in enumerate(rows, 2)]
    raise SearchAppError(
        "%(file)s is not a reading, or is damaged. The first reader downloads one under Readers.",
        file=path.name,
    )


def _found(store: Store, records: Sequence[ReadRecord]) -> dict[int | None, set[str]]:
    """By line. A record that fits several works brings them all, so that none goes unread."""
    finder = WorkFinder(store, records, ())
    return {record.line: works for record in records if (works := finder.candidates(record))}


def take_reading(store: Store, path: Path, add_file: Callable[[Path], object]) -> tuple[Question, set[str]]:
    """With the ids that its records have here. Only those that the collection lacks are imported."""
    question, records = _read(path)
    found = _found(store, records)
    if missing := [record for record in records if record.line not in found]:
        with TemporaryDirectory() as folder:
            rows = "".join(json.dumps(record.cells) + "\n" for record in missing)
            (part := Path(folder, path.name).with_suffix(".jsonl")).write_text(rows, "utf-8")
            add_file(part)
        found |= _found(store, missing)
    return question, set().union(*found.values())
