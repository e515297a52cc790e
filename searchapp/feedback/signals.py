"""The signals that rank a round, each with its weight and its reason.

To add one, write a function that fits a `Scorer`, and declare it with `@signal`. The ranker divides each
score by its deviation over the collection, so the weights compare.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.evidence import Training
from searchapp.feedback.slots import Ranking
from searchapp.scoring.arrays import Floats, unit
from searchapp.scoring.passages import Passages
from searchapp.scoring.weights import QUERY_WEIGHTS

QUERY_FINDS = 20  # with this many relevant documents, the queries keep half of their weight
SVM_MARKS = 50  # beyond this many marks, the SVM learns for itself where a subject ends
USUAL_YIELD = 0.3  # the share of relevant marks at which a subject counts as neither narrow nor broad


class Basis(Enum):
    """What a signal is fitted to. That decides how much it counts in a cluster's own ranking."""

    QUERIES = auto()
    MARKS = auto()
    CLUSTER = auto()  # one cluster's members, for that cluster's ranking alone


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
"""Given the `Training`, and any cluster that is its basis. None if it has nothing to say."""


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


def _fading_fast(training: Training) -> float:
    """A query counts as one find at most, since the finds' own embeddings say better what is wanted."""
    worth = training.evidence.embedding_worth
    return worth / (worth + len(training.relevant))


def _breadth(training: Training) -> float:
    """Above 1 while many marks are relevant, as for a broad subject. In a long review it nears 0."""
    marks = len(training.documents)
    return (len(training.relevant) + 1) / (marks + 5) / USUAL_YIELD / max(marks / SVM_MARKS, 1)


@signal(Basis.QUERIES, weight=0.55, factor=_fading)
def query(training: Training) -> Scorer:
    """BM25 of the queries, which are all there is to go on at first. Each counts alike, however long."""
    counts = training.in_columns(training.evidence.queries.counts).toarray()
    weights = unit(counts * training.idf(QUERY_WEIGHTS)).sum(axis=0)
    return Scorer(lambda passages: passages.bm25 @ weights, bm25=weights)


@signal(Basis.QUERIES, weight=0.55, factor=_fading_fast)
def query_embedding(training: Training) -> Scorer | None:
    """Likeness to the queries' embeddings, which finds the same thing said in other words."""
    if not (size := training.evidence.embedding_dims):
        return None
    vectors = training.features.vectors[training.queries]
    direction = np.pad(unit(vectors[:, -size:]).sum(axis=0), (vectors.shape[1] - size, 0))
    return Scorer(lambda passages: passages.vectors @ direction, direction=direction)


@signal(Basis.MARKS, weight=1.0)
def svm(training: Training) -> Scorer | None:
    """A linear SVM on the terms and the dense vectors. In a long review it ranks nearly alone."""
    return _by_svm(training, None) if len(training.relevant) else None


@signal(Basis.MARKS, weight=0.2, factor=_breadth)
def distance(training: Training) -> Scorer | None:
    """The aggregate distance to the clusters. It is small near any one, and not in the gaps between them."""
    if not training.evidence.clusters:
        return None
    masses = np.array([cluster.gaussian.mass for cluster in training.evidence.clusters], np.float32)
    return Scorer(
        lambda passages: -gaussians.aggregate(passages.distances, masses),
        direction=2 * masses @ training.centres / masses.sum(),
    )


@signal(Basis.MARKS, weight=0.2, factor=_breadth)
def rejections(training: Training) -> Scorer | None:
    """Unlikeness to the irrelevant documents, which mark where a broad subject ends."""
    if not len(training.irrelevant):
        return None
    shares = np.zeros(len(training.features), np.float32)
    shares[training.irrelevant] = -1 / len(training.irrelevant)
    weights = shares @ training.passages.tf_idf
    weights[-1] = 0
    return Scorer(_by_terms(training, weights), tf_idf=weights)


@signal(Basis.CLUSTER, weight=0.7)
def cluster_distance(training: Training, cluster: int) -> Scorer:
    """The distance to this cluster, which the larger ones would outweigh in the aggregate."""
    return Scorer(lambda passages: -passages.distances[cluster], direction=2 * training.centres[cluster])


@signal(Basis.CLUSTER, weight=0.7)
def cluster_svm(training: Training, cluster: int) -> Scorer:
    """An SVM of this cluster's members alone, whose words the session's SVM may hardly have seen."""
    return _by_svm(training, cluster)


def _by_terms(training: Training, weights: Floats) -> Callable[[Passages], Floats]:
    """A missing abstract counts as an average one, and not as one that shares no word with any other."""
    usual = training.usual_text @ weights
    return lambda passages: passages.tf_idf @ weights + usual * passages.missing


def _by_svm(training: Training, ranking: Ranking) -> Scorer:
    weights, direction = training.svms[ranking]
    by_terms = _by_terms(training, weights)
    return Scorer(
        lambda passages: by_terms(passages) * training.pivots(passages) + passages.vectors @ direction,
        tf_idf=weights,
        direction=direction,
    )
