"""Everything that can be asked of an index. Sessions and the ranker know no more of one than this."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from searchapp.embeddings.embedder import Embedder
from searchapp.errors import Message
from searchapp.records import FACETS, Filters, Progress, Span, no_progress
from searchapp.retrieval.columns import FACET_VALUES
from searchapp.retrieval.spelling import Speller
from searchapp.scoring.arrays import Ints
from searchapp.scoring.features import Features, Probe, Vocabulary
from searchapp.scoring.passages import Background
from searchapp.store import Store
from searchapp.store.base import unknown
from searchapp.store.lock import WAIT_SECONDS
from searchapp.text.analyzer import Analyzer
from searchapp.text.fields import ColumnFields
from searchapp.text.folding import fold
from searchapp.text.query import EVERYTHING, Node, Query
from searchapp.text.query_parser import parse
from searchapp.text.terms import Keys, TermCounts, own_keys

FacetCounts = dict[str, dict[str, int]]

FEEDBACK_METRIC = "feedback_metric"
"""A setting that names the latest training, if feedback is to use a learned metric."""

SAMPLED_DOCUMENTS = 500

BEHIND = Message("Some documents are not indexed yet. If their import was interrupted, run it again.")


def in_facet_order(facet: str, counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Years go latest first, and other values commonest first."""
    return dict(sorted(counts, key=lambda pair: (-int(pair[0]) if facet == "year" else -pair[1], pair[0])))


@dataclass(frozen=True)
class Scope:
    """Some documents, described and not listed: those that meet `condition` and pass `filters`, but a few.

    They may be confined further: to numbers above `after`, to those `among` a few, or `within` another scope.
    """

    condition: Node = EVERYTHING
    filters: Filters = field(default_factory=dict)
    without: Collection[int] = ()
    after: int = 0
    among: Collection[int] | None = None
    within: "Scope | None" = None

    def inside(self, other: "Scope | None") -> "Scope":
        """Those of its documents that are also in the other."""
        return replace(self, within=self.within.inside(other) if self.within else other)


class Counted(NamedTuple):
    """The facets to count, and how many of each one's commonest values are wanted at the least."""

    names: tuple[str, ...] = FACETS
    most: int = FACET_VALUES


BUILT_IN, UNCOUNTED = Counted(), Counted(())


class Found(NamedTuple):
    """A document, by its best passage."""

    number: int
    score: float
    passage: Span
    by_meaning: bool = False


class Results(NamedTuple):
    found: list[Found]
    total: int
    facets: FacetCounts
    hints: Sequence[str] = ()


class Candidates(NamedTuple):
    """Passages in the order of their documents, and where in its document each lies."""

    features: Features
    spans: Ints


class FeatureSource(ABC):
    """What models learn from. All its `Features` have the columns of `vocabulary`, and vectors in one space.

    Two snapshots have the same one only if every document has the same `Features` in both.
    """

    vocabulary: Vocabulary
    embedding_dims = 0
    """How many of a vector's dimensions, the last, are pretrained."""
    embedding_worth = 1.0
    """From 0 to 1: how well those can tell this collection's documents apart."""

    def __init__(self, store: Store, analyzer: Analyzer) -> None:
        self._store, self._analyzer = store, analyzer

    @property
    @abstractmethod
    def sample(self) -> Features:
        """A fixed random sample of documents, one passage of each."""

    @cached_property
    def background(self) -> Background:
        return Background(self.vocabulary, self.sample)

    @abstractmethod
    def of_documents(self, numbers: Sequence[int]) -> Features:
        """Each is the sum of its passages."""

    @abstractmethod
    def of_queries(self, queries: Sequence[Query]) -> Features: ...

    def columns_of(self, words: Iterable[str]) -> Ints:
        """The columns of all the terms by which these words and phrases count."""
        keys = [key for word in words for key in own_keys(self._analyzer, fold(word))]
        return self._columns(np.array(keys, np.int64))

    def term_counts(self, ids: Sequence[str]) -> TermCounts:
        """Stored documents' counts as a search sees them. One that is not yet indexed has none."""
        numbers = self._store.documents.numbers(ids)
        if missing := [id_ for id_ in ids if id_ not in numbers]:
            raise unknown(missing[0])
        return self._term_counts([numbers[id_] for id_ in ids])

    @abstractmethod
    def _columns(self, keys: Keys) -> Ints: ...

    @abstractmethod
    def _term_counts(self, numbers: Sequence[int]) -> TermCounts: ...


class Snapshot(Protocol):
    """One state of an index, to be searched. Safe to share between threads. Documents go by their numbers."""

    analyzer: Analyzer
    features: FeatureSource
    speller: Speller
    columns: dict[str, bool]
    """The documents' own, and whether each is suggested as a facet."""
    fields: ColumnFields
    last_number: int
    """Documents added later have higher numbers."""
    is_categorised: bool
    """Whether any document has a category."""
    passages: int
    """How many the shown documents have."""
    unembedded: int = 0
    """How many of those the pretrained model in use has yet to embed."""
    warnings: Sequence[Message] = ()
    """That it is `BEHIND` the store, and why, if that is known."""

    def parse(self, text: str) -> Query:
        """With the columns as fields."""
        return parse(text, self.fields)

    def shown(self, numbers: Iterable[int]) -> set[int]:
        """Those that results can hold: indexed, and neither deleted nor hidden as duplicates."""

    def search(
        self,
        query: Query,
        filters: Filters,
        count: int,
        *,
        newest_first: bool = False,
        counted: Counted = UNCOUNTED,
    ) -> Results:
        """The best `count` matches."""

    def count(self, scope: Scope) -> int:
        """Raises `SearchAppError` for a condition that is too broad to answer."""

    def listed(self, scope: Scope, limit: int) -> list[int]:
        """The first `limit`, in the order of their numbers."""

    def draw(self, scope: Scope, size: int, seed: int | None = None) -> list[int]:
        """A random sample, in random order. Without a `seed` it is a new one."""

    def facets(self, scope: Scope, counted: Counted = BUILT_IN) -> FacetCounts:
        """Each facet's counts obey every filter but its own. `topic` is left out if it has no counts."""

    def propose(self, probes: Sequence[Probe], scope: Scope) -> Candidates:
        """The passages that suit any probe best: of `depth` documents for each, if the scope has so many."""


class Index(ABC):
    """One writer at a time. Readers never wait for it: they keep the last snapshot until it is done."""

    embedder: Embedder | None = None
    """None if it cannot hold embeddings."""
    can_learn_metric = False

    def __init__(self, store: Store) -> None:
        self._store = store

    def analyzer(self) -> Analyzer:
        settings = self._store.settings
        return Analyzer(settings.get("segmenter", Analyzer.segmenter), tuple(settings.get("dictionary", ())))

    def set_analyzer(self, analyzer: Analyzer) -> None:
        """The next update indexes everything again, if this is a change."""
        with self._store.database.transaction():
            self._store.settings.set("segmenter", analyzer.segmenter)
            self._store.settings.set("dictionary", analyzer.dictionary)

    def writing(self, wait: float = WAIT_SECONDS) -> AbstractContextManager[None]:
        """Hold off other writers, in this process or another."""
        return self._store.writer.holding(wait)

    def prepare(self) -> None:
        """Before a change, so that readers have a snapshot to go on with."""
        self.snapshot()

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """The latest state. What a killed writer left undone, or what is damaged, is made good first."""

    @abstractmethod
    def update(self, progress: Progress = no_progress, *, from_scratch: bool = False) -> Snapshot:
        """Catch up with the store."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the snapshot. Its files are closed as soon as no search is using it."""
