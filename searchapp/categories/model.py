"""Fit, test and describe a classifier of the labelled documents, and keep it as a folder of plain arrays."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from searchapp.categories.documents import EXAMPLES, DocumentEmbeddings, digests
from searchapp.categories.report import ClassReport, TrainingReport
from searchapp.classifiers.base import Floats, Ints, balanced_sample, presence
from searchapp.classifiers.calibration import Calibration
from searchapp.classifiers.embedding_blend import Blend
from searchapp.classifiers.features import NoTermsError, telling_terms
from searchapp.classifiers.pipeline import TextModel, used_terms
from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import Message, SearchAppError
from searchapp.records import Prediction, Progress
from searchapp.retrieval.base import Snapshot
from searchapp.store import Store
from searchapp.store.array_files import map_array, save_arrays
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Kind, TermCounts

_BLEND = "blend."

MAX_CATEGORIES = 500
TELLING_WORDS = 10
_FEW_DOCUMENTS = 5
# Many terms have no form fit to show, and the forms of the rest are looked for in only a few documents.
_TELLING_CANDIDATES = 40
_DOCUMENTS_READ = 8
_CHARACTERS_READ = 10_000

_Figures = tuple[float | None, float | None, float | None]  # precision, recall and F1
_UNTESTED: _Figures = None, None, None


@dataclass(frozen=True)
class Categoriser:
    """It has a `blend` if it was trained with embeddings, and must then be given the same model's."""

    labels: list[str]
    model: TextModel
    calibration: Calibration
    blend: Blend | None

    def predict(self, terms: TermCounts, embeddings: Floats | None) -> list[Prediction]:
        by_words = self.model.score(terms)
        if self.blend and embeddings is not None:
            guesses = self.blend.guess(by_words, self.blend.ridge.score(embeddings), self.calibration)
        else:
            guesses = self.calibration.guess(by_words)
        return [
            Prediction(self.labels[best], float(confidence), not sure)
            for best, confidence, sure in zip(*guesses, strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        blended = {_BLEND + name: array for name, array in self.blend.arrays().items()} if self.blend else {}
        save_arrays(folder, {**self.model.arrays(), **blended, "calibration": np.array(self.calibration)})

    @classmethod
    def load(cls, folder: Path, files: Iterable[str], settings: TrainingSettings, labels: list[str]) -> Self:
        arrays = {name: map_array(folder, name) for name in (Path(file).stem for file in files)}
        arrays.pop(EXAMPLES, None)
        calibration = Calibration(*arrays.pop("calibration").tolist())
        blended = {n.removeprefix(_BLEND): arrays.pop(n) for n in list(arrays) if n.startswith(_BLEND)}
        blend = Blend.from_arrays(blended) if blended else None
        return cls(labels, TextModel.from_arrays(arrays, settings), calibration, blend)


def train(
    store: Store,
    snapshot: Snapshot,
    embeddings: DocumentEmbeddings | None,
    settings: TrainingSettings,
    progress: Progress,
) -> tuple[Categoriser, TrainingReport, dict[str, str]]:
    """The model, its report, and the digests of the documents that it learned from."""
    given = store.documents.labels(settings.max_documents)
    labels = _checked_labels(given)
    numbers = {label: number for number, label in enumerate(labels)}
    classes: Ints = np.array([numbers[label] for label in given.values()])
    rows = balanced_sample(classes, settings.max_documents)
    ids, classes = np.array(list(given), object)[rows].tolist(), classes[rows]

    progress("Training", 0, 0)
    terms, examples = used_terms(snapshot.features.term_counts(ids)), digests(store, ids)
    try:
        model = TextModel.fit(terms, classes, settings)
    except NoTermsError:
        if len(terms.keys):
            raise SearchAppError("No word is within the bounds on document frequency. Widen them.") from None
        raise SearchAppError("The labelled documents have no words to learn from.") from None
    tested, by_words, folds = TextModel.cross_validate(terms, classes, settings, progress)
    truth, blend = classes[tested], None
    calibration = Calibration.fit(by_words, truth, settings.min_confidence)
    guesses, _, covered = calibration.guess(by_words)
    if embeddings:
        blend, by_embedding = Blend.fit(embeddings.of_stored(ids), classes, by_words, settings.min_confidence)
        guesses, _, covered = blend.guess(by_words, by_embedding, calibration)

    progress("Finding telling words", 0, 0)
    words, sizes = _telling_words(store, snapshot, ids, terms, classes), np.bincount(classes).tolist()
    confusion, quality = _quality(truth, guesses, len(labels))
    described = [ClassReport(label, sizes[n], *quality[n], words[n]) for n, label in enumerate(labels)]
    report = TrainingReport(
        trained=time.time(),
        settings=settings,
        documents=len(ids),
        folds=folds,
        classes=described,
        confusion=confusion,
        accuracy=_mean((truth == guesses).tolist()),
        macro_f1=_mean([row.f1 for row in described if row.f1 is not None]),
        coverage=_mean(covered.tolist()),
        covered_accuracy=_mean((truth == guesses)[covered].tolist()),
        notes=list(_notes(described, len(ids), store.documents.count_labelled())),
    )
    return Categoriser(labels, model, calibration, blend), report, examples


def _checked_labels(given: Mapping[str, str]) -> list[str]:
    """The distinct labels, the commonest first."""
    counts = Counter(given.values())
    if not counts:
        raise SearchAppError("No document has a label. Label some in the page, or import a column of labels.")
    if len(counts) == 1:
        raise SearchAppError(
            "Every labelled document is in “%(label)s”. Label some of a second category.", label=min(counts)
        )
    if len(counts) > MAX_CATEGORIES:
        raise SearchAppError(
            "There are %(count)d different labels, and the limit is %(limit)d. Is it the right column?",
            count=len(counts),
            limit=MAX_CATEGORIES,
        )
    return sorted(counts, key=lambda label: (-counts[label], label))


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def _quality(truth: Ints, guesses: Ints, count: int) -> tuple[list[list[int]], list[_Figures]]:
    """The confusion matrix, and each class's figures if it was tested."""
    if not len(truth):
        return [[0] * count for _ in range(count)], [_UNTESTED] * count
    columns = precision_recall_fscore_support(
        truth, guesses, labels=range(count), average=None, zero_division=0
    )
    figures = [(p, r, f1) if tested else _UNTESTED for p, r, f1, tested in np.transpose(columns).tolist()]
    return confusion_matrix(truth, guesses, labels=range(count)).tolist(), figures


def _telling_words(
    store: Store, snapshot: Snapshot, ids: list[str], terms: TermCounts, classes: Ints
) -> list[list[str]]:
    terms, words = used_terms(terms, (Kind.WORD, Kind.WORD_PAIR)), []
    if not len(terms.keys):
        return [[] for _ in np.unique(classes)]
    for number, columns in enumerate(telling_terms(terms.counts, classes, _TELLING_CANDIDATES)):
        members, keys = np.flatnonzero(classes == number), terms.keys[columns].tolist()
        held = presence(terms.counts[members][:, columns]).toarray()
        # A greedy cover: each next document has the most of the terms not yet seen, the best counting most.
        wanted, chosen = 1 / np.arange(1.0, len(keys) + 1), list[str]()
        while wanted.any() and len(chosen) < _DOCUMENTS_READ:
            best = (held @ wanted).argmax()
            wanted *= 1 - held[best]
            chosen.append(ids[members[best]])
        texts = (f"{d.title}\n{d.text[:_CHARACTERS_READ]}" for d in store.documents.find(chosen).values())
        written = surface_forms(snapshot.analyzer, texts, keys)
        words.append(_without_overlaps([written[key] for key in keys if key in written])[:TELLING_WORDS])
    return words


def _without_overlaps(phrases: list[str]) -> list[str]:
    """After “sleep apnoea”, “apnoea” says nothing new."""
    kept, seen = [], set[str]()
    for phrase in phrases:
        if seen.isdisjoint(words := phrase.casefold().replace("-", " ").split()):
            kept.append(phrase)
            seen.update(words)
    return kept


def _notes(classes: Sequence[ClassReport], used: int, labelled: int) -> Iterator[Message]:
    if used < labelled:
        yield Message(
            "It learned from %(used)d of %(labelled)d labelled documents. Large categories were sampled.",
            used=used,
            labelled=labelled,
        )
    if single := _listed([row.label for row in classes if row.support == 1]):
        yield Message(
            "A category of one document is learned but cannot be tested: %(labels)s.", labels=single
        )
    if few := _listed([row.label for row in classes if 1 < row.support < _FEW_DOCUMENTS]):
        yield Message("These have too few documents for their figures to be trusted: %(labels)s.", labels=few)


def _listed(labels: Sequence[str]) -> str:
    return ", ".join([*labels[:10], "…"] if len(labels) > 10 else labels)
