"""Keep one model, its report and its predictions in step, across threads, processes and crashes.

A model is written to a new folder. One transaction then records that folder, the report and the predictions,
so a kill leaves either the old three or the new. scikit-learn is imported only once there is work for it.
"""

import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from more_itertools import chunked

from searchapp.categories import examples
from searchapp.categories.embeddings import Vectors
from searchapp.categories.report import TrainingReport
from searchapp.checks import MAX_DOCUMENT_LENGTH, checked_count, checked_text
from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import SearchAppError, StorageError
from searchapp.records import Document, Prediction, Progress, no_progress
from searchapp.retrieval.base import FEEDBACK_METRIC, Index
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, checksum_files, is_intact, sweep
from searchapp.text.terms import ANALYSIS_VERSION, count_texts

if TYPE_CHECKING:
    from searchapp.categories.model import Categoriser

# Raise it whenever a model's arrays change their meaning. A model of another version is fitted again.
MODEL_VERSION = 2
_MODEL, _REPORT = "classifier", "classifier_report"
_BATCH = 2000
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}")

Record = dict[str, Any]
"""What the store knows of the model: its `folder` and `seals`, `settings`, `labels` and `made_for`.

It is `provisional` if it has met documents whose vectors were yet to come. When they have, it is refitted.
"""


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
        if settings.feedback_metric and not self._index.can_learn_metric:
            raise SearchAppError("A collection on OpenSearch cannot use a learned metric for feedback.")
        snapshot, vectors = self._index.update(progress), self._vectors()
        made_for = self._made_for(vectors)
        categoriser, report, learned = train(self._store, snapshot, vectors, settings, progress)
        with self._index.writing():
            name = secrets.token_hex(8)
            try:
                categoriser.save(self._folder / name)
                examples.save(self._folder / name, learned)
                record: Record = {"folder": name, "seals": checksum_files(self._folder / name)}
                record |= {"labels": categoriser.labels, "settings": vars(settings), "made_for": made_for}
                with self._store.predictions.replacing(self._predict_all(categoriser, vectors, progress)):
                    self._record(record | {"provisional": _is_partial(vectors)}, report)
            finally:
                self._sweep()
            self._index.update(progress)
        return report

    def clear(self) -> None:
        """Remove the classifier, its report and its predictions. Given labels stay."""
        with self._index.writing():
            with self._store.predictions.replacing([]):
                self._record(None, None)
            self._sweep()
            self._index.update()

    def classify(self, texts: Iterable[str]) -> list[Prediction]:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise SearchAppError("“%(name)s” must be a list.", name="texts")
        checked = [checked_text(text, "text", MAX_DOCUMENT_LENGTH) for text in texts]
        vectors, analyzer = self._vectors(), self._index.analyzer()
        if (categoriser := self._categoriser(vectors)) is None:
            raise SearchAppError("There is no classifier yet. `searchapp train` makes one.")
        return [
            guess
            for batch in chunked(checked, _BATCH)
            for guess in categoriser.predict(
                count_texts(analyzer, batch), vectors.of_texts(batch) if vectors else None
            )
        ]

    def report(self) -> TrainingReport | None:
        fields = self._store.settings.get(_REPORT)
        return TrainingReport.from_json(fields) if fields else None

    def count_labelled(self) -> int:
        return self._store.documents.count_labelled()

    def count_outdated(self) -> int:
        """How many of the documents that it learned from have since been deleted, edited or relabelled."""
        record, report = self._current_record(), self.report()
        if not (record and report):
            return 0
        return examples.count_outdated(self._store, self._folder / record["folder"], report)

    def least_certain(self, limit: int) -> list[tuple[Document, Prediction]]:
        """The unlabelled documents that are most worth labelling next."""
        ids = self._store.predictions.least_certain(checked_count(limit, "limit"))
        vectors = self._vectors()
        if not ids or (categoriser := self._categoriser(vectors)) is None:
            return []
        documents = self._store.documents.find(ids)
        guesses = self._predict(categoriser, vectors, [id_ for id_ in ids if id_ in documents])
        return [(documents[id_], guess) for id_, guess in guesses.items()]

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Categorise the documents that are new, after fitting the model again if it no longer serves."""
        predictions = self._store.predictions
        if self._current_record(progress) is None or not any(predictions.unlabelled(new_only=True)):
            return
        with self._index.writing():
            vectors = self._vectors()
            if categoriser := self._categoriser(vectors):
                if _is_partial(vectors):
                    self._store.settings.set(_MODEL, self._store.settings.get(_MODEL) | {"provisional": True})
                for ids in predictions.unlabelled(new_only=True):
                    predictions.put(self._predict(categoriser, vectors, ids))
                self._index.update()

    def _vectors(self) -> Vectors | None:
        return Vectors.in_use(self._store, self._index)

    def _categoriser(self, vectors: Vectors | None) -> "Categoriser | None":
        """One that was trained on these `vectors`."""
        while record := self._current_record():
            if record["made_for"] != self._made_for(vectors):
                raise StorageError("The collection's model has just changed. Try again.")
            if (loaded := self._loaded) and loaded[0] == record["folder"]:
                return loaded[1]
            from searchapp.categories.model import Categoriser

            folder, settings = self._folder / record["folder"], TrainingSettings(**record["settings"])
            try:
                categoriser = Categoriser.load(folder, record["seals"], settings, record["labels"])
            except (FileNotFoundError, *MALFORMED):
                with self._store.database.transaction():
                    # It is to be fitted again, unless another process has just replaced it.
                    if self._store.settings.get(_MODEL) == record:
                        self._store.settings.set(_MODEL, record | {"made_for": None})
                continue
            self._loaded = record["folder"], categoriser
        return None

    def _current_record(self, progress: Progress = no_progress) -> Record | None:
        """That of a usable model, unless none was trained or the labels no longer allow one."""
        record: Record | None = self._store.settings.get(_MODEL)
        if record is None or self._is_usable(record):
            return record
        with self._index.writing():
            record = self._store.settings.get(_MODEL)
            if record and not self._is_usable(record):  # unless another process was first
                try:
                    self.train(progress=progress)
                except StorageError:
                    raise
                except SearchAppError:
                    self.clear()
            return self._store.settings.get(_MODEL)  # type: ignore[no-any-return]

    def _is_usable(self, record: Record) -> bool:
        vectors = self._vectors()
        return (
            record["made_for"] == self._made_for(vectors)
            and (_is_partial(vectors) or not record.get("provisional"))
            and _FOLDER_NAME.fullmatch(record["folder"]) is not None
            and is_intact(self._folder / record["folder"], record["seals"])
        )

    def _made_for(self, vectors: Vectors | None) -> list[object]:
        """What gives a term's key, and a vector, its meaning."""
        analyzer, models = self._index.analyzer(), [vectors.model.key] if vectors else []
        return [MODEL_VERSION, ANALYSIS_VERSION, analyzer.segmenter, list(analyzer.dictionary), *models]

    def _predict_all(
        self, categoriser: "Categoriser", vectors: Vectors | None, progress: Progress
    ) -> Iterator[dict[str, Prediction]]:
        done, total = 0, self._store.predictions.count_unlabelled()
        for ids in self._store.predictions.unlabelled(new_only=False):
            progress("Categorising", done, total)
            yield self._predict(categoriser, vectors, ids)
            done += len(ids)

    def _predict(
        self, categoriser: "Categoriser", vectors: Vectors | None, ids: Sequence[str]
    ) -> dict[str, Prediction]:
        if not ids:
            return {}
        guesses = categoriser.predict(
            self._index.snapshot().features.term_counts(ids), vectors.of_stored(ids) if vectors else None
        )
        return dict(zip(ids, guesses, strict=True))

    def _record(self, record: Record | None, report: TrainingReport | None) -> None:
        settings = self._store.settings
        settings.set(_MODEL, record)
        settings.set(_REPORT, report and report.to_json())
        settings.set(
            FEEDBACK_METRIC, record["folder"] if record and record["settings"]["feedback_metric"] else None
        )

    def _sweep(self) -> None:
        current = self._store.settings.get(_MODEL) or {}
        sweep(self._folder, _FOLDER_NAME, keep=[current.get("folder", "")])


def _is_partial(vectors: Vectors | None) -> bool:
    return vectors is not None and not vectors.complete
