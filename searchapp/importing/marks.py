"""Bring marks made elsewhere, or a list of known-relevant papers, into a session."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from searchapp.duplicates import Citation, Likeness, compare, contradict, normal_doi, normal_title
from searchapp.errors import Message, SearchAppError
from searchapp.formats.archives import InputFile, find_files, unpacked
from searchapp.formats.base import Fault, Item, ReadRecord
from searchapp.formats.fields import as_text
from searchapp.importing.mark_files import FileMark, marks_in, name_of, read_items
from searchapp.importing.report import Problem
from searchapp.records import Document, Mark
from searchapp.session import Session
from searchapp.session.works import highest
from searchapp.store import Store

_Key = tuple[str, object]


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


def _keys(document: Document, document_id: object, id_columns: Iterable[str]) -> list[_Key]:
    """Strongest first. A record's `own id` is the one that it had in the user's file."""
    wording = document.title.strip(), document.text.strip()
    keys = {
        "id": as_text(document_id),
        "doi": normal_doi(document),
        "pmid": as_text(document.metadata.get("pmid")),
        "wording": wording if any(wording) else None,
        "title": normal_title(document.title),
        "own id": as_text(document.metadata.get("id")),
    }
    cells = {name: as_text(document.metadata.get(name)) for name in id_columns}
    columns = [("column", (name, cell)) for name, cell in cells.items() if cell]
    return [*((kind, value) for kind, value in keys.items() if value), *columns]


def _is_match(kind: str, listed: Document, stored: Document) -> bool:
    likeness = compare(Citation.of(listed), Citation.of(stored))
    if likeness >= Likeness.LIKELY:
        return True
    if kind in ("id", "own id"):  # another file's row numbers may equal these ids by chance
        untitled = listed.title in ("", as_text(listed.metadata.get("id")))
        bare = untitled and not (listed.text or normal_doi(listed))
        titled = listed.title == stored.title and (bool(listed.title) or listed.text == stored.text)
        return (bare or titled) and not contradict(listed, stored)
    if kind == "doi" or (kind == "title" and listed.text and stored.text):
        return likeness >= Likeness.POSSIBLE
    return kind == "pmid" or not contradict(listed, stored)


class WorkFinder:
    """Finds records among the stored documents, in one pass over them.

    `id_columns` are the user's own, which a file of marks shares with the file that the records came from.
    """

    def __init__(self, store: Store, records: Sequence[ReadRecord], id_columns: Iterable[str]) -> None:
        self._store, self._id_columns = store, list(id_columns)
        wanted = {key for record in records for key in self._record_keys(record)}
        self._ids: defaultdict[_Key, list[str]] = defaultdict(list)
        for document in store.documents:
            for key in wanted.intersection(_keys(document, document.id, self._id_columns)):
                self._ids[key].append(document.id)

    def _record_keys(self, record: ReadRecord) -> list[_Key]:
        return _keys(record.document, record.cells.get("id"), self._id_columns)

    def candidates(self, record: ReadRecord) -> set[str]:
        """The shown id of the one work that some key leads to, or else of all that the strongest does."""
        several: set[str] = set()
        for key in self._record_keys(record):
            found = self._store.documents.find(self._ids[key][:100]).values()
            matches = [stored.id for stored in found if _is_match(key[0], record.document, stored)]
            shown = set(self._store.works.shown_as(matches).values())
            if len(shown) == 1:
                return shown
            several = several or shown
        return several

    def find(self, record: ReadRecord) -> str:
        """The id of the document that is shown for this record."""
        if len(works := self.candidates(record)) == 1:
            return works.pop()
        raise SearchAppError(
            "Several documents match “%(record)s”." if works else "No document matches “%(record)s”.",
            record=name_of(record.document),
        )


class _Marked(NamedTuple):
    file: str
    record: ReadRecord
    given: FileMark


def _marked_records(
    file: InputFile, items: list[Item], report: MarksReport, *, all_relevant: bool
) -> list[_Marked]:
    """The records that have a mark or a note. The report gets the file's faults and doubts."""
    report.problems += [Problem(file.name, i.line, i.message) for i in items if isinstance(i, Fault)]
    found = list(marks_in(file.name, items))
    if all_relevant and not any(given.mark for _, given in found):
        return [_Marked(file.name, record, FileMark(Mark.RELEVANT, given.note)) for record, given in found]
    if all_relevant:
        message = Message("The file has marks of its own, so those were used. The rest were left unmarked.")
        report.problems.append(Problem(file.name, None, message))
    for record, given in found:
        if given.doubt:
            report.problems.append(Problem(file.name, record.line, given.doubt))
    report.unjudged += sum(not (given.mark or given.doubt) for _, given in found)
    return [_Marked(file.name, record, given) for record, given in found if given.mark or given.note]


def import_marks(session: Session, store: Store, path: Path, *, all_relevant: bool = False) -> MarksReport:
    """With `all_relevant`, every record is relevant in a file that has no marks of its own.

    Marks and notes that the session already has are kept. One Undo takes back the whole import.
    """
    report, id_columns, judged = MarksReport(), set[str](), []
    for found in chain.from_iterable(map(unpacked, find_files(path))):
        judged += _marked_records(found, read_items(found, id_columns), report, all_relevant=all_relevant)
    if not judged and report.problems:
        first = report.problems[0]
        raise SearchAppError("%(file)s: %(cause)s", file=first.file, cause=first.message)
    if not judged:
        raise NoMarksError(
            "The file holds no marks. If it lists papers that you know to be relevant, say so."
        )

    finder = WorkFinder(store, [one.record for one in judged], id_columns)
    marks: dict[str, Mark] = {}
    reasons: dict[str, str] = {}
    notes: dict[str, dict[str, None]] = {}
    for file, record, (mark, note, _, reason) in judged:
        try:
            id_ = finder.find(record)
        except SearchAppError as error:
            report.unmatched += 1
            report.problems.append(Problem(file, record.line, error.message))
            continue
        if reason:
            reasons.setdefault(id_, reason)
        if note:
            notes.setdefault(id_, {})[note] = None
        if mark and marks.setdefault(id_, mark) != mark:
            # People exclude the second copy of a paper that they include.
            marks[id_] = highest([marks[id_], mark])
            message = Message(
                "Copies of “%(record)s” have different marks. The highest was taken.",
                record=name_of(record.document),
            )
            report.problems.append(Problem(file, record.line, message))

    kept = session.take_in(marks, {id_: "\n".join(texts) for id_, texts in notes.items()}, reasons)
    new = [mark for id_, mark in marks.items() if id_ not in kept]
    report.marked, report.relevant = len(new), sum(mark.is_relevant for mark in new)
    report.kept, report.notes = len(kept), len(notes)
    documents = store.documents.find(id_ for id_, own in kept.items() if own != marks[id_])
    for id_, own in kept.items():
        # Most programs have only one grade of relevance.
        if id_ in documents and not (own.is_relevant and marks[id_].is_relevant):
            report.disagreements.append(Disagreement(id_, name_of(documents[id_]), own, marks[id_]))
    return report
