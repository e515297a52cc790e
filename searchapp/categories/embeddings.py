"""The embeddings that the classifier sees. They come from the cache, where they never move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from more_itertools import chunked

from searchapp.embeddings.cache import EmbeddingModel
from searchapp.embeddings.embedder import Embedder, or_words_alone, passage_texts
from searchapp.records import Document
from searchapp.retrieval.base import Index
from searchapp.scoring.arrays import Floats, unit
from searchapp.store import Store

_READ_DOCUMENTS = 500


@dataclass(frozen=True)
class DocumentEmbeddings:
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
        return np.concatenate([self._of_stored(batch) for batch in chunked(ids, _READ_DOCUMENTS)])

    def _of_stored(self, ids: Sequence[str]) -> Floats:
        numbers = self.store.documents.numbers(ids)
        shown = {n: stored.document for n, stored in self.store.documents.entries(numbers.values()).items()}
        documents = [shown.get(numbers.get(id_, 0), Document("")) for id_ in ids]
        return _summed(documents, lambda passages: self.embedder.cache.get(self.model, passages)[0])

    def of_texts(self, texts: Sequence[str]) -> Floats:
        documents = [Document("", text=text) for text in texts]
        return _summed(documents, lambda passages: self.embedder.vectors(self.model, passages))


def _summed(documents: Sequence[Document], embed: Callable[[list[str]], Floats]) -> Floats:
    passages = [passage_texts(document) for document in documents]
    starts = np.cumsum([0, *map(len, passages[:-1])])
    return unit(np.add.reduceat(embed([text for own in passages for text in own]), starts))
