"""Blend the words' scores with a model of embeddings, which carries labels from one language to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from searchapp.classifiers import calibration
from searchapp.classifiers.base import Floats, Ints, balanced_sample
from searchapp.classifiers.calibration import Calibration, ClassScores, Guesses

_PENALTY = 1
_EXAMPLES = 4000
_NEAREST = 3
# Texts on other subjects have about 0.4 of the usual cosine, and translations 0.8. This puts
# `min_familiarity`, which is half the usual familiarity, between the two.
_FAMILIARITY_POWER = 1.5
_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8, 0)  # the first stands if nothing can be tested


@dataclass(frozen=True)
class EmbeddingRidge:
    """Ridge regression on centred embeddings. Familiarity is by cosine to the nearest `examples`."""

    centre: Floats
    weights: Floats
    examples: Floats

    @classmethod
    def fit(cls, embeddings: Floats, classes: Ints, class_count: int) -> Self:
        """A row of zeros is a text without an embedding, and teaches nothing."""
        known = embeddings.any(axis=1)
        embeddings, classes = embeddings[known], classes[known]
        if len(np.unique(classes)) < 2:
            size = embeddings.shape[1]
            return cls(np.zeros(size), np.zeros((size, class_count)), np.zeros((1, size)))
        balance = compute_sample_weight("balanced", classes)
        centre = np.average(embeddings, axis=0, weights=balance).astype(np.float32)
        targets = np.eye(class_count, dtype=np.float32)[classes] - 1 / class_count
        ridge = Ridge(_PENALTY, fit_intercept=False).fit(normalize(embeddings - centre), targets, balance)
        return cls(centre, ridge.coef_.T, embeddings[balanced_sample(classes, _EXAMPLES)])

    def score(self, embeddings: Floats) -> ClassScores:
        values = normalize(embeddings - self.centre) @ self.weights * embeddings.any(axis=1, keepdims=True)
        nearest = np.sort(embeddings @ self.examples.T, axis=1)[:, -_NEAREST:].mean(axis=1)
        return ClassScores(values, np.clip(nearest, 0, 1) ** _FAMILIARITY_POWER)


@dataclass(frozen=True)
class Blend:
    """Guesses by words and embedding `together`, or by the embedding `alone` if the words are unfamiliar.

    `mix` has the weights of the two kinds of score, chosen by cross-validation.
    """

    ridge: EmbeddingRidge
    mix: Floats
    together: Calibration
    alone: Calibration

    @classmethod
    def fit(
        cls, embeddings: Floats, classes: Ints, by_words: ClassScores, min_confidence: float | None
    ) -> tuple[Self, ClassScores]:
        """`by_words` are cross-validated scores. Also gives the embeddings' own, from the same folds."""
        count = by_words.values.shape[1]

        def score(training: Ints, testing: Ints) -> ClassScores:
            ridge = EmbeddingRidge.fit(embeddings[training], classes[training], count)
            return ridge.score(embeddings[testing])

        rows, held_out, _ = calibration.cross_validate(classes, score)
        known = np.flatnonzero(embeddings[rows].any(axis=1))
        by_words, by_embedding, truth = by_words.of(known), held_out.of(known), classes[rows][known]
        spreads = [float(each.std()) if len(truth) else 0 for each in (by_words.logits, by_embedding.values)]
        scale = spreads[0] / spreads[1] if all(spreads) else 1
        mixes = [np.array([1 - share, share * scale]) for share in _SHARES]
        losses = [calibration.fit_temperature(_mixed(by_words, by_embedding, mix), truth)[1] for mix in mixes]
        mix = mixes[losses.index(min(losses))]
        together = Calibration.fit(_mixed(by_words, by_embedding, mix), truth, min_confidence)
        alone = Calibration.fit(by_embedding, truth, min_confidence)
        return cls(EmbeddingRidge.fit(embeddings, classes, count), mix, together, alone), held_out

    def guess(self, by_words: ClassScores, by_embedding: ClassScores, words_alone: Calibration) -> Guesses:
        """A text that its embedding says nothing about is left to the words."""
        choices = (
            words_alone.guess(by_words),
            self.alone.guess(by_embedding),
            self.together.guess(_mixed(by_words, by_embedding, self.mix)),
        )
        chosen = by_embedding.values.any(axis=1) * (1 + (by_words.familiarity > words_alone.min_familiarity))
        return Guesses(*(np.choose(chosen, parts) for parts in zip(*choices, strict=True)))

    def arrays(self) -> dict[str, Floats]:
        own = {"mix": self.mix, "together": np.array(self.together), "alone": np.array(self.alone)}
        return vars(self.ridge) | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        ridge = EmbeddingRidge(arrays["centre"], arrays["weights"], arrays["examples"])
        return cls(ridge, arrays["mix"], *(Calibration(*arrays[n].tolist()) for n in ("together", "alone")))


def _mixed(by_words: ClassScores, by_embedding: ClassScores, mix: Floats) -> ClassScores:
    return ClassScores(mix[0] * by_words.logits + mix[1] * by_embedding.values, by_embedding.familiarity)
