"""Which documents there are and their facet values, as arrays indexed by document number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_
from typing import Self

import numpy as np
from numpy.typing import NDArray

from searchapp.records import FACETS, UNCATEGORISED, Filters
from searchapp.retrieval.base import Facets, in_facet_order
from searchapp.scoring.arrays import Ints

Mask = NDArray[np.bool_]
Listing = tuple[int, str | None, int | None, str | None, int | None]
"""A document's number, its three facet values, and the number of its primary if it is a duplicate."""


@dataclass(frozen=True)
class FacetTable:
    """`shown_as[n]` is `n` for a document, its primary for a duplicate, and 0 for none.

    `codes[f, n]` indexes `values[f]`, whose first item stands for no value.
    """

    shown_as: NDArray[np.int32] = field(default_factory=lambda: np.zeros(1, np.int32))
    codes: NDArray[np.int32] = field(default_factory=lambda: np.zeros((len(FACETS), 1), np.int32))
    values: list[list[str]] = field(default_factory=lambda: [[UNCATEGORISED], [""], [""]])

    def updated(self, listings: Sequence[Listing], deleted: Iterable[int] = ()) -> Self:
        numbers = [listing[0] for listing in listings]
        growth = max(max(numbers, default=0) + 1 - len(self.shown_as), 0)
        shown_as, codes = np.pad(self.shown_as, (0, growth)), np.pad(self.codes, ((0, 0), (0, growth)))
        shown_as[numbers] = [listing[4] or listing[0] for listing in listings]
        shown_as[[number for number in deleted if number < len(shown_as)]] = 0
        values = []
        for facet, known in enumerate(self.values):
            code = {value: n for n, value in enumerate(known)}
            given = (listing[1 + facet] for listing in listings)
            codes[facet, numbers] = [code.setdefault(str(v), len(code)) if v else 0 for v in given]
            values.append(list(code))
        return type(self)(shown_as, codes, values)

    @cached_property
    def shown(self) -> Mask:
        """The documents that results can hold."""
        return (self.shown_as == np.arange(len(self.shown_as))) & (self.shown_as > 0)

    def shows_as(self, other: "FacetTable") -> bool:
        return np.array_equal(self.shown_as, other.shown_as)

    @cached_property
    def used(self) -> list[bool]:
        """Whether any document has a value for each facet."""
        return [bool(codes[self.shown_as > 0].any()) for codes in self.codes]

    @cached_property
    def _other_sources(self) -> NDArray[np.int32]:
        """Two rows: primaries, and the further sources that their duplicates give them."""
        hidden = np.flatnonzero((self.shown_as > 0) & ~self.shown)
        sources = self.codes[FACETS.index("source")]
        hidden = hidden[sources[hidden] != sources[self.shown_as[hidden]]]
        return np.unique(np.stack([self.shown_as[hidden], sources[hidden]]), axis=1)

    def where(self, facet: str, accepts: Callable[[str], bool]) -> Mask:
        place = FACETS.index(facet)
        accepted = np.array([bool(value) and accepts(value) for value in self.values[place]])
        mask: Mask = accepted[self.codes[place]]
        if facet == "source":
            primaries, sources = self._other_sources
            mask[primaries[accepted[sources]]] = True
        return mask

    def passing(self, matches: Mask, filters: Filters) -> Mask:
        return reduce(and_, self._filter_masks(filters).values(), matches)

    def _filter_masks(self, filters: Filters) -> dict[str, Mask]:
        chosen = {name: set(values) for name, values in filters.items() if values}
        return {name: self.where(name, values.__contains__) for name, values in chosen.items()}

    def narrow(self, matches: Mask, filters: Filters) -> tuple[Mask, Facets]:
        """The matches that pass the filters, and each facet's counts under the other facets' filters."""
        passing, facets = self._filter_masks(filters), {}
        for place, name in enumerate(FACETS):
            others = [mask for other, mask in passing.items() if other != name]
            facets[name] = self._count(place, reduce(and_, others, matches)) if self.used[place] else {}
        return reduce(and_, passing.values(), matches), facets

    def _count(self, place: int, mask: Mask) -> dict[str, int]:
        name, values = FACETS[place], self.values[place]
        codes: Ints = self.codes[place].compress(mask)
        if name == "source":
            primaries, sources = self._other_sources
            codes = np.concatenate([codes, sources[mask[primaries]]])
        counts = np.bincount(codes)
        found = ((values[code], int(counts[code])) for code in np.flatnonzero(counts) if values[code])
        return in_facet_order(name, found)

    def years(self, numbers: Ints) -> Ints:
        """0 where the year is unknown."""
        place = FACETS.index("year")
        return np.array([int(value or 0) for value in self.values[place]])[self.codes[place][numbers]]
