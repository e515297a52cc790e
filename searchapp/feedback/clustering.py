"""Adaptive clustering: relevant documents arrive one by one, and clusters start, grow, merge and split."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, permutations
from typing import NamedTuple, Self

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.gaussians import Array, Gaussian, Prior
from searchapp.records import Origin
from searchapp.scoring.arrays import Floats, unit

# A cluster is expected to have this share of the collection's variance, a belief worth this many points.
PRIOR_SPREAD = 0.45
PRIOR_STRENGTH = 50.0
# With enough members, T² tells any two clusters apart. Above this cosine they are one subtopic all the same.
SAME_SUBTOPIC = 0.5
# A group with less than this share of the points is a stray, which needs only a faint likeness to merge.
SMALLEST_SHARE = 0.05
STRAY_FIND, STRAY_EXAMPLE = 0.1, 0.2
# Regrouping reads every point, so it waits until there are this many times as many as last time.
REGROUPING_GROWTH = 1.05
_TWO_MEANS_STEPS = 4


def collection_prior(sample: Array, *, full: bool = False) -> Prior:
    """A sphere: the collection's own variances would lift the weakest axes, which are mostly noise."""
    spread = float(sample.var(axis=0).sum()) if len(sample) else 0
    # Floored, because a collection of identical documents has no spread at all.
    variances = np.full(sample.shape[1], PRIOR_SPREAD * max(spread, 0.1) / sample.shape[1])
    return Prior(np.diag(variances) if full else variances, PRIOR_STRENGTH)


class Point(NamedTuple):
    vector: Array
    score: float
    origin: Origin = Origin.CHOSEN


Points = Mapping[int, Point]


@dataclass(frozen=True, eq=False)
class Group:
    """A cluster and its members: its founder, and then the others in order of arrival.

    A group with a `pin` keeps its members, and takes in only groups that have none and are no larger.
    """

    gaussian: Gaussian
    members: tuple[int, ...]
    pin: int | None = None


