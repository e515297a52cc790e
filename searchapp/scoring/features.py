"""What an index and the ranker pass each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints
from searchapp.text.terms import Keys


@dataclass(frozen=True)
class Features:
    """Some passages, documents or queries, one a row.

    Each has its document's number (0 for a query), term counts, a length relative to the mean, and a
    dense vector of unit length.
    """

    numbers: Ints
    counts: sparse.csr_array
    lengths: Floats
    vectors: Floats

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | Sequence[int]) -> Self:
        rows = np.asarray(rows, np.intp)
        return type(self)(self.numbers[rows], self.counts[rows], self.lengths[rows], self.vectors[rows])

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.numbers for part in parts]),
            sparse.vstack([part.counts for part in parts], format="csr", dtype=np.float32),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.vectors for part in parts]),
        )


class Vocabulary(NamedTuple):
    """For each column of the counts: its key and `Kind`, its IDF, and how many of `size` passages have it."""

    keys: Keys
    kinds: Ints
    frequency: Ints
    idf: Floats
    size: int


class Probe(NamedTuple):
    """A request for `depth` candidates that score high on these BM25 term weights plus this direction."""

    columns: Ints
    weights: Floats
    direction: Floats
    depth: int
