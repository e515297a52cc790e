"""Tell the texts of known classes from the rest, given labelled texts and a sample of unlabelled ones.

A kernel ridge regression of each class against all other texts, the unlabelled too, says how densely a text's
surroundings are labelled. Averaging that over neighbours lets a subject that has no labels sink as a whole.
Labelled texts that were held out then show what scores the known classes get.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from searchapp.classifiers.base import Bools, Floats, Ints, assign_folds
from searchapp.classifiers.features import pair_discount
from searchapp.scoring.arrays import locate, with_values
from searchapp.text.terms import Keys, TermCounts

SAMPLE = 2500
"""How many labelled texts it takes, and how many unlabelled. Fitting grows with the cube of their sum."""

# These were chosen by withholding classes, as docs/results.md describes.
_PENALTY = 5
_NEIGHBOURS = 20
_NEIGHBOURS_SHARE = 0.7
_TERMS = 200  # of each text
_UNSHARED_WEIGHT = 0.1
_FOLDS = 10
_TWIN = 0.95  # the cosine above which two texts are one
_ALIEN = 1e-9  # the probability for a text that shares no term with the sample
_REJECTED = -0.5  # the target of the regression, where a label is 1
_BLOCK_ROWS = 500
# Normal priors on a curve's log slope and midpoint, in the spreads of labelled texts' scores.
_PRIOR = (np.log(2.5), -1.5)
_PRIOR_SPREAD = (0.25, 0.5)
_RATE_SPREAD = 1
_RATE_MARGIN = 1.5
_SUPPOSED_SPREAD = 0.6
_REACH = 5  # unlabelled texts, times the square of the number of labels
_EDGE_LOGIT = 2.2  # from even odds down to one in ten


def _vectors(terms: TermCounts, df: Ints, size: int) -> sparse.csr_array:
    """TF-IDF. Of the terms that other texts have too, only the weightiest stay, for speed.

    The others count little towards a vector's length, or a text with many rare terms would be like no other.
    """
    counts = terms.counts
    weights = (1 + np.log((size + 1) / (df + 1))) * pair_discount(terms.keys)
    values, shared = (1 + np.log(counts.data)) * weights[counts.indices], df[counts.indices] > 1
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        own, common = values[start:end], shared[start:end]
        if np.count_nonzero(common) > _TERMS:
            own[common & (own < np.partition(own[common], -_TERMS)[-_TERMS])] = 0
        own /= np.sqrt(np.square(own) @ np.where(common, 1, _UNSHARED_WEIGHT)) or 1
    vectors = with_values(counts, values.astype(np.float32)).copy()
    vectors.eliminate_zeros()
    return vectors


def _completed(embeddings: Floats, similarity: Floats, others: Floats) -> Floats:
    """A text without an embedding borrows one from the `others` that share its words."""
    return np.where(embeddings.any(axis=1, keepdims=True), embeddings, normalize(similarity @ others))


def _closeness(embeddings: Floats, sample: Floats) -> Floats:
    """The squared cosine, where it is positive. What all the `sample` shares tells no subjects apart."""
    centre = sample.mean(axis=0)
    return np.maximum(normalize(embeddings - centre) @ normalize(sample - centre).T, 0) ** 2


def _neighbours(similarity: Floats, unlabelled: int) -> sparse.csr_array:
    """The share of each row's nearest columns in its score. Labelled ones alone would add only noise."""
    size = similarity.shape[1]
    count, share = min(_NEIGHBOURS, size // 10 + 1), _NEIGHBOURS_SHARE * min(2 * unlabelled / size, 1)
    nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
    weights = np.take_along_axis(similarity, nearest, axis=1)
    weights *= share / np.maximum(weights.sum(axis=1, keepdims=True), 1e-6)
    starts = count * np.arange(len(similarity) + 1)
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=similarity.shape)


def _averaged(own: Floats, neighbours: sparse.csr_array, theirs: Floats) -> Floats:
    return (own.T * (1 - neighbours.sum(axis=1))).T + neighbours @ theirs


def _pooled(densities: Floats) -> Floats:
    """The sum speaks for a text that lies between known classes."""
    return densities.max(axis=1) + densities.sum(axis=1) / 5


def _penalties(classes: Ints, guesses: Ints) -> Floats:
    """A large class with few labels would be drowned by its own unlabelled texts, so those count for less."""
    sizes = np.bincount(classes)
    per_label = (np.bincount(guesses, minlength=len(sizes)) + 1) / sizes
    crowding = np.maximum(per_label / np.median(per_label), 1)
    return _PENALTY * np.concatenate([np.ones(len(classes)), crowding[guesses]])


