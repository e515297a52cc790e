"""Lay pretrained vectors out beside each segment, row for row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from more_itertools import chunked

from searchapp.embeddings.cache import EmbeddingCache, EmbeddingModel
from searchapp.embeddings.embedder import is_foreign, passage_texts
from searchapp.retrieval.local.matrix import Matrix, Segment
from searchapp.scoring.arrays import Floats, Ints, unit
from searchapp.store import Store
from searchapp.store.array_files import save_arrays

READ_DOCUMENTS = 500
# The mean of a few documents is their subject and not what all text shares, so it counts for less.
_CENTRE_PRIOR = 50
_UNREAD_EXAMPLES = 20
_VARIED_TO_ALIKE, _WORTHS = (0.2, 0.35), (1, 0.1)


@dataclass(frozen=True)
class SegmentEmbeddings:
    """Which model's vectors the index holds, and in which folders. `centre` has been taken from each.

    `waiting` counts each segment's passages that the model has yet to embed, and which have zeros.
    So have those in a language that it cannot read, of which `unread` lists a few rows.
    """

    key: int | None = None
    name: str | None = None
    signature: list[float] = field(default_factory=list)
    centre: list[float] = field(default_factory=list)
    folders: dict[str, str] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)
    unread: dict[str, list[int]] = field(default_factory=dict)

    @property
    def model(self) -> EmbeddingModel | None:
        if self.key is None or self.name is None:
            return None
        return EmbeddingModel(self.key, self.name, False, np.array(self.signature, np.float32))

    @property
    def worth(self) -> float:
        """Near 0 if the documents share one subject, as a review's do: then only their words tell them apart.

        Their mean cosine is taken beyond that with the signature's text, since some models find all alike.
        """
        centre = np.array(self.centre)
        chance = centre @ self.signature
        return float(np.interp((centre @ centre - chance) / (1 - chance), _VARIED_TO_ALIKE, _WORTHS))

    def centred(self, vectors: Floats) -> Floats:
        """What sets each text apart from the collection. Zeros stay so."""
        return unit(vectors - np.array(self.centre, np.float32)) * vectors.any(axis=-1, keepdims=True)


def segment_texts(store: Store, segment: Segment, documents: Ints) -> Iterator[tuple[list[int], list[str]]]:
    """In batches, the rows and texts of a segment's current passages. `documents` has 0 for the others."""
    for chosen in chunked(map(int, np.flatnonzero(documents)), READ_DOCUMENTS):
        entries = store.documents.entries(documents[chosen].tolist())
        rows: list[int] = []
        texts: list[str] = []
        for place in chosen:
            own = range(*segment.first_rows[place : place + 2].tolist())
            entry = entries.get(int(documents[place]))
            # Otherwise it has changed since it was indexed, and is about to leave this segment.
            if entry and len(read := passage_texts(entry.document)) == len(own):
                rows += own
                texts += read
        yield rows, texts


class EmbeddingWriter:
    def __init__(self, store: Store, cache: EmbeddingCache, new_folder: Callable[[str], Path]) -> None:
        self._store, self._cache, self._new_folder = store, cache, new_folder

    def updated(
        self, old: SegmentEmbeddings, model: EmbeddingModel, matrix: Matrix, *, recentre: bool
    ) -> SegmentEmbeddings:
        if old.key != model.key or recentre:
            centre = self._centre(model, matrix)
            old = SegmentEmbeddings(model.key, model.name, model.signature.tolist(), centre)
        new = replace(old, name=model.name, folders={}, waiting={}, unread={})
        for segment, documents in zip(matrix.segments, matrix.documents, strict=True):
            if segment.name in old.folders and segment.name not in old.waiting:
                new.folders[segment.name] = old.folders[segment.name]
                new.unread[segment.name] = old.unread.get(segment.name, [])
            else:
                self._lay_out(new, model, segment, documents)
        return new

    def _lay_out(
        self, embeddings: SegmentEmbeddings, model: EmbeddingModel, segment: Segment, documents: Ints
    ) -> None:
        vectors, waiting, unread = np.zeros((segment.size, len(model.signature)), np.float32), 0, list[int]()
        for rows, texts in segment_texts(self._store, segment, documents):
            raw, known = self._cache.get(model, texts)
            vectors[rows] = embeddings.centred(raw)
            waiting += int((~known).sum())
            unread += [rows[n] for n in np.flatnonzero(known & ~raw.any(axis=1)) if is_foreign(texts[n])]
        save_arrays(folder := self._new_folder("embeddings"), {"vectors": vectors})
        embeddings.folders[segment.name] = folder.name
        embeddings.unread[segment.name] = unread[:: len(unread) // _UNREAD_EXAMPLES + 1]
        if waiting:
            embeddings.waiting[segment.name] = waiting

    def _centre(self, model: EmbeddingModel, matrix: Matrix) -> list[float]:
        total, count = np.zeros(len(model.signature)), 0
        for segment, documents in zip(matrix.segments, matrix.documents, strict=True):
            sampled = documents * (documents % (matrix.size // 20_000 + 1) == 0)
            for _, texts in segment_texts(self._store, segment, sampled):
                vectors = self._cache.get(model, texts)[0]
                total, count = total + vectors.sum(axis=0), count + int(vectors.any(axis=1).sum())
        return (total / (count + _CENTRE_PRIOR)).tolist()
