"""Attach PDFs to works, many at once, and keep those that are in doubt until the user has said."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from more_itertools import map_reduce

from searchapp.attachments.matching import Doubt, Match, Paper
from searchapp.checks import checked_list
from searchapp.duplicates import Citation
from searchapp.errors import Message, SearchAppError, using
from searchapp.formats import limits, pdf_pages
from searchapp.formats.archives import InputFile, find_files, unpacked
from searchapp.formats.pdf_pages import Finder, Front, PrintedPage
from searchapp.records import AnyPath
from searchapp.retrieval import results
from searchapp.retrieval.base import Index
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.sqlite.attachments import Attachment, checksum

MAX_BYTES = 200 * limits.MEGABYTE
_NAMESAKES = 10
_SIGNATURE_BYTES = 1024  # readers allow this much before it

Records = Mapping[str, Sequence[Citation]]


@dataclass
class AttachReport:
    """What became of each file. Those that are `known` had been attached before."""

    attached: list[Attachment] = field(default_factory=list)
    waiting: list[Attachment] = field(default_factory=list)
    known: list[Attachment] = field(default_factory=list)
    problems: list[tuple[str, Message]] = field(default_factory=list)


def _read(file: InputFile) -> tuple[bytes, Front]:
    if file.problem:
        raise SearchAppError(file.problem.template, **file.problem.values)
    with using(file.name), file.path.open("rb") as stream:
        if b"%PDF-" not in (start := stream.read(_SIGNATURE_BYTES)):
            raise SearchAppError("This is not a PDF.")
        limits.check_size(file.size, MAX_BYTES)
        content = start + stream.read()
    return content, pdf_pages.front(content)


class Attachments:
    """A PDF belongs to the work, whichever of its records is shown, and every session sees it."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index, self._table = store, index, store.attachments

    def by_work(self) -> dict[str, list[Attachment]]:
        """By the id that is shown for each work, the oldest first."""
        attached = self._table.attached()
        shown = self._store.works.shown_as({each.document for each in attached if each.document})
        current = (
            replace(each, document=shown[each.document]) for each in attached if each.document in shown
        )
        return dict(map_reduce(current, lambda each: str(each.document)))

    def of(self, document_id: str) -> list[Attachment]:
        return self.by_work().get(self._work(document_id), [])

    def get(self, attachment_id: int) -> Attachment:
        return self._table.get(attachment_id)

    def content(self, attachment_id: int) -> bytes:
        """The file as it came."""
        return self._table.content(attachment_id)

    def picture(self, attachment_id: int, page: int) -> bytes:
        """A JPEG of a page. The first is 1."""
        return pdf_pages.picture(self.content(attachment_id), page)

    def printed(self, attachment_id: int, pages: Iterable[int], find: Finder) -> list[PrintedPage]:
        return pdf_pages.printed(self.content(attachment_id), pages, find)

    def attach(self, document_id: str, path: AnyPath, *, replacing: Iterable[int] = ()) -> Attachment:
        """Give a work this PDF, whatever it says. Those that it is `replacing` go only if that works."""
        work = self._work(document_id)
        if Path(path).is_dir():
            raise SearchAppError("This is not a PDF.")
        [file] = find_files(Path(path))
        content, front = _read(file)
        outdated = self._outdated(work, checksum(content), replacing)
        with self._store.database.transaction():
            self._table.remove(outdated)
            return self._table.add(file.name, content, front.pages, document=work)

    def assign(self, attachment_id: int, document_id: str, *, replacing: Iterable[int] = ()) -> Attachment:
        """Say which work a waiting PDF belongs to, or move one to another work."""
        attachment, work = self.get(attachment_id), self._work(document_id)
        outdated = self._outdated(work, attachment.checksum, replacing)
        with self._store.database.transaction():
            self._table.remove(outdated - {attachment.id})
            self._table.assign(attachment.id, work)
            return self.get(attachment.id)

    def _outdated(self, work: str, digest: str, replacing: Iterable[int]) -> set[int]:
        """The work's PDFs that give way to a new one: those named, and the same file."""
        own, named = self.of(work), list(checked_list(replacing, "replacing"))
        if any(id_ not in [each.id for each in own] for id_ in named):
            raise SearchAppError("The PDF to replace is not one of this document's.")
        return {each.id for each in own if each.id in named or each.checksum == digest}

    def remove(self, attachment_id: int) -> None:
        self._table.remove([self.get(attachment_id).id])

    def waiting(self, session_id: str) -> list[Attachment]:
        """Their suggestions name works as they are shown now."""
        waiting = self._table.waiting(session_id)
        shown = self._store.works.shown_as({id_ for each in waiting for id_ in each.suggestions})
        return [
            replace(each, suggestions={shown[i]: Doubt(d) for i, d in each.suggestions.items() if i in shown})
            for each in waiting
        ]

    def match(self, paths: Iterable[Path], among: Sequence[str], session_id: str) -> AttachReport:
        """Attach each PDF that surely is one of these works. The others wait in the session."""
        report, records = AttachReport(), self._records(among)
        attached = {work: own for work, own in self.by_work().items() if work in records}
        for file in (file for path in paths for found in find_files(path) for file in unpacked(found)):
            try:
                content, front = _read(file)
            except SearchAppError as error:
                report.problems.append((file.name, error.message))
                continue
            digest = checksum(content)
            if known := [each for own in attached.values() for each in own if each.checksum == digest]:
                report.known.append(known[0])
                continue
            work, suggestions = self._match(Paper(front, file.name), records)
            if work and work in attached:
                suggestions, work = {work: Doubt.HAS_ANOTHER}, None
            with self._store.database.transaction():
                self._store.sessions.describe(session_id)
                # It is matched afresh, since its record may have been included meanwhile.
                self._table.remove(e.id for e in self._table.waiting(session_id) if e.checksum == digest)
                place = {"document": work} if work else {"session": session_id}
                added = self._table.add(file.name, content, front.pages, suggestions=suggestions, **place)
            if work:
                attached[work] = [added]
                report.attached.append(added)
            else:
                report.waiting = [*(each for each in report.waiting if each.checksum != digest), added]
        return report

    def _match(self, paper: Paper, records: Records) -> Match:
        """A namesake elsewhere in the collection may fit as well, or better."""
        if not (work := (match := paper.match(records)).work):
            return match
        query = re.sub(r"\W+", " ", records[work][0].title[:200]).lower()
        hits = results.search(self._store, self._index, query, {}, 0, _NAMESAKES, "relevance").hits
        rivals = {**self._records([hit.id for hit in hits]), work: records[work]}
        return match if paper.match(rivals).work == work else Match(None, {work: Doubt.SEVERAL_FIT})

    def _records(self, ids: Sequence[str]) -> Records:
        """Each copy has its own title, but what one knows of the work holds for all."""
        return {
            work.document.id: [
                Citation.of(replace(copy, metadata={**work.document.metadata, **copy.metadata}))
                for copy in work.copies or [work.document]
            ]
            for work in self._store.works.entries(ids).values()
        }

    def _work(self, document_id: str) -> str:
        for work in self._store.works.shown_as([str(document_id)]).values():
            return work
        raise unknown(document_id)
