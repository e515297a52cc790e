"""Read files into the store, and on a later import only what changed."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from more_itertools import chunked

from searchapp.errors import Message, SearchAppError
from searchapp.formats.archives import InputFile, unpacked
from searchapp.formats.base import Fault, TableReport
from searchapp.formats.columns import Choice, Columns
from searchapp.formats.encoding import check_encoding
from searchapp.formats.registry import FileReader
from searchapp.importing.batches import ImportBatch, PendingRecord
from searchapp.importing.reimport import Pairing, pair_records, shows_a_choice
from searchapp.importing.report import FileReport, tables_in
from searchapp.importing.sources import SourceFinder, few_lost, is_under
from searchapp.records import Document
from searchapp.store import Store
from searchapp.store.sqlite.register import Fingerprint, Record, SourceFile, fingerprint
from searchapp.store.table_copies import checksum_of

# A file this large is tried before its checksum is taken, so that a film in a folder is refused at once.
_LARGE_BYTES = 100_000_000


def _documents(
    reader: FileReader, file: SourceFile, report: FileReport
) -> Iterator[tuple[Document, Fingerprint]]:
    table = ""
    for item in reader:
        if isinstance(item, TableReport):
            report.tables.append(item)
            table = item.name
            continue
        if isinstance(item, Fault):
            report.note(item)
            continue
        line, document, _ = item
        if not (document.title or document.text):
            lack = Message("The record has no title and no abstract." if line else "The file has no text.")
            report.note(Fault(line, lack))
            continue
        metadata = {**document.metadata, "source": file.source}
        if "source" in document.metadata:
            metadata.setdefault("original_source", document.metadata["source"])
        # Documents are put in folders by subject, but exports by database or by date.
        label = document.label or (file.label if line is None else None)
        document = Document("", document.title, document.text, label, metadata, document.fields)
        yield document, fingerprint(document, file.checksum, table, line)


def _checksums_of(inputs: Sequence[InputFile]) -> Iterator[tuple[str, int]]:
    for file in chain.from_iterable(map(unpacked, inputs)):
        if not file.problem and file.size <= _LARGE_BYTES:
            yield file.location, checksum_of(file.path)


def _is_present(location: str) -> bool:
    """iCloud leaves a hidden stand-in for a file that it has taken off the disk."""
    folder, _, name = location.rpartition("/")
    return os.path.lexists(location) or os.path.lexists(f"{folder}/.{name}.icloud")


@dataclass(frozen=True)
class ImportOptions:
    """As `Collection.add_files` describes them. They are stored with the import under these names."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    remove_missing: bool = False
    uploaded: bool = False

    def __post_init__(self) -> None:
        if self.encoding:
            check_encoding(self.encoding)
        Choice(self.columns)  # refuses an unknown role