@dataclass(frozen=True)
class Clustering:
    """An immutable state. Members are named by integers that rise in order of arrival.

    Directions are taken from the collection's `centre`, which leaves out what all documents share.
    """

    prior: Prior
    centre: Array
    alpha: float = 0.01
    limit: int = 10
    groups: tuple[Group, ...] = ()
    arrivals: Counter[Origin] = field(default_factory=Counter)
    regrouped_at: int = 0

    @property
    def gaussians(self) -> list[Gaussian]:
        return [group.gaussian for group in self.groups]

    def add(self, member: int, points: Points) -> Self:
        self = replace(self, arrivals=self.arrivals + Counter([points[member].origin]))
        settled, self = self.groups, self._placed(member, points)
        self = self._merged(points, settled)
        if (count := self.arrivals.total()) < REGROUPING_GROWTH * self.regrouped_at:
            return self
        self = self._split(points)
        self = self._reassigned(points)
        return replace(self._merged(points), regrouped_at=count)

    def pin(self, members: Sequence[int], points: Points, pin: int) -> Self:
        """Make these members one cluster, as the user saw or chose it."""
        chosen, founders = set(members), {group.members[0] for group in self.groups}
        touched = [group for group in self.groups if not chosen.isdisjoint(group.members)]
        parts = [([m for m in group.members if m not in chosen], group.pin) for group in touched]
        if chosen:
            founder = min(chosen & founders or chosen)
            parts.append(([founder, *sorted(chosen - {founder})], pin))
        return self._with([self._group(part, points, tag) for part, tag in parts if part], instead_of=touched)

    def resemblance(self, vectors: Array, groups: Sequence[Group]) -> Array:
        """The cosine of each vector with each group's centroid."""
        centroids = np.array([group.gaussian.centroid for group in groups])
        return self._directions(vectors) @ self._directions(centroids).T

    def error_rate(self, points: Points) -> float | None:
        """1 - C/N, where C of the N points return to their cluster when left out. A lone point cannot."""
        if not self.groups:
            return None
        clusters, returned = self.gaussians, 0
        for place, group in enumerate(self.groups):
            if len(group.members) > 1:
                vectors, scores = _arrays(group.members, points)
                choices = gaussians.likeliest_left_out(vectors, scores, place, clusters, self.prior)
                returned += int(np.count_nonzero(choices == place))
        return 1 - returned / sum(len(group.members) for group in self.groups)

    def _directions(self, vectors: Array) -> Floats:
        return unit((vectors - self.centre).astype(np.float32))

    def _placed(self, member: int, points: Points) -> Self:
        """Put a point in its likeliest cluster if it lies within that one's radius, or else in a new one."""
        single, vector = self._group([member], points), points[member].vector
        if self.groups:
            nearest = self.groups[gaussians.likeliest(vector, self.gaussians, self.prior)]
            shape = gaussians.covariance([nearest.gaussian], self.prior)
            distance = gaussians.mahalanobis(vector, nearest.gaussian.centroid, shape)
            if distance < gaussians.effective_radius(len(vector), self.alpha):
                return self._with([_merge(nearest, single)], instead_of=[nearest])
        return self._with([single], instead_of=[])

    def _merged(self, points: Points, settled: Sequence[Group] = ()) -> Self:
        """Merge neighbours that belong together or are too many. Two `settled` ones are not tested again."""
        for group, neighbour in self._neighbours():
            untested = group not in settled or neighbour not in settled
            if len(self.groups) > self.limit or (untested and self._belongs_with(group, neighbour, points)):
                self = self._with([_merge(group, neighbour)], instead_of=[group, neighbour])
                return self._merged(points, settled)
        return self

    def _neighbours(self) -> Iterator[tuple[Group, Group]]:
        """Each unpinned group with the most similar that may take it in, the most similar pair first."""
        sizes = np.array([len(group.members) for group in self.groups])
        pinned = np.array([group.pin is not None for group in self.groups])
        cosines = self.resemblance(np.array([gaussian.centroid for gaussian in self.gaussians]), self.groups)
        cosines[pinned[:, None] | pinned & (sizes[:, None] > sizes)] = -np.inf
        np.fill_diagonal(cosines, -np.inf)
        for place in np.argsort(-cosines.max(axis=1), kind="stable"):
            if np.isfinite(cosines[place].max()):
                yield self.groups[place], self.groups[cosines[place].argmax()]

    def _belongs_with(self, group: Group, other: Group, points: Points) -> bool:
        """Whether their means point the same way, or Hotelling's test does not show them to differ."""
        origin, needed = points[group.members[0]].origin, SAME_SUBTOPIC
        # Shares are by origin, so that finds never outweigh an example. A pinned group could not shed strays.
        if other.pin is None and len(group.members) < SMALLEST_SHARE * self.arrivals[origin]:
            needed = STRAY_EXAMPLE if origin is Origin.CHOSEN else STRAY_FIND
        if self.resemblance(group.gaussian.centroid[None], [other]).item() > needed:
            return True
        freedom = gaussians.degrees_of_freedom([group.gaussian, other.gaussian], self.prior)
        threshold = gaussians.hotelling_threshold(freedom, len(self.centre), self.alpha, full=self._full)
        return gaussians.hotelling(group.gaussian, other.gaussian, self.prior) <= threshold

    def _split(self, points: Points) -> Self:
        """Halve each group whose halves would not merge again."""
        for group in self.groups:
            if group.pin is None and len(group.members) > 2 and len(self.groups) < self.limit:
                halves = self._halves(group, points)
                if halves and not any(self._belongs_with(a, b, points) for a, b in permutations(halves)):
                    self = self._with(halves, instead_of=[group])
        return self

    def _halves(self, group: Group, points: Points) -> list[Group]:
        """By spherical 2-means. The latest member seeds one half, to catch a subtopic as it emerges."""
        offsets = _arrays(group.members, points)[0] - self.centre
        centres = np.array([offsets.sum(axis=0), offsets[-1]])
        for _ in range(_TWO_MEANS_STEPS):
            sides = np.eye(2, dtype=bool)[:, (offsets @ unit(centres).T).argmax(axis=1)]
            centres = sides @ offsets
        parts = [list(compress(group.members, side)) for side in sides]
        return [self._group(part, points) for part in parts] if all(parts) else []

    def _reassigned(self, points: Points) -> Self:
        """Move members to the group that they now resemble most. Founders stay, since they name a group."""
        free = [group for group in self.groups if group.pin is None]
        movable = sorted(member for group in free for member in group.members[1:])
        if len(free) < 2 or not movable:
            return self
        places = self.resemblance(_arrays(movable, points)[0], free).argmax(axis=1)
        for place, group in enumerate(free):
            members = (group.members[0], *compress(movable, places == place))
            if members != group.members:
                self = self._with([self._group(members, points)], instead_of=[group])
        return self

    @property
    def _full(self) -> bool:
        return self.prior.covariance.ndim == 2

    def _group(self, members: Sequence[int], points: Points, pin: int | None = None) -> Group:
        return Group(Gaussian.of(*_arrays(members, points), full=self._full), tuple(members), pin)

    def _with(self, groups: Sequence[Group], instead_of: Sequence[Group]) -> Self:
        kept = [group for group in self.groups if group not in instead_of]
        return replace(self, groups=tuple(sorted([*kept, *groups], key=lambda group: group.members[0])))


def _arrays(members: Sequence[int], points: Points) -> tuple[Array, Array]:
    """Their vectors and their scores."""
    chosen = [points[member] for member in members]
    return np.array([p.vector for p in chosen], np.float64), np.array([p.score for p in chosen], np.float64)


def _merge(*groups: Group) -> Group:
    older, newer = sorted(groups, key=lambda group: group.members[0])
    members = (older.members[0], *sorted(older.members[1:] + newer.members))
    return Group(older.gaussian + newer.gaussian, members, newer.pin if older.pin is None else older.pin)
