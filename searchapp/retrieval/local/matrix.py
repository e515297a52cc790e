"""The term matrix, with a row for each passage and a column for each term, and its immutable segments.

A segment holds the terms, folded text and Whoosh shards of some documents. Its matrix is kept twice: by row
as counts, for feedback, and by column as BM25 impacts in a byte each, so that a query touches only its own
terms. The commonest columns, which hold most of the postings that a query touches, are also kept whole.
Only the rows keep search-only terms apart. In the columns they are counted with their plain terms.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.retrieval.analysis import AnalysedBatch
from searchapp.retrieval.local.columns import Columns, Mask, SegmentColumns
from searchapp.retrieval.local.whoosh_index import Shard
from searchapp.scoring.arrays import (
    Floats,
    Ints,
    as_searched,
    locate,
    plain_columns,
    stacked,
    top_k,
    union,
    with_columns,
    with_values,
)
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.weights import idf, saturation, text_lengths
from searchapp.store.array_files import map_array, map_bytes, save_arrays
from searchapp.text.patterns import FIELD_SEPARATOR, Pattern
from searchapp.text.query import SHORTEST_ABSTRACT, TEXT_FIELDS, Trait
from searchapp.text.terms import Keys, kinds

IMPACT_STEPS = 255
COMMON_SHARE = 1 / 8  # of the rows: from here on, a whole column is quicker to add than its postings


def _impacts(counts: sparse.csr_array, relative_lengths: Floats) -> sparse.csr_array:
    impacts = saturation(counts, relative_lengths)
    impacts *= IMPACT_STEPS
    return with_values(counts, np.ceil(impacts, out=impacts).astype(np.uint8))


def write_segment(folder: Path, batches: Sequence[AnalysedBatch], other_lengths: Floats) -> None:
    """`other_lengths` are those of the collection's other passages, which count towards the mean."""
    terms = stacked([batch.terms for batch in batches])
    keys, counts = terms.keys, terms.counts
    lengths = np.concatenate([text_lengths(batch.terms.counts, batch.terms.keys) for batch in batches])
    mean_length = max(float(np.concatenate([lengths, other_lengths]).mean()), 1)
    postings = _impacts(as_searched(terms), lengths / mean_length).tocsc()
    common = np.flatnonzero(np.diff(postings.indptr) > max(COMMON_SHARE * len(lengths), 1000))
    with (folder / "text.bin").open("wb") as file:
        file.writelines(text for batch in batches for text in batch.texts)
    arrays = {
        "keys": keys,
        "numbers": np.concatenate([batch.numbers for batch in batches]),
        "first_rows": np.cumsum(np.concatenate([[0], *(batch.passage_counts for batch in batches)])),
        "text_starts": np.cumsum([0, *(len(text) for batch in batches for text in batch.texts)]),
        "shard_starts": np.cumsum([0, *(len(batch.numbers) for batch in batches)]),
        "spans": np.concatenate([batch.spans for batch in batches]),
        "lengths": lengths,
        "chinese": np.concatenate([in_chinese(b.terms.counts, kinds(b.terms.keys)) for b in batches]),
        "common_keys": keys[common],
        "common_impacts": postings[:, common].T.toarray(order="C"),
        **{f"counts_{part}": getattr(counts, part) for part in ("data", "indices", "indptr")},
        **{f"postings_{part}": getattr(postings, part) for part in ("data", "indices", "indptr")},
    }
    save_arrays(folder, arrays)


class Segment:
    """`numbers` are its documents, ascending. Document `n` has the rows from `first_rows[n]` on."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.keys: Keys = map_array(folder, "keys")
        self.numbers: Ints = map_array(folder, "numbers")
        self.first_rows: Ints = map_array(folder, "first_rows")
        self.spans: Ints = map_array(folder, "spans")
        self.lengths: Floats = map_array(folder, "lengths")
        self.size = len(self.lengths)
        self._chinese: Mask = map_array(folder, "chinese")
        counts, postings = (
            tuple(map_array(folder, f"{name}_{part}") for part in ("data", "indices", "indptr"))
            for name in ("counts", "postings")
        )
        self.counts = sparse.csr_array(counts, shape=(self.size, len(self.keys)))
        self.postings = sparse.csc_array(postings, shape=(self.size, len(self.keys)))
        self._common_keys = map_array(folder, "common_keys")
        self._common = map_array(folder, "common_impacts")
        self._text = map_bytes(folder / "text.bin")
        self.columns = SegmentColumns(folder)
        self.text_starts = map_array(folder, "text_starts")
        bounds = enumerate(pairwise(map_array(folder, "shard_starts").tolist()))
        self.shards = [(start, Shard(folder / f"whoosh-{n}", end - start)) for n, (start, end) in bounds]

    def scores(self, keys: Keys, weights: Floats) -> Floats:
        """For each row, the sum of each term's weight times its BM25 saturation."""
        weights = (weights / IMPACT_STEPS).astype(np.float32)
        places, common = locate(self._common_keys, keys)
        columns, known = locate(self.keys, keys[~common])
        scores = self.postings[:, columns] @ weights[~common][known]
        added = np.empty_like(scores)
        for place, weight in zip(places.tolist(), weights[common], strict=True):
            scores += np.multiply(self._common[place], weight, out=added)
        return scores

    def postings_of(self, keys: Iterable[int]) -> Iterator[Ints]:
        """The rows that have each term."""
        starts = self.postings.indptr
        for column in locate(self.keys, np.fromiter(keys, np.int64))[0].tolist():
            yield self.postings.indices[starts[column] : starts[column + 1]]

    def having(self, trait: Trait) -> Ints:
        """The documents that have it."""
        rows = self.first_rows[:-1]
        is_short = self.spans[self.first_rows[1:] - 1, 1] < SHORTEST_ABSTRACT
        return np.flatnonzero(self._chinese[rows] if trait is Trait.CHINESE else is_short)

    def confirm(self, documents: Ints, pattern: Pattern, field: str | None) -> Ints:
        """Those of the documents whose folded text, or `field` of it, has the pattern."""
        starts, ends = self.text_starts[documents].tolist(), self.text_starts[documents + 1].tolist()
        texts = (self._text[start:end].decode() for start, end in zip(starts, ends, strict=True))
        if field:
            place = TEXT_FIELDS.index(field)
            texts = (text.split(FIELD_SEPARATOR)[place] for text in texts)
        return documents[np.fromiter((pattern.search(text) is not None for text in texts), bool)]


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


def shown_columns(segments: Sequence[Segment], shown: Mask) -> Columns:
    return Columns([segment.columns for segment in segments], owners(segments, shown))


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
        self.frequency = self.frequency[plain_columns(self.keys)]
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
        if len(self.segments) == 1:
            return self.segments[0].counts[rows]
        blocks = [sparse.csr_array((0, len(self.keys)), dtype=np.uint8)]
        order: list[Ints] = [np.zeros(0, np.intp)]
        for place, chosen, own_rows in self.split(rows):
            blocks.append(
                with_columns(self.segments[place].counts[own_rows], self._columns[place], len(self.keys))
            )
            order.append(chosen)
        return sparse.vstack(blocks, format="csr")[np.argsort(np.concatenate(order))]

    def gather(self, vectors: Sequence[Floats], rows: Ints) -> Floats:
        """Some rows of an array that has a part for each segment."""
        if len(vectors) == 1:
            return vectors[0].take(rows, axis=0)
        gathered = np.empty((len(rows), vectors[0].shape[1]), np.float32)
        for place, chosen, own_rows in self.split(rows):
            gathered[chosen] = vectors[place].take(own_rows, axis=0)
        return gathered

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
