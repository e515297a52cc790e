"""Embed a collection's passages with a pretrained model, and keep up with later imports."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import compress

from filelock import FileLock, Timeout
from more_itertools import chunked

from searchapp.embeddings.cache import IN_USE, WANTED, EmbeddingModel, digest
from searchapp.embeddings.embedder import allow, is_foreign, located, or_words_alone
from searchapp.embeddings.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL
from searchapp.errors import Message, SearchAppError, StorageError, cannot_use
from searchapp.records import EMBEDDING_STAGE, AnyPath, Progress, no_progress
from searchapp.retrieval.local.embeddings import segment_texts
from searchapp.retrieval.local.index import LocalIndex
from searchapp.store import Store

FOREIGN_SHARE = 0.01  # of the passages, from which a collection needs a multilingual model
_BATCH = 64  # passages between saves: a few seconds' work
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
    """The `model` in use, and the passages `waiting` for it. A run with `unfinished` has not ended.

    It is `outgrown` by documents in a language that it cannot read. `notes` tell the user all that is amiss.
    """

    model: str | None = None
    waiting: int = 0
    unfinished: str | None = None
    outgrown: bool = False
    notes: list[Message] = field(default_factory=list)


class Semantic:
    def __init__(self, store: Store, index: LocalIndex) -> None:
        self._store, self._index, self._embedder = store, index, index.embedder
        self._cache = index.embedder.cache
        self._lock = FileLock(self._cache.path.with_suffix(".lock"))

    def embed(self, name: AnyPath | None = None, progress: Progress = no_progress) -> EmbeddingReport:
        """Without a `name`, with the model that the user last named, or else one that suits the languages."""
        named = None if name is None else located(name)
        if not len(self._store.documents):
            raise SearchAppError("There are no documents to embed.")
        if named:
            allow(named)
        with self._alone():
            if named is None and (last := self._cache.model(WANTED)) and not last.automatic:
                named = last.name
            model = self._embedder.fetch(named or self.default_model(), progress, automatic=named is None)
            self._cache.choose(model, WANTED)
            return self._run(model, progress)

    def catch_up(self, progress: Progress = no_progress) -> None:
        """Embed what is new. What cannot be embedded now is found by its words, and `status` says so."""
        if self._index.snapshot().unembedded:
            with or_words_alone(), self._alone():
                if model := self._cache.model():
                    progress("Loading the model", 0, 0)
                    self._run(model, progress)

    def stop_using(self) -> None:
        """Rank by words alone again. The vectors are kept, so that embedding again is quick."""
        with self._alone():
            self._cache.forget_choices()
            self._index.update(embeddings_changed=True)

    def has_model(self) -> bool:
        """Whether one has been asked for, even if it is still embedding. It does not read the index."""
        return bool(self._cache.model(WANTED))

    def status(self) -> EmbeddingStatus:
        """It does not load the model."""
        snapshot, wanted, notes = self._index.snapshot(), None, list[Message]()
        embeddings = snapshot.manifest.embeddings
        with or_words_alone(notes):
            wanted = self._cache.model(WANTED)
        if embeddings.model and (problem := self._embedder.problem(embeddings.model)):
            notes.append(problem)
        if waiting := snapshot.unembedded:
            note = Message(
                "Passages not yet embedded, and found by their words alone: %(count)d. "
                "`searchapp embed` takes them up.",
                count=waiting,
            )
            notes.append(note)
        if unfinished := wanted.name if wanted and wanted.key != embeddings.key else None:
            note = Message(
                "Embedding with %(name)s has not finished. `searchapp embed` resumes it.", name=unfinished
            )
            notes.append(note)
        if example := embeddings.name != MULTILINGUAL_MODEL and self._unread_example():
            note = Message(
                "The model cannot read the language of some documents, such as %(example)r, so they are "
                "found by their words alone. `searchapp embed --model %(name)s` reads 50 languages.",
                example=example,
                name=MULTILINGUAL_MODEL,
            )
            notes.append(note)
        return EmbeddingStatus(embeddings.name, waiting, unfinished, bool(example), notes)

    def default_model(self) -> str:
        """The English model ranks English better, and is twice as fast."""
        numbers = self._index.snapshot().matrix.numbers
        numbers = numbers[numbers > 0]
        entries = self._store.documents.entries(numbers[:: len(numbers) // _SAMPLE + 1].tolist()).values()
        foreign = sum(is_foreign(f"{entry.document.title} {entry.document.text[:500]}") for entry in entries)
        return MULTILINGUAL_MODEL if foreign >= FOREIGN_SHARE * len(entries) else ENGLISH_MODEL

    def _run(self, model: EmbeddingModel, progress: Progress) -> EmbeddingReport:
        """Holds no lock on the index, so it goes round again for what was imported meanwhile."""
        done, seconds = 0, 0.0
        while True:
            total = done + len(set(map(digest, self._missing(model))))
            for listed in chunked(self._missing(model), _BATCH):
                # A repeat of a text may have been embedded since it was listed.
                if texts := self._unknown(model, list(dict.fromkeys(listed))):
                    encoder = self._embedder.encoder(model)
                    progress(EMBEDDING_STAGE, done, max(total, done + len(texts)))
                    began = time.perf_counter()
                    self._cache.put(model, texts, encoder.encode(texts))
                    done, seconds = done + len(texts), seconds + time.perf_counter() - began
            self._cache.choose(model, IN_USE)
            snapshot = self._index.update(progress, embeddings_changed=True)
            if not snapshot.unembedded:
                return EmbeddingReport(model.name, snapshot.passages, done, seconds)

    def _missing(self, model: EmbeddingModel) -> Iterator[str]:
        snapshot = self._index.snapshot()
        embeddings = snapshot.manifest.embeddings
        for segment, documents in zip(snapshot.matrix.segments, snapshot.matrix.documents, strict=True):
            if embeddings.key != model.key or segment.name in embeddings.waiting:
                for _, texts in segment_texts(self._store, segment, documents):
                    yield from self._unknown(model, texts)

    def _unknown(self, model: EmbeddingModel, texts: list[str]) -> list[str]:
        return list(compress(texts, ~self._cache.get(model, texts)[1]))

    def _unread_example(self) -> str | None:
        snapshot = self._index.snapshot()
        matrix, unread = snapshot.matrix, snapshot.manifest.embeddings.unread
        numbers = [
            int(matrix.numbers[matrix.starts[place] + row])
            for place, segment in enumerate(matrix.segments)
            for row in unread.get(segment.name, [])
        ]
        entries = self._store.documents.entries([number for number in numbers if number][:1]).values()
        return next(((entry.document.title or entry.document.text)[:30] for entry in entries), None)

    def _alone(self) -> AbstractContextManager[object]:
        try:
            return self._lock.acquire(0)
        except Timeout:
            raise StorageError("The collection is being embedded already.") from None
        except OSError as error:
            raise cannot_use(self._cache.path.parent, error) from error
