"""Passages, documents and queries as features: rows of the matrix, with their dense vectors."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from more_itertools import sliced
from scipy import sparse

from searchapp.embeddings.embedder import Embedder, or_words_alone
from searchapp.retrieval.base import SAMPLED_DOCUMENTS, FeatureSource
from searchapp.retrieval.local.manifest import Manifest
from searchapp.retrieval.local.matcher import Lookup
from searchapp.retrieval.local.matrix import Matrix, Segment, joined
from searchapp.retrieval.lsa import LatentSpace
from searchapp.scoring.arrays import Floats, Ints, as_searched, locate, top_k, unit
from searchapp.scoring.features import Features, Vocabulary
from searchapp.store import Store
from searchapp.store.array_files import map_array, save_arrays
from searchapp.store.base import sample_key
from searchapp.text.query import Query
from searchapp.text.terms import Keys, TermCounts, one_row, with_search_only

EMBEDDING_SHARE = 0.5  # of a vector's squared length
LEADING_AXES = 64  # kept apart, a row each: they hold most of the variance, and are quick to scan
_BLOCK_ROWS = 20_000
_CACHED_QUERIES = 4096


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
    """Each is a passage's place in the latent space, then an embedding in the last `embedding_dims`."""

    def __init__(self, folder: Path, manifest: Manifest, matrix: Matrix, embedder: Embedder) -> None:
        self._matrix, self._embedder, self._embeddings = matrix, embedder, manifest.embeddings
        self._space = LatentSpace.load(folder / manifest.space) if manifest.space else None
        self._model = manifest.embeddings.model
        self._latent, self._pretrained = (
            [map_array(folder / folders[name], "vectors") for name in manifest.segments if folders]
            for folders in (manifest.vectors, manifest.embeddings.folders)
        )
        self._leading = [map_array(folder / manifest.vectors[name], "leading") for name in manifest.segments]
        self._latent_dims = self._latent[0].shape[1] if self._latent else 1
        self.embedding_dims = self._pretrained[0].shape[1] if self._pretrained else 0
        self.embedding_worth = manifest.embeddings.worth
        self.dimensions = self._latent_dims + self.embedding_dims
        share = EMBEDDING_SHARE if self.embedding_dims else 0
        shares = np.array([1 - share, share], np.float32)
        self._scales = np.sqrt(np.repeat(shares, [self._latent_dims, self.embedding_dims]))

    def of_rows(self, rows: Ints) -> Floats:
        latent = self._matrix.gather(self._latent, rows) if self._latent else np.zeros((0, 1), np.float32)
        if not self.embedding_dims:
            return latent
        return unit(np.hstack([latent, self._matrix.gather(self._pretrained, rows)]) * self._scales)

    def latent_of(self, terms: TermCounts) -> Floats:
        return self._space.project(terms)[0] if self._space else np.zeros(self._latent_dims, np.float32)

    def of_query(self, latent: Floats, text: str) -> Floats:
        vector = np.zeros(self.dimensions, np.float32)
        vector[: self._latent_dims] = latent
        with or_words_alone():
            vector[self._latent_dims :] = self._embedding_of(text) if self.embedding_dims else 0
        return unit(vector * self._scales)

    def _embedding_of(self, text: str) -> Floats:
        """The pretrained part alone, for a query."""
        assert self._model
        return self._embeddings.centred(self._embedder.query_vector(self._model, text))

    def closeness(self, directions: Floats, *, roughly: bool) -> Floats:
        """A row for each direction and a column for each passage. `roughly` is by the leading axes alone."""
        own, pretrained = np.split(directions * self._scales, [self._latent_dims], axis=1)
        axes = self._leading if roughly else [vectors.T for vectors in self._latent]
        products = joined([own[:, : len(part)] @ part for part in axes], np.float32)
        if self.embedding_dims:
            products += joined([pretrained @ vectors.T for vectors in self._pretrained], np.float32)
        return products

    def likeness(self, text: str) -> Floats:
        """Each passage's cosine with a query, by the pretrained vectors alone."""
        embedding = self._embedding_of(text)
        return joined([vectors @ embedding for vectors in self._pretrained], np.float32)


def _by_words(lookup: Lookup, vectors: PassageVectors, query: Query) -> tuple[sparse.csr_array, Floats]:
    """A query's row of counts, and its latent vector."""
    terms, keys = with_search_only(lookup.query_terms(query)), lookup.matrix.keys
    columns, known = locate(keys, terms.keys)
    return one_row(terms.counts.data[known], columns, len(keys)), vectors.latent_of(terms)


class LocalFeatures(FeatureSource):
    def __init__(self, store: Store, lookup: Lookup, vectors: PassageVectors) -> None:
        super().__init__(store, lookup.analyzer)
        self._lookup, self.vectors = lookup, vectors
        self._matrix = matrix = lookup.matrix
        self.vocabulary = Vocabulary(matrix.keys, matrix.kinds, matrix.frequency, matrix.idf, matrix.size)
        # Every round reads its session's queries, and every search page those of all sessions.
        self._by_words = lru_cache(_CACHED_QUERIES)(partial(_by_words, lookup, vectors))
        self.embedding_dims, self.embedding_worth = vectors.embedding_dims, vectors.embedding_worth

    @cached_property
    def sample(self) -> Features:
        numbers = np.flatnonzero(self._lookup.facet_table.shown)
        numbers = numbers[top_k(sample_key(numbers).astype(float), SAMPLED_DOCUMENTS)]
        rows, counts = self._matrix.rows_of(numbers)
        rows = rows[np.cumsum(counts) - 1 - numbers % np.maximum(counts, 1)] if counts.all() else rows
        return self.of_passages(rows)

    def of_passages(self, rows: Ints) -> Features:
        matrix = self._matrix
        lengths = matrix.lengths[rows] / matrix.mean_length
        return Features(matrix.numbers[rows], matrix.counts(rows), lengths, self.vectors.of_rows(rows))

    def of_documents(self, numbers: Sequence[int]) -> Features:
        rows, counts = self._matrix.rows_of(np.array(numbers, np.intp))
        passages = self.of_passages(rows)
        if (counts == 1).all():
            return passages
        parts = (np.ones(len(rows), np.float32), np.arange(len(rows)), np.cumsum([0, *counts]))
        summing = sparse.csr_array(parts, shape=(len(numbers), len(rows)))
        vectors = unit(summing @ passages.vectors)
        return Features(np.array(numbers), summing @ passages.counts, summing @ passages.lengths, vectors)

    def of_queries(self, queries: Sequence[Query]) -> Features:
        counts = [sparse.csr_array((0, len(self._matrix.keys)), dtype=np.float32)]
        vectors = np.zeros((len(queries), self.vectors.dimensions), np.float32)
        for place, query in enumerate(queries):
            row, latent = self._by_words(query)
            counts.append(row)
            vectors[place] = self.vectors.of_query(latent, query.wanted_text)
        ones = np.ones(len(queries), np.float32)
        return Features(np.zeros(len(queries), np.intp), sparse.vstack(counts, format="csr"), ones, vectors)

    def _columns(self, keys: Keys) -> Ints:
        return locate(self._matrix.keys, keys)[0]

    def _term_counts(self, numbers: Sequence[int]) -> TermCounts:
        indexed = [number if number < len(self._matrix.row_counts) else 0 for number in numbers]
        terms = TermCounts(self._matrix.keys, self.of_documents(indexed).counts.astype(np.float32))
        return TermCounts(terms.keys, as_searched(terms))
