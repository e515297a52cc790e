"""Split statutes and books into parts that can each be marked, find the way among those, and undo it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain

from more_itertools import chunked

from searchapp.checks import checked_texts
from searchapp.errors import SearchAppError
from searchapp.formats.outline import WAYS, outline_of
from searchapp.records import Document, Progress, no_progress
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.sqlite.splits import Split
from searchapp.works.deleting import Deleter, Deletion

_READ_AT_ONCE, _GLANCED_FILES = 20, 200


@dataclass(frozen=True)
class Proposal:
    """How a document would be split: `by` articles or headings. One that is `evident` is offered unasked."""

    id: str
    title: str
    by: str
    headings: list[str]
    evident: bool


@dataclass(frozen=True)
class Entry:
    id: str
    heading: str


@dataclass(frozen=True)
class Contents:
    """A split document's `parts`, in order. `previous` and `next` are beside the one asked about."""

    whole: str
    title: str
    parts: list[Entry]
    previous: Entry | None = None
    next: Entry | None = None


def _checked_way(by: str | None) -> str | None:
    if by not in (None, *WAYS):
        raise SearchAppError("A document is split by “articles” or by “headings”.")
    return by


class Splits:
    """`changing` surrounds a change, cuts the parts that it calls for, and makes them searchable."""

    def __init__(
        self, store: Store, deleter: Deleter, changing: Callable[[Progress], AbstractContextManager[None]]
    ) -> None:
        self._store, self._deleter, self._changing = store, deleter, changing

    def _split_of(self, document_id: str) -> Split | None:
        """That of any copy of its work."""
        splits = self._store.splits.of(chain(*self._store.works.members([document_id])))
        return next((split for split in splits if split.holder), None)

    def _shown(self, document_id: str) -> Document:
        for shown in self._store.works.shown_as([str(document_id)]).values():
            return self._store.documents.get(shown)
        raise unknown(document_id)

    def propose(self, document_id: str, by: str | None = None) -> Proposal | None:
        """None if it has no articles or headings to be split at."""
        return _proposal(self._shown(document_id), _checked_way(by))

    def offers(self, ids: Iterable[str] | None = None) -> Iterator[Proposal]:
        """For those of these documents, or of all, that are evidently statutes or books and not split."""
        store = self._store
        shown = (
            store.documents.shown_ids()
            if ids is None
            else store.works.shown_as(checked_texts(ids, "ids")).values()
        )
        for chunk in chunked(dict.fromkeys(shown), _READ_AT_ONCE):
            for proposal in filter(None, map(_proposal, store.documents.find(chunk).values())):
                if proposal.evident and not (
                    self._split_of(proposal.id) or store.splits.whole_of(proposal.id)
                ):
                    yield proposal

    def offers_after(self, import_id: int, *, files: int | None = _GLANCED_FILES) -> Iterator[Proposal]:
        """For the documents that an import read from whole files: from the first so many `files`, or all."""
        imports = self._store.imports
        return self.offers(imports.whole_files(imports.summary(import_id).id)[:files])

    def split(
        self, ids: Iterable[str] | str, by: str | None = None, *, progress: Progress = no_progress
    ) -> int:
        """All of them, or none if one has no structure. Returns how many parts they have."""
        splits = {}
        with self._changing(progress):
            for id_ in [ids] if isinstance(ids, str) else checked_texts(ids, "ids"):
                if not (proposal := self.propose(id_, by)):
                    title = self._shown(id_).title or id_
                    raise SearchAppError(
                        "“%(title)s” has no articles or headings to be split at.", title=title
                    )
                split = self._split_of(id_) or Split(proposal.id, None)
                splits[split.id] = split._replace(way=proposal.by, stale=True), len(proposal.headings)
            self._store.splits.put(split for split, _ in splits.values())
        return sum(parts for _, parts in splits.values())

    def undo(self, document_id: str) -> Deletion:
        """Make a document whole again, by its id or a part's. Parts are `kept` as by any deletion."""
        with self._changing(no_progress):
            if not ((contents := self.contents(document_id)) and (split := self._split_of(contents.whole))):
                raise SearchAppError("This document is not split.")
            going = self._deleter.dispensable([part.id for part in contents.parts])
            self._store.splits.put([split._replace(way=None, stale=True)])
        return Deletion(len(going), len(contents.parts) - len(going))

    def contents(self, document_id: str) -> Contents | None:
        """Of a document that is split, or of the one that this is a part of."""
        store = self._store
        self._shown(document_id)
        whole = store.splits.whole_of(document_id)
        if not (split := self._split_of(document_id) or (whole and self._split_of(whole))):
            return None
        rows = [row for row in store.splits.parts(split.id) if row.position is not None]
        stored = store.documents.numbers(row.id for row in rows)
        parts = [Entry(row.id, row.heading) for row in rows if row.id in stored]
        around = zip([None, *parts], parts, [*parts[1:], None], strict=False)
        beside = next(((before, after) for before, part, after in around if part.id == document_id), ())
        shown = self._shown(split.id)
        return Contents(shown.id, shown.title, parts, *beside)


def _proposal(document: Document, by: str | None = None) -> Proposal | None:
    if not (outline := outline_of(document, by)):
        return None
    return Proposal(
        document.id, document.title, outline.by, [p.heading for p in outline.parts], outline.evident
    )
