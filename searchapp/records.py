"""The values that pass between layers. HTML, JSON and the terminal all render these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from os import PathLike
from typing import Any

AnyPath = str | PathLike[str]
Span = tuple[int, int]

FACETS = ("topic", "category", "year", "source")
"""The built-in ones. Any column of the documents can be a facet too."""
COLUMN_SUFFIX = " (column)"
"""Follows the name of a column that is called like a built-in facet."""
SUBTOPIC_SEPARATOR = "."
"""In a document's topic, between the topic's id and the rest of its subtopic's."""
OTHER_TOPIC, OTHER_LABEL = "other", "Other"
"""The topic of the documents that are like no other topic."""
PAGE_BREAK = "\f"
"""Between the pages of a PDF's text."""
FIRST_PAGE = "first_page"
"""The metadata key for the page on which a part of a PDF begins."""
OUTLINE = "outline"
"""The field that lists a long document's headings, one on each line. It is not searched."""
UNCATEGORISED = "uncategorised"
NOT_RETRIEVED = "Not retrieved"
"""The reason for skipping a work whose full text could not be had."""

Filters = Mapping[str, Sequence[str]]
"""Facet name to chosen values. A document must have one of the values of every facet named."""

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all (0 while that is unknown)."""

EMBEDDING_STAGE = "Embedding"
"""A `Progress` may raise at this stage, to stop. Nothing that was embedded is lost."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller who is not watching."""


def top_level(topic_id: str) -> str:
    """A subtopic's topic, or a topic itself."""
    return topic_id.partition(SUBTOPIC_SEPARATOR)[0]


@dataclass(frozen=True)
class Document:
    """One record.

    These `metadata` keys are shown and searched: `authors` and `keywords` (lists of strings), `year`
    (an integer), `journal`, `doi`, `url` and `source` (the file it came from). Others are columns,
    whose short values can be filtered by.
    `fields` holds the parts of a web page that count for more: `heading`, `subheading`,
    `description`, `keywords`, `emphasis` and `anchor`.
    """

    id: str
    title: str = ""
    text: str = ""
    label: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    fields: Mapping[str, str] = field(default_factory=dict)

    def page_at(self, place: int) -> int | None:
        """The page that holds this character of its text, if it has pages."""
        if type(first := self.metadata.get(FIRST_PAGE)) is not int:
            first = 1 if PAGE_BREAK in self.text else None
        return first and first + self.text.count(PAGE_BREAK, 0, place)


class Mark(StrEnum):
    HIGHLY_RELEVANT = "highly_relevant"
    RELEVANT = "relevant"
    IRRELEVANT = "irrelevant"
    SKIP = "skip"

    @property
    def is_relevant(self) -> bool:
        return self in (Mark.RELEVANT, Mark.HIGHLY_RELEVANT)

    def allows(self, reason: str) -> bool:
        return self is Mark.IRRELEVANT or (self, reason) == (Mark.SKIP, NOT_RETRIEVED)


class Origin(StrEnum):
    """How the user came to judge a document. Only `RANKED` marks say how well the ranking is doing."""

    RANKED = "ranked"
    CHOSEN = "chosen"
    IMPORTED = "imported"
    SAMPLED = "sampled"


class Verdict(StrEnum):
    """The vote of the marked documents near a hit."""

    LIKELY_RELEVANT = "likely_relevant"
    LIKELY_IRRELEVANT = "likely_irrelevant"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Explanation:
    """The cluster that a hit resembles most, that cluster's nearest member, and the words that counted."""

    cluster: str | None = None
    cluster_label: str | None = None
    nearest: str | None = None
    nearest_title: str | None = None
    words: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Hit:
    """A result. `highlights` index into `snippet`, and `title_highlights` into `title`.

    `clipped` says whether the text goes on before, and after, the snippet. `confidence` is set when
    the category is a prediction. `sources` names every file that held the record or a duplicate of
    it. `page` is the snippet's, in a PDF. A hit found `by_meaning` has none of the query's words. The fields
    from `mark` on are set in a session, where one that is `exploring` was chosen to check a blind spot.
    """

    id: str
    title: str
    score: float
    category: str | None
    snippet: str
    highlights: list[Span]
    title_highlights: list[Span] = field(default_factory=list)
    clipped: tuple[bool, bool] = (False, False)
    confidence: float | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    by_meaning: bool = False
    page: int | None = None
    mark: Mark | None = None
    note: str = ""
    verdict: Verdict | None = None
    why: Explanation | None = None
    exploring: bool = False
    reason: str = ""