def _usual(densities: Floats, targets: Floats) -> Floats:
    """Among each class's labelled texts. It is low for a large class with few labels."""
    labelled = targets > 0
    sizes = labelled.sum(axis=0)
    totals = (densities * labelled).sum(axis=0) * sizes / np.maximum(sizes - 1, 1)  # each lacks its own label
    return np.maximum((totals + 2 * totals.sum() / max(sizes.sum(), 1)) / (sizes + 2), 1e-3)


class _Scores(NamedTuple):
    """A row for each text of the sample.

    `densities` are from the regression without that text. `pooled` is one number from those, once they are
    averaged over its neighbours, and `final` is that averaged again. `nearest` is its densest class.
    """

    coefficients: Floats
    densities: Floats
    pooled: Floats
    final: Floats
    nearest: Ints

    @classmethod
    def of(cls, inverse: Floats, neighbours: sparse.csr_array, targets: Floats) -> Self:
        coefficients = inverse @ sparse.csc_array(targets)
        densities = targets - coefficients / inverse.diagonal()[:, None]
        usual = _usual(densities, targets)
        densities /= usual
        averaged = _averaged(densities, neighbours, densities)
        pooled = _pooled(averaged)
        final = _averaged(pooled, neighbours, pooled)
        return cls(coefficients / usual, densities, pooled, final, averaged.argmax(axis=1))


