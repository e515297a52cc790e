"""A sentence-transformers model. No other module imports that library, or torch."""

import atexit
import logging
import threading
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import chunked

from searchapp.errors import SearchAppError
from searchapp.scoring.arrays import Floats, unit

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_UNKNOWN_SHARE = 0.3  # of a text's tokens, from which the model cannot be said to read it
_SIGNED_TEXT = "Find everything on a subject, in any of 2 languages. 找到全部相关文献。"
_WINDOWS_AT_ONCE = 16


class _Turn:
    """A fair lock: whoever waits holds the queue, so that a long run cannot starve a query."""

    def __init__(self) -> None:
        self._queue, self._lock = threading.Lock(), threading.Lock()

    def __enter__(self, seconds: float = -1) -> None:
        with self._queue:
            self._lock.acquire(timeout=seconds)

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_TURN = _Turn()  # a tokenizer keeps state between calls
atexit.register(_TURN.__enter__, 10)  # a thread that is inside torch when Python ends aborts the process


class MissingExtraError(SearchAppError):
    def __init__(self) -> None:
        super().__init__(
            'Searching by meaning needs an extra. Run `pip install -e ".[semantic]"` in searchapp\'s folder.'
        )


class Encoder:
    """Runs on a GPU if there is one. Safe to share between threads.

    Its `signature` tells its weights from any other model's, whatever they are called.
    """

    def __init__(self, name: str, *, download: bool) -> None:
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise SearchAppError("There is no model in %(path)s: no such folder.", path=name)
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar
        except ImportError:
            raise MissingExtraError from None
        disable_progress_bar()  # type: ignore[no-untyped-call, unused-ignore]
        for library in ("huggingface_hub", "sentence_transformers", "transformers"):
            logging.getLogger(library).setLevel(logging.ERROR)  # a failure gets one line, below
        try:
            self._model: Any = SentenceTransformer(name, local_files_only=not download)
            self.signature: Floats = self._run([_SIGNED_TEXT])[0]
            self._windows(_SIGNED_TEXT)  # a model that cannot be used fails here
        except Exception as error:  # the hub, HTTP, JSON and tensor libraries each raise their own
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if download and not Path(name).is_dir():
                raise SearchAppError(
                    "Cannot download the model %(name)s. Check its name and the connection. (%(cause)s)",
                    name=name,
                    cause=cause,
                ) from error
            raise SearchAppError(
                "Cannot load the model %(name)s: %(cause)s", name=name, cause=cause
            ) from error

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, or zeros for a text that is empty or in a script that the model does not know."""
        vectors = np.zeros((len(texts), len(self.signature)), np.float32)
        pieces = [(row, window) for row, text in enumerate(texts) for window in self._windows(text)]
        pieces.sort(key=lambda piece: len(piece[1].encode()))  # so that little is padded
        for batch in chunked(pieces, _WINDOWS_AT_ONCE):
            rows, windows = map(list, zip(*batch, strict=True))
            np.add.at(vectors, rows, self._run(windows))
        return unit(vectors)

    def _run(self, windows: list[str]) -> Floats:
        with _TURN:
            vectors = self._model.encode(windows, normalize_embeddings=True, show_progress_bar=False)
        return vectors.astype(np.float32)

    def _windows(self, text: str) -> list[str]:
        """Equal parts, each short enough for the model, which would silently drop the rest."""
        tokenizer = self._model.tokenizer
        with _TURN:
            tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        size = len(tokens["input_ids"])
        if tokens["input_ids"].count(tokenizer.unk_token_id) >= _UNKNOWN_SHARE * size:
            return []
        count = ceil(size / (self._model.max_seq_length - tokenizer.num_special_tokens_to_add()))
        cuts = [tokens["offset_mapping"][size * part // count][0] for part in range(1, count)]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