@dataclass(frozen=True)
class Cluster:
    """A group of the relevant documents that are alike. Its `id` is that of the member that began it.

    `weight` is its share of the relevant marks. `shown` counts the marked results that it proposed,
    and `accepted` those of them that were relevant. One that is too small to call a subtopic is `folded`
    into “Other” on screen.
    """

    id: str
    label: str
    weight: float
    members: list[str]
    keywords: list[str] = field(default_factory=list)
    shown: int = 0
    accepted: int = 0
    muted: bool = False
    boosted: bool = False
    focused: bool = False
    folded: bool = False


@dataclass(frozen=True)
class Topic:
    """A group of the collection's documents that are alike.

    `typical` is the id of one of them, and `typical_text` the start of its text, if it has a title too.
    """

    id: str
    label: str
    keywords: list[str]
    size: int
    typical: str | None = None
    typical_title: str | None = None
    typical_text: str = ""
    subtopics: list["Topic"] = field(default_factory=list)


@dataclass(frozen=True)
class ResultGroup:
    """Results of one search that are alike. `members` are their ids, best first, and `hits` some of them."""

    label: str
    keywords: list[str]
    members: list[str]
    hits: list[Hit]


@dataclass(frozen=True)
class Facet:
    """Something to filter by. One that is `shown` is counted on every page."""

    name: str
    shown: bool


@dataclass(frozen=True)
class Page:
    """The results of a search, or of one round of a session.

    In a search, `total` and `facets` count the matches; in a round, the unmarked documents left.
    Each facet's counts obey every filter but its own. `subtopics` are counted as the facet `topic` is.
    `suggestion` is a respelled query.
    """

    query: str
    hits: list[Hit]
    total: int
    facets: dict[str, dict[str, int]]
    hints: list[str] = field(default_factory=list)
    suggestion: str | None = None
    offset: int = 0
    round: int | None = None
    clusters: list[Cluster] = field(default_factory=list)
    error_rate: float | None = None
    words_for: list[str] = field(default_factory=list)
    words_against: list[str] = field(default_factory=list)
    subtopics: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class SessionSummary:
    """A session as a list shows it. Times are seconds since the epoch.

    Among several readings it is the "first" or a "second" `reading`. It is `blind` while it holds decisions
    that another reader is not to see yet, and a list then has None for its counts.
    """

    id: str
    name: str
    query: str
    created: float
    updated: float
    rounds: int | None
    marked: int | None
    relevant: int | None
    reading: str | None = None
    blind: bool = False


@dataclass(frozen=True)
class Prediction:
    """The classifier's best guess. When it `abstained`, the document counts as uncategorised.

    `confidence` is the probability that the guess is right, and `off_topic` that no category is.
    """

    label: str
    confidence: float
    abstained: bool
    off_topic: float = 0

    @property
    def certainty(self) -> float:
        """How sure it is of what it did. Labelling the least certain teaches it the most."""
        return max(self.confidence, self.off_topic) if self.abstained else self.confidence


@dataclass(frozen=True)
class Status:
    """`cluster` lists the URLs of the OpenSearch nodes that hold the documents, if any do."""

    folder: str
    documents: int
    duplicates: int
    passages: int
    categories: dict[str, int]
    sources: dict[str, int]
    sessions: int
    segmenter: str
    dictionary_words: int
    model: str | None
    waiting_passages: int
    cluster: list[str]
