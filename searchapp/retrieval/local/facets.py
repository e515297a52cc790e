"""Which documents there are and their values of the built-in facets, as arrays indexed by document number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import and_
from typing import Self

import numpy as np
from numpy.typing import NDArray

from searchapp.records import SUBTOPIC_SEPARATOR, UNCATEGORISED, Filters
from searchapp.retrieval.base import Counted, FacetCounts, in_facet_order
from searchapp.retrieval.local.columns import Columns, Mask
from searchapp.scoring.arrays import Ints

_ROWS = ("category", "year", "source", "topic")
Listing = tuple[int, str | None, int | None, str | None, int | None]
"""A document's number, its category, year and source, and the number of its primary if it is a duplicate."""


@dataclass(frozen=True)
class FacetTable:
    """`shown_as[n]` is `n` for a document, its primary for a duplicate, and 0 for none.

    `codes[f, n]` indexes `values[f]`, whose first item stands for no value.
    """

    shown_as: NDArray[np.int32] = field(default_factory=lambda: np.zeros(1, np.int32))
    codes: NDArray[np.int32] = field(default_factory=lambda: np.zeros((len(_ROWS), 1), np.int32))
    values: list[list[str]] = field(default_factory=lambda: [[UNCATEGORISED], [""], [""], [""]])

    def updated(self, listings: Sequence[Listing], deleted: Iterable[int] = ()) -> Self:
        numbers = [listing[0] for listing in listings]
        growth = max(max(numbers, default=0) + 1 - len(self.shown_as), 0)
        shown_as, codes = np.pad(self.shown_as, (0, growth)), np.pad(self.codes, ((0, 0), (0, growth)))
        shown_as[numbers] = [listing[4] or listing[0] for listing in listings]
        shown_as[[number for number in deleted if number < len(shown_as)]] = 0
        table = type(self)(shown_as, codes, self.values)
        for place, facet in enumerate(_ROWS[:3], 1):
            table = table.with_values(facet, numbers, [listing[place] for listing in listings])
        return table

    def with_values(self, facet: str, numbers: Sequence[int], given: Iterable[object]) -> Self:
        place, codes, values = _ROWS.index(facet), self.codes.copy(), list(self.values)
        code = {value: n for n, value in enumerate(values[place])}
        codes[place, numbers] = [code.setdefault(str(v), len(code)) if v else 0 for v in given]
        values[place] = list(code)
        return replace(self, codes=codes, values=values)

    def values_of(self, facet: str) -> list[str]:
        return self.values[_ROWS.index(facet)]

    @cached_property
    def shown(self) -> Mask:
        """The documents that results can hold."""
        return (self.shown_as == np.arange(len(self.shown_as))) & (self.shown_as > 0)

    def shows_as(self, other: "FacetTable") -> bool:
        return np.array_equal(self.shown_as, other.shown_as)

    @cached_property
    def used(self) -> dict[str, bool]:
        """Whether any document has a value for each facet."""
        return {facet: bool(self.codes[n][self.shown_as > 0].any()) for n, facet in enumerate(_ROWS)}

    @cached_property
    def _other_sources(self) -> NDArray[np.int32]:
        """Two rows: primaries, and the further sources that their duplicates give them."""
        hidden = np.flatnonzero((self.shown_as > 0) & ~self.shown)
        sources = self.codes[_ROWS.index("source")]
        hidden = hidden[sources[hidden] != sources[self.shown_as[hidden]]]
        return np.unique(np.stack([self.shown_as[hidden], sources[hidden]]), axis=1)

    def where(self, facet: str, accepts: Callable[[str], bool]) -> Mask:
        place = _ROWS.index(facet)
        accepted = np.array([bool(value) and accepts(value) for value in self.values[place]])
        mask: Mask = accepted[self.codes[place]]
        if facet == "source":
            primaries, sources = self._other_sources
            mask[primaries[accepted[sources]]] = True
        return mask

    def count(self, name: str, mask: Mask) -> dict[str, int]:
        if not self.used[name]:
            return {}
        values = self.values_of(name)
        codes: Ints = self.codes[_ROWS.index(name)].compress(mask)
        if name == "source":
            primaries, sources = self._other_sources
            codes = np.concatenate([codes, sources[mask[primaries]]])
        counts = np.bincount(codes)
        found = ((values[code], int(counts[code])) for code in np.flatnonzero(counts) if values[code])
        return in_facet_order(name, found)

    def years(self, numbers: Ints) -> Ints:
        """0 where the year is unknown."""
        place = _ROWS.index("year")
        return np.array([int(value or 0) for value in self.values[place]])[self.codes[place][numbers]]


@dataclass(frozen=True)
class Faceting:
    """Filters and counts, by the built-in facets and the documents' own columns alike."""

    table: FacetTable
    columns: Columns

    def _masks(self, filters: Filters) -> dict[str, Mask]:
        return {name: self._having(name, set(values)) for name, values in filters.items() if values}

    def _having(self, name: str, values: set[str]) -> Mask:
        if name == "topic":
            return self.table.where(name, lambda v: v in values or v.split(SUBTOPIC_SEPARATOR)[0] in values)
        return (
            self.table.where(name, values.__contains__)
            if name in _ROWS
            else self.columns.having(name, values)
        )

    def passing(self, matches: Mask, filters: Filters) -> Mask:
        return reduce(and_, self._masks(filters).values(), matches)

    def narrow(self, matches: Mask, filters: Filters, counted: Counted) -> tuple[Mask, FacetCounts]:
        """The matches that pass the filters, and each facet's counts under the other facets' filters."""
        passing, facets = self._masks(filters), {}
        for name in counted.names:
            mask = reduce(and_, (mask for other, mask in passing.items() if other != name), matches)
            counts = (
                self.table.count(name, mask)
                if name in _ROWS
                else self.columns.count(name, mask, counted.most)
            )
            if counts or name != "topic":
                facets[name] = counts
        return reduce(and_, passing.values(), matches), facets
