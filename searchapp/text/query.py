"""A query as a tree that any index can answer."""

from dataclasses import dataclass, field
from enum import Enum

from searchapp.text.numerals import without_references

_LONGEST_LAW = 30  # characters of a name, beside the number of an article
SHORTEST_ABSTRACT = 25  # characters: more than "[No abstract available]"

TEXT_FIELDS = ("title", "text", "authors", "journal", "keywords", "doi", "url")


@dataclass(frozen=True)
class Words:
    """Folded text, any word of which is a match."""

    text: str


@dataclass(frozen=True)
class Phrase:
    """Folded text whose words must occur in order. It may be a single word."""

    text: str
    field: str | None = None


@dataclass(frozen=True)
class Wildcard:
    pattern: str
    field: str | None = None


@dataclass(frozen=True)
class FacetValue:
    """A category with this folded name, or a source whose name holds it."""

    field: str
    value: str


@dataclass(frozen=True)
class ColumnValue:
    """Any of these folded values in one of the documents' own columns."""

    column: str
    values: frozenset[str]


@dataclass(frozen=True)
class Years:
    first: int
    last: int


class Trait(Enum):
    """No query spells these. They mark out parts of a collection that a ranking may pass over."""

    CHINESE = "mainly Chinese, by its first passage"
    NO_ABSTRACT = "with a text shorter than SHORTEST_ABSTRACT"


@dataclass(frozen=True)
class And:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Not:
    part: "Node"


Wanted = Words | Phrase | Wildcard
Node = Wanted | FacetValue | ColumnValue | Years | Trait | And | Or | Not
EVERYTHING, NOTHING = And(()), Or(())


@dataclass(frozen=True)
class Query:
    """`tree` decides what matches. `wanted` holds the leaves that rank and highlight the matches."""

    text: str
    tree: Node
    wanted: tuple[Wanted, ...] = ()
    hints: list[str] = field(default_factory=list, compare=False)

    @property
    def wanted_text(self) -> str:
        """What a pretrained model should read of it, without syntax or exclusions."""
        texts = (leaf.pattern.strip("*") if isinstance(leaf, Wildcard) else leaf.text for leaf in self.wanted)
        return " ".join(texts)

    @property
    def verbatim(self) -> Phrase | None:
        """Documents that have all of one unspaced run, such as 数据安全, rank above the rest.

        So does the article that a short query names, above those that only refer to it.
        """
        law, references = without_references(self.wanted_text)
        articles = [reference for reference in references if "条" in reference]
        is_named = any(without_references(word)[0].endswith(" ") for word in self.wanted_text.split())
        if articles and is_named and len(law) <= _LONGEST_LAW:
            return Phrase(articles[-1], "title")
        match self.wanted:
            case (Words(text),) if len(text) > 2 and not text.isascii():
                return Phrase(text)
        return None


def hard_constraints(node: Node) -> Node:
    """What holds in every round of a session: the exclusions and field conditions of `node`."""
    match node:
        case Words() | Phrase(field=None) | Wildcard(field=None) | Or(()):
            return EVERYTHING
        case And(parts):
            return And(tuple(part for part in map(hard_constraints, parts) if part != EVERYTHING))
        case Or(parts):
            kept = tuple(map(hard_constraints, parts))
            return EVERYTHING if EVERYTHING in kept else Or(kept)
    return node


def is_plain_words(node: Node) -> bool:
    """Whether it is plain words, with at most exclusions and field conditions beside them."""
    match node:
        case Words():
            return True
        case Or(parts):
            return bool(parts) and all(map(is_plain_words, parts))
        case And(parts):
            asked = [part for part in parts if hard_constraints(part) != part]
            return len(asked) == 1 and is_plain_words(asked[0])
    return False


def is_loose(node: Node) -> bool:
    """Whether it is only plain words, any of which will do."""
    if isinstance(node, Or):
        return all(map(is_loose, node.parts))
    return isinstance(node, Words) or (isinstance(node, Wildcard) and node.field is None)
