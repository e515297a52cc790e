"""The formulas of Qcluster (Kim and Chung, 2003) for clusters of scored points.

A covariance is a vector of variances or a full matrix, and every function takes either.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[np.floating]


@dataclass(frozen=True)
class Gaussian:
    """`mass` is the sum of the points' scores, and `scatter` their weighted sum of squared deviations."""

    mass: float
    centroid: Array
    scatter: Array

    @classmethod
    def of(cls, points: Array, scores: Array, *, full: bool = False) -> Self:
        centroid = scores @ points / scores.sum()
        deviations = points - centroid
        scatter = (deviations.T * scores) @ deviations if full else scores @ deviations**2
        return cls(float(scores.sum()), centroid, scatter)

    def __add__(self, other: "Gaussian") -> "Gaussian":
        """The cluster of both sets of points, without going back to them."""
        mass, gap = self.mass + other.mass, self.centroid - other.centroid
        spread = np.outer(gap, gap) if self.scatter.ndim == 2 else gap**2
        centroid = (self.mass * self.centroid + other.mass * other.centroid) / mass
        return Gaussian(mass, centroid, self.scatter + other.scatter + self.mass * other.mass / mass * spread)


@dataclass(frozen=True)
class Prior:
    """A covariance worth `strength` points, which gives a cluster of one point a shape."""

    covariance: Array
    strength: float


def weights(clusters: Sequence[Gaussian]) -> Array:
    masses = np.array([cluster.mass for cluster in clusters])
    return masses / masses.sum()


def degrees_of_freedom(clusters: Sequence[Gaussian], prior: Prior) -> float:
    return sum(cluster.mass - 1 for cluster in clusters) + prior.strength


def covariance(clusters: Sequence[Gaussian], prior: Prior) -> Array:
    """Of one cluster, or pooled over several."""
    scatter = sum((cluster.scatter for cluster in clusters), prior.strength * prior.covariance)
    return scatter / degrees_of_freedom(clusters, prior)


def whiten(points: Array, shape: Array) -> Array:
    """Coordinates in which Mahalanobis distance under the covariance `shape` is Euclidean."""
    if shape.ndim == 1:
        return points / np.sqrt(shape).astype(points.dtype)
    return np.linalg.solve(np.linalg.cholesky(shape), points.T).T


def mahalanobis(points: Array, centre: Array, shape: Array) -> Array:
    """Squared distances."""
    whitened = whiten(points - centre.astype(points.dtype), shape)
    return np.einsum("...i,...i->...", whitened, whitened)


def angular_distances(points: Array, centres: Array, shapes: Sequence[Array]) -> Array:
    """Squared Mahalanobis distances between directions, a row for each centre. They lie from 0 to 4.

    Between the points themselves, those that lie along a cluster's wide axes would be near it on any side.
    """
    if shapes and shapes[0].ndim == 2:
        precisions = np.linalg.inv(shapes)
        squares, pulled = (
            ((points @ precisions) * points).sum(axis=2),
            np.vecdot(precisions, centres[:, None]),
        )
    else:
        precisions = 1 / np.reshape(shapes, centres.shape).astype(points.dtype)
        squares, pulled = precisions @ np.square(points).T, precisions * centres
    lengths = np.sqrt(squares * np.vecdot(pulled, centres)[:, None])
    return 2 - 2 * (pulled @ points.T) / np.maximum(lengths, 1e-12)


def aggregate(squared: Array, masses: Array) -> Array:
    """The weighted harmonic mean of squared distances, one row a cluster: small near any cluster."""
    return masses.sum() / (masses @ (1 / np.maximum(squared, 1e-12)))


def likeliest(point: Array, clusters: Sequence[Gaussian], prior: Prior) -> int:
    """The Bayesian classifier, with the clusters' weights as priors and their pooled covariance."""
    centroids = np.array([cluster.centroid for cluster in clusters])
    squared = mahalanobis(centroids, point, covariance(clusters, prior))
    return int(np.argmax(np.log(weights(clusters)) - squared / 2))


def likeliest_left_out(
    points: Array, scores: Array, own: int, clusters: Sequence[Gaussian], prior: Prior
) -> NDArray[np.intp]:
    """`likeliest` for each member of the cluster `own`, with its centroid and weight taken without it."""
    shape, mass = covariance(clusters, prior), clusters[own].mass
    squared = np.array([mahalanobis(points, cluster.centroid, shape) for cluster in clusters])
    masses = np.array([np.full(len(points), cluster.mass) for cluster in clusters])
    # Leaving a point out moves the centroid straight away from it.
    squared[own] *= (mass / (mass - scores)) ** 2
    masses[own] -= scores
    return np.argmax(np.log(masses) - squared / 2, axis=0)


@lru_cache
def effective_radius(dimensions: int, alpha: float) -> float:
    """The squared distance that holds all but `alpha` of a cluster."""
    return float(special.chdtri(dimensions, alpha))


def hotelling(first: Gaussian, second: Gaussian, prior: Prior) -> float:
    """T², which is large when the two means differ."""
    distance = mahalanobis(first.centroid, second.centroid, covariance([first, second], prior))
    return float(first.mass * second.mass / (first.mass + second.mass) * distance)


@lru_cache(maxsize=10_000)
def hotelling_threshold(freedom: float, dimensions: int, alpha: float, *, full: bool) -> float:
    """The T² above which two means differ at level `alpha`.

    The exact distribution needs more degrees of freedom than dimensions, since it inverts a full
    covariance. Variances alone make T² a sum of one t² for each dimension, which is close to p·F(p, pν).
    """
    if full and freedom >= dimensions:
        rest = freedom - dimensions + 1
        return float(freedom * dimensions / rest * special.fdtri(dimensions, rest, 1 - alpha))
    return float(dimensions * special.fdtri(dimensions, dimensions * freedom, 1 - alpha))
