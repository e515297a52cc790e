"""Write records in short transactions, so that a review can go on during an import."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from searchapp.duplicates import Citation, Likeness
from searchapp.errors import Message
from searchapp.formats.base import Fault
from searchapp.importing.reimport import DeletedRecords
from searchapp.importing.report import FileReport, stored_tables
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.sqlite.imports import Version
from searchapp.store.sqlite.register import Fingerprint, Record, SourceFile, digest
from searchapp.works import put, settle
from searchapp.works.grouping import Spelling

_RECORDS = 10_000
_CHARACTERS = 16_000_000


class PendingRecord(NamedTuple):
    """A record that was read. `earlier` is the one that it is, and `doubtful` one that it may be."""

    document: Document
    fingerprint: Fingerprint
    file: int
    report: FileReport
    earlier: Record | None
    doubtful: str | None


def versions(store: Store, ids: Iterable[str]) -> dict[str, Version]:
    """Those of these records that are stored, each with the label that it came with."""
    documents = store.documents.find(ids)
    own = store.labels.own(documents)
    return {
        id_: Version(record, replace(documents[id_], label=own.get(id_, documents[id_].label)))
        for id_, record in store.register.find(documents).items()
    }


def _id(number: int) -> str:
    return f"{number & (1 << 64) - 1:016x}"


class ImportBatch:
    """Records and reports that wait to be written, from one file or from many.

    `claimed` are the deleted records that a file which is being read will bring back.
    """

    def __init__(self, store: Store, import_id: int) -> None:
        self._store, self._import, self._spelling = store, import_id, Spelling(store)
        self.claimed: set[str] = set()
        self._reports: dict[int, tuple[FileReport, SourceFile | None]] = {}
        self._traits: set[object] = set()
        self._records: list[PendingRecord] = []
        self._characters = 0

    def holds_file_like(self, file: SourceFile) -> bool:
        return not self._traits.isdisjoint((file.name, file.location))

    def put_file(self, position: int, report: FileReport, file: SourceFile | None = None) -> None:
        self._reports[position] = report, file
        self._traits.update(filter(None, (file.name, file.location)) if file else ())

    def put(self, record: PendingRecord) -> bool:
        """Returns whether the batch is full."""
        self._records.append(record)
        self._characters += len(record.document.text)
        return len(self._records) >= _RECORDS or self._characters >= _CHARACTERS

    def _ids(self) -> Iterator[str]:
        """A deleted record returns to its id, and so to its marks. A new id comes from source and content."""
        register, taken = self._store.register, set(self.claimed)
        new = [record.fingerprint for record in self._records if not record.earlier]
        known = register.find(_id(fingerprint.whole) for fingerprint in new)
        deleted = DeletedRecords(register, new)
        for record in self._records:
            if record.earlier:
                yield record.earlier.id
                continue
            fingerprint = record.fingerprint
            id_ = _id(fingerprint.whole)
            if not (id_ in known and known[id_].deleted) or id_ in taken:
                id_ = next((i for i in deleted.of(record.document, fingerprint) if i not in taken), id_)
            while id_ in taken or (id_ in known and not known[id_].deleted):
                known |= register.find([id_ := _id(digest(f"{id_} {fingerprint.place}"))])
            taken.add(id_)
            yield id_

    def _document(self, id_: str, record: PendingRecord, before: Version | None) -> Document:
        label = self._spelling.of(record.document.label)
        if before and before.record.fingerprint.place != record.fingerprint.place:
            label = label or before.document.label  # an edit that names no label takes none away
        return replace(record.document, id=id_, label=label)

    def flush(self) -> None:
        store, records = self._store, dict(zip(self._ids(), self._records, strict=True))
        rows = {id_: Record(id_, record.file, record.fingerprint) for id_, record in records.items()}
        before = versions(store, (id_ for id_, record in records.items() if record.earlier))
        changed = {
            id_: self._document(id_, record, before.get(id_))
            for id_, record in records.items()
            if id_ not in before or before[id_].record.fingerprint.whole != record.fingerprint.whole
        }
        # OpenSearch has no transactions. In this order, reading the file again mends any interruption.
        with store.transaction():
            with store.database.transaction():
                store.register.put_files(f._replace(records=None) for _, f in self._reports.values() if f)
                store.register.put(row for id_, row in rows.items() if id_ not in before)
                store.imports.note_changes(self._import, {id_: before.get(id_) for id_ in changed})
                store.links.unsettle(changed)
            for id_, cause in put(store, list(changed.values())).items():
                message = Message("OpenSearch refused the record: %(cause)s", cause=cause)
                records[id_].report.note(Fault(records[id_].fingerprint.line, message))
                del records[id_], changed[id_]
            store.register.put(rows[id_] for id_ in records if id_ in before)
            doubts = [(id_, r.doubtful) for id_, r in records.items() if r.doubtful and not r.earlier]
            store.links.put(dict.fromkeys(doubts, Likeness.POSSIBLE))
        whole_files = {id_ for id_ in changed if rows[id_].fingerprint.line is None}
        settle(store, {id_: Citation.of(d, whole_file=id_ in whole_files) for id_, d in changed.items()})
        self._count(records)
        self._reports, self._traits, self._records, self._characters = {}, set(), [], 0

    def _count(self, records: dict[str, PendingRecord]) -> None:
        """By the import's changes, so that a file which it reads again is counted against the same past."""
        store = self._store
        added = store.imports.added(self._import, records)
        standings = store.documents.standings(id_ for id_ in added if added[id_])
        for id_, record in records.items():
            if standing := standings.get(id_):
                record.report.added += 1
                record.report.duplicates += standing.shown != standing.number
            elif id_ in added:
                record.report.updated += 1
            else:
                record.report.unchanged += 1
        with store.database.transaction():
            store.register.put_files(
                file._replace(
                    tables=stored_tables(report.tables), records=None if report.problems else file.records
                )
                for report, file in self._reports.values()
                if file
            )
            store.imports.put_readings(self._import, (r.stored(n) for n, (r, _) in self._reports.items()))
