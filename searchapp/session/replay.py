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


class Outline(NamedTuple):
    """The `sizes` of the clusters after a step, and the `heirs` of those that it ended, by their founders."""

    step: Step
    sizes: Mapping[int, int]
    heirs: Mapping[int, int]


@dataclass(frozen=True)
class Replay:
    """`checkpoints` are whole clusterings, by the number of steps that they have taken."""

    checkpoints: Mapping[int, Clustering]
    outlines: Sequence[Outline] = ()

    @property
    def clustering(self) -> Clustering:
        return self.checkpoints[len(self.outlines)]

    def to(self, steps: Sequence[Step], points: Points) -> Self:
        """From the latest checkpoint that these steps still lead through."""
        differences = (
            n for n, (own, step) in enumerate(zip(self.outlines, steps, strict=False)) if own.step != step
        )
        shared = next(differences, min(len(self.outlines), len(steps)))
        start = max(taken for taken in self.checkpoints if taken <= shared)
        checkpoints = {
            n: own for n, own in self.checkpoints.items() if n <= start and _is_kept(n, len(steps))
        }
        clustering, outlines = self.checkpoints[start], list(self.outlines[:start])
        for step in steps[start:]:
            before, clustering = clustering, _advance(clustering, step, points)
            outlines.append(_outline(step, before, clustering))
            if _is_kept(len(outlines), len(steps)):
                checkpoints[len(outlines)] = clustering
        return type(self)(checkpoints, outlines)


def _is_kept(taken: int, total: int) -> bool:
    """The further back, the fewer: two for each doubling of the distance, and always the first and last."""
    return taken % (1 << ((total - taken) // 4).bit_length()) == 0


def _advance(clustering: Clustering, step: Step, points: Points) -> Clustering:
    if step.number:
        return clustering.add(step.position, points)
    return clustering.pin(step.members, points, step.position)


def _outline(step: Step, before: Clustering, after: Clustering) -> Outline:
    sizes = {group.members[0]: len(group.members) for group in after.groups}
    ended = [founder for group in before.groups if (founder := group.members[0]) not in sizes]
    heirs = {founder: g.members[0] for founder in ended for g in after.groups if founder in g.members}
    return Outline(step, sizes, heirs)
