"""The documents' own columns, kept with their segments. A column is read only when it is asked for."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from searchapp.retrieval.columns import FACET_VALUES, MOST_VALUES, Column, Tally, survey
from searchapp.scoring.arrays import Ints
from searchapp.store.array_files import map_array, map_bytes, save_arrays
from searchapp.text.folding import fold

Mask = NDArray[np.bool_]

_CACHED_COLUMNS = 32


def write_columns(folder: Path, batches: Sequence[Mapping[str, Column]]) -> None:
    """End to end: the values of each as lines of text, and its holders and codes as two rows of an array."""
    places, cells, cell = {}, [np.zeros((2, 0), np.int32)], 0
    with (folder / "values.bin").open("wb") as file:
        for name in dict.fromkeys(name for batch in batches for name in batch):
            column, byte = Column.joined([batch[name] for batch in batches if name in batch]), file.tell()
            file.write("\n".join(column.values).encode())
            cells.append(np.stack([column.holders, column.codes]))
            places[name] = [len(column.values), byte, file.tell(), cell, cell := cell + len(column.codes)]
    save_arrays(folder, {"cells": np.hstack(cells)})
    (folder / "columns.json").write_text(json.dumps(places), "utf-8")


class SegmentColumns:
    def __init__(self, folder: Path) -> None:
        self.places: dict[str, list[int]] = json.loads((folder / "columns.json").read_bytes())
        self._values, self._cells = map_bytes(folder / "values.bin"), map_array(folder, "cells")

    def distinct(self, name: str) -> int:
        return self.places[name][0] if name in self.places else 0

    def cells(self, name: str) -> Ints:
        """Two rows: holders and codes."""
        return self._cells[:, slice(*self.places[name][3:])]

    def column(self, name: str, current: Mask) -> Column:
        """For the documents whose `current` version this segment has."""
        values, cells = self._values[slice(*self.places[name][1:3])].decode().split("\n"), self.cells(name)
        return Column(values, *cells[:, current.take(cells[0])])


def _read(segments: Sequence[SegmentColumns], owner: Ints, name: str) -> Column:
    having = ((n, segment) for n, segment in enumerate(segments) if name in segment.places)
    return Column.joined([segment.column(name, owner == n) for n, segment in having])


class Columns:
    """Those of the shown documents. `owner[n]` is the segment that has document `n`."""

    def __init__(self, segments: Sequence[SegmentColumns], owner: Ints) -> None:
        self._segments, self._owner = segments, owner
        # No cache refers back to this object, which would keep its files open until a garbage collection.
        self._column = column = lru_cache(_CACHED_COLUMNS)(partial(_read, segments, owner))
        self._folded = lru_cache(_CACHED_COLUMNS)(lambda name: list(map(fold, column(name).values)))

    def having(self, name: str, values: Collection[str], *, folded: bool = False) -> Mask:
        column, mask = self._column(name), np.zeros(len(self._owner), bool)
        accepted = np.fromiter(
            map(values.__contains__, self._folded(name) if folded else column.values), bool
        )
        mask[column.holders[accepted[column.codes]]] = True
        return mask

    def count(self, name: str, mask: Mask, most: int) -> dict[str, int]:
        """The commonest values first."""
        column = self._column(name)
        counts = np.bincount(column.codes.compress(mask.take(column.holders)))
        codes = np.flatnonzero(counts)
        codes = codes[np.argsort(-counts[codes], kind="stable")[:most]]
        return dict(zip(map(column.values.__getitem__, codes.tolist()), counts[codes].tolist(), strict=True))

    def survey(self) -> dict[str, bool]:
        shown, holders = self._owner >= 0, Counter[str]()
        for place, segment in enumerate(self._segments):
            for name in segment.places:
                numbers = segment.cells(name)[0]
                is_first = np.diff(numbers, prepend=0) > 0
                holders[name] += int(np.count_nonzero(is_first & (self._owner.take(numbers) == place)))

        def tallies(names: list[str]) -> dict[str, Tally]:
            few = (n for n in names if all(segment.distinct(n) <= MOST_VALUES for segment in self._segments))
            return {n: Tally(self.count(n, shown, FACET_VALUES), len(self._column(n).codes)) for n in few}

        return survey(+holders, int(np.count_nonzero(shown)), tallies)
