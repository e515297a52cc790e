"""The documents as a classifier sees them: their embeddings, and whether its examples have changed since."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np
from more_itertools import chunked

from searchapp.categories.report import TrainingReport
from searchapp.embeddings.cache import EmbeddingModel
from searchapp.embeddings.embedder import Embedder, or_words_alone, passage_texts
from searchapp.records import Document
from searchapp.retrieval.base import Index
from searchapp.scoring.arrays import Floats, unit
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, map_array, save_arrays

_READ_DOCUMENTS = 500

EXAMPLES = "examples"


@dataclass(frozen=True)
class DocumentEmbeddings:
    """Of whole documents, by one model, from its cache. `complete` if every passage is embedded."""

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
        entries = self.store.works.entries(ids)
        documents = [entries[id_].document if id_ in entries else Document("") for id_ in ids]
        return _summed(documents, lambda passages: self.embedder.cache.get(self.model, passages)[0])

    def of_texts(self, texts: Sequence[str]) -> Floats:
        documents = [Document("", text=text) for text in texts]
        return _summed(documents, lambda passages: self.embedder.vectors(self.model, passages))


def _summed(documents: Sequence[Document], embed: Callable[[list[str]], Floats]) -> Floats:
    passages = [passage_texts(document) for document in documents]
    starts = np.cumsum([0, *map(len, passages[:-1])])
    return unit(np.add.reduceat(embed([text for own in passages for text in own]), starts))


def rejections(store: Store) -> dict[str, set[str]]:
    """The categories that the user has ruled out for each work, by the id of its shown record."""
    by_record, by_work = store.rejections.all(), defaultdict[str, set[str]](set)
    for id_, shown in store.works.shown_as(by_record).items():
        by_work[shown] |= by_record[id_]
    return dict(by_work)


def digests(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Of the label and the words of each of these documents that is left."""
    return {
        id_: blake2b(json.dumps([d.label, d.title, d.text]).encode(), digest_size=8).hexdigest()
        for batch in chunked(ids, _READ_DOCUMENTS)
        for id_, d in store.documents.find(batch).items()
    }


def save_examples(folder: Path, examples: dict[str, str]) -> None:
    save_arrays(folder, {EXAMPLES: np.frombuffer(json.dumps(examples).encode(), np.uint8)})


def count_outdated(store: Store, folder: Path, report: TrainingReport) -> int:
    try:
        examples = dict(json.loads(map_array(folder, EXAMPLES).tobytes()))
    except (FileNotFoundError, *MALFORMED):  # 0.2.0 kept only how many each category had
        left = Counter(store.documents.labels(report.settings.max_documents).values())
        return sum(max(row.support - left[row.label], 0) for row in report.classes)
    return len(examples.items() - digests(store, list(examples)).items())
