"""Train a classifier on the collection, and describe it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from searchapp.categories.documents import DocumentEmbeddings, digests, rejections
from searchapp.categories.model import Categoriser, Examples
from searchapp.categories.report import ClassReport, TrainingReport
from searchapp.classifiers.abstention import OWN_SHARE
from searchapp.classifiers.base import Ints, balanced_sample
from searchapp.classifiers.features import NoTermsError, telling_terms
from searchapp.classifiers.novelty import SAMPLE
from searchapp.classifiers.pipeline import count_names, used_terms
from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import Message, SearchAppError
from searchapp.records import Progress
from searchapp.retrieval.base import Snapshot
from searchapp.scoring.naming import covering, distinct_words
from searchapp.store import Store
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Kind

MAX_CATEGORIES = 500
TELLING_WORDS = 10
_FEW_DOCUMENTS = 5
# Many terms have no form fit to show, and the forms of the rest are looked for in only a few documents.
_TELLING_CANDIDATES = 40
_DOCUMENTS_READ = 8
_CHARACTERS_READ = 10_000

_Figures = tuple[float | None, float | None, float | None]  # precision, recall and F1
_UNTESTED: _Figures = None, None, None


def train(
    store: Store,
    snapshot: Snapshot,
    embeddings: DocumentEmbeddings | None,
    settings: TrainingSettings,
    progress: Progress,
) -> tuple[Categoriser, TrainingReport, dict[str, str]]:
    """The model, its report, and the digests of the documents that it learned from."""
    given, rejected = store.documents.labels(settings.max_documents), rejections(store)
    others = _unlabelled_sample(store, rejected)
    labels = _checked_labels(given, len(others))
    numbers = {label: number for number, label in enumerate(labels)}
    classes: Ints = np.array([numbers[label] for label in given.values()])
    rows = balanced_sample(classes, settings.max_documents)
    ids, classes = np.array(list(given), object)[rows].tolist(), classes[rows]

    progress("Training", 0, 0)
    examples = Examples(
        labels=labels,
        names=count_names(snapshot.analyzer, labels),
        terms=used_terms(snapshot.features.term_counts([*ids, *others])),
        classes=classes,
        rejected=np.array([[label in rejected.get(id_, ()) for label in labels] for id_ in others]),
        embeddings=embeddings.of_stored([*ids, *others]) if embeddings else None,
    )
    learned = digests(store, ids)
    try:
        categoriser, test = Categoriser.fit(examples, settings, progress)
    except NoTermsError:
        if len(examples.labelled.keys):
            raise SearchAppError("No word is within the bounds on document frequency. Widen them.") from None
        raise SearchAppError("The labelled documents have no words to learn from.") from None

    progress("Finding telling words", 0, 0)
    words, sizes = _telling_words(store, snapshot, ids, examples), np.bincount(classes).tolist()
    confusion, quality = _quality(test.truth, test.guesses, len(labels))
    described = [ClassReport(label, sizes[n], *quality[n], words[n]) for n, label in enumerate(labels)]
    coverage = _mean(test.covered.tolist())
    cautious = (
        bool(others) and settings.min_confidence is None and coverage is not None and coverage < OWN_SHARE
    )
    report = TrainingReport(
        trained=time.time(),
        settings=settings,
        documents=len(ids),
        folds=test.folds,
        classes=described,
        confusion=confusion,
        accuracy=_mean((test.truth == test.guesses).tolist()),
        macro_f1=_mean([row.f1 for row in described if row.f1 is not None]),
        coverage=coverage,
        covered_accuracy=_mean(test.right_when_covered.tolist()),
        notes=list(_notes(described, len(ids), store.documents.count_labelled(), cautious)),
    )
    return categoriser, report, learned


def _unlabelled_sample(store: Store, rejected: Iterable[str]) -> list[str]:
    """With those that the user has rejected, as long as they are the lesser part."""
    unlabelled = [id_ for id_, standing in store.documents.standings(rejected).items() if not standing.label]
    return list(dict.fromkeys([*unlabelled[-SAMPLE // 4 :], *store.predictions.sample(SAMPLE)]))[:SAMPLE]


def _checked_labels(given: Mapping[str, str], unlabelled: int) -> list[str]:
    """The distinct labels, the commonest first."""
    counts = Counter(given.values())
    if not counts:
        raise SearchAppError("No document has a label. Label some in the page, or import a column of labels.")
    if len(counts) == 1 and unlabelled < _FEW_DOCUMENTS:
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


def _telling_words(store: Store, snapshot: Snapshot, ids: list[str], examples: Examples) -> list[list[str]]:
    terms, classes, count = examples.labelled, examples.classes, len(examples.labels)
    if count == 1:  # it is told from the unlabelled
        terms, classes = examples.terms, np.repeat([0, 1], [len(classes), len(examples.rejected)])
    terms, words = used_terms(terms, (Kind.WORD, Kind.WORD_PAIR)), []
    if not len(terms.keys):
        return [[] for _ in range(count)]
    for number, columns in enumerate(telling_terms(terms.counts, classes, _TELLING_CANDIDATES)[:count]):
        members, keys = np.flatnonzero(classes == number), terms.keys[columns].tolist()
        held = terms.counts[members][:, columns].toarray() > 0
        chosen = [ids[member] for member in members[covering(held, _DOCUMENTS_READ)]]
        texts = (f"{d.title}\n{d.text[:_CHARACTERS_READ]}" for d in store.documents.find(chosen).values())
        written = surface_forms(snapshot.analyzer, texts, keys)
        words.append(distinct_words((written[key] for key in keys if key in written), TELLING_WORDS))
    return words


def _notes(classes: Sequence[ClassReport], used: int, labelled: int, cautious: bool) -> Iterator[Message]:
    if used < labelled:
        yield Message(
            "It learned from %(used)d of %(labelled)d labelled documents. Large categories were sampled.",
            used=used,
            labelled=labelled,
        )
    if len(classes) == 1:
        yield Message(
            "With one category there is no accuracy to measure. Confirm the least certain to improve it."
        )
    if single := _listed([row.label for row in classes if row.support == 1]):
        yield Message(
            "A category of one document is learned but cannot be tested: %(labels)s.", labels=single
        )
    if few := _listed([row.label for row in classes if 1 < row.support < _FEW_DOCUMENTS]):
        yield Message("These have too few documents for their figures to be trusted: %(labels)s.", labels=few)
    if cautious:
        yield Message(
            "Your categories are hard to tell from other subjects. Doubtful documents stay uncategorised, "
            "and some that are off-topic still get in. Label more, or confirm the least certain."
        )


def _listed(labels: Sequence[str]) -> str:
    return ", ".join([*labels[:10], "…"] if len(labels) > 10 else labels)
