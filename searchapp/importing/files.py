"""Import files and folders, and on a later import only what changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from searchapp.errors import Message
from searchapp.formats.columns import Columns
from searchapp.formats.decoding import check_encoding
from searchapp.formats.entries import Fault, Table
from searchapp.formats.reading import Reader
from searchapp.formats.sources import Source, find_files, location_of, unpacked
from searchapp.importing.batches import Batch, Pending
from searchapp.importing.editions import Pair, is_edit, replaces
from searchapp.importing.history import History, Past, as_new, is_under
from searchapp.importing.likeness import fingerprint
from searchapp.importing.report import FileReport, ImportReport
from searchapp.records import Document, Progress, no_progress
from searchapp.store import Store
from searchapp.store.imports import Fingerprint, ImportedFile

STAGE = "Reading files"
# A file this large is tried before its checksum is taken, so that a film in a folder is refused at once.
_LARGE_BYTES = 100_000_000


def _content(
    reader: Reader, file: ImportedFile, report: FileReport
) -> Iterator[tuple[Document, Fingerprint]]:
    for item in reader:
        if isinstance(item, Table):
            continue
        if isinstance(item, Fault):
            report.note(item)
            continue
        line, document, _ = item
        if not (document.title or document.text):
            lack = (
                Message("The record has no title and no abstract.")
                if line
                else Message("The file has no text.")
            )
            report.note(Fault(line, lack))
            continue
        metadata = {**document.metadata, "source": file.name}
        if "source" in document.metadata:
            metadata.setdefault("original_source", document.metadata["source"])
        # Documents are put in folders by subject, but exports by database or by date.
        label = document.label or (file.label if line is None else None)
        document = Document("", document.title, document.text, label, metadata, document.fields)
        yield document, fingerprint(line, document)


def _refusal(source: Source, reader: Reader) -> Fault | None:
    if source.problem:
        return Fault(None, source.problem)
    first = next(i for i in reader if not isinstance(i, Table)) if source.size > _LARGE_BYTES else None
    return first if isinstance(first, Fault) and first.lost and first.line is None else None


class _Import:
    def __init__(self, store: Store, folders: Sequence[str], encoding: str | None, columns: Columns) -> None:
        self._store, self._imports = store, store.imports
        self._batch, self._history = Batch(store), History(store, folders)
        self._folders, self._encoding, self._columns = folders, encoding, columns
        self._marked = store.sessions.marked_ids()
        self._reports: list[FileReport] = []
        self._unreadable: list[str] = []
        self._dropped: list[tuple[FileReport, ImportedFile, set[str]]] = []

    def read(self, source: Source) -> Iterator[int]:
        """Import one file, yielding now and then how many of its bytes are done."""
        report = FileReport(file=source.name)
        self._reports.append(report)
        reader = Reader(source.path, source.name, self._encoding, self._columns)
        if refusal := _refusal(source, reader):
            report.note(refusal)
            if source.location not in self._folders:
                self._unreadable.append(source.location)
            return
        file = as_new(source)
        if self._batch.holds_file_like(file):
            self._batch.flush()
        file, earlier = self._history.recognise(file)
        if not (self._encoding or self._columns.chosen) and (same := self._history.unchanged(file, earlier)):
            report.unchanged = same.records or 0
            self._batch.put_file(same)
            return

        past = (
            self._history.compare(file, earlier, _content(reader, file, FileReport())) if earlier else Past()
        )
        dropped = set(past.held)
        self._batch.put_file(file)
        for place, content in enumerate(_content(reader, file, report)):
            record = self._continued(Pending(*content, file, report), past.pairs.get(place), past)
            dropped.discard(record.document.id)
            self._batch.put(record)
            if place % 1000 == 0:
                yield reader.position
        if not report.problems:
            self._batch.put_file(file._replace(records=report.added + report.updated + report.unchanged))
        # A folder is mirrored, but a download saved over an earlier one is no order to forget the first.
        if dropped and not report.rejected and is_under(file.location, self._folders):
            self._dropped.append((report, file, dropped))

    def _continued(self, record: Pending, pair: Pair | None, past: Past) -> Pending:
        """Count the record, and give it the id that it had, if it had one."""
        document, report = record.document, record.report
        if pair and pair.whole == record.fingerprint.whole:
            report.unchanged += 1
            return record._replace(document=Document(pair.id), changed=False)
        if pair and (old := self._store.documents.find([pair.id]).get(pair.id)):
            trust_ids = past.edition and pair.id not in self._marked
            replaced = record.fingerprint.line is None and not past.same_bytes and replaces(old, document)
            if not replaced and (not pair.by or is_edit(old, document, pair.by, trust_ids=trust_ids)):
                report.updated += 1
                # A label that the file does not give may be the user's own.
                label = document.label or old.label
                return record._replace(document=replace(document, id=pair.id, label=label))
        report.added += 1
        return record

    def finish(self) -> ImportReport:
        """Remove what the folders no longer hold, unless it was marked."""
        self._batch.flush()
        for file in self._history.vanished():
            if not is_under(file.location, self._unreadable) and (held := self._imports.records(file)):
                self._reports.append(FileReport(file=file.name))
                self._dropped.append((self._reports[-1], file, set(held)))
        with self._store.transaction():
            marked = self._store.sessions.marked_ids()
            for report, file, dropped in self._dropped:
                dropped &= self._imports.records(file).keys()  # a namesake may have taken some over
                if unmarked := dropped - marked:
                    report.removed = self._store.documents.delete(unmarked)
                if kept := len(dropped & marked):
                    message = Message(
                        "Gone from the folder, but kept for their marks: %(count)s.", count=kept
                    )
                    report.note(Fault(None, message, lost=False))
            self._imports.forget_empty_files()
        return ImportReport.of(self._reports)


def import_files(
    store: Store,
    paths: Sequence[Path],
    *,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
) -> ImportReport:
    """`columns` names the column for a role, such as `{"title": "Name"}`. Faults go into the report."""
    if encoding:
        check_encoding(encoding)
    folders = [location_of(path) for path in paths if path.is_dir()]
    run = _Import(store, folders, encoding, Columns(columns or {}))
    sources = list({source.location: source for path in paths for source in find_files(path)}.values())
    done, total = 0, sum(source.size for source in sources)
    with store.imports.in_bulk():
        for source in sources:
            progress(STAGE, done, total)
            for file in unpacked(source):
                for position in run.read(file):
                    # How far into an archive a member lies is not known.
                    progress(STAGE, *((done + position, total) if file.path == source.path else (done, 0)))
            done += source.size
        report = run.finish()
    progress(STAGE, total, total)
    return report
