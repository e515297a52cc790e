"""Bring marks made elsewhere, or a list of known-relevant papers, into a session."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from searchapp.errors import Message, SearchAppError
from searchapp.formats.archives import InputFile, find_files, unpacked
from searchapp.formats.base import Fault, Item, ReadRecord, Table
from searchapp.formats.columns import CONTENT, Choice, Columns
from searchapp.formats.encoding import text_lines
from searchapp.formats.judgements import (
    Judgement,
    id_column,
    is_header,
    judgement,
    listed_papers,
    mark_column,
    mark_in_name,
)
from searchapp.formats.registry import FileReader
from searchapp.importing.finding import Finder, name_of
from searchapp.importing.report import Problem
from searchapp.records import Mark
from searchapp.session import Session
from searchapp.session.works import highest
from searchapp.store import Store

_COLUMNS = Columns(needed=(*CONTENT, "doi", "pmid", "id"))


class NoMarksError(SearchAppError):
    """The file may be a list of relevant papers, which each front end has its own way to say."""


@dataclass(frozen=True)
class Disagreement:
    """The session `kept` its mark for this document, though another was `given` in the file."""

    id: str
    title: str
    kept: Mark
    given: Mark


@dataclass
class MarksReport:
    """Of a file's judged records: those that were `marked`, that the session had `kept` its own mark for,
    and that were `unmatched` in the collection. `unjudged` records had no mark to give.
    """

    marked: int = 0
    relevant: int = 0
    kept: int = 0
    unmatched: int = 0
    unjudged: int = 0
    notes: int = 0
    disagreements: list[Disagreement] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class _Judged(NamedTuple):
    file: str
    entry: ReadRecord
    judgement: Judgement

    def given(self, mark: Mark) -> "_Judged":
        return self._replace(judgement=Judgement(mark, self.judgement.note))


def _is_plain_text(source: InputFile, items: list[Item]) -> bool:
    whole = any(isinstance(item, ReadRecord) and item.line is None for item in items)
    return whole and PurePosixPath(source.name).suffix.lower() in (".txt", "")


def _items(source: InputFile, id_columns: set[str]) -> list[Item]:
    """A table that names its papers in no usual way is read again, by a column of the user's own."""
    if source.problem:
        return [Fault(None, source.problem)]
    items = list(FileReader(source.path, as_name := source.name, None, _COLUMNS))
    if _is_plain_text(source, items):
        with source.path.open("rb") as file:
            lines = list(text_lines(file, None))
        if not is_header(lines[0]):
            return [*(item for item in items if isinstance(item, Fault)), *listed_papers(lines)]
        # Excel saves "Unicode text" this way, and an id with a mark is too little to look like a table.
        items = list(FileReader(source.path, as_name := f"{source.name}.csv", None, _COLUMNS))
    unread = [item for item in items if isinstance(item, Table) and not item.roles]
    if not (own := {table.name: name for table in unread if (name := id_column(table.columns))}):
        return items
    id_columns.update(own.values())
    columns = replace(_COLUMNS, tables={table: Choice({"id": name}) for table, name in own.items()})
    return list(_under_own_names(FileReader(source.path, as_name, None, columns), own))


def _under_own_names(items: FileReader, own: Mapping[str, str]) -> Iterator[Item]:
    """Such a column may hold anything, row numbers too, so it is matched only against its namesake."""
    name = None
    for item in items:
        if isinstance(item, Table):
            name = own.get(item.name)
        elif isinstance(item, ReadRecord) and name:
            metadata = dict(item.document.metadata)
            item = item._replace(
                document=replace(item.document, metadata={name: metadata.pop("id", "")} | metadata)
            )
        yield item


def _tables(items: list[Item]) -> list[tuple[bool, list[ReadRecord]]]:
    """The entries of each sheet, or else of the file, and whether they are a table's."""
    parts: list[tuple[bool, list[ReadRecord]]] = [(False, [])]
    for item in items:
        if isinstance(item, Table):
            parts.append((True, []))
        elif isinstance(item, ReadRecord) and name_of(item.document):
            parts[-1][1].append(item)
    return parts


def _judged(
    source: InputFile, items: list[Item], report: MarksReport, *, all_relevant: bool
) -> list[_Judged]:
    report.problems += [Problem(source.name, i.line, i.message) for i in items if isinstance(i, Fault)]
    judged = []
    for is_table, entries in _tables(items):
        column = mark_column(entries)
        judged += [_Judged(source.name, e, judgement(e, column, in_table=is_table)) for e in entries]
    if listed := mark_in_name(source.name):
        judged = [one if one.judgement.mark else one.given(listed) for one in judged]
    if all_relevant and not any(one.judgement.mark for one in judged):
        return [one.given(Mark.RELEVANT) for one in judged]
    if all_relevant:
        message = Message("The file has marks of its own, so those were used. The rest were left unmarked.")
        report.problems.append(Problem(source.name, None, message))
    report.problems += [Problem(source.name, e.line, j.doubt) for _, e, j in judged if j.doubt]
    report.unjudged += sum(not (j.mark or j.doubt) for _, _, j in judged)
    return [one for one in judged if one.judgement.mark or one.judgement.note]


def import_marks(session: Session, store: Store, path: Path, *, all_relevant: bool = False) -> MarksReport:
    """With `all_relevant`, every record is relevant in a file that has no marks of its own.

    Marks and notes that the session already has are kept. One Undo takes back the whole import.
    """
    report, id_columns, judged = MarksReport(), set[str](), []
    for source in chain.from_iterable(map(unpacked, find_files(path))):
        judged += _judged(source, _items(source, id_columns), report, all_relevant=all_relevant)
    if not judged and report.problems:
        raise SearchAppError(
            "%(file)s: %(cause)s", file=report.problems[0].file, cause=report.problems[0].message
        )
    if not judged:
        raise NoMarksError(
            "The file holds no marks. If it lists papers that you know to be relevant, say so."
        )

    finder = Finder(store, [one.entry for one in judged], id_columns)
    marks: dict[str, Mark] = {}
    notes: dict[str, dict[str, None]] = {}
    for file, entry, (mark, note, _) in judged:
        try:
            id_ = finder.find(entry)
        except SearchAppError as error:
            report.unmatched += 1
            report.problems.append(Problem(file, entry.line, error.message))
            continue
        if note:
            notes.setdefault(id_, {})[note] = None
        if mark and marks.setdefault(id_, mark) != mark:
            # People exclude the second copy of a paper that they include.
            marks[id_] = highest([marks[id_], mark])
            message = Message(
                "Copies of “%(record)s” have different marks. The highest was taken.",
                record=name_of(entry.document),
            )
            report.problems.append(Problem(file, entry.line, message))

    kept = session.take_in(marks, {id_: "\n".join(texts) for id_, texts in notes.items()})
    new = [mark for id_, mark in marks.items() if id_ not in kept]
    report.marked, report.relevant = len(new), sum(mark.is_relevant for mark in new)
    report.kept, report.notes = len(kept), len(notes)
    # Most programs have only one grade of relevance.
    differing = [
        id_
        for id_, own in kept.items()
        if own != marks[id_] and not (own.is_relevant and marks[id_].is_relevant)
    ]
    documents = store.documents.find(differing)
    report.disagreements = [
        Disagreement(id_, name_of(documents[id_]), kept[id_], marks[id_])
        for id_ in differing
        if id_ in documents
    ]
    return report
