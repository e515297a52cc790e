"""Adaptive clustering: relevant documents arrive one by one, and join, start or merge clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from searchapp.feedback import gaussians
from searchapp.feedback.gaussians import Array, Gaussian, Prior

# A cluster is expected to have this share of the collection's variance, a belief worth this many points.
PRIOR_SPREAD = 0.45
PRIOR_STRENGTH = 50.0


def collection_prior(sample: Array, *, full: bool = False) -> Prior:
    """A sphere: the collection's own variances would lift the weakest axes, which are mostly noise."""
    spread = float(sample.var(axis=0).sum()) if len(sample) else 0
    # Floored, because a collection of identical documents has no spread at all.
    variances = np.full(sample.shape[1], PRIOR_SPREAD * max(spread, 0.1) / sample.shape[1])
    return Prior(np.diag(variances) if full else variances, PRIOR_STRENGTH)


class Point(NamedTuple):
    vector: Array
    score: float


@dataclass(frozen=True, eq=False)
class Group:
    """A cluster and its members, earliest first. Two groups with a `pin` never merge by themselves."""

    gaussian: Gaussian
    members: tuple[int, ...]
    pin: int | None = None


@dataclass(frozen=True)
class Clustering:
    """An immutable state. Members are named by integers that rise in order of arrival."""

    prior: Prior
    alpha: float = 0.01
    limit: int = 10
    groups: tuple[Group, ...] = ()
    _separations: dict[tuple[Group, Group], float] = field(default_factory=dict, compare=False, repr=False)

    @property
    def gaussians(self) -> list[Gaussian]:
        return [group.gaussian for group in self.groups]

    def add(self, member: int, point: Point) -> Self:
        """Put a point in its likeliest cluster if it lies within that one's radius, or else in a new one."""
        single = self._group([member], {member: point})
        if self.groups:
            nearest = self.groups[gaussians.likeliest(point.vector, self.gaussians, self.prior)]
            shape = gaussians.covariance([nearest.gaussian], self.prior)
            distance = gaussians.mahalanobis(point.vector, nearest.gaussian.centroid, shape)
            if distance < gaussians.effective_radius(len(point.vector), self.alpha):
                return self._with([_merge(nearest, single)], instead_of=[nearest])._merged()  # noqa: SLF001
        return self._with([single], instead_of=[])._merged()  # noqa: SLF001

    def pin(self, members: Sequence[int], points: Mapping[int, Point], pin: int) -> Self:
        """Make these members one cluster, as the user saw or chose it."""
        chosen = set(members)
        touched = [group for group in self.groups if not chosen.isdisjoint(group.members)]
        remains = [([m for m in group.members if m not in chosen], group.pin) for group in touched]
        groups = [self._group(kept, points, tag) for kept, tag in [*remains, (sorted(chosen), pin)] if kept]
        return self._with(groups, instead_of=touched)

    def error_rate(self, points: Mapping[int, Point]) -> float | None:
        """1 - C/N, where C of the N points return to their cluster when left out. A lone point cannot."""
        if not self.groups:
            return None
        clusters, returned = self.gaussians, 0
        for place, group in enumerate(self.groups):
            if len(group.members) > 1:
                vectors, scores = map(np.array, zip(*(points[m] for m in group.members), strict=True))
                choices = gaussians.likeliest_left_out(vectors, scores, place, clusters, self.prior)
                returned += int(np.count_nonzero(choices == place))
        return 1 - returned / sum(len(group.members) for group in self.groups)

    def _group(self, members: Sequence[int], points: Mapping[int, Point], pin: int | None = None) -> Group:
        vectors = np.array([points[member].vector for member in members], np.float64)
        scores = np.array([points[member].score for member in members], np.float64)
        return Group(Gaussian.of(vectors, scores, full=self.prior.covariance.ndim == 2), tuple(members), pin)

    def _with(self, groups: Sequence[Group], instead_of: Sequence[Group]) -> Self:
        kept = [group for group in self.groups if group not in instead_of]
        known = {pair: s for pair, s in self._separations.items() if pair[0] in kept and pair[1] in kept}
        ordered = sorted([*kept, *groups], key=lambda group: group.members[0])
        return replace(self, groups=tuple(ordered), _separations=known)

    def _separation(self, pair: tuple[Group, Group]) -> float:
        """T² as a share of its threshold. Below 1, the two are not shown to differ."""
        if pair not in self._separations:
            first, second = pair[0].gaussian, pair[1].gaussian
            freedom = gaussians.degrees_of_freedom([first, second], self.prior)
            full = first.scatter.ndim == 2
            threshold = gaussians.hotelling_threshold(freedom, len(first.centroid), self.alpha, full=full)
            self._separations[pair] = gaussians.hotelling(first, second, self.prior) / threshold
        return self._separations[pair]

    def _merged(self) -> Self:
        """Merge the closest pair while it is alike, or while there are too many clusters to follow."""
        while pairs := [(a, b) for a, b in combinations(self.groups, 2) if a.pin is None or b.pin is None]:
            closest = min(pairs, key=self._separation)
            if self._separation(closest) > 1 and len(self.groups) <= self.limit:
                break
            self = self._with([_merge(*closest)], instead_of=closest)
        return self


def _merge(first: Group, second: Group) -> Group:
    members = tuple(sorted(first.members + second.members))
    return Group(first.gaussian + second.gaussian, members, second.pin if first.pin is None else first.pin)
