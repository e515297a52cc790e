"""A collection's model and its vectors, which are never mixed with another model's."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import compress
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from searchapp import consent
from searchapp.checks import checked_text
from searchapp.embeddings.cache import EmbeddingCache, EmbeddingModel, is_same_model
from searchapp.embeddings.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, Encoder, MissingExtraError
from searchapp.errors import Message, SearchAppError
from searchapp.records import AnyPath, Document, Progress
from searchapp.scoring.arrays import Floats
from searchapp.text.analyzer import passages

_RETRY_SECONDS = 60
_DEFAULTS = (ENGLISH_MODEL, MULTILINGUAL_MODEL)


def passage_texts(document: Document) -> list[str]:
    """What the model reads for each row of the index."""
    return [f"{document.title}\n{document.text[start:end]}".strip() for start, end in passages(document.text)]


def is_foreign(text: str) -> bool:
    """Whether it is in a script, or has so many accents, that it cannot be English."""
    letters = [character for character in text[:500] if character.isalpha()]
    return sum(not letter.isascii() for letter in letters) > len(letters) / 10


@contextmanager
def or_words_alone(notes: list[Message] | None = None) -> Iterator[None]:
    """For a block that uses embeddings, which may be given up: documents are still found by their words.

    A model that fails, or a damaged cache, ends the block and adds its cause to `notes`.
    """
    try:
        yield
    except SearchAppError as error:
        if notes is not None:
            notes.append(error.message)


def located(name: AnyPath) -> str:
    """A folder by its full path, so that it is found from anywhere. What looks like a path is one."""
    text = checked_text(fspath(name) if isinstance(name, PathLike) else name, "model").strip()
    if not text or not text.isprintable():
        raise SearchAppError("Name a model on Hugging Face, or a folder that holds one.")
    try:
        folder = Path(text).expanduser()
        is_path = isinstance(name, PathLike) or text[0] in ".~" or text.count("/") > 1 or folder.is_dir()
        return str(folder.resolve()) if is_path or folder.is_absolute() else text
    except (OSError, RuntimeError):  # too long a name, or an unknown user's home
        raise SearchAppError("There is no model in %(path)s: no such folder.", path=text) from None


def allow(name: str) -> None:
    """For a model that the user has named."""
    if name not in _DEFAULTS:
        consent.give(name)


def _check_allowed(name: str, *, download: bool = False) -> None:
    """A model can run code, so a collection's word is not enough to load a folder or to download one."""
    is_folder = os.path.exists(name)  # noqa: PTH110 - `Path.exists` raises on some names
    if (is_folder or (download and name not in _DEFAULTS)) and not consent.is_given(name):
        raise SearchAppError(
            "The collection names the model %(name)s, which you have not chosen on this computer. "
            "If you trust it, name it with `searchapp embed --model`.",
            name=name,
        )


class _Failure(NamedTuple):
    problem: Message
    time: float


class Embedder:
    def __init__(self, path: Path) -> None:
        self.cache = EmbeddingCache(path)
        self._loading = threading.Lock()
        self._encoders: dict[int, Encoder] = {}
        self._failures: dict[tuple[int, str], _Failure] = {}
        # A session asks for its queries' vectors in every round.
        self._encode_query = lru_cache(maxsize=4096)(lambda encoder, text: encoder.encode([text])[0])

    def fetch(self, name: str, progress: Progress, *, automatic: bool) -> EmbeddingModel:
        """Load a model afresh. One that is on this computer needs no connection, and is never updated."""
        _check_allowed(name)
        progress("Loading the model", 0, 0)
        with self._loading:
            encoder = _on_this_computer(name)
        if encoder is None:
            _check_allowed(name, download=True)
            progress("Downloading the model", 0, 0)
            encoder = Encoder(name, download=True)
        model = self.cache.register(name, encoder.signature, automatic=automatic)
        self._encoders[model.key] = encoder
        return model

    def encoder(self, model: EmbeddingModel) -> Encoder:
        """From this computer alone. A failure stands for a while, so that not every search waits for it."""
        if encoder := self._encoders.get(model.key):
            return encoder
        with self._loading:
            failure = self._failures.get((model.key, model.name))
            if failure and time.monotonic() - failure.time < _RETRY_SECONDS:
                raise SearchAppError(failure.problem.template, **failure.problem.values)
            if model.key not in self._encoders:
                try:
                    self._encoders[model.key] = _load(model)
                except SearchAppError as error:
                    self._failures[model.key, model.name] = _Failure(error.message, time.monotonic())
                    raise
            return self._encoders[model.key]

    def problem(self, model: EmbeddingModel) -> Message | None:
        """Why the model could not be loaded, if that has been tried."""
        failure = self._failures.get((model.key, model.name))
        return failure.problem if failure and model.key not in self._encoders else None

    def query_vector(self, model: EmbeddingModel, text: str) -> Floats:
        return self._encode_query(self.encoder(model), text)

    def vectors(self, model: EmbeddingModel, texts: Sequence[str]) -> Floats:
        """Of texts outside the collection, which are not kept."""
        vectors, known = self.cache.get(model, texts)
        if not known.all():
            vectors[~known] = self.encoder(model).encode(list(compress(texts, ~known)))
        return vectors


def _on_this_computer(name: str) -> Encoder | None:
    """None if a download may bring it."""
    try:
        return Encoder(name, download=False)
    except SearchAppError as error:
        if isinstance(error, MissingExtraError) or Path(name).is_absolute():
            raise
        return None


def _load(model: EmbeddingModel) -> Encoder:
    _check_allowed(model.name)
    if (encoder := _on_this_computer(model.name)) is None:
        raise SearchAppError(
            "The model %(name)s is not on this computer. Run `searchapp embed` to download it.",
            name=model.name,
        )
    if not is_same_model(model.signature, encoder.signature):
        raise SearchAppError(
            "The model %(name)s has changed since it embedded this collection. Run `searchapp embed` again.",
            name=model.name,
        )
    return encoder
