"""Pretrained vectors as further evidence. They carry what labels in one language teach to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from searchapp.classifiers.base import Floats, Ints, even_sample
from searchapp.classifiers.calibration import Calibration, Evidence, Judgement, misfit
from searchapp.classifiers.pipeline import HeldOut

_PENALTY = 1
_EXAMPLES = 4000
_NEAREST = 3
# Texts on other subjects have about 0.4 of the usual cosine, and translations 0.8. This puts
# the bar for a strange text, half the usual familiarity, between the two.
_FAMILIARITY_POWER = 1.5
_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8, 0)  # the first stands if nothing can be tested


@dataclass(frozen=True)
class MeaningModel:
    """Ridge regression on centred vectors. A text is as familiar as its nearest `examples` are near."""

    centre: Floats
    weights: Floats
    examples: Floats

    @classmethod
    def fit(cls, vectors: Floats, classes: Ints, class_count: int) -> Self:
        """A row of zeros is a text without a vector, and teaches nothing."""
        known = vectors.any(axis=1)
        vectors, classes = vectors[known], classes[known]
        if len(np.unique(classes)) < 2:
            size = vectors.shape[1]
            return cls(np.zeros(size), np.zeros((size, class_count)), np.zeros((1, size)))
        balance = compute_sample_weight("balanced", classes)
        centre = np.average(vectors, axis=0, weights=balance).astype(np.float32)
        targets = np.eye(class_count, dtype=np.float32)[classes] - 1 / class_count
        ridge = Ridge(_PENALTY, fit_intercept=False).fit(normalize(vectors - centre), targets, balance)
        return cls(centre, ridge.coef_.T, vectors[even_sample(classes, _EXAMPLES)])

    def evidence(self, vectors: Floats) -> Evidence:
        scores = normalize(vectors - self.centre) @ self.weights * vectors.any(axis=1, keepdims=True)
        nearest = np.sort(vectors @ self.examples.T, axis=1)[:, -_NEAREST:].mean(axis=1)
        return Evidence(scores, np.clip(nearest, 0, 1) ** _FAMILIARITY_POWER)


@dataclass(frozen=True)
class Blend:
    """Judges a text by words and meaning `together`, or by meaning `alone` if its words are strange.

    `mix` has the weights of the two kinds of score, chosen by cross-validation.
    """

    model: MeaningModel
    mix: Floats
    together: Calibration
    alone: Calibration

    @classmethod
    def fit(
        cls, vectors: Floats, classes: Ints, words: HeldOut, needed: float | None
    ) -> tuple[Self, Evidence]:
        """Also gives the meaning's evidence on the texts of `words`, held out in the same folds."""
        count, meaning = int(classes.max()) + 1, _cross_validated(vectors, classes, words)
        known = np.flatnonzero(vectors[words.rows].any(axis=1))
        by_words, by_meaning, truth = words.evidence.of(known), meaning.of(known), classes[words.rows][known]
        spreads = [
            float(scores.std()) if len(truth) else 0 for scores in (by_words.logits, by_meaning.scores)
        ]
        scale = spreads[0] / spreads[1] if all(spreads) else 1
        mixes = [np.array([1 - share, share * scale]) for share in _SHARES]
        mix = min(mixes, key=lambda mix: misfit(_mixed(by_words, by_meaning, mix), truth))
        together = Calibration.fit(_mixed(by_words, by_meaning, mix), truth, needed)
        alone = Calibration.fit(by_meaning, truth, needed)
        return cls(MeaningModel.fit(vectors, classes, count), mix, together, alone), meaning

    def judge(self, words: Evidence, meaning: Evidence, by_words: Calibration) -> Judgement:
        """A text that the meaning says nothing about is left to the words."""
        has_meaning, has_words = meaning.scores.any(axis=1), words.familiarity > by_words.strange
        choices = (
            by_words.judge(words),
            self.alone.judge(meaning),
            self.together.judge(_mixed(words, meaning, self.mix)),
        )
        chosen = has_meaning * (1 + has_words)
        return Judgement(*(np.choose(chosen, parts) for parts in zip(*choices, strict=True)))

    def arrays(self) -> dict[str, Floats]:
        own = {"mix": self.mix, "together": np.array(self.together), "alone": np.array(self.alone)}
        return vars(self.model) | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        model = MeaningModel(arrays["centre"], arrays["weights"], arrays["examples"])
        return cls(model, arrays["mix"], *(Calibration(*arrays[n].tolist()) for n in ("together", "alone")))


def _mixed(words: Evidence, meaning: Evidence, mix: Floats) -> Evidence:
    return Evidence(mix[0] * words.logits + mix[1] * meaning.scores, meaning.familiarity)


def _cross_validated(vectors: Floats, classes: Ints, words: HeldOut) -> Evidence:
    scores, familiarity = np.zeros_like(words.evidence.scores), np.zeros(len(words.rows))
    for fold in np.unique(words.assigned[words.rows]):
        training, testing = words.assigned != fold, words.assigned[words.rows] == fold
        model = MeaningModel.fit(vectors[training], classes[training], scores.shape[1])
        scores[testing], familiarity[testing] = model.evidence(vectors[words.rows[testing]])
    return Evidence(scores, familiarity)
