"""What an index and the ranker pass each other."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from searchapp.feedback.weighting import Floats, Ints


@dataclass(frozen=True)
class Features:
    """Some passages or documents: their term counts, lengths relative to the mean, and dense vectors."""

    counts: sparse.csr_array
    lengths: Floats
    vectors: Floats

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Ints | list[int]) -> Self:
        rows = np.asarray(rows, np.intp)
        return type(self)(self.counts[rows], self.lengths[rows], self.vectors[rows])


class Vocabulary(NamedTuple):
    """For each column of the counts: its inverse document frequency and its `Kind`."""

    idf: Floats
    kinds: Ints


class Probe(NamedTuple):
    """A request for `count` candidates that score high on these weighted terms plus this direction."""

    columns: Ints
    weights: Floats
    direction: Floats
    count: int
