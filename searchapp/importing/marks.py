"""Bring marks made elsewhere, or a list of known-relevant papers, into a session."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path, PurePosixPath

from searchapp.checks import MAX_NOTE_LENGTH
from searchapp.duplicates import Citation, Likeness, compare, contradict, normal_doi, normal_title
from searchapp.errors import Message, SearchAppError
from searchapp.formats.columns import CONTENT, Columns
from searchapp.formats.decoding import text_lines
from searchapp.formats.entries import Entry, Fault
from searchapp.formats.fields import as_text
from searchapp.formats.judgements import judgement, listed_papers, mark_column
from searchapp.formats.reading import Reader
from searchapp.formats.sources import Source, find_files, unpacked
from searchapp.importing.report import Problem
from searchapp.records import Document, Mark, Origin
from searchapp.session import Session
from searchapp.store import Store

_Key = tuple[str, object]
_Judged = tuple[str, Entry, Mark | None, str]

_COLUMNS = Columns(needed=(*CONTENT, "doi", "pmid", "id"))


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
    problems: list[Problem] = field(default_factory=list)


def _entries(source: Source, report: MarksReport) -> list[Entry]:
    items = (
        [Fault(None, source.problem)]
        if source.problem
        else list(Reader(source.path, source.name, None, _COLUMNS))
    )
    report.problems += [
        Problem(source.name, i.line, i.message, i.columns) for i in items if isinstance(i, Fault)
    ]
    entries = [item for item in items if isinstance(item, Entry)]
    if entries and entries[0].line is None and PurePosixPath(source.name).suffix.lower() in (".txt", ""):
        with source.path.open("rb") as file:
            return list(listed_papers(text_lines(file, None)))
    return entries


def _judged(path: Path, report: MarksReport, *, all_relevant: bool) -> Iterator[_Judged]:
    for source in chain.from_iterable(map(unpacked, find_files(path))):
        entries = _entries(source, report)
        column = mark_column(entries)
        for entry in entries:
            try:
                mark, note = (Mark.RELEVANT, "") if all_relevant else judgement(entry, column)
            except SearchAppError as error:
                report.problems.append(Problem(source.name, entry.line, error.message))
                continue
            report.unjudged += mark is None
            if mark or note:
                yield source.name, entry, mark, note


def _keys(document: Document, document_id: object) -> list[_Key]:
    """Strongest first."""
    wording = document.title.strip(), document.text.strip()
    keys = {
        "id": as_text(document_id),
        "doi": normal_doi(document),
        "pmid": as_text(document.metadata.get("pmid")),
        "wording": wording if any(wording) else None,
        "title": normal_title(document.title),
    }
    return [(kind, value) for kind, value in keys.items() if value]


def _entry_keys(entry: Entry) -> list[_Key]:
    return _keys(entry.document, (entry.exported or entry.document.metadata).get("id"))


def _is_match(kind: str, listed: Document, stored: Document) -> bool:
    likeness = compare(Citation.of(listed), Citation.of(stored))
    if likeness >= Likeness.LIKELY:
        return True
    if kind == "id":  # another file's row numbers may equal these ids by chance
        bare = listed.title in ("", stored.id) and not listed.text and not normal_doi(listed)
        titled = listed.title == stored.title and (bool(listed.title) or listed.text == stored.text)
        return bare or (titled and not contradict(listed, stored))
    if kind == "doi" or (kind == "title" and listed.text and stored.text):
        return likeness >= Likeness.POSSIBLE
    return kind == "pmid" or not contradict(listed, stored)


class _Finder:
    """Finds records among the stored documents, in one pass over them."""

    def __init__(self, store: Store, entries: Sequence[Entry]) -> None:
        self._store = store
        wanted = {key for entry in entries for key in _entry_keys(entry)}
        self._ids: defaultdict[_Key, list[str]] = defaultdict(list)
        for document in store.documents:
            for key in wanted.intersection(_keys(document, document.id)):
                self._ids[key].append(document.id)

    def find(self, entry: Entry) -> str:
        """The id of the document that is shown for this record."""
        documents = self._store.documents
        for key in _entry_keys(entry):
            found = documents.find(self._ids[key][:100]).values()
            matches = [stored.id for stored in found if _is_match(key[0], entry.document, stored)]
            shown = documents.ids(documents.numbers(matches).values())
            if len(shown) == 1:
                return shown.popitem()[1]
            if shown:
                raise SearchAppError("Several documents match “%(record)s”.", record=_name(entry.document))
        raise SearchAppError("No document matches “%(record)s”.", record=_name(entry.document))


def _name(document: Document) -> str:
    names = (
        document.title,
        *(as_text(document.metadata.get(name)) for name in ("doi", "pmid", "id")),
        document.text,
    )
    return " ".join(next(filter(None, names), "")[:100].split())


def import_marks(session: Session, store: Store, path: Path, *, all_relevant: bool = False) -> MarksReport:
    """With `all_relevant`, every record in the file is relevant.

    Marks and notes that the session already has are kept.
    """
    report = MarksReport()
    judged = list(_judged(path, report, all_relevant=all_relevant))
    if not judged and report.problems:
        raise SearchAppError(
            "%(file)s: %(cause)s", file=report.problems[0].file, cause=report.problems[0].message
        )
    if not judged:
        raise SearchAppError(
            "The file holds no marks. If it lists relevant papers, say so, as with --all-relevant."
        )

    finder = _Finder(store, [entry for _, entry, _, _ in judged])
    own = set(store.documents.shown_as(session.marks).values())
    marks: dict[str, Mark] = {}
    notes: dict[str, str] = {}
    for file, entry, mark, note in judged:
        try:
            id_ = finder.find(entry)
        except SearchAppError as error:
            report.unmatched += 1
            report.problems.append(Problem(file, entry.line, error.message))
            continue
        if note:
            notes.setdefault(id_, note[:MAX_NOTE_LENGTH])
        if mark and id_ in own:
            report.kept += 1
        elif mark and marks.setdefault(id_, mark) != mark:
            # People exclude the second copy of a paper that they include. Losing the paper would be worse.
            marks[id_] = min(marks[id_], mark, key=list(Mark).index)
            message = Message(
                "Copies of “%(record)s” have different marks. The highest was taken.",
                record=_name(entry.document),
            )
            report.problems.append(Problem(file, entry.line, message))

    session.mark_many(marks, origin=Origin.IMPORTED)
    for id_ in notes.keys() - session.notes.keys():
        session.note(id_, notes[id_])
    report.marked, report.relevant = len(marks), sum(mark.is_relevant for mark in marks.values())
    return report
