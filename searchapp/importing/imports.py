"""A collection's imports: make one, read its report, change its columns, undo it."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from more_itertools import map_reduce

from searchapp.checks import checked_count
from searchapp.errors import NotFoundError, SearchAppError, using
from searchapp.formats.archives import find_files, location_of, unpacked
from searchapp.formats.columns import Choice
from searchapp.formats.encoding import check_encoding, previews
from searchapp.formats.registry import READERS_VERSION
from searchapp.importing.batches import versions
from searchapp.importing.files import FileImporter, ImportOptions
from searchapp.importing.report import FileReport, ImportReport, tables_in
from searchapp.importing.sources import SourceFinder
from searchapp.records import Progress, no_progress
from searchapp.store import Store
from searchapp.store.sqlite.imports import ImportState, Summary, Version
from searchapp.store.sqlite.register import SourceFile
from searchapp.works import Deleter, Deletion, put

STAGE = "Reading files"


class Imports:
    """`changing` surrounds a change, and makes it searchable."""

    def __init__(
        self, store: Store, deleter: Deleter, changing: Callable[[Progress], AbstractContextManager[None]]
    ) -> None:
        self._store, self._deleter, self._changing = store, deleter, changing

    def add(self, paths: Sequence[Path], options: ImportOptions, progress: Progress) -> ImportReport:
        """Faults in the files go into the report."""
        asked = {name: value for name, value in vars(options).items() if value}
        uploaded = options.uploaded
        names = [location_of(path).rpartition("/")[2] if uploaded else location_of(path) for path in paths]
        inputs = list({file.location: file for path in paths for file in find_files(path)}.values())
        done, total = 0, sum(file.size for file in inputs)
        with self._changing(progress), self._store.database.in_bulk():
            self._store.register.expect_readers(READERS_VERSION)
            import_id = self._store.imports.begin(names, asked)
            importer = FileImporter(self._store, import_id, options, inputs)
            for found in inputs:
                progress(STAGE, done, total)
                for file in unpacked(found):
                    packed = file.path != found.path  # how far into an archive a member lies is not known
                    for position in importer.read(file, packed=packed):
                        progress(STAGE, *((done, 0) if packed else (done + position, total)))
                done += found.size
            few = importer.finish([location_of(path) for path in paths if path.is_dir() and not uploaded])
            self._remove(import_id, self._missing(import_id) if options.remove_missing else few)
            self._store.imports.set_state(import_id, ImportState.DONE)
            progress(STAGE, total, total)
        return self.report(import_id)

    def list(self) -> Sequence[ImportReport]:
        """The latest first."""
        return [self._totals(summary) for summary in self._store.imports.summaries()]

    def report(self, import_id: int) -> ImportReport:
        report = self._totals(self._store.imports.summary(import_id))
        readings = self._store.imports.readings(report.id)
        files = self._store.register.files(reading.file for reading in readings if reading.file)
        report.files = [FileReport.of(reading, files.get(reading.file or 0)) for reading in readings]
        report.problems = [problem for file in report.files for problem in file.problems]
        return report

    def choose_columns(
        self,
        file: int,
        table: str,
        columns: Mapping[str, str],
        *,
        header: bool | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Read one table again, as part of its latest import. Its records keep their marks.

        `file` is a report's `key`, and `table` the name of one of its `tables`.
        """
        store, choice = self._store, Choice(dict(columns), header)
        with self._changing(progress):
            source, import_id, position = self._last_reading(file)
            if all(known.name != table for known in tables_in(source.tables)):
                raise NotFoundError("There is no such table among the imports.")
            FileImporter(store, import_id, ImportOptions(), []).read_again(source, position, table, choice)
        return self.report(import_id)

    def encodings(self, file: int) -> dict[str, str]:
        """A few of a file's words in each encoding that it may have. `file` is a report's `key`."""
        source, _, _ = self._last_reading(file)
        with using(path := self._store.copies.find(source)), path.open("rb") as stream:
            return previews(stream, source.encoding)

    def choose_encoding(self, file: int, encoding: str, *, progress: Progress = no_progress) -> ImportReport:
        """Read one file again, as part of its latest import. Its records keep their marks."""
        check_encoding(encoding)
        with self._changing(progress):
            source, import_id, position = self._last_reading(file)
            FileImporter(self._store, import_id, ImportOptions(), []).decode_again(source, position, encoding)
        return self.report(import_id)

    def remove_missing(self, import_id: int, *, dry_run: bool = False) -> Deletion:
        """Remove what the import found gone from its files and folders. Undoing the import brings it back."""
        if dry_run:
            going = self._deleter.dispensable(ids := self._missing(self._not_undone(import_id)))
            return Deletion(len(going), len(ids) - len(going))
        with self._changing(no_progress):
            return self._remove(import_id := self._not_undone(import_id), self._missing(import_id))

    def undo(self, import_id: int, *, dry_run: bool = False) -> Deletion:
        """Delete what it added, and restore what it changed or removed. A `dry_run` only counts."""
        if dry_run:
            return self._undo(self._not_undone(import_id), dry_run=True)
        with self._changing(no_progress), self._store.transaction():
            return self._undo(self._not_undone(import_id), dry_run=False)

    def _last_reading(self, file: int) -> tuple[SourceFile, int, int]:
        """The file, its latest import, and its position in that."""
        checked_count(file, "file", 1, 10**15)
        source, reading = self._store.register.files([file]).get(file), self._store.imports.last_reading(file)
        if not source or not reading:
            raise NotFoundError("There is no such file among the imports.")
        return source, *reading

    def _totals(self, summary: Summary) -> ImportReport:
        if summary.state is ImportState.RUNNING and not self._store.writer.is_busy():
            summary = self._store.imports.summary(summary.id)  # it may just have ended
            if summary.state is ImportState.RUNNING:
                summary.state = ImportState.INTERRUPTED
        return ImportReport(**vars(summary))

    def _not_undone(self, import_id: int) -> int:
        if (summary := self._store.imports.summary(import_id)).state is ImportState.UNDONE:
            raise SearchAppError("This import has been undone.")
        return summary.id

    def _missing(self, import_id: int) -> Collection[str]:
        return self._store.documents.numbers(self._store.imports.missing(import_id)).keys()

    def _remove(self, import_id: int, ids: Collection[str]) -> Deletion:
        store = self._store
        with store.transaction():
            before = versions(store, self._deleter.dispensable(ids))
            store.imports.note_changes(import_id, before)
            self._deleter.withdraw(before)
            store.imports.count_removed(import_id, Counter(record.file for record, _ in before.values()))
        return Deletion(len(before), len(ids) - len(before))

    def _undo(self, import_id: int, *, dry_run: bool) -> Deletion:
        store = self._store
        before, successors = store.imports.changes(import_id)
        stored = store.documents.numbers(before)
        restored = [version for id_, version in before.items() if version and id_ not in successors]
        added = [id_ for id_ in stored if not before[id_] and id_ not in successors]
        going = self._deleter.dispensable(added)
        if not dry_run:
            self._deleter.withdraw(going)
            store.labels.replace_own(dict.fromkeys(going))  # their labels go with them
            self._restore(restored)
            store.imports.withdraw(import_id, successors)
        return Deletion(len(going), len(added) - len(going), len(restored), len(successors.keys() & stored))

    def _restore(self, earlier: Sequence[Version]) -> None:
        """Each under the name that its source has now. Another may have taken that of one that was empty."""
        store, sources, documents = self._store, SourceFinder(self._store), []
        by_file = map_reduce(earlier, lambda version: version.record.file)
        with store.database.transaction():
            for key, file in store.register.files(by_file).items():
                store.register.put_files([file := sources.continued(file, file)])
                store.register.set_deleted((record.id for record, _ in by_file[key]), False)
                for _, document in by_file[key]:
                    documents.append(replace(document, metadata={**document.metadata, "source": file.source}))
        put(store, documents)
        store.register.put(record for record, _ in earlier)
