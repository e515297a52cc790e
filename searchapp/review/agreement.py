"""How well the readers of each stage agreed."""

from collections.abc import Sequence
from dataclasses import dataclass

from searchapp.records import Mark
from searchapp.session import Comparison, Session


@dataclass(frozen=True)
class Agreement:
    """Of the works that `both` decided, they `disagreed` on some, of which some are still `unresolved`.

    The `independent` were marked before the readers compared, and not copied from one session to the other.
    """

    stage: int
    first: str
    second: str
    both: int
    agreement: float | None
    kappa: float | None
    disagreed: int
    unresolved: int
    independent: int
    only_first: int
    only_second: int


def _copied(comparison: Comparison) -> int:
    """A copy of a session has the very marks of its original, to their times."""
    shared = set(comparison.first.history()).intersection(comparison.second.history())
    return sum(marking.mark is not Mark.SKIP for marking in shared)


def _agreement(stage: int, comparison: Comparison) -> Agreement:
    summary = comparison.summary()
    return Agreement(
        stage=stage,
        first=comparison.first.name,
        second=comparison.second.name,
        both=summary.both,
        agreement=summary.agreement,
        kappa=summary.kappa,
        disagreed=summary.table[0][1] + summary.table[1][0],
        unresolved=len(summary.conflicts),
        independent=summary.both - summary.marked_since - _copied(comparison),
        only_first=len(summary.only_first),
        only_second=len(summary.only_second),
    )


def agreements(stages: Sequence[Session]) -> list[Agreement]:
    return [_agreement(stage.state.stage_number, each) for stage in stages for each in stage.comparisons()]
