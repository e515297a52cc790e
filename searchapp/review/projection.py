"""A flat picture of the dense space, in which clusters stand apart and keep their places.

Principal axes of the marked documents would swing round with every mark, and two of them cannot part ten
clusters. So each cluster is given a place on a ring, the collection's own principal axes are bent to carry
its members towards it, and they are then pulled part of the rest of the way. Other documents land near
the clusters that they resemble. The distance between two clusters means little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from searchapp.feedback.gaussians import Array

# Lengths are in radii of the ring.
_SPREAD = 0.16  # the collection's standard deviation before any bending
_PERSONAL_SPACE = 0.7
_STIFFNESS = 128.0  # about the weight of one member
# No linear map parts hundreds of members. The pull on them nears this, and is half of it at 100.
_PULL, _CROWD = 0.7, 100
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

ELLIPSE_DEVIATIONS = 2
_LEAST_RADIUS = 0.02


@dataclass(frozen=True)
class Ellipse:
    """`angle` turns the `major` radius from the x axis towards the y axis, in degrees."""

    x: float
    y: float
    major: float
    minor: float
    angle: float

    @classmethod
    def around(cls, points: Array, scores: Array) -> Self:
        """The centroid and covariance of scored points. A lone point gets a small circle."""
        x, y = centroid = scores @ points / scores.sum()
        deviations = points - centroid
        variances, axes = np.linalg.eigh((deviations.T * scores) @ deviations / scores.sum())
        minor, major = np.maximum(ELLIPSE_DEVIATIONS * np.sqrt(np.abs(variances)), _LEAST_RADIUS)
        angle = np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) % 180
        return cls(*(round(float(value), 4) for value in (x, y, major, minor, angle)))


def project(vectors: Array, groups: Sequence[Sequence[int]], collection_sample: Array) -> Array:
    """Points in the unit square. `groups` are the clusters' rows, oldest first."""
    origin = collection_sample.mean(axis=0, dtype=np.float64)
    principal = _principal_axes(collection_sample - origin)
    places = _places((vectors[[rows[0] for rows in groups]] - origin) @ principal)
    # Floored, because a collection of identical documents has no spread at all.
    standard = (vectors - origin) / np.sqrt(np.maximum(collection_sample.var(axis=0), 0.1 / len(origin)))
    members = [row for rows in groups for row in rows]
    targets = np.repeat(places, [len(rows) for rows in groups], axis=0)
    # Ridge regression of the members' places, shrunk towards the principal axes.
    known, axes = standard[members], _SPREAD * principal
    gram = known.T @ known + _STIFFNESS * np.eye(len(origin))
    points = standard @ (axes + np.linalg.solve(gram, known.T @ (targets - known @ axes)))
    points[members] += _PULL * len(members) / (len(members) + _CROWD) * (targets - points[members])
    # Outliers are drawn in, since scaling to fit them would move all the rest.
    return (1 + np.tanh(points)) / 2


def _principal_axes(deviations: Array) -> Array:
    """Two columns. An eigenvector's sign is arbitrary, so its largest entry is made positive."""
    axes = np.linalg.eigh(deviations.T @ deviations)[1][:, :-3:-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))


def _places(directions: Array) -> Array:
    """Each in turn takes the spot nearest its own direction that leaves room for those before it."""
    places, crowding = np.zeros((len(directions), 2)), np.zeros(len(_RING))
    for row, (x, y) in enumerate(directions):
        places[row] = _RING[np.argmax(np.cos(_ANGLES - np.arctan2(y, x)) - 10 * crowding)]
        crowding += np.exp(-((_RING - places[row]) ** 2).sum(axis=1) / _PERSONAL_SPACE**2)
    return places
