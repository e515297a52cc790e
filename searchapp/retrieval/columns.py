"""The documents' own columns: the values that can be filtered by, and which columns make good facets."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from searchapp.records import COLUMN_SUFFIX, FACETS, FIRST_PAGE, Document
from searchapp.scoring.arrays import Ints
from searchapp.text.terms import OTHER_WORDING, TRANSLATIONS

FACET_VALUES = 1000
"""A page counts this many values of a column, the commonest."""
MOST_VALUES = 20_000
"""A search among a facet's values looks through this many."""
MOST_COLUMNS = 1000

_LONGEST_NAME, _LONGEST_CELL, _LONGEST_LIST = (
    100,
    300,
    50,
)  # anything longer is prose, or a list of references
_NOT_COLUMNS = frozenset(("year", "source", "doi", "url", FIRST_PAGE, *TRANSLATIONS, OTHER_WORDING))
_BETWEEN_VALUES = re.compile("[;；|\n]")

_EXAMINED, _SUGGESTED = 60, 8
_HANDFUL = 8  # so few values are few, however small the collection
_ENOUGH_HOLDERS = 20  # however large the collection, since it may mix kinds of documents
_DISTINCT_SHARE = 0.6
# What a bibliographic database notes about a record, or repeats about its journal. Of Web of Science's
# tags, only the language, the document type and the subject are wanted.
_BOOKKEEPING = re.compile(
    r"(?i)\b(?:e?issns?|isbns?|coden|abbrev\w*|cit(?:ed|ations?)|count|volume|issue|pages?|date|address\w*"
    r"|copyright|publisher city|ids?)\b|^(?-i:(?!LA|DT|WC)[A-Z][A-Z0-9])$"
    r"|页码|页数|被引|下载|日期|时间|[刊分类]号"
)
_WORDED = re.compile(r"[^\W\d_]")


@lru_cache(maxsize=4096)
def _column_name(key: str) -> str | None:
    name = " ".join(key.split())
    if name in _NOT_COLUMNS or not 0 < len(name) <= _LONGEST_NAME:
        return None
    return name + COLUMN_SUFFIX if name in FACETS else name


@lru_cache(maxsize=4096)  # the cells that matter come again and again
def _values(text: str) -> Sequence[str]:
    return [*dict.fromkeys(filter(None, (" ".join(part.split()) for part in _BETWEEN_VALUES.split(text))))]


def _text(cell: object) -> str:
    """Empty for what has no values."""
    if isinstance(cell, list):
        return (
            "\n".join(_text(item) for item in cell if not isinstance(item, list))
            if len(cell) <= _LONGEST_LIST
            else ""
        )
    text = str(cell) if isinstance(cell, (str, int, float)) else ""
    return text if len(text) <= _LONGEST_CELL else ""


def cells_of(document: Document) -> list[tuple[str, str]]:
    """Each column's name with each of its values. A list, or a cell with semicolons or bars, has several."""
    cells = document.metadata.items()
    return [(name, v) for key, cell in cells if (name := _column_name(key)) for v in _values(_text(cell))]


@dataclass(frozen=True)
class Column:
    """The document numbered `holders[n]` has the value `values[codes[n]]`. The values are in order."""

    values: list[str]
    holders: Ints
    codes: Ints

    @classmethod
    def of(cls, holders: Sequence[int], cells: Sequence[str]) -> Self:
        code = {value: n for n, value in enumerate(sorted(set(cells)))}
        return cls(list(code), np.array(holders, np.int32), np.array([code[c] for c in cells], np.int32))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) < 2:
            return parts[0] if parts else cls.of([], [])
        merged = cls.of([], [value for part in parts for value in part.values])
        bounds = pairwise(np.cumsum([0, *(len(part.values) for part in parts)]))
        codes = [
            merged.codes[start:end][part.codes] for part, (start, end) in zip(parts, bounds, strict=True)
        ]
        return cls(merged.values, np.concatenate([part.holders for part in parts]), np.concatenate(codes))


def columns_of(documents: Sequence[tuple[int, Document]]) -> dict[str, Column]:
    """From documents with their numbers."""
    cells: dict[str, tuple[list[int], list[str]]] = {}
    for number, document in documents:
        for name, value in cells_of(document):
            holders, values = cells.get(name) or cells.setdefault(name, ([], []))
            holders.append(number)
            values.append(value)
    return {name: Column.of(*own) for name, own in cells.items()}


class Tally(NamedTuple):
    """The counts of a column's `FACET_VALUES` commonest values, and the `total` of all its values' counts."""

    counts: Mapping[str, int]
    total: int

    @property
    def distinct(self) -> float:
        """At least so many, since no value that is not listed is commoner than one that is."""
        return len(self.counts) + (self.total - sum(self.counts.values())) / min(self.counts.values())


def _merit(name: str, tally: Tally, holders: int, documents: int) -> float:
    """How well a column divides the collection into groups. 0 if it does not."""
    counts, distinct = tally.counts, tally.distinct
    commonest = max(counts.values())
    is_few = name == "journal" or distinct <= max(_HANDFUL, _DISTINCT_SHARE * tally.total)
    is_measure = distinct > _HANDFUL and 2 * sum(map(bool, map(_WORDED.search, counts))) < len(counts)
    is_rare = holders < min(_ENOUGH_HOLDERS, documents / 10)
    if not is_few or is_measure or is_rare or commonest in (1, documents):
        return 0
    # The chance that a value has come before, and that the commonest is not all there is.
    repeats, varies = 1 - distinct / tally.total, 1 - (commonest / holders) ** 8
    tells_apart = holders / tally.total  # less, where a document has many values
    return 1 if name == "journal" else holders / documents * repeats * max(varies, 0.01) * tells_apart


def survey(
    holders: Mapping[str, int], documents: int, tallies: Callable[[list[str]], Mapping[str, Tally]]
) -> dict[str, bool]:
    """Every column, and whether it is suggested as a facet. Those that are come first, the best leading.

    `holders` counts the documents that have each. `tallies` may leave out a column of too many values.
    """
    names = sorted(holders, key=lambda name: (-holders[name], name))[:MOST_COLUMNS]
    plausible = [name for name in names if not _BOOKKEEPING.search(name.replace("_", " "))]
    merits, shapes = dict[str, float](), set[tuple[int, ...]]()
    found = {name: tally for name, tally in tallies(plausible[:_EXAMINED]).items() if tally.counts}
    for name in sorted(found, key=lambda name: (name != "journal", name)):
        # Columns whose many values have the very same counts say the same thing, as a name and its code do.
        shape = tuple(sorted(found[name].counts.values()))
        if shape not in shapes or len(shape) <= _HANDFUL or len(set(shape)) < 3:
            merits[name] = _merit(name, found[name], holders[name], documents)
        shapes.add(shape)
    suggested = sorted(filter(merits.get, merits), key=lambda name: -merits[name])[:_SUGGESTED]
    return {name: name in suggested for name in (*suggested, *names)}
