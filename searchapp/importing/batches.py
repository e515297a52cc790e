"""Write records in short transactions, so that a review can go on during an import."""

from dataclasses import replace
from typing import NamedTuple

from searchapp.errors import Message
from searchapp.formats.entries import Fault
from searchapp.importing.duplicates import group_duplicates, release
from searchapp.importing.likeness import digest
from searchapp.importing.report import FileReport
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.imports import Fingerprint, Imported, ImportedFile

_RECORDS = 10_000
_CHARACTERS = 16_000_000


class Pending(NamedTuple):
    """A record that is new if its document has no id. One that has not `changed` is only noted."""

    document: Document
    fingerprint: Fingerprint
    file: ImportedFile
    report: FileReport
    changed: bool = True


def _new_id(number: int) -> str:
    return f"{number & (1 << 64) - 1:016x}"


def _note_refusal(record: Pending, cause: str) -> None:
    if record.document.id:
        record.report.updated -= 1
    else:
        record.report.added -= 1
    message = Message("The cluster refused the record: %(cause)s", cause=cause)
    record.report.note(Fault(record.fingerprint.line, message))


class Batch:
    def __init__(self, store: Store) -> None:
        self._store, self._imports = store, store.imports
        self._files: dict[int, ImportedFile] = {}
        self._traits: set[object] = set()
        self._records: list[Pending] = []
        self._characters = 0

    def holds_file_like(self, file: ImportedFile) -> bool:
        return not self._traits.isdisjoint((file.name, file.location))

    def put_file(self, file: ImportedFile) -> None:
        self._files[file.key] = file
        self._traits.update((file.name, file.location))

    def put(self, record: Pending) -> None:
        self._records.append(record)
        self._characters += len(record.document.text)
        if len(self._records) >= _RECORDS or self._characters >= _CHARACTERS:
            self.flush()

    def _identified(self) -> list[Document]:
        """An id comes from the record's source and content, so a deleted record returns to its marks."""
        ids = {n: _new_id(r.fingerprint.whole) for n, r in enumerate(self._records) if not r.document.id}
        taken = set(self._store.documents.numbers(ids.values()))
        for place, id_ in ids.items():
            record = self._records[place]
            while id_ in taken:
                id_ = _new_id(digest(f"{id_} {record.file.key} {record.fingerprint.line}"))
                taken.update(self._store.documents.numbers([id_]))
            taken.add(id_)
            ids[place] = id_
        return [
            replace(r.document, id=ids[n]) if n in ids else r.document for n, r in enumerate(self._records)
        ]

    def flush(self) -> None:
        records = list(zip(self._identified(), self._records, strict=True))
        changed = {document.id: record for document, record in records if record.changed}
        with self._imports.settling(changed) as unsettled:
            imported = [Imported(document, r.file.key, r.fingerprint, r.changed) for document, r in records]
            for id_, cause in self._imports.put(self._files.values(), imported).items():
                _note_refusal(changed.pop(id_), cause)
            # An edit may have made a record a duplicate, or stopped it being one.
            released = release(
                self._store, [id_ for id_, record in changed.items() if record.document.id] + unsettled
            )
            for id_ in group_duplicates(self._store, [*unsettled, *changed, *released]):
                if id_ in changed and not changed[id_].document.id:
                    changed[id_].report.duplicates += 1
        self._files, self._traits, self._records, self._characters = {}, set(), [], 0
