"""The signals that rank a round, each with its weight and its reason.

To add one, write a function that fits a `Scorer`, and declare it with `@signal`. The ranker divides each
score by its deviation over the collection, so the weights compare.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from searchapp.feedback import gaussians, linear_models
from searchapp.feedback.evidence import Passages, Training
from searchapp.feedback.slots import Ranking
from searchapp.scoring.arrays import Floats, unit
from searchapp.scoring.weights import EXPANSION_WEIGHTS, QUERY_WEIGHTS

QUERY_FINDS = 20  # with this many relevant documents, the queries keep half of their weight
REJECTIONS_ONLY = 0.3  # what is left of the SVM's weight while nothing is relevant
LEADERS = 10


class Basis(Enum):
    """What a signal is fitted to. That decides how much it counts in a cluster's own ranking."""

    QUERIES = auto()
    MARKS = auto()
    CLUSTER = auto()  # one cluster's members, for that cluster's ranking alone
    LEADERS = auto()  # a ranking's best candidates by the other signals


class Scorer(NamedTuple):
    """A fitted signal. `score` is exact, and higher is better.

    The rest is its linear part, by which candidates are found and hits explained: weights for the terms of
    `Passages`, and a direction in the dense space.
    """

    score: Callable[[Passages], gaussians.Array]
    bm25: Floats | float = 0
    tf_idf: Floats | float = 0
    direction: Floats | float = 0


Fit = Callable[..., Scorer | None]
"""Given the `Training`, and any cluster or leaders that are its basis. None if it has nothing to say."""


class Signal(NamedTuple):
    """`factor` changes the `weight` as the session goes on."""

    name: str
    reason: str
    basis: Basis
    weight: float
    factor: Callable[[Training], float]
    fit: Fit


SIGNALS: dict[str, Signal] = {}


def signal(
    basis: Basis, weight: float, factor: Callable[[Training], float] = lambda _: 1
) -> Callable[[Fit], Signal]:
    def declare(fit: Fit) -> Signal:
        SIGNALS[fit.__name__] = Signal(fit.__name__, fit.__doc__ or "", basis, weight, factor, fit)
        return SIGNALS[fit.__name__]

    return declare


def _fading(training: Training) -> float:
    return 1 / (1 + len(training.relevant) / QUERY_FINDS)


@signal(Basis.QUERIES, weight=0.46, factor=_fading)
def query(training: Training) -> Scorer:
    """BM25 of the queries, which are all there is to go on at first. Each counts alike, however long."""
    counts = training.in_columns(training.evidence.queries.counts).toarray()
    return _by_bm25(unit(counts * training.idf(QUERY_WEIGHTS)).sum(axis=0))


@signal(Basis.QUERIES, weight=0.45, factor=_fading)
def query_embedding(training: Training) -> Scorer | None:
    """Likeness to the queries' embeddings, which finds the same thing said in other words."""
    return _by_embedding(training, lambda embeddings: embeddings[training.queries].sum(axis=0))


@signal(Basis.MARKS, weight=0.25)
def distance(training: Training) -> Scorer | None:
    """The aggregate distance to the clusters. It is small near any one, and not in the gaps between them."""
    if not training.evidence.clusters:
        return None
    masses = np.array([cluster.gaussian.mass for cluster in training.evidence.clusters], np.float32)
    slopes = gaussians.slopes(training.centres, training.shapes)
    return Scorer(
        lambda passages: -gaussians.aggregate(passages.distances, masses),
        direction=masses @ slopes / masses.sum(),
    )


@signal(Basis.MARKS, weight=0.17)
def expansion(training: Training) -> Scorer:
    """BM25 of the terms that best describe the relevant documents. It needs only one of them."""
    weights = training.idf(EXPANSION_WEIGHTS)
    weights[:-1] *= training.evidence.vocabulary.frequency[training.columns] > 1  # or it finds nothing new
    rows, shares = training.relevant, np.zeros_like(training.grades)
    shares[rows] = training.grades[rows] / np.sqrt(training.features.lengths[rows] + 0.01)
    return _by_bm25(linear_models.expansion_weights(training.passages.bm25, shares, weights))


@signal(Basis.MARKS, weight=0.37, factor=lambda t: 1 + t.marks_factor if len(t.relevant) else REJECTIONS_ONLY)
def svm(training: Training) -> Scorer:
    """A linear SVM on the terms. It learns from rejections too, and leads once there are many marks."""
    return _by_svm(training, None)


@signal(Basis.MARKS, weight=0.1, factor=lambda training: max(training.marks_factor, 1))
def discriminant(training: Training) -> Scorer:
    """Ridge regression in the dense space, which carries the marks over to related words."""
    return _by_direction(_discriminant(training, training.features.vectors))


@signal(Basis.MARKS, weight=0.45)
def embedding_discriminant(training: Training) -> Scorer | None:
    """The same on the embeddings alone, which carries the marks over to other languages."""
    return _by_embedding(training, lambda embeddings: _discriminant(training, embeddings))


@signal(Basis.CLUSTER, weight=0.5)
def cluster_distance(training: Training, cluster: int) -> Scorer:
    """The distance to this cluster, which the larger ones would outweigh in the aggregate."""
    slope = gaussians.slopes(training.centres, training.shapes)[cluster]
    return Scorer(lambda passages: -passages.distances[cluster], direction=slope)


@signal(Basis.CLUSTER, weight=0.45)
def cluster_svm(training: Training, cluster: int) -> Scorer:
    """An SVM of this cluster's members alone, whose words the session's SVM may hardly have seen."""
    return _by_svm(training, cluster)


@signal(Basis.LEADERS, weight=0.08)
def pseudo_feedback(training: Training, leaders: Floats) -> Scorer | None:
    """Likeness to the best candidates, which are mostly relevant although nobody has said so yet."""
    # In a small collection ten leaders would be most of it, wanted or not.
    count = min(LEADERS, training.evidence.vocabulary.size // 50)
    return _by_direction(leaders[:count].mean(axis=0)) if count else None


def _by_bm25(weights: Floats) -> Scorer:
    return Scorer(lambda passages: passages.bm25 @ weights, bm25=weights)


def _by_svm(training: Training, ranking: Ranking) -> Scorer:
    weights = training.svms[ranking]
    return Scorer(lambda passages: passages.tf_idf @ weights * passages.norms**training.pivot, tf_idf=weights)


def _by_direction(direction: Floats) -> Scorer:
    return Scorer(lambda passages: passages.vectors @ direction, direction=direction)


def _by_embedding(training: Training, direction_of: Callable[[Floats], Floats]) -> Scorer | None:
    if not (size := training.evidence.embedding_dims):
        return None
    vectors = training.features.vectors
    return _by_direction(np.pad(direction_of(unit(vectors[:, -size:])), (vectors.shape[1] - size, 0)))


def _discriminant(training: Training, vectors: Floats) -> Floats:
    return linear_models.discriminant(vectors[training.documents], training.grades[training.documents] > 0)
