"""Embed a collection's passages with a pretrained model, and keep up with later imports."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from os import PathLike, fspath
from pathlib import Path

from filelock import FileLock, Timeout

from searchapp.checks import checked_text
from searchapp.embedding.cache import IN_USE, WANTED, Model
from searchapp.embedding.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL
from searchapp.errors import SearchAppError, StorageError
from searchapp.records import Progress, no_progress
from searchapp.retrieval.index import Index
from searchapp.retrieval.meanings import segment_texts
from searchapp.store import Store

FOREIGN_SHARE = 0.01  # of the passages, from which a collection needs a multilingual model
_BATCH = 128  # passages between saves: a few seconds' work
_SAMPLE = 2000


@dataclass(frozen=True)
class EmbeddingReport:
    """Of all the `passages`, `embedded` were new to the model, and took `seconds`."""

    model: str
    passages: int
    embedded: int
    seconds: float


@dataclass(frozen=True)
class EmbeddingStatus:
    """The `model` in use, and the passages `waiting` for it. A run with `unfinished` was cut off."""

    model: str | None
    waiting: int
    unfinished: str | None


class Semantic:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index, self._embeddings = store, index, index.embeddings
        self._lock = FileLock(self._embeddings.cache.path.with_suffix(".lock"))

    def embed(
        self, name: str | PathLike[str] | None = None, progress: Progress = no_progress
    ) -> EmbeddingReport:
        """Without a `name`, with the model that the user last named, or else one that suits the languages."""
        if not len(self._store.documents):
            raise SearchAppError("There are no documents to embed.")
        with self._alone():
            if name is None and (last := self._embeddings.cache.model(WANTED)) and not last.automatic:
                name = last.name
            chosen = self.default_model() if name is None else _located(name)
            progress("Loading the model", 0, 0)
            model = self._embeddings.fetch(chosen, automatic=name is None)
            self._embeddings.cache.choose(model, WANTED)
            return self._run(model, progress)

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Embed what is new. What cannot be embedded now is found by its words, and counts as waiting."""
        if self._index.snapshot().manifest.meanings.waiting:
            with suppress(SearchAppError), self._alone():
                if model := self._embeddings.cache.model():
                    self._run(model, progress)

    def stop_using(self) -> None:
        """Rank by words alone again. The vectors are kept, so that embedding again is quick."""
        with self._alone():
            self._embeddings.cache.forget_choices()
            self._index.update(embedded=True)

    def status(self) -> EmbeddingStatus:
        meanings, wanted = self._index.snapshot().manifest.meanings, self._embeddings.cache.model(WANTED)
        unfinished = wanted.name if wanted and wanted.key != meanings.key else None
        return EmbeddingStatus(meanings.name, sum(meanings.waiting.values()), unfinished)

    def default_model(self) -> str:
        """The English model ranks English better, and is twice as fast."""
        numbers = self._index.snapshot().matrix.numbers
        numbers = numbers[numbers > 0]
        entries = self._store.documents.entries(numbers[:: len(numbers) // _SAMPLE + 1].tolist()).values()
        foreign = sum(_is_foreign(f"{entry.document.title} {entry.document.text[:500]}") for entry in entries)
        return MULTILINGUAL_MODEL if foreign >= FOREIGN_SHARE * len(entries) else ENGLISH_MODEL

    def _run(self, model: Model, progress: Progress) -> EmbeddingReport:
        """Holds no lock on the index, so it goes round again for what was imported meanwhile."""
        cache, began, done = self._embeddings.cache, time.perf_counter(), 0
        while True:
            total = done + sum(1 for _ in self._missing(model))
            missing = self._missing(model)
            while texts := list(dict.fromkeys(islice(missing, _BATCH))):
                progress("Embedding", done, max(total, done + len(texts)))
                # A repeat of a text may have been embedded since it was listed.
                texts = [
                    text for text, known in zip(texts, cache.get(model, texts)[1], strict=True) if not known
                ]
                cache.put(model, texts, self._embeddings.encoder(model).encode(texts))
                done += len(texts)
            seconds = time.perf_counter() - began
            cache.choose(model, IN_USE)
            snapshot = self._index.update(progress, embedded=True)
            if not snapshot.manifest.meanings.waiting:
                return EmbeddingReport(model.name, int((snapshot.matrix.numbers > 0).sum()), done, seconds)

    def _missing(self, model: Model) -> Iterator[str]:
        snapshot = self._index.snapshot()
        meanings = snapshot.manifest.meanings
        for segment, documents in zip(snapshot.matrix.segments, snapshot.matrix.documents, strict=True):
            if meanings.key != model.key or segment.name in meanings.waiting:
                for _, texts in segment_texts(self._store, segment, documents):
                    known = self._embeddings.cache.get(model, texts)[1]
                    yield from (text for text, has in zip(texts, known, strict=True) if not has)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            self._lock.acquire(0)
        except Timeout:
            raise StorageError("The collection is being embedded already.") from None
        try:
            yield
        finally:
            self._lock.release()


def _located(name: str | PathLike[str]) -> str:
    """A folder by its full path, so that it is found from anywhere."""
    name = checked_text(fspath(name) if isinstance(name, PathLike) else name, "model").strip()
    if not name:
        raise SearchAppError("Name a model on Hugging Face, or a folder that holds one.")
    return str(folder.resolve()) if (folder := Path(name).expanduser()).is_dir() else name


def _is_foreign(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(not letter.isascii() for letter in letters) > len(letters) / 10
