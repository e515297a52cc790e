"""The segments seen as one matrix, with a row for each passage and a column for each term."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.retrieval.local.facets import Mask
from searchapp.retrieval.local.segment import Segment
from searchapp.scoring.arrays import Floats, Ints, locate, top_k, union, with_columns
from searchapp.scoring.weights import idf
from searchapp.text.terms import Keys, kinds


def joined(parts: Sequence[NDArray[np.generic]], dtype: type[np.generic]) -> NDArray:  # type: ignore[type-arg]
    """End to end, or side by side. A lone part is not copied."""
    return parts[0] if len(parts) == 1 else np.hstack(parts or [np.zeros(0, dtype)])


def owners(segments: Sequence[Segment], shown: Mask) -> Ints:
    """For each document number, which segment has its current text; -1 if it is not shown."""
    owner = np.full(len(shown), -1, np.int32)
    for place, segment in enumerate(segments):
        owner[segment.numbers] = place
    owner[~shown] = -1
    return owner


class Matrix:
    """`numbers[row]` is the row's document, or 0 if that was deleted, replaced or hidden."""

    def __init__(self, segments: Sequence[Segment], shown: Mask) -> None:
        self.segments = segments
        self.shards = [shard for segment in segments for _, shard in segment.shards]
        self.starts = np.cumsum([0, *(segment.size for segment in segments)])
        self.size = int(self.starts[-1])
        self.keys = union([segment.keys for segment in segments])
        self._columns = [np.searchsorted(self.keys, segment.keys).astype(np.int32) for segment in segments]
        self.frequency = np.zeros(len(self.keys), np.int32)
        owner = owners(segments, shown)
        # Each segment's documents, with 0 for those that are no longer current.
        self.documents = [np.where(owner[s.numbers] == n, s.numbers, 0) for n, s in enumerate(segments)]
        self._first_rows, self.row_counts = np.zeros((2, len(shown)), np.int32)
        numbers = []
        for place, (segment, documents) in enumerate(zip(segments, self.documents, strict=True)):
            self.frequency[self._columns[place]] += np.diff(segment.postings.indptr)
            self._first_rows[documents] = self.starts[place] + segment.first_rows[:-1]
            self.row_counts[documents] = np.diff(segment.first_rows)
            numbers.append(np.repeat(documents, np.diff(segment.first_rows)))
        self.row_counts[0] = 0
        self.numbers: Ints = joined(numbers, np.int32).astype(np.intp)
        self.lengths: Floats = joined([segment.lengths for segment in segments], np.float32)
        self.mean_length = np.float32(max(self.lengths.sum() / max(self.size, 1), 1))
        self.kinds = kinds(self.keys).astype(np.int8)
        self.idf = idf(self.frequency, self.size)

    def rows_of(self, numbers: Ints) -> tuple[Ints, Ints]:
        """All the passages of these documents in order, and how many each document has."""
        counts = self.row_counts[numbers]
        starts = np.repeat(self._first_rows[numbers] - (np.cumsum(counts) - counts), counts)
        return starts + np.arange(counts.sum()), counts

    def counts(self, rows: Ints) -> sparse.csr_array:
        blocks, order, several = [], [], len(self.segments) > 1
        for place, chosen, own_rows in self.split(rows):
            block = self.segments[place].counts[own_rows]
            blocks.append(with_columns(block, self._columns[place], len(self.keys)) if several else block)
            order.append(chosen)
        if len(blocks) < 2:
            return blocks[0] if blocks else sparse.csr_array((0, len(self.keys)), dtype=np.uint8)
        return sparse.vstack(blocks, format="csr")[np.argsort(np.concatenate(order))]

    def split(self, rows: Ints) -> list[tuple[int, Ints, Ints]]:
        """For each segment with some of `rows`: its place, which they are, and its own numbers for them."""
        places = np.searchsorted(self.starts, rows, "right") - 1
        groups = [(place, np.flatnonzero(places == place)) for place in np.unique(places).tolist()]
        return [(place, chosen, rows[chosen] - self.starts[place]) for place, chosen in groups]

    @cached_property
    def spans(self) -> Ints:
        """Where each passage lies in its document."""
        return np.concatenate([np.zeros((0, 2), np.int32), *(segment.spans for segment in self.segments)])

    def bm25(self, keys: Keys, weights: Floats) -> Floats:
        columns, known = locate(self.keys, keys)
        return self.weighted_sum(columns, weights[known] * self.idf[columns])

    def weighted_sum(self, columns: Ints, weights: Floats) -> Floats:
        """Each row's sum of the weights of its terms, each times its BM25 saturation."""
        return joined([segment.scores(self.keys[columns], weights) for segment in self.segments], np.float32)

    def best_passages(self, scores: NDArray[np.floating], count: int, rows: Ints | None = None) -> Ints:
        """The best passage of each of the best `count` documents, among all rows or some."""
        depth = count + count // 8
        while True:
            chosen = top_k(scores, depth) if rows is None else rows[top_k(scores, depth)]
            firsts = np.sort(np.unique(self.numbers[chosen], return_index=True)[1])
            if len(firsts) >= count or len(chosen) < depth:
                return chosen[firsts[:count]]
            depth *= 4

    def with_any(self, keys: Sequence[int]) -> Mask:
        """Which documents have any of the terms."""
        mask = np.zeros(len(self.row_counts), bool)
        for segment, start in zip(self.segments, self.starts.tolist(), strict=False):
            for rows in segment.postings_of(keys):
                mask[self.numbers[start:].take(rows)] = True
        mask[0] = False
        return mask

    def frequency_of(self, keys: Sequence[int]) -> Ints:
        """How many passages have each term."""
        columns, known = locate(self.keys, np.array(keys, np.int64))
        frequency = np.zeros(len(keys), np.int32)
        frequency[known] = self.frequency[columns]
        return frequency
