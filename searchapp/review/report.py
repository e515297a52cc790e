"""The account of a session that a methods section needs, and what has arrived since its last round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from searchapp.errors import Message
from searchapp.records import Cluster, SessionSummary
from searchapp.retrieval.base import Scope
from searchapp.review.agreement import Agreement
from searchapp.review.diagram import diagram
from searchapp.review.finds import ClusterFinds
from searchapp.review.prisma import Prisma
from searchapp.review.sampling import SampleCheck
from searchapp.review.stopping import Stopping
from searchapp.session import Session
from searchapp.session.coverage import Coverage
from searchapp.session.events import Aimed, Criteria

_LOOKED_AT = 50


@dataclass(frozen=True)
class SessionSettings:
    """What it would take to repeat the session."""

    version: str
    segmenter: str
    covariance: str
    filters: dict[str, list[str]]
    struck_words: list[str]
    include_words: list[str]
    exclude_words: list[str]


@dataclass(frozen=True)
class Report:
    """Screening `began` and `ended` at these times, even in a copy. `sample` is the last of the `samples`.

    `prisma`, `methods` and `agreements` tell of the review so far, from the first of its `stages`.
    `is_review` is a guess at whether the user wants those, or only the `finds`.
    """

    session: SessionSummary
    began: float
    ended: float
    queries: list[str]
    prisma: Prisma
    clusters: list[Cluster]
    settings: SessionSettings
    stopping: Stopping
    sample: SampleCheck | None
    samples: list[SampleCheck]
    is_review: bool
    stages: list[str]
    criteria: Criteria
    methods: list[Message]
    agreements: list[Agreement]
    finds: list[ClusterFinds]

    def diagram(self, translate: Callable[[str], str] = str) -> str:
        """PRISMA 2020's flow diagram, as the text of an SVG file."""
        return diagram(self.prisma, translate)


@dataclass(frozen=True)
class Arrivals:
    """Unmarked documents that pass the filters, new since the last round or the start. 100 are listed."""

    count: int
    sources: dict[str, int]
    documents: list[str]
    statement: Message


def is_review(stages: Sequence[Session]) -> bool:
    """Whether it uses anything that only reviews do, or most of its documents are citations of papers."""
    first, state = stages[0], stages[-1].state
    if state.stage or first.later_stage or first.readers.seconds or first.reasons or state.draws:
        return True
    if (state.criteria, state.aim) != (Criteria(), Aimed()):
        return True
    clusters = first.journal.clusters()
    some = clusters.store.documents.entries(clusters.snapshot.draw(clusters.unfiltered, _LOOKED_AT, seed=0))
    cited = (entry.document.metadata.keys() & {"doi", "pmid", "journal"} for entry in some.values())
    return sum(map(bool, cited)) > len(some) / 2


def settings(coverage: Coverage) -> SessionSettings:
    from importlib.metadata import version

    state = coverage.state
    return SessionSettings(
        version=version("searchapp"),
        segmenter=coverage.snapshot.analyzer.segmenter,
        covariance=state.covariance,
        filters={facet: list(values) for facet, values in state.filters.items()},
        struck_words=list(state.struck),
        include_words=list(state.include_words),
        exclude_words=list(state.exclude_words),
    )


def arrivals(coverage: Coverage) -> Arrivals:
    state, snapshot = coverage.state, coverage.snapshot
    new = coverage.arrived_after(snapshot.last_number if state.last_number is None else state.last_number)
    if not (count := snapshot.count(new)):
        return Arrivals(0, {}, [], Message("Nothing new has been imported since the last round."))
    if state.pages:
        told = Message("New since the last round: %(count)d. The next round ranks them too.", count=count)
    else:
        told = Message("New since the session began: %(count)d. The next round ranks them too.", count=count)
    return Arrivals(count, snapshot.facets(Scope(within=new))["source"], coverage.first_ids(new), told)
