"""The dense space in which clusters live: latent semantic analysis of the term matrix."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from searchapp.scoring.arrays import Floats, locate, top_k, unit, with_columns
from searchapp.scoring.weights import MODEL_WEIGHTS, idf, tf_idf
from searchapp.store.array_files import map_array, save_arrays
from searchapp.text.terms import Keys, Kind, TermCounts, kinds

DIMENSIONS = 192
# Later axes fade, to half their variance at this one: broad subjects need few axes and narrow ones many.
TAPER = 48
MAX_TERMS = 50_000
SAMPLE_ROWS = 30_000
MAX_DRIFT = 0.25  # the share of the documents that may change before the space is fitted again
_SINGLE = (Kind.WORD, Kind.CHARACTER)


@dataclass(frozen=True)
class LatentSpace:
    """`axes` has a row for each of `keys`. `fit` is how much of a typical fitted row the axes capture."""

    keys: Keys
    idf: Floats
    axes: Floats
    fit: Floats

    @classmethod
    def learn(cls, sample: TermCounts) -> Self:
        size = sample.counts.shape[0]
        frequency = np.bincount(sample.counts.indices, minlength=len(sample.keys))
        # A term of one document links it to no other, unless there are hardly any others.
        usable = np.isin(kinds(sample.keys), _SINGLE) & (frequency >= (2 if size > 50 else 1))
        columns = np.sort(top_k(np.where(usable, frequency, -np.inf), MAX_TERMS))
        keys = sample.keys[columns]
        weights = idf(frequency[columns], size) * MODEL_WEIGHTS[kinds(keys)]
        rows = tf_idf(sample.counts[:, columns], weights)
        axes = np.zeros((len(columns), 1), np.float32)
        if rows.nnz:
            from sklearn.utils.extmath import randomized_svd

            # With nearly as many axes as documents, nothing would be generalised.
            count = min(DIMENSIONS, max(size // 4, 24), *rows.shape)
            axes = randomized_svd(rows, count, n_oversamples=40, n_iter=4, random_state=0)[2].T
            axes = axes / np.sqrt(1 + np.arange(count) / TAPER)
        space = cls(keys, weights, np.ascontiguousarray(axes, np.float32), np.ones(1, np.float32))
        space.fit[0] = np.linalg.norm(space.coordinates(sample), axis=1).mean() if size else 0
        return space

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(map_array(folder, name) for name in ("keys", "idf", "axes", "fit")))

    def save(self, folder: Path) -> None:
        save_arrays(folder, vars(self))

    def project(self, terms: TermCounts) -> Floats:
        """Vectors of unit length."""
        return unit(self.coordinates(terms))

    def coordinates(self, terms: TermCounts) -> Floats:
        """Terms unknown to the space count in a row's length, so that unfamiliar text comes out short."""
        counts = terms.counts[:, (single := np.flatnonzero(np.isin(kinds(terms.keys), _SINGLE)))]
        places, known = locate(self.keys, terms.keys[single])
        weights = np.full(len(single), self.idf.max(initial=1), np.float32)
        weights[known] = self.idf[places]
        rows = tf_idf(counts, weights)[:, np.flatnonzero(known)]
        return with_columns(rows, places, len(self.keys)) @ self.axes
