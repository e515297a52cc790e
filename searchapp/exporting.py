"""Write a session, or the results of a search, to a file."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain
from typing import BinaryIO

from more_itertools import chunked, countable, map_reduce

from searchapp.checks import checked_texts
from searchapp.errors import SearchAppError
from searchapp.formats.export_row import ExportedRecord
from searchapp.formats.writers import writer_for
from searchapp.records import Mark
from searchapp.session import Session
from searchapp.session.agreement import AgreedDecision
from searchapp.session.earlier_stages import clusters_so_far, notes_so_far
from searchapp.store import Store

RANKED_AHEAD = 1000
UNMARKED = "unmarked"
_BATCH = 500


def _write(records: Iterable[ExportedRecord], output: BinaryIO, extension: str) -> int:
    counted = countable(records)
    writer_for(extension).write(counted, output)
    return counted.items_seen


def _works(store: Store, works: Sequence[str]) -> Iterator[ExportedRecord]:
    """Each once, with what its duplicates add."""
    for entry in store.works.entries(works).values():
        yield ExportedRecord(entry.document, category=entry.document.label or entry.predicted)


def export_documents(store: Store, ids: Iterable[str], output: BinaryIO, extension: str) -> int:
    """One row for each result, in this order. Returns how many."""
    records = (record for batch in chunked(ids, _BATCH) for record in _works(store, batch))
    return _write((replace(record, rank=rank) for rank, record in enumerate(records, 1)), output, extension)


@dataclass(frozen=True)
class Selection:
    """The works that have one of the `marks`, are in one of the `clusters` and are `among` these ids.

    None leaves nothing out. The marks and notes are the agreed ones, or else the reader's `own`.
    """

    marks: Iterable[str] | None = None
    clusters: Iterable[str] | None = None
    among: Set[str] | None = None
    duplicates: bool | None = None
    own: bool = False

    @property
    def with_duplicates(self) -> bool:
        """Unless that was said, only an export of everything has them."""
        everything = self.marks is None and self.clusters is None and self.among is None
        return everything if self.duplicates is None else self.duplicates


def _checked_marks(marks: Iterable[str] | None) -> set[str]:
    known = [*Mark, UNMARKED]
    if not (chosen := set(known if marks is None else checked_texts(marks, "marks"))) <= set(known):
        raise SearchAppError("A mark is one of: %(marks)s.", marks=", ".join(known))
    return chosen


def _decisions(session: Session, own: bool) -> dict[str, AgreedDecision]:
    if own:
        return {
            marking.document: AgreedDecision(marking.mark, marking.reason) for marking in session.history()
        }
    return session.agreed_decisions()


def _copies(store: Store, works: Sequence[str]) -> Iterator[ExportedRecord]:
    """Each record as it was imported, with the duplicates after the one that is shown."""
    primaries = store.documents.primaries(works)
    hidden = map_reduce(primaries, primaries.get)
    ids = [id_ for work in works for id_ in (work, *hidden.get(work, ()))]
    documents, categories = store.documents.find(ids), store.documents.categories(ids)
    for id_ in filter(documents.__contains__, ids):
        yield ExportedRecord(documents[id_], category=categories.get(id_), duplicate_of=primaries.get(id_))


def _session_records(session: Session, store: Store, selection: Selection) -> Iterator[ExportedRecord]:
    marks, decisions = _checked_marks(selection.marks), _decisions(session, selection.own)
    notes = session.notes if selection.own else notes_so_far(session)
    labels = {member: cluster.label for member, cluster in clusters_so_far(session).items()}
    ahead = session.preview(RANKED_AHEAD) if UNMARKED in marks else []
    labels |= {hit.document: labels[hit.nearest] for hit in ahead if hit.nearest in labels}
    met = dict.fromkeys([*decisions, *(hit.document for hit in ahead)])
    ranks = {id_: rank for rank, id_ in enumerate(met, 1)}

    works: Iterable[str] = ranks
    if UNMARKED in marks:
        covered = store.documents.shown_ids() if (ids := session.confined_to) is None else ids
        works = chain(ranks, (id_ for id_ in covered if id_ not in ranks))
    works = (id_ for id_ in works if (decisions[id_].mark if id_ in decisions else UNMARKED) in marks)
    if selection.clusters is not None:
        chosen = map(session.cluster, checked_texts(selection.clusters, "clusters"))
        works = filter({member for cluster in chosen for member in cluster.members}.__contains__, works)
    if selection.among is not None:
        works = filter(selection.among.__contains__, works)

    for batch in chunked(works, _BATCH):
        for record in (_copies if selection.with_duplicates else _works)(store, batch):
            id_ = record.document.id
            record = replace(record, rank=ranks.get(id_), note=notes.get(id_, ""), cluster=labels.get(id_))
            if decision := decisions.get(id_):
                conflict = "unresolved" if decision.unresolved else "resolved" if decision.resolved else None
                record = replace(record, mark=decision.mark, reason=decision.reason, conflict=conflict)
            yield record


def export_session(
    session: Session, store: Store, output: BinaryIO, extension: str, selection: Selection
) -> int:
    """Returns how many records were written.

    The marked come first, as they were marked; then those that the session would show next; then the rest.
    A work's mark and note are in its first row alone, so they count once.
    """
    return _write(_session_records(session.paused(), store, selection), output, extension)
