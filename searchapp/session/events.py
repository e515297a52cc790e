"""What can happen in a session. Events name records by id. `stored.py` has their form on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from searchapp.records import Filters, Mark, Origin, Span, Verdict


@dataclass(frozen=True)
class Began:
    """`last_number` is that of the newest document then. `search` is the query, unless examples began it."""

    covariance: str
    filters: Filters
    last_number: int | None = None
    search: str | None = None


@dataclass(frozen=True)
class Marked:
    document: str
    mark: Mark | None
    origin: Origin
    reason: str = ""


@dataclass(frozen=True)
class Noted:
    document: str
    text: str
    imported: bool = False


@dataclass(frozen=True)
class ServedHit:
    """The hit counts for `cluster`. It was `proposed` by it, or else by the session as a whole.

    `nearest` is a member of the cluster that it resembles, which may be another. The `verdict` is its
    neighbours' `vote`, if such votes could be trusted then.
    One that is `exploring` was chosen from a blind spot, and not from all the unread documents.
    """

    document: str
    score: float
    passage: Span
    cluster: str | None = None
    proposed: bool = False
    verdict: Verdict = Verdict.UNDECIDED
    nearest: str | None = None
    words: list[str] = field(default_factory=list)
    by_meaning: bool = False
    exploring: bool = False
    vote: Verdict = Verdict.UNDECIDED


@dataclass(frozen=True)
class Served:
    """A page as it was served, when the collection had this `last_number` and had seen so many `rewrites`."""

    hits: list[ServedHit]
    words_for: list[str]
    words_against: list[str]
    last_number: int
    rewrites: int = 0

    @cached_property
    def mentioned(self) -> set[str]:
        return {id_ for hit in self.hits for id_ in (hit.document, hit.cluster, hit.nearest) if id_}


@dataclass(frozen=True)
class Continued:
    """The latest round keeps its first `kept` hits, and goes on with those of `page`, whose words it takes.

    Its first `seen` hits have then been shown one at a time.
    """

    kept: int
    page: Served
    seen: int


@dataclass(frozen=True)
class Sampled:
    """A random sample of the `population` documents that were then unread."""

    documents: list[str]
    population: int
    last_number: int


@dataclass(frozen=True)
class Aimed:
    """The recall to reach and how surely, by the calibrated rule or else the `strict` test."""

    target: float = 0.95
    confidence: float = 0.95
    strict: bool = False


@dataclass(frozen=True)
class QueryAdded:
    """If it `narrows` the session, its exclusions and field conditions hold in every round."""

    text: str
    narrows: bool = True


@dataclass(frozen=True)
class QueryRemoved:
    text: str


@dataclass(frozen=True)
class Filtered:
    filters: Filters


@dataclass(frozen=True)
class Steered:
    """The user's wishes for the cluster that had these members."""

    members: list[str]
    label: str | None = None
    muted: bool = False
    boosted: bool = False


@dataclass(frozen=True)
class Focused:
    members: list[str]


@dataclass(frozen=True)
class WordStruck:
    word: str
    struck: bool


@dataclass(frozen=True)
class StruckListed:
    """All the struck words at once, as format 1 logged them."""

    words: list[str]


@dataclass(frozen=True)
class Highlighted:
    include: list[str]
    exclude: list[str]


@dataclass(frozen=True)
class Confined:
    """From now on the session covers only the works of these records."""

    documents: list[str]


@dataclass(frozen=True)
class Criteria:
    """What is to be included, in the user's words, and the `reasons` on offer for excluding."""

    text: str = ""
    reasons: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Seconded:
    """The session is a second reading of `first`: of a `share` of what that has marked, or else of all.

    `first` is empty if that is in another collection.
    """

    first: str
    share: float | None = None


class Pairing(StrEnum):
    BLIND = "blind"
    COMPARED = "compared"
    ENDED = "ended"


@dataclass(frozen=True)
class Paired:
    """In the log of a first reading: how it stands with a `second`."""

    second: str
    pairing: Pairing


@dataclass(frozen=True)
class Resolved:
    """In the log of a first reading: what was agreed `over` these marks, which are by session."""

    document: str
    mark: Mark | None
    reason: str
    over: Mapping[str, Mark | None]


@dataclass(frozen=True)
class Copied:
    """The log up to here came from the `original` session."""

    original: str


@dataclass(frozen=True)
class Received:
    """The session stands in for a second `reading` in another collection, which came as a file."""

    reading: str


@dataclass(frozen=True)
class Staged:
    """The session covers what `earlier` has included, unless that is in another collection and so empty.

    A review's first stage has the `number` 1.
    """

    earlier: str
    number: int


@dataclass(frozen=True)
class Advanced:
    """In the log of an earlier stage: the session that is its next."""

    later: str


@dataclass(frozen=True)
class Undid:
    """`action` is where in the log it began. Format 1 has none, and means the last that changed marks."""

    action: int | None = None


Setting = (
    Began | QueryAdded | QueryRemoved | Filtered | Steered | Focused | WordStruck | StruckListed | Highlighted
)
Arrangement = (
    Aimed | Confined | Criteria | Seconded | Paired | Resolved | Copied | Received | Staged | Advanced
)
"""Undo passes over these. Each is changed by another of its kind."""
Event = Setting | Arrangement | Marked | Noted | Served | Continued | Sampled | Undid


class Author(NamedTuple):
    """The `actor` is empty for a program that gives no name. Their `request` is carried out only once."""

    actor: str = ""
    request: str = ""


class Action(NamedTuple):
    """Events that were logged together, and are taken back together. `times` has the time of each."""

    events: Sequence[Event]
    author: Author = Author()
    times: Sequence[float] = ()
