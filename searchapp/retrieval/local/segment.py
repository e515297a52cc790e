"""An immutable part of the index: the term matrix, folded text and Whoosh shards of some documents.

Rows are passages. The matrix is kept twice: by row as counts, for feedback, and by column as BM25
impacts in a byte each, so that a query touches only its own terms. The commonest columns, which hold most
of the postings that a query touches, are also kept whole.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from searchapp.retrieval.analysis import AnalysedBatch
from searchapp.retrieval.local.whoosh_index import Shard
from searchapp.scoring.arrays import Floats, Ints, locate, stacked, with_values
from searchapp.scoring.weights import saturation, text_lengths
from searchapp.store.array_files import map_array, map_bytes, save_arrays
from searchapp.text.patterns import FIELD_SEPARATOR, Pattern
from searchapp.text.query import TEXT_FIELDS
from searchapp.text.terms import Keys

IMPACT_STEPS = 255
COMMON_SHARE = 1 / 8  # of the rows: from here on, a whole column is quicker to add than its postings


def write_segment(folder: Path, batches: Sequence[AnalysedBatch], other_lengths: Floats) -> None:
    """`other_lengths` are those of the collection's other passages, which count towards the mean."""
    terms = stacked([batch.terms for batch in batches])
    keys, counts = terms.keys, terms.counts
    lengths = np.concatenate([text_lengths(batch.terms.counts, batch.terms.keys) for batch in batches])
    mean_length = max(float(np.concatenate([lengths, other_lengths]).mean()), 1)
    impacts = saturation(counts, lengths / mean_length)
    impacts *= IMPACT_STEPS
    postings = with_values(counts, np.ceil(impacts, out=impacts).astype(np.uint8)).tocsc()
    common = np.flatnonzero(np.diff(postings.indptr) > max(COMMON_SHARE * len(lengths), 1000))
    with (folder / "text.bin").open("wb") as file:
        file.writelines(text for batch in batches for text in batch.texts)
    save_arrays(
        folder,
        {
            "keys": keys,
            "numbers": np.concatenate([batch.numbers for batch in batches]),
            "first_rows": np.cumsum(np.concatenate([[0], *(batch.passage_counts for batch in batches)])),
            "text_starts": np.cumsum([0, *(len(text) for batch in batches for text in batch.texts)]),
            "shard_starts": np.cumsum([0, *(len(batch.numbers) for batch in batches)]),
            "spans": np.concatenate([batch.spans for batch in batches]),
            "lengths": lengths,
            "common_keys": keys[common],
            "common_impacts": postings[:, common].T.toarray(order="C"),
            **{f"counts_{part}": getattr(counts, part) for part in ("data", "indices", "indptr")},
            **{f"postings_{part}": getattr(postings, part) for part in ("data", "indices", "indptr")},
        },
    )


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
        counts, postings = (
            tuple(map_array(folder, f"{name}_{part}") for part in ("data", "indices", "indptr"))
            for name in ("counts", "postings")
        )
        self.counts = sparse.csr_array(counts, shape=(self.size, len(self.keys)))
        self.postings = sparse.csc_array(postings, shape=(self.size, len(self.keys)))
        self._common_keys = map_array(folder, "common_keys")
        self._common = map_array(folder, "common_impacts")
        self._text = map_bytes(folder / "text.bin")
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

    def confirm(self, documents: Ints, pattern: Pattern, field: str | None) -> Ints:
        """Those of the documents whose folded text, or `field` of it, has the pattern."""
        starts, ends = self.text_starts[documents].tolist(), self.text_starts[documents + 1].tolist()
        texts = (self._text[start:end].decode() for start, end in zip(starts, ends, strict=True))
        if field:
            place = TEXT_FIELDS.index(field)
            texts = (text.split(FIELD_SEPARATOR)[place] for text in texts)
        return documents[np.fromiter((pattern.search(text) is not None for text in texts), bool)]