class Curve(NamedTuple):
    """The probability that a text is of a known class, as a logistic function of its score."""

    slope: float
    midpoint: float

    @classmethod
    def fit(cls, scores: Floats, labelled: Bools, nearest: Ints) -> Self:
        """A class's texts are labelled at one rate, whatever their score (after Elkan and Noto, 2008).

        So where fewer are labelled than the rate of their `nearest` class, the rest are of no known class.
        """
        known, signs = scores[labelled], np.where(labelled, 1, -1)
        centre = known.mean() if len(known) else 1
        # A few labelled texts are often more alike than their class is, so three that differ are supposed.
        spread = np.sqrt(np.square([*(known - centre), *[_SUPPOSED_SPREAD * centre] * 3]).mean()) or 1
        scores, classes = (scores - centre) / spread, nearest.max(initial=0) + 1

        def loss(parameters: Floats) -> tuple[float, Floats]:
            (log_slope, midpoint), rates = parameters[:2], parameters[2:]
            logits = np.exp(log_slope) * (scores - midpoint)
            margins = signs * (rates[nearest] + log_expit(logits))
            by_rate = -signs * expit(-margins)
            by_logit = by_rate * expit(-logits)
            gradient = [by_logit @ logits, -np.exp(log_slope) * by_logit.sum()]
            gradient += np.bincount(nearest, by_rate, classes).tolist()
            surprise = np.concatenate([parameters[:2] - _PRIOR, rates - rates.mean()]) / spreads
            return surprise @ surprise / 2 - log_expit(margins).sum(), gradient + surprise / spreads

        spreads = np.array([*_PRIOR_SPREAD, *[_RATE_SPREAD] * classes])
        # A search labels all the heart of a class, but it does not follow that the class has nothing else.
        most = max(np.log((len(known) + 1) / (len(scores) - len(known) + 1)) + _RATE_MARGIN, 0)
        bounds = [(-2, 3), (-8, 8), *[(-15, most)] * classes]
        log_slope, midpoint, *_ = minimize(loss, [*_PRIOR, *[0] * classes], jac=True, bounds=bounds).x
        return cls(float(np.exp(log_slope) / spread), float(centre + midpoint * spread))

    def confined(self, unlabelled: Floats, labels: int) -> Self:
        """One that keeps to the surroundings of a handful of `labels`.

        So few may have nothing in common, and then they look like a sample of the whole collection.
        """
        reach = _REACH * labels**2
        if self(unlabelled).sum() <= reach:
            return self
        half, edge = np.sort(unlabelled)[[-reach // 2, -reach - 1]].tolist()
        return type(self)(_EDGE_LOGIT / max(half - edge, 1e-9), half + 1e-9)

    def __call__(self, scores: Floats) -> Floats:
        return expit(self.slope * (scores - self.midpoint))


@dataclass(frozen=True)
class NoveltyDetector:
    """`vectors` has a row for each of `keys` and a column for each text of the sample.

    The next three are from `_Scores`. `known` has the probabilities of the last texts, the unlabelled.
    With the sample's `embeddings`, texts are similar by those as well as by their words.
    """

    keys: Keys
    df: Ints
    vectors: sparse.csr_array
    coefficients: Floats
    densities: Floats
    pooled: Floats
    known: Floats
    curve: Curve
    embeddings: Floats | None = None

    @classmethod
    def fit(
        cls, terms: TermCounts, classes: Ints, guesses: Ints, rejected: Bools, embeddings: Floats | None
    ) -> tuple[Self, Floats]:
        """The texts with `classes` come first. The others have `guesses`, and perhaps `rejected` classes.

        Also gives each labelled text's probability when it was held out, or NaN if alone in its class.
        """
        size, labelled = terms.counts.shape[0], len(classes)
        df = np.bincount(terms.counts.indices, minlength=len(terms.keys))
        vectors = _vectors(terms, df, size)
        similarity = (vectors @ vectors.T).toarray()
        np.fill_diagonal(similarity, 1)
        if embeddings is not None:
            embeddings = _completed(embeddings, similarity, embeddings)
            similarity += _closeness(embeddings, embeddings)
        similarity[np.diag_indices(size)] += _penalties(classes, guesses)
        inverse = linalg.inv(similarity)
        np.fill_diagonal(similarity, 0)
        neighbours = _neighbours(similarity, len(rejected))
        # One answer weighs the same however many classes it rules out, or it would drown their labels.
        ruled_out = _REJECTED * rejected / np.maximum(rejected.sum(axis=1, keepdims=True), 1)
        targets = np.vstack([np.eye(rejected.shape[1])[classes], ruled_out]).astype(np.float32)

        # A label would come back to its own text through the neighbours, so that text is scored without it.
        fitted, folds = _Scores.of(inverse, neighbours, targets), assign_folds(classes, _FOLDS)
        scores, nearest = fitted.final, fitted.nearest
        scores[:labelled] = np.nan
        for fold in np.unique(folds[folds >= 0]):
            rows, hidden = np.flatnonzero(folds == fold), targets.copy()
            hidden[rows] = 0
            without = _Scores.of(inverse, neighbours, hidden)
            scores[rows], nearest[rows] = without.final[rows], without.nearest[rows]
        tested = np.flatnonzero(~np.isnan(scores))
        curve = Curve.fit(scores[tested], tested < labelled, nearest[tested])
        curve = curve.confined(scores[labelled:], labelled)
        arrays = vectors.T.tocsr(), fitted.coefficients, fitted.densities, fitted.pooled
        held_out, known = np.split(curve(scores), [labelled])
        return cls(terms.keys, df, *arrays, known, curve, embeddings), held_out

    @property
    def evidence(self) -> float:
        """From 0 to 1. With no unlabelled texts its probabilities rank well, but their level is a guess."""
        return len(self.known) / (len(self.known) + _NEIGHBOURS)

    def probabilities(self, terms: TermCounts, embeddings: Floats | None) -> Floats:
        """That each text is of a known class."""
        places, found = locate(self.keys, terms.keys)
        df = np.ones(len(terms.keys), int)  # as if the text had been in the sample
        df[found] += self.df[places]
        vectors = TermCounts(terms.keys, _vectors(terms, df, len(self.pooled))).over(self.keys)
        known = np.empty(vectors.shape[0])
        for block in gen_batches(len(known), _BLOCK_ROWS):
            similarity = by_words = (vectors[block] @ self.vectors).toarray()
            if embeddings is not None and self.embeddings is not None:
                own = _completed(embeddings[block], by_words, self.embeddings)
                similarity = by_words + _closeness(own, self.embeddings)
            known[block] = self._probabilities(similarity, by_words)
        return known

    def _probabilities(self, similarity: Floats, by_words: Floats) -> Floats:
        neighbours = _neighbours(similarity, len(self.known))
        pooled = _pooled(_averaged(similarity @ self.coefficients, neighbours, self.densities))
        known = np.where(by_words.any(axis=1), self.curve(_averaged(pooled, neighbours, self.pooled)), _ALIEN)
        # A text of the sample must not be judged by itself.
        nearest = by_words.argmax(axis=1) - (len(self.pooled) - len(self.known))
        twins = (nearest >= 0) & (by_words.max(axis=1) > _TWIN)
        known[twins] = self.known[nearest[twins]]
        return known

    def arrays(self) -> dict[str, Any]:
        parts = {name: getattr(self.vectors, name) for name in ("data", "indices", "indptr")}
        others = {
            name: value for name, value in vars(self).items() if name != "vectors" and value is not None
        }
        return parts | {name: np.asarray(value) for name, value in others.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        shape = len(arrays["keys"]), len(arrays["pooled"])
        vectors = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=shape)
        made = {**arrays, "vectors": vectors, "curve": Curve(*arrays["curve"].tolist())}
        return cls(**{field.name: made[field.name] for field in fields(cls) if field.name in made})
