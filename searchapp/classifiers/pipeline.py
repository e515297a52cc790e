"""The whole way from term counts to a category: select, weigh, perhaps reduce and map, and classify."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.pipeline import Pipeline, make_pipeline

from searchapp.classifiers.base import Estimator, Floats, Ints, balanced_sample, presence
from searchapp.classifiers.calibration import ClassScores, HeldOut, cross_validate
from searchapp.classifiers.features import LSA, FeatureSelector, NoTermsError, TfIdf, pair_discount
from searchapp.classifiers.knn import DensityVote, MajorityVote, PseudoNeighbours
from searchapp.classifiers.lmnn import LMNN, PFLMNN, CosineLMNN
from searchapp.classifiers.settings import KERNELS, TrainingSettings
from searchapp.classifiers.svm import KernelSVM, LinearSVM
from searchapp.classifiers.svm_bayes import IDF_POWER, SVMBayes
from searchapp.records import Progress, no_progress
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import Keys, Kind, TermCounts, count_texts, kinds

Arrays = Mapping[str, NDArray[Any]]

FEATURE_KINDS = (Kind.WORD, Kind.WORD_PAIR, Kind.CHARACTER, Kind.CHARACTER_PAIR)
# A linear model has a weight for each term and class. Past either limit the rarest terms go.
MAX_TERMS = 750_000
MAX_WEIGHTS = 15_000_000
# Chosen by cross-validation. More steps fit the training neighbours at the cost of new texts.
METRIC_STEPS = 12
# The stored names of `word_familiarity`, `LSA` and `SVMBayes`. Other steps go under their classes' names.
# To change any of these, every saved model would have to be fitted again.
_FAMILIARITY, _LSA, _BLEND = "acquaintance", "latentspace", "linearsvm"


def _pipeline(settings: TrainingSettings, class_count: int) -> Pipeline:
    method, size = settings.selection or ("df", min(MAX_TERMS, MAX_WEIGHTS // class_count))
    selector = FeatureSelector(method, size, settings.aggregate, settings.min_df, settings.max_df)
    if settings.classifier == "svm-bayes":
        return Pipeline(
            [("selector", selector), ("tfidf", TfIdf(IDF_POWER)), (_BLEND, SVMBayes(settings.cost))]
        )
    if settings.classifier == "linear":
        return make_pipeline(selector, TfIdf(), LinearSVM(settings.cost))
    if settings.classifier in KERNELS:
        svm = KernelSVM(settings.classifier, settings.cost, settings.gamma, settings.degree)
        return make_pipeline(selector, TfIdf(), svm)
    targets, neighbours = settings.targets, settings.neighbours
    steps: dict[str, list[Estimator]] = {
        "knn": [MajorityVote(neighbours)],
        "lmnn": [LMNN(targets, METRIC_STEPS), MajorityVote(neighbours)],
        "dlmnnc": [LMNN(targets, METRIC_STEPS), DensityVote(neighbours)],
        "cs-lmnn": [CosineLMNN(targets, METRIC_STEPS), PseudoNeighbours(neighbours)],
        "pflmnn": [PFLMNN(targets, METRIC_STEPS), MajorityVote(neighbours)],
    }
    pipeline = make_pipeline(selector, TfIdf(), *steps[settings.classifier])
    pipeline.steps.insert(2, (_LSA, LSA(settings.dimensions)))
    return pipeline


def count_names(analyzer: Analyzer, labels: Iterable[str]) -> TermCounts:
    """A number in a label is a code, and says nothing of the words in its class."""
    return count_texts(analyzer, (re.sub(r"[\d_]", " ", label) for label in labels))


def used_terms(terms: TermCounts, wanted: tuple[Kind, ...] = FEATURE_KINDS) -> TermCounts:
    """Only the terms of these kinds that occur, in the order of their keys."""
    occurs = np.bincount(terms.counts.indices, minlength=len(terms.keys)) > 0
    columns = np.flatnonzero(occurs & np.isin(kinds(terms.keys), wanted))
    columns = columns[np.argsort(terms.keys[columns])]
    return TermCounts(terms.keys[columns], terms.counts[:, columns])


@dataclass(frozen=True)
class TextModel:
    """`steps` takes counts of the selected terms, `keys`.

    `words` are all those met in training, and `word_familiarity` is how well each is known: DF / (DF + 1).
    """

    keys: Keys
    words: Keys
    word_familiarity: Floats
    steps: Pipeline

    @classmethod
    def fit(
        cls, terms: TermCounts, classes: Ints, settings: TrainingSettings, names: TermCounts | None = None
    ) -> Self:
        """Classes are numbered from 0, and each has a member, and perhaps a row of `names`.

        Nothing is known of any other text.
        """
        rows = balanced_sample(classes, settings.max_documents)
        terms, classes = used_terms(terms.of(rows)), classes[rows]
        if not len(terms.keys):
            raise NoTermsError
        pipeline, hints = _pipeline(settings, int(classes.max()) + 1), {}
        features = pipeline[:-1].fit_transform(terms.counts, classes)
        keys = terms.keys[pipeline[0].columns_]
        if isinstance(pipeline[-1], SVMBayes):
            hints = {
                "discount": pair_discount(keys),
                "names": names and pipeline[1].transform(names.over(keys)),
            }
        pipeline[-1].fit(features, classes, **hints)
        words = used_terms(terms, (Kind.WORD,))
        df = presence(words.counts).sum(axis=0)
        return cls(keys, words.keys, df / (df + 1), pipeline[1:])

    @classmethod
    def cross_validate(
        cls,
        terms: TermCounts,
        classes: Ints,
        settings: TrainingSettings,
        names: TermCounts | None = None,
        progress: Progress = no_progress,
    ) -> HeldOut:
        def score(training: Ints, testing: Ints) -> ClassScores | None:
            try:
                return cls.fit(terms.of(training), classes[training], settings, names).score(
                    terms.of(testing)
                )
            except NoTermsError:  # though all the folds together may have terms
                return None

        return cross_validate(classes, score, progress)

    def score(self, terms: TermCounts) -> ClassScores:
        terms = used_terms(terms)
        counts = terms.over(self.keys)
        scores = self.steps[-1].class_scores(self.steps[:-1].transform(counts))
        words = used_terms(terms, (Kind.WORD,))
        known = words.over(self.words) @ self.word_familiarity
        has_features = np.diff(counts.indptr) > 0
        return ClassScores(scores, has_features * known / np.maximum(words.counts.sum(axis=1), 1))

    def arrays(self) -> Arrays:
        """All that was learned."""
        arrays = {"keys": self.keys, "words": self.words, _FAMILIARITY: self.word_familiarity}
        for step, estimator in self.steps.named_steps.items():
            for name, value in vars(estimator).items():
                if sparse.issparse(value):
                    parts = {"data": value.data, "indices": value.indices, "indptr": value.indptr}
                    arrays |= {f"{step}.{name}.{part}": array for part, array in parts.items()}
                elif name.endswith("_"):
                    arrays[f"{step}.{name}"] = np.asarray(value)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: TrainingSettings) -> Self:
        steps = _pipeline(settings, 1)[1:]
        for path in arrays.keys() - {"keys", "words", _FAMILIARITY}:
            step, name, *part = path.split(".")
            if not part:
                setattr(steps[step], name, arrays[path][()])  # a scalar comes back as one
            elif part == ["data"]:
                parts = tuple(arrays[f"{step}.{name}.{part}"] for part in ("data", "indices", "indptr"))
                shape = len(parts[2]) - 1, len(arrays["keys"])
                setattr(steps[step], name, sparse.csr_array(parts, shape=shape))
        return cls(arrays["keys"], arrays["words"], arrays[_FAMILIARITY], steps)
