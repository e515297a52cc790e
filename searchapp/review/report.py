"""The account of a session that a methods section needs, and what has arrived since its last round."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from searchapp.errors import Message
from searchapp.records import FACETS, Cluster, Mark, SessionSummary
from searchapp.review.reading import Reading
from searchapp.review.sampling import SampleCheck
from searchapp.review.stopping import Stopping
from searchapp.session.log import State
from searchapp.store import Store
from searchapp.text.analyzer import Analyzer

_LISTED = 100


@dataclass(frozen=True)
class Source:
    """A file's records, and how many repeat another. `name` is empty for records from no file."""

    name: str
    records: int
    duplicates: int


@dataclass(frozen=True)
class Prisma:
    """identified = duplicates + filtered_out + screened + skipped + unread; screened = included + excluded.

    `origins` counts the screened by how the user came to them.
    """

    sources: list[Source]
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
class Settings:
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
    session: SessionSummary
    queries: list[str]
    prisma: Prisma
    clusters: list[Cluster]
    settings: Settings
    stopping: Stopping
    sample: SampleCheck | None


@dataclass(frozen=True)
class Arrivals:
    """Unmarked documents that came after the last round and pass the filters. Up to a hundred are listed."""

    count: int
    sources: dict[str, int]
    documents: list[str]
    statement: Message


def prisma(reading: Reading) -> Prisma:
    catalogue, facet = reading.subtopics.snapshot.catalogue, FACETS.index("source")
    stored, names = catalogue.shown_as > 0, catalogue.values[facet]
    records, repeats = (
        np.bincount(catalogue.codes[facet, mask], minlength=len(names)).tolist()
        for mask in (stored, stored & ~catalogue.shown)
    )
    sources = [Source(*counts) for counts in zip(names, records, repeats, strict=True) if counts[1]]
    marks = Counter(marking.mark for marking in reading.judged.values())
    return Prisma(
        sources=sorted(sources, key=lambda source: (-source.records, source.name)),
        identified=sum(records),
        duplicates=sum(repeats),
        filtered_out=int((catalogue.shown & ~reading.covered).sum()),
        screened=marks.total(),
        included=marks[Mark.RELEVANT] + marks[Mark.HIGHLY_RELEVANT],
        highly_relevant=marks[Mark.HIGHLY_RELEVANT],
        excluded=marks[Mark.IRRELEVANT],
        skipped=int((reading.unread & ~reading.unmarked).sum()),
        unread=int(reading.unmarked.sum()),
        origins=dict(Counter(marking.origin.value for marking in reading.judged.values())),
    )


def settings(state: State, analyzer: Analyzer) -> Settings:
    from importlib.metadata import version

    return Settings(
        version=version("searchapp"),
        segmenter=analyzer.segmenter,
        covariance=state.covariance,
        filters={facet: list(values) for facet, values in state.filters.items()},
        struck_words=list(state.struck),
        include_words=list(state.include_words),
        exclude_words=list(state.exclude_words),
    )


def arrivals(reading: Reading, store: Store) -> Arrivals:
    pages, new = reading.subtopics.state.pages, reading.unmarked.copy()
    new[: pages[-1].last_number + 1 if pages else len(new)] = False
    numbers = np.flatnonzero(new).tolist()
    statement = (
        Message("New since the last round: %(count)d. The next round ranks them too.", count=len(numbers))
        if numbers
        else Message("Nothing new has been imported since the last round.")
    )
    sources = reading.subtopics.snapshot.catalogue.narrow(new, {})[1]["source"]
    return Arrivals(len(numbers), sources, list(store.documents.ids(numbers[:_LISTED]).values()), statement)
