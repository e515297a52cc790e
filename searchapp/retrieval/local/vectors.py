"""Each passage's dense vector: its place in the collection's own space, then any pretrained one."""

from pathlib import Path

import numpy as np
from more_itertools import sliced

from searchapp.embeddings.embedder import Embedder, or_words_alone
from searchapp.retrieval.local.manifest import Manifest
from searchapp.retrieval.local.matrix import Matrix, joined
from searchapp.retrieval.local.segment import Segment
from searchapp.retrieval.lsa import LatentSpace
from searchapp.scoring.arrays import Floats, Ints, unit
from searchapp.store.array_files import map_array, save_arrays
from searchapp.text.terms import TermCounts

EMBEDDING_SHARE = 0.5  # of a vector's squared length
LEADING_AXES = 64  # kept apart, a row each: they hold most of the variance, and are quick to scan
_BLOCK_ROWS = 20_000


def write_vectors(folder: Path, space: LatentSpace, segment: Segment) -> float:
    """Returns how many documents' worth of the segment's content the axes fail to capture."""
    blocks = (segment.counts[rows.start : rows.stop] for rows in sliced(range(segment.size), _BLOCK_ROWS))
    vectors = np.concatenate([space.coordinates(TermCounts(segment.keys, block)) for block in blocks])
    # Unseen text is captured less well than the fitted sample, even on the same subjects.
    captured = np.linalg.norm(vectors, axis=1) / max(space.fit[0] / 2, 1e-6)
    vectors = unit(vectors)
    save_arrays(folder, {"vectors": vectors, "leading": np.ascontiguousarray(vectors[:, :LEADING_AXES].T)})
    return float(np.maximum(1 - captured, 0).sum()) * len(segment.numbers) / segment.size


class PassageVectors:
    """The last `embedding_dims` of its `dimensions` are pretrained."""

    def __init__(self, folder: Path, manifest: Manifest, matrix: Matrix, embedder: Embedder) -> None:
        self._matrix, self._embedder, self._embeddings = matrix, embedder, manifest.embeddings
        self._space = LatentSpace.load(folder / manifest.space) if manifest.space else None
        self._model = manifest.embeddings.model
        self._topics, self._pretrained = (
            [map_array(folder / folders[name], "vectors") for name in manifest.segments if folders]
            for folders in (manifest.vectors, manifest.embeddings.folders)
        )
        self._leading = [map_array(folder / manifest.vectors[name], "leading") for name in manifest.segments]
        self._own_size = self._topics[0].shape[1] if self._topics else 1
        self.embedding_dims = self._pretrained[0].shape[1] if self._pretrained else 0
        self.dimensions = self._own_size + self.embedding_dims
        share = EMBEDDING_SHARE if self.embedding_dims else 0
        self._scales = np.sqrt(
            np.repeat(np.array([1 - share, share], np.float32), [self._own_size, self.embedding_dims])
        )

    def of_rows(self, rows: Ints) -> Floats:
        vectors = np.zeros((len(rows), self.dimensions), np.float32)
        for place, chosen, own_rows in self._matrix.split(rows):
            vectors[chosen, : self._own_size] = self._topics[place][own_rows]
            if self.embedding_dims:
                vectors[chosen, self._own_size :] = self._pretrained[place][own_rows]
        return unit(vectors * self._scales) if self.embedding_dims else vectors

    def of_query(self, terms: TermCounts, text: str) -> Floats:
        vector = np.zeros(self.dimensions, np.float32)
        if self._space:
            vector[: self._own_size] = self._space.project(terms)[0]
        with or_words_alone():
            vector[self._own_size :] = self._embedding_of(text) if self.embedding_dims else 0
        return unit(vector * self._scales)

    def _embedding_of(self, text: str) -> Floats:
        """The pretrained part alone, for a query."""
        assert self._model
        return self._embeddings.centred(self._embedder.query_vector(self._model, text))

    def closeness(self, directions: Floats, *, roughly: bool) -> Floats:
        """A row for each direction and a column for each passage. `roughly` is by the leading axes alone."""
        own, pretrained = np.split(directions * self._scales, [self._own_size], axis=1)
        axes = self._leading if roughly else [vectors.T for vectors in self._topics]
        products = joined([own[:, : len(part)] @ part for part in axes], np.float32)
        if self.embedding_dims:
            products += joined([pretrained @ vectors.T for vectors in self._pretrained], np.float32)
        return products

    def likeness(self, text: str) -> Floats:
        """Each passage's cosine with a query, by the pretrained vectors alone."""
        embedding = self._embedding_of(text)
        return joined([vectors @ embedding for vectors in self._pretrained], np.float32)
