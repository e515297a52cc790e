"""Fit, test and describe a classifier of the labelled documents."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from searchapp.categories.embeddings import Vectors
from searchapp.categories.examples import digests
from searchapp.categories.model import Categoriser
from searchapp.categories.report import ClassReport, TrainingReport
from searchapp.classifiers.base import Ints, even_sample, presence
from searchapp.classifiers.calibration import Calibration
from searchapp.classifiers.embedding_blend import Blend
from searchapp.classifiers.features import NoTermsError, telling_terms
from searchapp.classifiers.pipeline import TextModel, cross_validate, used_terms
from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import Message, SearchAppError
from searchapp.records import Progress
from searchapp.retrieval.base import Snapshot
from searchapp.store import Store
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Kind, TermCounts

MAX_CATEGORIES = 500
TELLING_WORDS = 10
_FEW_DOCUMENTS = 5
# Many terms have no form fit to show, and the forms of the rest are looked for in only a few documents.
_TELLING_CANDIDATES = 40
_DOCUMENTS_READ = 8
_CHARACTERS_READ = 10_000


def train(
    store: Store, snapshot: Snapshot, vectors: Vectors | None, settings: TrainingSettings, progress: Progress
) -> tuple[Categoriser, TrainingReport, dict[str, str]]:
    """The model, its report, and the digests of the documents that it learned from."""
    given = store.documents.labels(settings.max_documents)
    labels = _checked_labels(given)
    numbers = {label: number for number, label in enumerate(labels)}
    classes: Ints = np.array([numbers[label] for label in given.values()])
    rows = even_sample(classes, settings.max_documents)
    ids, classes = np.array(list(given), object)[rows].tolist(), classes[rows]

    progress("Training", 0, 0)
    terms, examples = used_terms(snapshot.features.term_counts(ids)), digests(store, ids)
    try:
        model = TextModel.fit(terms, classes, settings)
    except NoTermsError:
        if len(terms.keys):
            raise SearchAppError("No word is within the bounds on document frequency. Widen them.") from None
        raise SearchAppError("The labelled documents have no words to learn from.") from None
    held_out = cross_validate(terms, classes, settings, progress)
    truth, blend = classes[held_out.rows], None
    calibration = Calibration.fit(held_out.evidence, truth, settings.min_confidence)
    guesses, _, covered = calibration.judge(held_out.evidence)
    if vectors:
        blend, meaning = Blend.fit(vectors.of_stored(ids), classes, held_out, settings.min_confidence)
        guesses, _, covered = blend.judge(held_out.evidence, meaning, calibration)

    progress("Finding telling words", 0, 0)
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (truth, guesses), 1)
    words, sizes = _telling_words(store, snapshot, ids, terms, classes), np.bincount(classes).tolist()
    described = [
        ClassReport(label, sizes[n], *_quality(confusion, n), words[n]) for n, label in enumerate(labels)
    ]
    report = TrainingReport(
        trained=time.time(),
        settings=settings,
        documents=len(ids),
        folds=held_out.folds,
        classes=described,
        confusion=confusion.tolist(),
        accuracy=_mean((truth == guesses).tolist()),
        macro_f1=_mean([row.f1 for row in described if row.f1 is not None]),
        coverage=_mean(covered.tolist()),
        covered_accuracy=_mean((truth == guesses)[covered].tolist()),
        notes=_notes(described, len(ids), store.documents.count_labelled()),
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


def _quality(confusion: Ints, number: int) -> tuple[float | None, float | None, float | None]:
    """Precision, recall and F1."""
    right, given, guessed = (
        int(part.sum()) for part in (confusion[number, number], confusion[number], confusion[:, number])
    )
    return (
        (right / max(guessed, 1), right / given, 2 * right / (given + guessed))
        if given
        else (None, None, None)
    )


def _telling_words(
    store: Store, snapshot: Snapshot, ids: list[str], terms: TermCounts, classes: Ints
) -> list[list[str]]:
    terms, words = used_terms(terms, (Kind.WORD, Kind.WORD_PAIR)), []
    if not len(terms.keys):
        return [[] for _ in np.unique(classes)]
    for number, columns in enumerate(telling_terms(terms.counts, classes, _TELLING_CANDIDATES)):
        members, keys = np.flatnonzero(classes == number), terms.keys[columns].tolist()
        held = presence(terms.counts[members][:, columns]).toarray()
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


def _notes(classes: Sequence[ClassReport], used: int, labelled: int) -> list[Message]:
    notes = []
    if used < labelled:
        notes.append(
            Message(
                "It learned from %(used)d of %(labelled)d labelled documents. Large categories were sampled.",
                used=used,
                labelled=labelled,
            )
        )
    if single := [row.label for row in classes if row.support == 1]:
        notes.append(
            Message(
                "A category of one document is learned but cannot be tested: %(labels)s.",
                labels=_listed(single),
            )
        )
    if small := [row.label for row in classes if 1 < row.support < _FEW_DOCUMENTS]:
        notes.append(
            Message(
                "These have too few documents for their figures to be trusted: %(labels)s.",
                labels=_listed(small),
            )
        )
    return notes


def _listed(labels: Sequence[str]) -> str:
    return ", ".join([*labels[:10], "…"] if len(labels) > 10 else labels)
