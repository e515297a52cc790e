"""Keep one model, its report and its predictions in step, across threads, processes and crashes.

A model is written to a new folder. One transaction then records that folder, the report and the predictions,
so a kill leaves either the old three or the new. scikit-learn is imported only once there is work for it.
"""

import secrets
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from searchapp.categories.report import TrainingReport
from searchapp.checks import MAX_DOCUMENT_LENGTH, checked_count, checked_text
from searchapp.classification.settings import TrainingSettings
from searchapp.errors import SearchAppError, StorageError
from searchapp.records import Document, Prediction, Progress, no_progress
from searchapp.retrieval.files import is_intact, seal
from searchapp.retrieval.index import Index
from searchapp.retrieval.manifest import INDEX_VERSION
from searchapp.store import Store
from searchapp.text.terms import count_texts

if TYPE_CHECKING:
    from searchapp.categories.categoriser import Categoriser

# Raise it whenever a model's arrays change their meaning. A model of another version is fitted again.
MODEL_VERSION = 2
_MODEL, _REPORT = "classifier", "classifier_report"
_BATCH = 2000

Record = dict[str, Any]
"""What the store knows of the model: its `folder` and `seals`, `settings`, `labels` and `made_for`."""


class Categories:
    def __init__(self, store: Store, index: Index, folder: Path) -> None:
        self._store, self._index, self._folder = store, index, folder
        self._loaded: tuple[str, Categoriser] | None = None

    def train(
        self, settings: TrainingSettings | None = None, progress: Progress = no_progress
    ) -> TrainingReport:
        """Without `settings`, as last time. Searching and importing go on while it learns."""
        from searchapp.categories.training import train

        if settings is None:
            settings = TrainingSettings(**(self._store.settings.get(_MODEL) or {}).get("settings", {}))
        made_for = self._made_for()
        categoriser, report = train(self._store, self._index.update(progress), settings, progress)
        with self._index.writing():
            name = secrets.token_hex(8)
            try:
                categoriser.save(self._folder / name)
                record = {"folder": name, "seals": seal(self._folder / name), "labels": categoriser.labels}
                predictions = self._predict(categoriser, self._unlabelled(), progress)
                with self._store.database.transaction():
                    self._record(record | {"settings": vars(settings), "made_for": made_for}, report)
                    self._store.predictions.put(predictions)
            finally:
                self._sweep()
            self._index.update(progress)
        return report

    def classify(self, texts: Iterable[str]) -> list[Prediction]:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise SearchAppError("“%(name)s” must be a list.", name="texts")
        checked = [checked_text(text, "text", MAX_DOCUMENT_LENGTH) for text in texts]
        if (categoriser := self._categoriser()) is None:
            raise SearchAppError("There is no classifier yet. `searchapp train` makes one.")
        analyzer = self._index.analyzer()
        return [
            guess
            for batch in _batches(checked)
            for guess in categoriser.predict(count_texts(analyzer, batch))
        ]

    def report(self) -> TrainingReport | None:
        fields = self._store.settings.get(_REPORT)
        return TrainingReport.from_json(fields) if fields else None

    def least_certain(self, limit: int) -> list[tuple[Document, Prediction]]:
        """The unlabelled documents that are most worth labelling next."""
        ids = self._store.predictions.least_certain(checked_count(limit, "limit"))
        if not ids or (categoriser := self._categoriser()) is None:
            return []
        documents = self._store.documents.find(ids)
        guesses = self._predict(categoriser, [id_ for id_ in ids if id_ in documents])
        return [(documents[id_], guess) for id_, guess in guesses.items()]

    def catch_up(self) -> None:
        """Categorise the documents that are new, after fitting the model again if it was lost."""
        if self._current_record() is None or not self._store.predictions.missing():
            return
        with self._index.writing():
            if categoriser := self._categoriser():
                self._store.predictions.put(self._predict(categoriser, self._store.predictions.missing()))
                self._index.update()

    def _categoriser(self) -> "Categoriser | None":
        while record := self._current_record():
            if (loaded := self._loaded) and loaded[0] == record["folder"]:
                return loaded[1]
            from searchapp.categories.categoriser import Categoriser

            folder, settings = self._folder / record["folder"], TrainingSettings(**record["settings"])
            try:
                categoriser = Categoriser.load(folder, record["seals"], settings, record["labels"])
            except FileNotFoundError:
                continue  # another process has just replaced it
            self._loaded = record["folder"], categoriser
        return None

    def _current_record(self) -> Record | None:
        """That of a usable model, unless none was trained or the labels no longer allow one."""
        record: Record | None = self._store.settings.get(_MODEL)
        if record is None or self._is_usable(record):
            return record
        with self._index.writing():
            record = self._store.settings.get(_MODEL)
            if record and not self._is_usable(record):  # unless another process was first
                try:
                    self.train()
                except StorageError:
                    raise
                except SearchAppError:
                    self._record(None, None)
                    self._sweep()
            return self._store.settings.get(_MODEL)  # type: ignore[no-any-return]

    def _is_usable(self, record: Record) -> bool:
        return record["made_for"] == self._made_for() and is_intact(
            self._folder / record["folder"], record["seals"]
        )

    def _made_for(self) -> list[object]:
        """What gives a term's key its meaning."""
        analyzer = self._index.analyzer()
        return [MODEL_VERSION, INDEX_VERSION, analyzer.segmenter, list(analyzer.dictionary)]

    def _unlabelled(self) -> list[str]:
        predictions = self._store.predictions
        return [*predictions.missing(), *predictions.least_certain(len(self._store.documents))]

    def _predict(
        self, categoriser: "Categoriser", ids: Sequence[str], progress: Progress = no_progress
    ) -> dict[str, Prediction]:
        snapshot, predictions = self._index.snapshot(), dict[str, Prediction]()
        for batch in _batches(ids):
            progress("Categorising", len(predictions), len(ids))
            predictions.update(zip(batch, categoriser.predict(snapshot.term_counts(batch)), strict=True))
        return predictions

    def _record(self, record: Record | None, report: TrainingReport | None) -> None:
        """The earlier model's predictions go with it."""
        with self._store.database.transaction():
            self._store.settings.set(_MODEL, record)
            self._store.settings.set(_REPORT, report and report.to_json())
            self._store.predictions.clear()

    def _sweep(self) -> None:
        """Remove models that were replaced, or that an interrupted training left."""
        current = self._store.settings.get(_MODEL) or {}
        for path in self._folder.glob("*"):
            if path.name != current.get("folder"):
                shutil.rmtree(path, ignore_errors=True)


def _batches(items: Sequence[str]) -> Iterable[Sequence[str]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
