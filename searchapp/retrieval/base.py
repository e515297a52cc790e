"""Everything that can be asked of an index. Sessions and the ranker know no more of one than this."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from searchapp.records import Filters, Progress, Span, no_progress
from searchapp.scoring.arrays import Ints
from searchapp.scoring.features import Features, Probe, Vocabulary
from searchapp.store import Store
from searchapp.store.lock import WAIT_SECONDS
from searchapp.text.analyzer import Analyzer
from searchapp.text.query import EVERYTHING, Node, Query, Wildcard
from searchapp.text.terms import TermCounts, count_query

Facets = dict[str, dict[str, int]]

_WILDCARD_WORDS = 20


def scoring_terms(analyzer: Analyzer, query: Query, expand: Callable[[str], Counter[str]]) -> TermCounts:
    """The terms that rank a query's matches. A wildcard counts as the commonest words that `expand` gives."""
    texts = []
    for leaf in query.wanted:
        if isinstance(leaf, Wildcard):
            texts += [word for word, _ in expand(leaf.pattern).most_common(_WILDCARD_WORDS)] or [leaf.pattern]
        else:
            texts.append(leaf.text)
    return count_query(analyzer, " ".join(texts))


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


class Found(NamedTuple):
    """A document, by its best passage."""

    number: int
    score: float
    passage: Span
    by_meaning: bool = False


class Results(NamedTuple):
    found: list[Found]
    total: int
    facets: Facets
    hints: Sequence[str] = ()


class Candidates(NamedTuple):
    """Passages in the order of their documents, and where in its document each lies."""

    features: Features
    spans: Ints


class Snapshot(ABC):
    """One state of an index, safe to share between threads. Documents go by their numbers.

    All its `Features` have the columns of its `vocabulary`, and vectors in one space.
    """

    analyzer: Analyzer

    @property
    @abstractmethod
    def last_number(self) -> int:
        """Documents added later have higher numbers."""

    @property
    @abstractmethod
    def is_categorised(self) -> bool:
        """Whether any document has a category."""

    @property
    @abstractmethod
    def passages(self) -> int:
        """How many the shown documents have."""

    @property
    def embedding_dims(self) -> int:
        """How many of a vector's dimensions, the last, are pretrained."""
        return 0

    @abstractmethod
    def shown(self, numbers: Iterable[int]) -> set[int]:
        """Those that results can hold: indexed, and neither deleted nor hidden as duplicates."""

    @abstractmethod
    def search(self, query: Query, filters: Filters, count: int, *, newest_first: bool = False) -> Results:
        """The best `count` matches."""

    @abstractmethod
    def count(self, scope: Scope) -> int:
        """Raises `SearchAppError` for a condition that is too broad to answer."""

    @abstractmethod
    def listed(self, scope: Scope, limit: int) -> list[int]:
        """The first `limit`, in the order of their numbers."""

    @abstractmethod
    def draw(self, scope: Scope, size: int) -> list[int]:
        """A new random sample, in random order."""

    @abstractmethod
    def facets(self, scope: Scope) -> Facets:
        """Each facet's counts obey every filter but its own."""

    @abstractmethod
    def complete(self, typed: str, limit: int) -> list[str]:
        """`typed` with its last word completed, commonest first."""

    @abstractmethod
    def respell(self, text: str) -> str | None:
        """`text` with words that no document has replaced by close ones that some do, if there are any."""

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @property
    @abstractmethod
    def collection_sample(self) -> Features:
        """A fixed random sample of documents, one passage of each."""

    @abstractmethod
    def propose(self, probes: Sequence[Probe], scope: Scope) -> Candidates:
        """The passages that suit any probe best: of `depth` documents for each, if the scope has so many."""

    @abstractmethod
    def features(self, numbers: Sequence[int]) -> Features:
        """Whole documents, each the sum of its passages."""

    @abstractmethod
    def query_features(self, queries: Sequence[Query]) -> Features: ...

    @abstractmethod
    def columns_of(self, words: Iterable[str]) -> Ints:
        """The columns of all the terms by which these words and phrases count."""

    @abstractmethod
    def term_counts(self, ids: Sequence[str]) -> TermCounts:
        """Stored documents' counts, without analysing them again. One not yet indexed has none."""

    @abstractmethod
    def shares_features(self, other: "Snapshot") -> bool:
        """Whether every document has the same `Features` in both, so that what was derived still holds."""


class Index(ABC):
    """One writer at a time. Readers never wait for it: they keep the last snapshot until it is done."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def analyzer(self) -> Analyzer:
        settings = self._store.settings
        return Analyzer(settings.get("segmenter", "jieba"), tuple(settings.get("dictionary", ())))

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


SAMPLED_DOCUMENTS = 500
