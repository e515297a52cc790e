"""Compare feature selectors, classifiers and web pages' structure weights, on unseen texts."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np
from sklearn.metrics import f1_score

from searchapp.categories.model import Categoriser, Examples
from searchapp.classifiers.base import Ints, Labels
from searchapp.classifiers.calibration import ClassScores
from searchapp.classifiers.features import NoTermsError
from searchapp.classifiers.pipeline import TextModel, count_names, used_terms
from searchapp.classifiers.settings import CLASSIFIERS, PER_CLASS_SELECTORS, SELECTORS, TrainingSettings
from searchapp.errors import SearchAppError
from searchapp.evaluation.labelled import LabelledSet
from searchapp.evaluation.markdown import Table
from searchapp.records import Document, Progress
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import TermCounts, count_documents

SIZES = (500, 2000, 10_000)
_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Split:
    """The model is given `training` alone. `names` are the labels of its classes."""

    training: TermCounts
    classes: Ints
    names: Labels
    name_terms: TermCounts
    testing: TermCounts
    truth: Labels

    @classmethod
    def of(cls, terms: TermCounts, labels: Labels, testing: Ints, analyzer: Analyzer) -> Self:
        training = np.setdiff1d(np.arange(len(labels)), testing)
        names, classes = np.unique(labels[training], return_inverse=True)
        if len(names) < 2:
            raise SearchAppError("The training documents are all of one class.")
        seen, unseen = used_terms(terms.of(training)), used_terms(terms.of(testing))
        return cls(seen, classes, names, count_names(analyzer, names), unseen, labels[testing])

    def scores(self, settings: TrainingSettings) -> ClassScores:
        return TextModel.fit(self.training, self.classes, settings, self.name_terms).score(self.testing)

    def macro_f1(self, settings: TrainingSettings) -> float:
        """NaN if the settings leave no term to learn from."""
        try:
            guesses = self.names[self.scores(settings).best]
        except NoTermsError:
            return np.nan
        return float(f1_score(self.truth, guesses, average="macro"))


def selector_table(splits: dict[str, Split], progress: Progress) -> Table:
    choices: dict[str, TrainingSettings] = {}
    for selector in SELECTORS:
        plain = TrainingSettings("linear", selector)
        if selector in PER_CLASS_SELECTORS:
            choices |= {f"{selector}, {how}": replace(plain, aggregate=how) for how in ("max", "average")}
        else:
            choices[selector] = plain
        if selector == "df":
            choices["df, from 3 to 10%"] = replace(plain, min_df=3, max_df=0.1)
        if selector == "mi":
            choices["mi, max, df from 20"] = replace(plain, min_df=20)
    rows = []
    for done, (name, settings) in enumerate(choices.items()):
        progress("Comparing selectors", done, len(choices))
        sized = [replace(settings, features=size) for size in SIZES]
        rows.append([name, *_figures([split.macro_f1(each) for split in splits.values() for each in sized])])
    header = ["selector", *(f"{name} {size:,}" for name in splits for size in SIZES)]
    return Table("Macro-F1 of a linear SVM, by the number of terms selected", header, rows)


def classifier_table(splits: dict[str, Split], progress: Progress) -> Table:
    rows = []
    for done, name in enumerate(CLASSIFIERS):
        progress("Comparing classifiers", done, len(CLASSIFIERS))
        rows.append([name, *_figures([split.macro_f1(TrainingSettings(name)) for split in splits.values()])])
    return Table("Macro-F1 of each classifier", ["classifier", *splits], rows)


def confidence_table(splits: dict[str, Split], progress: Progress) -> Table:
    """The calibration error is the mean gap between confidence and accuracy, within bins of confidence."""
    rows, settings = [], TrainingSettings()
    for name, split in splits.items():
        examples = Examples(split.names.tolist(), split.name_terms, split.training, split.classes)
        guesses = Categoriser.fit(examples, settings, progress)[0].predict(split.testing, None)
        labels, confidence, abstained, _ = map(np.array, zip(*map(astuple, guesses), strict=True))
        right, sure = labels == split.truth, ~abstained
        gaps = np.bincount((confidence * _CONFIDENCE_BINS).astype(int), right - confidence)
        error, right_if_sure = np.abs(gaps).sum() / len(right), right[sure].mean() if sure.any() else np.nan
        rows.append([name, *_figures([right.mean(), confidence.mean(), error, sure.mean(), right_if_sure])])
    header = ["set", "accuracy", "mean confidence", "calibration error", "categorised", "accuracy of those"]
    return Table("Confidence of the default classifier", header, rows)


def structure_table(pages: LabelledSet, analyzer: Analyzer, progress: Progress) -> Table:
    variants = {
        "off": [Document(page.id, text=f"{page.title}\n{page.text}") for page in pages.documents],
        "on": pages.documents,
    }
    scores = {}
    for done, (variant, documents) in enumerate(variants.items()):
        progress("Comparing structure weights", done, len(variants))
        terms = count_documents(analyzer, documents)
        splits = [Split.of(terms, pages.labels, rows, analyzer) for rows in pages.tests.values()]
        for classifier in ("svm-bayes", "linear"):
            settings = TrainingSettings(classifier)
            scores[f"{classifier}, {variant}"] = [split.macro_f1(settings) for split in splits]
    rows = [[name, *_figures([*row, float(np.mean(row))])] for name, row in sorted(scores.items())]
    header = ["structure weights", *pages.tests, "mean"]
    return Table(f"Macro-F1 on {pages.name}, by the site left out", header, rows)


TABLES = {"selectors": selector_table, "classifiers": classifier_table, "confidence": confidence_table}


def compare(
    sets: Sequence[LabelledSet], tables: Sequence[str], analyzer: Analyzer, progress: Progress
) -> Iterator[Table]:
    """The named tables for the sets with one test, then a table for each set of sites."""
    splits: dict[str, Split] = {}
    for data in sets:
        if len(data.tests) == 1:
            progress("Counting terms", len(splits), len(sets))
            terms = count_documents(analyzer, data.documents)
            splits[data.name] = Split.of(terms, data.labels, next(iter(data.tests.values())), analyzer)
            if not len(splits[data.name].training.keys):
                raise SearchAppError("The labelled documents have no words to learn from.")
    if splits:
        yield from (TABLES[name](splits, progress) for name in tables)
    yield from (structure_table(data, analyzer, progress) for data in sets if len(data.tests) > 1)


def _figures(values: Sequence[float]) -> list[str]:
    return ["–" if np.isnan(value) else f"{value:.3f}" for value in values]
