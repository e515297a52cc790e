"""Write a session, or the results of a search, to a file."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from more_itertools import chunked, countable

from searchapp.formats.export_row import ExportedRecord
from searchapp.formats.writers import writer_for
from searchapp.session import Session
from searchapp.store import Store

RANKED_AHEAD = 1000
_BATCH = 500


def _write(records: Iterable[ExportedRecord], output: BinaryIO, extension: str) -> int:
    counted = countable(records)
    writer_for(extension).write(counted, output)
    return counted.items_seen


def _search_records(store: Store, ids: Iterable[str]) -> Iterator[ExportedRecord]:
    entries = (entry for batch in chunked(ids, _BATCH) for entry in store.works.entries(batch).values())
    for rank, entry in enumerate(entries, 1):
        yield ExportedRecord(entry.document, rank, category=entry.document.label or entry.predicted)


def export_documents(store: Store, ids: Iterable[str], output: BinaryIO, extension: str) -> int:
    """One row for each result, in this order, with what its duplicates add. Returns how many."""
    return _write(_search_records(store, ids), output, extension)


def _session_records(session: Session, store: Store) -> Iterator[ExportedRecord]:
    marks, notes = session.marks, session.notes
    ahead = session.preview(RANKED_AHEAD)
    clusters = {member: cluster.label for cluster in session.clusters for member in cluster.members}
    clusters |= {hit.document: clusters[hit.nearest] for hit in ahead if hit.nearest in clusters}

    met = [*marks, *(hit.document for hit in ahead)]
    ranks = {id_: rank for rank, id_ in enumerate(dict.fromkeys(met), 1)}
    others = (id_ for id_ in store.documents.shown_ids() if id_ not in ranks)

    for batch in chunked(chain(ranks, others), _BATCH):
        primaries, groups = store.documents.primaries(batch), {id_: [id_] for id_ in batch}
        for hidden, primary in primaries.items():
            groups[primary].append(hidden)
        ids = list(chain.from_iterable(groups.values()))
        documents, categories = store.documents.find(ids), store.documents.categories(ids)
        for id_ in filter(documents.__contains__, ids):
            yield ExportedRecord(
                documents[id_],
                ranks.get(id_),
                marks.get(id_),
                notes.get(id_, ""),
                clusters.get(id_),
                categories.get(id_),
                primaries.get(id_),
            )


def export_session(session: Session, store: Store, output: BinaryIO, extension: str) -> int:
    """One row for every record in the collection. Returns how many.

    The marked come first, as they were marked; then those that the session would show next; then the rest.
    Each is followed by its duplicates. A work's mark and note are in its first row alone, so they count once.
    """
    return _write(_session_records(session.paused(), store), output, extension)
