"""The pretrained vectors that the classifier sees. They come from the cache, where they never move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from searchapp.embeddings.cache import EmbeddingModel
from searchapp.embeddings.embedder import Embedder, or_words_alone, passage_texts
from searchapp.records import Document
from searchapp.retrieval.base import Index
from searchapp.scoring.arrays import Floats, unit
from searchapp.store import Store

_READ_DOCUMENTS = 500


@dataclass(frozen=True)
class Vectors:
    """Of whole documents, by one model. `complete` is whether it has embedded every passage."""

    store: Store
    embedder: Embedder
    model: EmbeddingModel
    complete: bool

    @classmethod
    def in_use(cls, store: Store, index: Index) -> Self | None:
        if index.embedder:
            with or_words_alone():
                if model := index.embedder.cache.model():
                    return cls(store, index.embedder, model, not index.snapshot().unembedded)
        return None

    def of_stored(self, ids: Sequence[str]) -> Floats:
        """Zeros for a document that is not embedded yet."""
        vectors = np.zeros((len(ids), len(self.model.signature)), np.float32)
        for start in range(0, len(ids), _READ_DOCUMENTS):
            batch = ids[start : start + _READ_DOCUMENTS]
            numbers = self.store.documents.numbers(batch)
            entries = self.store.documents.entries(numbers.values())
            documents = [
                e.document if (e := entries.get(numbers.get(id_, 0))) else Document("") for id_ in batch
            ]
            vectors[start : start + len(batch)] = _summed(
                documents, lambda texts: self.embedder.cache.get(self.model, texts)[0]
            )
        return vectors

    def of_texts(self, texts: Sequence[str]) -> Floats:
        documents = [Document("", text=text) for text in texts]
        return _summed(documents, lambda passages: self.embedder.vectors(self.model, passages))


def _summed(documents: Sequence[Document], vectors_of: Callable[[list[str]], Floats]) -> Floats:
    passages = [passage_texts(document) for document in documents]
    starts = np.cumsum([0, *map(len, passages[:-1])])
    return unit(np.add.reduceat(vectors_of([text for own in passages for text in own]), starts))
