"""What led up to a session: the stages of its review so far, and the notes and names that they gave."""

from itertools import chain

from searchapp.records import Cluster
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
    stages = [stage.agreed_notes() for stage in stages_so_far(session)]
    texts = {work: [notes[work] for notes in stages if work in notes] for work in chain(*stages)}
    return {work: "\n\n".join(dict.fromkeys(own)) for work, own in texts.items()}


def clusters_so_far(session: Session) -> dict[str, Cluster]:
    """Each member's. One that the user named at an earlier stage holds, until they name another."""
    homes = dict(session.journal.clusters().by_member())
    for stage in (*stages_so_far(session)[:-1], session):
        clusters = stage.journal.clusters()
        named = (member for cluster in clusters.all if cluster.steering.label for member in cluster.members)
        described = clusters.by_member()
        homes |= {member: described[member] for member in named if member in homes}
    return homes
