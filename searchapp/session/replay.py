"""The clustering after each step of a log, kept so that a change replays little more than what follows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from searchapp.feedback.clustering import Clustering, Points


class Step(NamedTuple):
    """At this place in the log a relevant document arrived, or else these members were pinned together."""

    position: int
    number: int = 0
    grade: float = 0
    members: tuple[int, ...] = ()


class Census(NamedTuple):
    """The `sizes` of the clusters after a step, and the `heirs` of those that it ended, by their founders."""

    step: Step
    sizes: Mapping[int, int]
    heirs: Mapping[int, int]


@dataclass(frozen=True)
class Replay:
    """`checkpoints` are whole clusterings, by the number of steps that they have taken."""

    checkpoints: Mapping[int, Clustering]
    censuses: Sequence[Census] = ()

    @property
    def clustering(self) -> Clustering:
        return self.checkpoints[len(self.censuses)]

    def to(self, steps: Sequence[Step], points: Points) -> Self:
        """From the latest checkpoint that these steps still lead through."""
        differences = (
            n for n, (own, step) in enumerate(zip(self.censuses, steps, strict=False)) if own.step != step
        )
        shared = next(differences, min(len(self.censuses), len(steps)))
        start = max(taken for taken in self.checkpoints if taken <= shared)
        checkpoints = {
            n: own for n, own in self.checkpoints.items() if n <= start and _is_kept(n, len(steps))
        }
        clustering, censuses = self.checkpoints[start], list(self.censuses[:start])
        for step in steps[start:]:
            before, clustering = clustering, _advance(clustering, step, points)
            censuses.append(_census(step, before, clustering))
            if _is_kept(len(censuses), len(steps)):
                checkpoints[len(censuses)] = clustering
        return type(self)(checkpoints, censuses)


def _is_kept(taken: int, total: int) -> bool:
    """The further back, the fewer: two for each doubling of the distance, and always the first and last."""
    return taken % (1 << ((total - taken) // 4).bit_length()) == 0


def _advance(clustering: Clustering, step: Step, points: Points) -> Clustering:
    if step.number:
        return clustering.add(step.position, points)
    return clustering.pin(step.members, points, step.position)


def _census(step: Step, before: Clustering, after: Clustering) -> Census:
    sizes = {group.members[0]: len(group.members) for group in after.groups}
    ended = [founder for group in before.groups if (founder := group.members[0]) not in sizes]
    heirs = {founder: g.members[0] for founder in ended for g in after.groups if founder in g.members}
    return Census(step, sizes, heirs)
