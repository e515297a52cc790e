"""A collection's model and its vectors, which are never mixed with another model's."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from searchapp.embedding.cache import Model, VectorCache
from searchapp.embedding.encoder import Encoder
from searchapp.errors import SearchAppError
from searchapp.feedback.weighting import Floats
from searchapp.records import Document
from searchapp.text.passages import passages


def passage_texts(document: Document) -> list[str]:
    """What the model reads for each row of the index."""
    return [f"{document.title}\n{document.text[start:end]}".strip() for start, end in passages(document.text)]


class Embeddings:
    def __init__(self, path: Path) -> None:
        self.cache = VectorCache(path)
        self._loading = threading.Lock()
        self._loaded: dict[int, Encoder | SearchAppError] = {}
        # A session asks for its queries' vectors in every round.
        self._encode_query = lru_cache(maxsize=256)(lambda encoder, text: encoder.encode([text])[0])

    def fetch(self, name: str, *, automatic: bool) -> Model:
        """Load a model afresh, downloading it if need be."""
        encoder = Encoder(name, download=True)
        model = self.cache.register(name, encoder.signature, automatic=automatic)
        self._loaded[model.key] = encoder
        return model

    def encoder(self, model: Model) -> Encoder:
        """From this computer alone. A failure is remembered, so that every search does not wait for it."""
        with self._loading:
            if model.key not in self._loaded:
                self._loaded[model.key] = _load(model)
        if isinstance(loaded := self._loaded[model.key], SearchAppError):
            raise loaded.with_traceback(None)
        return loaded

    def query_vector(self, model: Model, text: str) -> Floats:
        return self._encode_query(self.encoder(model), text)

    def vectors(self, model: Model, texts: Sequence[str]) -> Floats:
        """Of texts outside the collection, which are not kept."""
        vectors, known = self.cache.get(model, texts)
        if not known.all():
            vectors[~known] = self.encoder(model).encode(
                [t for t, k in zip(texts, known, strict=True) if not k]
            )
        return vectors


def _load(model: Model) -> Encoder | SearchAppError:
    try:
        encoder = Encoder(model.name, download=False)
    except SearchAppError as error:
        return error
    if model.has_signature(encoder.signature):
        return encoder
    return SearchAppError(
        "The model %(name)s has changed since it embedded this collection. Run `searchapp embed` again.",
        name=model.name,
    )
