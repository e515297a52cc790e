"""What led up to a session: the stages of its review so far, and the notes that were written in them."""

from more_itertools import map_reduce

from searchapp.session.session import Session


def _first_reading(session: Session) -> Session:
    """A reading that has not been compared stands for itself, and so gives nothing of another away."""
    return next((comparison.first for comparison in session.comparisons()), session)


def stages_so_far(session: Session) -> list[Session]:
    """The first reading of each, the earliest first."""
    stages = [_first_reading(session)]
    while earlier := stages[0].earlier_stage:
        stages.insert(0, _first_reading(earlier))
    return [stage.paused() for stage in stages]


def notes_so_far(session: Session) -> dict[str, str]:
    """Those of every stage and every compared reader, by work."""
    notes = (pair for stage in stages_so_far(session) for pair in stage.agreed_notes().items())
    return dict(
        map_reduce(
            notes, lambda pair: pair[0], lambda pair: pair[1], lambda texts: "\n\n".join(dict.fromkeys(texts))
        )
    )
