"""Passages as the ranker's signals read them: weighed against the collection that they come from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, unit, with_values
from searchapp.scoring.features import Features, Vocabulary
from searchapp.scoring.weights import MODEL_WEIGHTS, by_fields, saturation
from searchapp.text.terms import TITLE_WEIGHT

TITLE_ONLY = 0.3  # of the mean length: below it, a record is short because it lacks an abstract


class Passages(NamedTuple):
    """Their terms are given as `bm25` saturations, and as unit `tf_idf` rows with the `norms` that those had.

    One without an abstract is `missing` that share of what texts have in common by chance. `vectors` are
    directions from the collection's centre. A session adds squared `distances`, a row for each cluster.
    """

    numbers: Ints
    bm25: sparse.csr_array
    tf_idf: sparse.csr_array
    norms: Floats
    missing: Floats
    vectors: Floats
    distances: NDArray[np.floating] = np.zeros((0, 0))


class Background:
    """What is usual in a collection, from its vocabulary and a random `sample`. Every session shares it."""

    def __init__(self, vocabulary: Vocabulary, sample: Features) -> None:
        self.vocabulary = vocabulary
        self.centre = sample.vectors.sum(axis=0) / max(len(sample), 1)
        self.sample = self.read(sample)

    def read(self, features: Features) -> Passages:
        counts, lengths = features.counts, features.lengths
        kinds, weights = self.vocabulary.kinds.take(counts.indices), self.vocabulary.idf.take(counts.indices)
        weights += 1  # common terms count a little too
        weights *= MODEL_WEIGHTS.take(kinds)
        tf_idf, norms = by_fields(counts, weights, kinds)
        return Passages(
            features.numbers,
            with_values(counts, saturation(counts, lengths)),
            with_values(counts, tf_idf),
            norms,
            np.where(lengths < TITLE_ONLY, 1 - np.sqrt(lengths / TITLE_WEIGHT), 0),
            self.centred(features.vectors),
        )

    def centred(self, vectors: NDArray[np.floating]) -> Floats:
        """Without what all documents share."""
        return unit((vectors - self.centre).astype(np.float32, copy=False))