class FileImporter:
    """One import's reading of its `inputs`, among which a file that has moved is looked for."""

    def __init__(self, store: Store, import_id: int, options: ImportOptions, inputs: list[InputFile]) -> None:
        self._store, self._import, self._options = store, import_id, options
        self._batch, self._sources = ImportBatch(store, import_id), SourceFinder(store, _checksums_of(inputs))
        self._reports: list[tuple[FileReport, str | None]] = []
        self._unreadable: list[str] = []
        self._lost: dict[str, list[str]] = {}

    def _reader(self, path: Path, file: SourceFile, tables: Mapping[str, Choice] | None = None) -> FileReader:
        remembered = {table.name: table.choice for table in tables_in(file.tables) if table.choice}
        columns = Columns(self._options.columns, tables={**remembered, **(tables or {})})
        return FileReader(path, file.name, file.encoding, columns)

    def _report(self, name: str, location: str | None, key: int | None = None) -> tuple[int, FileReport]:
        self._reports.append((report := FileReport(file=name, key=key), location))
        return len(self._reports) - 1, report

    def _refusal(self, input_file: InputFile) -> Fault | None:
        if input_file.problem or input_file.size <= _LARGE_BYTES:
            return Fault(None, input_file.problem) if input_file.problem else None
        columns = Columns(self._options.columns)
        first = next(iter(FileReader(input_file.path, input_file.name, self._options.encoding, columns)))
        return first if isinstance(first, Fault) and first.lost and first.line is None else None

    def read(self, input_file: InputFile, *, packed: bool) -> Iterator[int]:
        """Import one file, yielding now and then how many of its bytes are done."""
        path, name, options = input_file.path, input_file.name, self._options
        location = None if options.uploaded else input_file.location
        if refusal := self._refusal(input_file):
            position, report = self._report(name, None)
            report.note(refusal)
            self._batch.put_file(position, report)
            self._unreadable.append(input_file.location)
            return
        found = SourceFile(0, name, name, location, checksum_of(path), input_file.label, options.encoding)
        if self._batch.holds_file_like(found):
            self._batch.flush()
        file, pairing = self._recognise(path, found)
        self._sources.seen.add(file.key)
        position, report = self._report(file.source, location, file.key)
        reader = self._reader(path, file)
        if pairing is None:
            report.unchanged, report.tables = file.records or 0, tables_in(file.tables)
            report.missing = self._count(file, missing=True)
            self._batch.put_file(position, report, file)
        else:
            yield from self._write_records(reader, file, pairing, position, report)
        if (report.tables or reader.guessed_encoding) and (options.uploaded or packed):
            self._store.copies.keep(path, file)

    def read_again(self, file: SourceFile, position: int, table: str, choice: Choice) -> None:
        """The same bytes, with other columns."""
        reader = self._reader(self._store.copies.find(file), file, {table: choice})
        read = next((item for item in reader if isinstance(item, TableReport) and item.name == table), None)
        if not (read and read.choice):
            raise SearchAppError("The table does not have these columns.")
        if not Columns().suffice(read.roles):
            raise SearchAppError("Choose a column for the title or the text.")
        self._rewrite(reader, file, position)

    def decode_again(self, file: SourceFile, position: int, encoding: str) -> None:
        """The same bytes, in another encoding."""
        file = file._replace(encoding=encoding)
        self._rewrite(self._reader(self._store.copies.find(file), file), file, position)

    def _rewrite(self, reader: FileReader, file: SourceFile, position: int) -> None:
        """What the user has deleted since stays deleted."""
        file = self._sources.continued(file, file)
        report = FileReport(file=file.source, key=file.key)
        pairing = self._pairing(reader, file)
        for _ in self._write_records(reader, file, pairing, position, report, revives=False):
            pass
        self._batch.flush()

    def _stored(self, file: SourceFile) -> list[Record]:
        records = self._store.register.records(file.key)
        stored = self._store.documents.numbers(record.id for record in records)
        return [record for record in records if record.id in stored]

    def _count(self, file: SourceFile, *, missing: bool) -> int:
        ids = self._store.register.ids(file.key, missing=missing)
        return len(self._store.documents.numbers(ids)) if ids else 0

    def _pairing(self, reader: FileReader, file: SourceFile, *, reread: bool = False) -> Pairing:
        """A reading of its own, before any is written: a file's records may be too many to keep in memory."""
        records, read = self._store.register.records(file.key), _documents(reader, file, FileReport())
        return pair_records(records, read, self._store.documents, reread=reread)

    def _is_unchanged(self, file: SourceFile, earlier: SourceFile) -> bool:
        """The same bytes, to be read in the same way, with all their records still here."""
        alike = file._replace(location=earlier.location, records=earlier.records, copied=earlier.copied)
        same_reading = alike == earlier and not self._options.columns
        return same_reading and earlier.records == self._count(file, missing=False)

    def _had_a_choice(self, path: Path, file: SourceFile) -> bool:
        """Whether a table's records were read with a choice of columns that is no longer known."""
        reader, report = self._reader(path, file), FileReport()
        ids = {record.fingerprint.line: record.id for record in self._stored(file)}
        for batch in chunked(_documents(reader, file, report), 1000):
            if not report.tables:
                return False
            stored = self._store.documents.find(ids.get(found.line, "") for _, found in batch)
            if any(shows_a_choice(stored.get(ids.get(found.line, "")), read) for read, found in batch):
                return True
        return bool(report.rejected)

    def _recognise(self, path: Path, found: SourceFile) -> tuple[SourceFile, Pairing | None]:
        """The file as a source, and its records' earlier selves. None if it need not be read."""
        doubtful: dict[int, str] = {}
        for earlier in self._sources.candidates(found):
            file = self._sources.continued(found, earlier)
            unchanged = self._is_unchanged(file, earlier)
            if unchanged and (earlier.tables or self._had_a_choice(path, file)):
                return file._replace(records=earlier.records), None
            reread = earlier.checksum == file.checksum and not self._options.columns
            pairing = self._pairing(self._reader(path, file), file, reread=reread)
            if pairing.is_edition or earlier.checksum == file.checksum:
                return file, pairing
            doubtful = pairing.doubtful | doubtful
        return self._sources.new(found), Pairing({}, doubtful)

    def _write_records(
        self,
        reader: FileReader,
        file: SourceFile,
        pairing: Pairing,
        position: int,
        report: FileReport,
        *,
        revives: bool = True,
    ) -> Iterator[int]:
        paired = {record.id for record in pairing.same.values()}
        gone = [record for record in self._stored(file) if record.id not in paired]
        self._batch.claimed.update(record.id for record in pairing.same.values() if record.deleted)
        count = 0
        for count, (document, found) in enumerate(_documents(reader, file, report), 1):
            earlier, doubtful = pairing.same.get(count - 1), pairing.doubtful.get(count - 1)
            if earlier and earlier.deleted and not revives:
                continue
            if self._batch.put(PendingRecord(document, found, file.key, report, earlier, doubtful)):
                self._batch.put_file(position, report, file._replace(records=None))
                self._batch.flush()
            if count % 1000 == 1:
                yield reader.position
        encoding = file.encoding or reader.guessed_encoding
        # A file that has gained records too may be another search's results, saved over the first's.
        deliberate = count == len(paired) and not report.problems
        if guess := reader.guessed_encoding:
            doubt = Message("The encoding may be wrong. The file was read as %(name)s.", name=guess)
            report.note(Fault(None, doubt, lost=False))
        self._batch.put_file(position, report, file._replace(records=count, encoding=encoding))
        if not report.rejected and all(table.roles for table in report.tables):  # or they are only unread
            self._note_missing(report, gone, file.location if deliberate else None)

    def _note_missing(self, report: FileReport, records: Sequence[Record], location: str | None) -> None:
        report.missing = len(records)
        if ids := [record.id for record in records if not record.missing_since]:
            self._store.register.set_missing(ids, self._import)
            if location:
                self._lost.setdefault(location, []).extend(ids)

    def finish(self, folders: Sequence[str]) -> list[str]:
        """Note what these folders no longer hold. Returns the records that can go unasked."""
        self._batch.flush()
        kept = Counter[str]()
        for report, location in self._reports:
            if location:
                kept[location] += report.updated + report.unchanged
        unreadable = [location for location in self._unreadable if location not in folders]
        known = chain.from_iterable(map(self._store.register.files_under, folders))
        for file in {file.key: file for file in known}.values():
            location = file.location or ""
            met = file.key in self._sources.seen or location in kept or _is_present(location)
            if not met and not is_under(location, unreadable) and (records := self._stored(file)):
                position, report = self._report(file.source, None, file.key)
                self._note_missing(report, records, None if file.copied else location)
                self._batch.put_file(position, report)
        self._batch.flush()
        few = few_lost({location: len(ids) for location, ids in self._lost.items()}, kept, folders)
        return [id_ for location in few for id_ in self._lost[location]]
