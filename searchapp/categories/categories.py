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

from searchapp.categories.documents import DocumentEmbeddings, count_outdated, rejections, save_examples
from searchapp.categories.report import TrainingReport
from searchapp.checks import MAX_DOCUMENT_LENGTH, checked_count, checked_list, checked_text
from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import SearchAppError, StorageError
from searchapp.records import Document, Prediction, Progress, no_progress
from searchapp.retrieval.base import FEEDBACK_METRIC, Index
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, checksum_files, is_intact, sweep
from searchapp.store.base import unknown
from searchapp.text.terms import KEY_VERSION, count_texts
from searchapp.works import forget_label

if TYPE_CHECKING:
    from searchapp.categories.model import Categoriser

# Raise it only if saved arrays can no longer be used. A model of another version is fitted again, on the
# labels as they are by then, so its report and predictions may change.
MODEL_VERSION = 2
_MODEL, _REPORT = "classifier", "classifier_report"
_BATCH = 2000
_GROWTH, _FEW_ARRIVALS = 1.5, 50
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}")

ModelInfo = dict[str, Any]
"""What the store knows of the model: its `folder` and `seals`, `settings`, `labels` and `made_for`.

It is empty without a model, and `provisional` if the model has met documents that were not embedded yet.
Once they are, it is fitted again. `unlabelled` is how many documents had no label when it was trained.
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
            settings = TrainingSettings(**self._info().get("settings", {}))
        if settings.feedback_metric and not self._index.can_learn_metric:
            raise SearchAppError("A collection on OpenSearch cannot use a learned metric for feedback.")
        snapshot, embeddings = self._index.update(progress), self._embeddings()
        made_for = self._made_for(embeddings)
        categoriser, report, learned = train(self._store, snapshot, embeddings, settings, progress)
        with self._index.writing():
            name = secrets.token_hex(8)
            try:
                categoriser.save(self._folder / name)
                save_examples(self._folder / name, learned)
                info: ModelInfo = {"folder": name, "seals": checksum_files(self._folder / name)}
                info |= {"unlabelled": self._store.predictions.count_unlabelled()}
                info |= {"labels": categoriser.labels, "settings": vars(settings), "made_for": made_for}
                with self._store.predictions.replacing(self._predict_all(categoriser, embeddings, progress)):
                    self._save_info(info | {"provisional": _is_partial(embeddings)}, report)
            finally:
                self._sweep()
            self._index.update(progress)
        return report

    def try_training(self, progress: Progress = no_progress) -> bool:
        """Whether the labels allowed it."""
        try:
            self.train(progress=progress)
        except StorageError:
            raise
        except SearchAppError:
            return False
        return True

    def clear(self) -> None:
        """Remove the classifier, its report and its predictions. Given labels stay."""
        with self._index.writing():
            with self._store.predictions.replacing([]):
                self._save_info(None, None)
            self._sweep()
            self._index.update()

    def release(self) -> None:
        """Let go of the loaded model, and so of its files."""
        self._loaded = None

    def classify(self, texts: Iterable[str]) -> list[Prediction]:
        checked = [checked_text(text, "text", MAX_DOCUMENT_LENGTH) for text in checked_list(texts, "texts")]
        embeddings, analyzer = self._embeddings(), self._index.analyzer()
        if (categoriser := self._categoriser(embeddings)) is None:
            raise SearchAppError("There is no classifier yet. `searchapp train` makes one.")
        guesses = []
        for batch in chunked(checked, _BATCH):
            embedded = embeddings.of_texts(batch) if embeddings else None
            guesses += categoriser.predict(count_texts(analyzer, batch), embedded)
        return guesses

    def report(self) -> TrainingReport | None:
        fields = self._store.settings.get(_REPORT)
        return TrainingReport.from_json(fields) if fields else None

    def names(self) -> list[str]:
        """Of the categories that any document is labelled with."""
        return sorted(self._store.documents.label_names(), key=str.casefold)

    def count_labelled(self) -> int:
        return self._store.documents.count_labelled()

    def count_outdated(self) -> int:
        """How many of the documents that it learned from have since been deleted, edited or relabelled."""
        info, report = self._usable_info(), self.report()
        if not (info and report):
            return 0
        return count_outdated(self._store, self._folder / info["folder"], report)

    def least_certain(self, limit: int) -> list[tuple[Document, Prediction]]:
        """The unlabelled documents that are most worth labelling next."""
        ids = self._store.predictions.least_certain(checked_count(limit, "limit"))
        embeddings = self._embeddings()
        if not ids or (categoriser := self._categoriser(embeddings)) is None:
            return []
        documents = self._store.documents.find(ids)
        guesses = self._predict(categoriser, embeddings, [id_ for id_ in ids if id_ in documents])
        return [(documents[id_], guess) for id_, guess in guesses.items() if guess != _ruled_out(guess.label)]

    def reject(self, document_id: str) -> None:
        """Say that a work without a label is of none of today's categories. The next training learns that."""
        store = self._store
        with store.transaction():
            work = self._work(document_id)
            store.rejections.add(work[:1], self.names())
            store.predictions.put({work[0]: _ruled_out("")})

    def take_back(self, document_id: str) -> None:
        """Undo an answer, whether a label or a rejection. The work is left to the classifier again."""
        work, embeddings = self._work(document_id), self._embeddings()
        self._store.rejections.remove(work)
        forget_label(self._store, str(document_id))
        if categoriser := self._categoriser(embeddings):
            with self._store.transaction():
                self._store.predictions.put(self._predict(categoriser, embeddings, work[:1]))

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Categorise the documents that are new, after fitting the model again if it no longer serves."""
        predictions = self._store.predictions
        if not self._usable_info(progress) or not any(predictions.unlabelled(new_only=True)):
            return
        if self._is_outgrown() and self.try_training(progress):
            return
        with self._index.writing():
            embeddings = self._embeddings()
            if categoriser := self._categoriser(embeddings):
                if _is_partial(embeddings):
                    self._store.settings.set(_MODEL, self._info() | {"provisional": True})
                for ids in predictions.unlabelled(new_only=True):
                    predictions.put(self._predict(categoriser, embeddings, ids))
                self._index.update()

    def _is_outgrown(self) -> bool:
        """It knows what is off its topics from the unlabelled documents, so it must have seen most of them.

        Not if it learned from documents that have changed since, which it would forget.
        """
        seen, now = self._info().get("unlabelled"), self._store.predictions.count_unlabelled()
        return seen is not None and now > _GROWTH * seen + _FEW_ARRIVALS and not self.count_outdated()

    def _work(self, document_id: str) -> list[str]:
        for work in self._store.works.members([str(document_id)]):
            return work
        raise unknown(document_id)

    def _embeddings(self) -> DocumentEmbeddings | None:
        return DocumentEmbeddings.in_use(self._store, self._index)

    def _categoriser(self, embeddings: DocumentEmbeddings | None) -> "Categoriser | None":
        """One that was trained on these `embeddings`."""
        while info := self._usable_info():
            if info["made_for"] != self._made_for(embeddings):
                raise StorageError("The collection's model has just changed. Try again.")
            if (loaded := self._loaded) and loaded[0] == info["folder"]:
                return loaded[1]
            from searchapp.categories.model import Categoriser

            folder, settings = self._folder / info["folder"], TrainingSettings(**info["settings"])
            try:
                categoriser = Categoriser.load(folder, info["seals"], settings, info["labels"])
            except (FileNotFoundError, *MALFORMED):
                with self._store.database.transaction():
                    # It is to be fitted again, unless another process has just replaced it.
                    if self._info() == info:
                        self._store.settings.set(_MODEL, info | {"made_for": None})
                continue
            self._loaded = info["folder"], categoriser
        return None

    def _info(self) -> ModelInfo:
        return self._store.settings.get(_MODEL) or {}

    def _usable_info(self, progress: Progress = no_progress) -> ModelInfo:
        """After fitting the model again if need be. Empty if the labels no longer allow one."""
        if not (info := self._info()) or self._is_usable(info):
            return info
        with self._index.writing():
            # Unless another process was first.
            if (info := self._info()) and not self._is_usable(info) and not self.try_training(progress):
                self.clear()
            return self._info()

    def _is_usable(self, info: ModelInfo) -> bool:
        embeddings = self._embeddings()
        return (
            info["made_for"] == self._made_for(embeddings)
            and (_is_partial(embeddings) or not info.get("provisional"))
            and _FOLDER_NAME.fullmatch(info["folder"]) is not None
            and is_intact(self._folder / info["folder"], info["seals"])
        )

    def _made_for(self, embeddings: DocumentEmbeddings | None) -> list[object]:
        """All that a term's key and an embedding depend on."""
        analyzer, models = self._index.analyzer(), [embeddings.model.key] if embeddings else []
        return [MODEL_VERSION, KEY_VERSION, analyzer.segmenter, list(analyzer.dictionary), *models]

    def _predict_all(
        self, categoriser: "Categoriser", embeddings: DocumentEmbeddings | None, progress: Progress
    ) -> Iterator[dict[str, Prediction]]:
        done, total = 0, self._store.predictions.count_unlabelled()
        for ids in self._store.predictions.unlabelled(new_only=False):
            progress("Categorising", done, total)
            yield self._predict(categoriser, embeddings, ids)
            done += len(ids)

    def _predict(
        self, categoriser: "Categoriser", embeddings: DocumentEmbeddings | None, ids: Sequence[str]
    ) -> dict[str, Prediction]:
        if not ids:
            return {}
        terms = self._index.snapshot().features.term_counts(ids)
        guesses = categoriser.predict(terms, embeddings.of_stored(ids) if embeddings else None)
        rejected = rejections(self._store)
        return {
            id_: _ruled_out(guess.label) if guess.label in rejected.get(id_, ()) else guess
            for id_, guess in zip(ids, guesses, strict=True)
        }

    def _save_info(self, info: ModelInfo | None, report: TrainingReport | None) -> None:
        metric_folder = info["folder"] if info and info["settings"]["feedback_metric"] else None
        self._store.settings.set(_MODEL, info)
        self._store.settings.set(_REPORT, report and report.to_json())
        self._store.settings.set(FEEDBACK_METRIC, metric_folder)

    def _sweep(self) -> None:
        sweep(self._folder, _FOLDER_NAME, keep=[self._info().get("folder", "")])


def _ruled_out(label: str) -> Prediction:
    return Prediction(label, confidence=0, abstained=True, off_topic=1)


def _is_partial(embeddings: DocumentEmbeddings | None) -> bool:
    return embeddings is not None and not embeddings.complete
