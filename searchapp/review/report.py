"""The account of a session that a methods section needs, and what has arrived since its last round."""

from collections import Counter
from dataclasses import dataclass

from searchapp.errors import Message
from searchapp.records import Cluster, Mark, SessionSummary
from searchapp.retrieval.base import Scope
from searchapp.review.sampling import SampleCheck
from searchapp.review.stopping import Stopping
from searchapp.session.coverage import Coverage


@dataclass(frozen=True)
class SourceCount:
    """A file's records, and how many repeat another. `name` is empty for records from no file."""

    name: str
    records: int
    duplicates: int


@dataclass(frozen=True)
class Prisma:
    """identified = duplicates + filtered_out + screened + skipped + unread; screened = included + excluded.

    A filter removes only unmarked records. `origins` counts the screened by how the user came to them.
    """

    sources: list[SourceCount]
    identified: int
    duplicates: int
    filtered_out: int
    screened: int
    included: int
    highly_relevant: int
    excluded: int
    skipped: int
    unread: int
    origins: dict[str, int]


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
    """Screening `began` and `ended` at these times, even in a copy. `sample` is the last of the `samples`."""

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


@dataclass(frozen=True)
class Arrivals:
    """Unmarked documents that pass the filters, new since the last round or the start. 100 are listed."""

    count: int
    sources: dict[str, int]
    documents: list[str]
    statement: Message


def prisma(coverage: Coverage) -> Prisma:
    counted = coverage.store.documents.count_sources(coverage.snapshot.last_number)
    sources = [SourceCount(*counts) for counts in counted]
    marks = Counter(marking.mark for marking in coverage.clusters.marked.values())
    skipped = marks.pop(Mark.SKIP, 0)
    return Prisma(
        sources=sorted(sources, key=lambda source: (-source.records, source.name)),
        identified=sum(source.records for source in sources),
        duplicates=sum(source.duplicates for source in sources),
        filtered_out=coverage.snapshot.count(Scope()) - len(coverage.clusters.marked) - coverage.unmarked,
        screened=marks.total(),
        included=marks[Mark.RELEVANT] + marks[Mark.HIGHLY_RELEVANT],
        highly_relevant=marks[Mark.HIGHLY_RELEVANT],
        excluded=marks[Mark.IRRELEVANT],
        skipped=skipped,
        unread=coverage.unmarked,
        origins=dict(Counter(marking.origin.value for marking in coverage.decided.values())),
    )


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
