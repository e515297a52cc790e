"""A classifier that knows its limits: which category fits a text best, and whether any does."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from searchapp.categories.documents import EXAMPLES
from searchapp.classifiers.abstention import Limits
from searchapp.classifiers.base import Bools, Floats, Ints, balanced_sample
from searchapp.classifiers.calibration import Calibration, Guesses
from searchapp.classifiers.embedding_blend import Blend
from searchapp.classifiers.features import NoTermsError
from searchapp.classifiers.novelty import SAMPLE, NoveltyDetector
from searchapp.classifiers.offsets import fit_offsets, shifted
from searchapp.classifiers.pipeline import Arrays, TextModel, used_terms
from searchapp.classifiers.settings import TrainingSettings
from searchapp.records import Prediction, Progress, no_progress
from searchapp.store.array_files import map_array, save_arrays
from searchapp.text.terms import TermCounts

_BLEND, _NOVELTY, _CALIBRATION, _LIMITS, _OFFSETS = "blend.", "novelty.", "calibration", "limits", "offsets"


@dataclass(frozen=True)
class Examples:
    """The first rows of `terms`, and of any `embeddings`, have `classes`. The others are unlabelled.

    `rejected` says for each of those which of the `labels` the user has ruled out. `names` counts the labels.
    """

    labels: list[str]
    names: TermCounts
    terms: TermCounts
    classes: Ints
    rejected: Bools = field(default_factory=lambda: np.zeros(0, bool))
    embeddings: Floats | None = None

    @cached_property
    def labelled(self) -> TermCounts:
        return used_terms(self.terms.of(np.arange(len(self.classes))))


class Test(NamedTuple):
    """What cross-validation found. `covered` says of a sample whether each was given a category."""

    folds: int
    truth: Ints
    guesses: Ints
    covered: Bools
    right_when_covered: Bools


@dataclass(frozen=True)
class Chooser:
    """Which class fits best. With a `blend` it must be given the embeddings of the same model.

    Only the default classifier has `offsets`. The others are the published methods, and stay so.
    """

    model: TextModel
    offsets: Floats | None
    calibration: Calibration
    blend: Blend | None

    @classmethod
    def fit(
        cls, examples: Examples, settings: TrainingSettings, progress: Progress
    ) -> tuple[Self, int, Ints, Guesses]:
        """Also the number of folds, the rows that were held out, and the guesses for those."""
        terms, classes, offsets, blend = examples.labelled, examples.classes, None, None
        model = TextModel.fit(terms, classes, settings, examples.names)
        held_out = TextModel.cross_validate(terms, classes, settings, examples.names, progress)
        rows, by_words, folds = held_out
        if settings.classifier == "svm-bayes":
            offsets, by_words = fit_offsets(held_out, classes)
        calibration = Calibration.fit(by_words, classes[rows], settings.min_confidence)
        guesses = calibration.guess(by_words)
        if examples.embeddings is not None:
            embeddings = examples.embeddings[: len(classes)]
            blend, by_embedding = Blend.fit(embeddings, classes, by_words, settings.min_confidence)
            guesses = blend.guess(by_words, by_embedding, calibration)
        return cls(model, offsets, calibration, blend), folds, rows, guesses

    def guess(self, terms: TermCounts, embeddings: Floats | None) -> tuple[Guesses, Bools]:
        """Also whether each was judged by its embedding alone."""
        by_words = self.model.score(terms)
        if self.offsets is not None:
            by_words = shifted(by_words, self.offsets)
        if not self.blend or embeddings is None:
            return self.calibration.guess(by_words), np.zeros(len(by_words.values), bool)
        alone = embeddings.any(axis=1) & (by_words.familiarity <= self.calibration.min_familiarity)
        return self.blend.guess(by_words, self.blend.ridge.score(embeddings), self.calibration), alone

    def arrays(self) -> Arrays:
        blended = _prefixed(_BLEND, self.blend.arrays()) if self.blend else {}
        offsets = {} if self.offsets is None else {_OFFSETS: self.offsets}
        return {**self.model.arrays(), **offsets, **blended, _CALIBRATION: np.array(self.calibration)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Floats], settings: TrainingSettings) -> Self:
        calibration, blended = Calibration(*arrays.pop(_CALIBRATION).tolist()), _taken(_BLEND, arrays)
        offsets, blend = arrays.pop(_OFFSETS, None), Blend.from_arrays(blended) if blended else None
        return cls(TextModel.from_arrays(arrays, settings), offsets, calibration, blend)


@dataclass(frozen=True)
class Categoriser:
    """With one label it needs no `chooser`. One that 0.2.0 trained has no `novelty`, and works as it did."""

    labels: list[str]
    chooser: Chooser | None
    novelty: NoveltyDetector | None
    limits: Limits

    @classmethod
    def fit(
        cls, examples: Examples, settings: TrainingSettings, progress: Progress = no_progress
    ) -> tuple[Self, Test]:
        if not len(examples.labelled.keys):
            raise NoTermsError
        count, size = len(examples.labels), len(examples.classes)
        rows: Ints = np.arange(size)
        chooser, folds, guesses = None, 0, _only_class(size)
        if count > 1:
            chooser, folds, rows, guesses = Chooser.fit(examples, settings, progress)
        progress("Finding what fits no category", 0, 0)
        novelty, known = _fit_novelty(examples, chooser)

        truth, tested = examples.classes[rows], ~np.isnan(known[rows])
        right, known = guesses.classes == truth, known[rows][tested]
        confidence = guesses.confidence[tested] * known
        if settings.min_confidence is None:
            limits = Limits(chooser.calibration.min_confidence) if chooser else Limits()
            limits = limits.fitted(confidence, right, count, novelty.known)
        else:
            limits = Limits(settings.min_confidence)
        covered = limits.admit(confidence, known)
        test = Test(folds, truth, guesses.classes, covered, right[tested][covered])
        if not chooser:  # its guesses cannot be wrong
            test = Test(folds, truth[:0], truth[:0], covered, right[:0])
        return cls(examples.labels, chooser, novelty, limits), test

    def predict(self, terms: TermCounts, embeddings: Floats | None) -> list[Prediction]:
        terms, size = used_terms(terms), terms.counts.shape[0]
        guesses, by_embedding = _only_class(size), np.zeros(size, bool)
        if self.chooser:
            guesses, by_embedding = self.chooser.guess(terms, embeddings)
        known, sure = np.ones(size), guesses.sure
        if self.novelty:
            # It rests on shared words too, so it would turn away the texts of another language.
            known = np.where(by_embedding, 1, self.novelty.probabilities(terms, embeddings))
            sure = np.where(by_embedding, sure, self.limits.admit(guesses.confidence * known, known))
            known = np.where(sure, known**self.novelty.evidence, known)
        return [
            Prediction(self.labels[best], float(confidence * on_topic), not admitted, float(1 - on_topic))
            for best, confidence, admitted, on_topic in zip(*guesses[:2], sure, known, strict=True)
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        novelty = {**self.novelty.arrays(), _LIMITS: np.array(self.limits)} if self.novelty else {}
        chooser = self.chooser.arrays() if self.chooser else {}
        save_arrays(folder, {**chooser, **_prefixed(_NOVELTY, novelty)})

    @classmethod
    def load(cls, folder: Path, files: Iterable[str], settings: TrainingSettings, labels: list[str]) -> Self:
        arrays = {name: map_array(folder, name) for name in (Path(file).stem for file in files)}
        arrays.pop(EXAMPLES, None)
        novelty = _taken(_NOVELTY, arrays)
        chooser = Chooser.from_arrays(arrays, settings) if len(labels) > 1 else None
        if chooser and not novelty:
            return cls(labels, chooser, None, Limits(chooser.calibration.min_confidence))
        return cls(labels, chooser, NoveltyDetector.from_arrays(novelty), Limits(*novelty[_LIMITS].tolist()))


def _fit_novelty(examples: Examples, chooser: Chooser | None) -> tuple[NoveltyDetector, Floats]:
    """Also each labelled text's probability when it was held out, or NaN if it was not."""
    classes, rejected = examples.classes, examples.rejected.reshape(-1, len(examples.labels))
    sample, others = balanced_sample(classes, SAMPLE), len(classes) + np.arange(len(rejected))
    guesses = _only_class(len(others)).classes
    if chooser and len(others):
        guesses = chooser.model.score(examples.terms.of(others)).best
    rows, known = np.r_[sample, others], np.full(len(classes), np.nan)
    terms = used_terms(examples.terms.of(rows))
    embeddings = None if examples.embeddings is None else examples.embeddings[rows]
    novelty, known[sample] = NoveltyDetector.fit(terms, classes[sample], guesses, rejected, embeddings)
    return novelty, known


def _only_class(size: int) -> Guesses:
    return Guesses(np.zeros(size, int), np.ones(size), np.ones(size, bool))


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def _taken(prefix: str, arrays: dict[str, Floats]) -> Arrays:
    """Out of `arrays`."""
    return {name.removeprefix(prefix): arrays.pop(name) for name in list(arrays) if name.startswith(prefix)}
