"""Large-margin nearest neighbours and two variants: the losses of a linear map L, and its learners.

A point's targets are classmates that should lie nearer to it, by a margin, than any point of another class.
One that does not keep that distance is an impostor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import pairwise_distances
from sklearn.utils import gen_batches

from searchapp.classifiers.base import Floats, Ints, Labels, Matrix, Transformer, balanced_sample

_BLOCK_ROWS = 256
# A step costs the square of this, and more points than this say little more about one small matrix.
_MAX_POINTS = 5000

Loss = tuple[float, Floats]
"""A value and its gradient."""

_Hinges = Callable[[Floats, Floats], tuple[float, Floats, Floats]]
"""Takes some points' radii (distances to targets, plus the margin), and distances to the other classes.

Gives the sum of the hinges, and how many active ones each of those two kinds of distance is part of.
"""


@dataclass(frozen=True)
class Neighbourhoods:
    """Row i of `targets` lists point i's targets. In a class too small to fill it, i itself stands in."""

    points: Floats
    classes: Ints
    targets: Ints

    @classmethod
    def nearest(cls, points: Floats, classes: Ints, count: int, metric: str = "euclidean") -> Self:
        targets = np.repeat(np.arange(len(points))[:, None], count, axis=1)
        for value in np.unique(classes):
            members = np.flatnonzero(classes == value)
            distances = pairwise_distances(points[members], metric=metric)
            np.fill_diagonal(distances, np.inf)
            available = min(count, len(members) - 1)
            targets[members, :available] = members[distances.argsort(axis=1, kind="stable")[:, :available]]
        return cls(points, classes, targets)


def lmnn_loss(mapping: Floats, data: Neighbourhoods, push: float = 0.5) -> Loss:
    """(1 - push) Σ d_ij + push Σ [1 + d_ij - d_il]+ over targets j and every l of another class."""
    mapped = data.points @ mapping.T
    loss, slopes = _margin_loss(mapped, np.square(mapped).sum(axis=1), data, _every_impostor, push, margin=1)
    return loss, slopes.T @ data.points


def pflmnn_loss(mapping: Floats, data: Neighbourhoods) -> Loss:
    """Σ [1 + d_ij - d_il]+ over targets j, where l is the nearest point of another class under the map."""
    mapped = data.points @ mapping.T
    loss, slopes = _margin_loss(mapped, np.square(mapped).sum(axis=1), data, _nearest_impostor, 1, margin=1)
    return loss, slopes.T @ data.points


def cosine_lmnn_loss(mapping: Floats, data: Neighbourhoods, push: float = 0.5, margin: float = 0.1) -> Loss:
    """LMNN's loss with 1 - cosine as the distance, which is half the squared distance of unit vectors."""
    mapped = data.points @ mapping.T
    lengths = np.linalg.norm(mapped, axis=1, keepdims=True)
    lengths[lengths == 0] = np.inf  # a zero vector is similar to nothing, and has no gradient
    units = mapped / lengths
    loss, slopes = _margin_loss(units, np.ones_like(units[:, 0]), data, _every_impostor, push, 2 * margin)
    slopes = (slopes - units * (slopes * units).sum(axis=1, keepdims=True)) / lengths
    return loss / 2, slopes.T @ data.points / 2


def _margin_loss(
    mapped: Floats, squares: Floats, data: Neighbourhoods, hinges: _Hinges, push: float, margin: float
) -> Loss:
    """The loss, with its gradient by the mapped points. Only a block of rows of distances is ever held."""
    loss, slopes = 0.0, np.zeros_like(mapped)
    for block in gen_batches(len(mapped), _BLOCK_ROWS):
        points, targets = mapped[block], data.targets[block]
        rows = np.arange(len(points))[:, None]
        real = targets != rows + block.start
        distances = (-2 * points) @ mapped.T
        distances += squares
        distances += squares[block, None]
        to_targets = distances[rows, targets]
        # Finite, so that it can be multiplied by zero.
        distances[data.classes[block, None] == data.classes] = np.finfo(distances.dtype).max
        violation, by_target, by_impostor = hinges(np.where(real, to_targets + margin, -1), distances)
        loss += (1 - push) * float(to_targets[real].sum()) + push * violation

        # Locally the loss is Σ w_ij |z_i - z_j|².
        weights = by_impostor * -push
        weights[rows, targets] = (1 - push + push * by_target) * real
        slopes[block] += weights.sum(axis=1)[:, None] * points - weights @ mapped
        slopes += weights.sum(axis=0)[:, None] * mapped - weights.T @ points
    return loss, 2 * slopes


def _every_impostor(radii: Floats, distances: Floats) -> tuple[float, Floats, Floats]:
    by_target, counts = np.zeros_like(radii), np.zeros(distances.shape, np.uint8)
    for target, radius in enumerate(radii.T):
        active = distances < radius[:, None]
        by_target[:, target] = active.sum(axis=1, dtype=np.int32)
        counts += active
    by_impostor = counts.astype(distances.dtype)
    violations = (by_target * radii).sum(axis=1) - np.vecdot(by_impostor, distances)
    return float(violations.sum(dtype=float)), by_target, by_impostor


def _nearest_impostor(radii: Floats, distances: Floats) -> tuple[float, Floats, Floats]:
    rows, nearest = np.arange(len(distances)), distances.argmin(axis=1)
    violations = np.maximum(radii - distances[rows, nearest, None], 0)
    by_target, by_impostor = np.sign(violations), np.zeros_like(distances)
    by_impostor[rows, nearest] = by_target.sum(axis=1)
    return float(violations.sum(dtype=float)), by_target, by_impostor


@dataclass(eq=False)
class LMNN(Transformer):
    """L-BFGS from the identity. `components_` is L, and `loss_` what remains after `n_iter_` steps."""

    _loss = staticmethod(lmnn_loss)
    _target_metric = "euclidean"

    targets: int = 3
    max_iter: int = 100

    def fit(self, X: Matrix, y: Labels) -> Self:
        points, classes = self._training_data(X, y)
        sample = balanced_sample(classes, _MAX_POINTS)
        data = Neighbourhoods.nearest(points[sample], classes[sample], self.targets, self._target_metric)
        identity = np.eye(points.shape[1])

        def objective(flat: Floats) -> Loss:
            loss, gradient = self._loss(flat.reshape(identity.shape).astype(points.dtype), data)
            return loss, gradient.ravel().astype(float)

        limits = {"maxiter": self.max_iter, "maxfun": 2 * self.max_iter}
        result = minimize(objective, identity.ravel(), jac=True, method="L-BFGS-B", options=limits)
        self.components_ = result.x.reshape(identity.shape).astype(points.dtype)
        self.loss_, self.n_iter_ = float(result.fun), max(result.nit, 1)
        return self

    def transform(self, X: Matrix) -> Floats:
        return self._rows(X) @ self.components_.T


class PFLMNN(LMNN):
    """Parameter-free LMNN: nothing attracts the targets, and only the nearest impostor is repelled."""

    _loss = staticmethod(pflmnn_loss)  # type: ignore[assignment]


class CosineLMNN(LMNN):
    """CS-LMNN. Compare the mapped points by their cosine."""

    _loss = staticmethod(cosine_lmnn_loss)
    _target_metric = "cosine"
