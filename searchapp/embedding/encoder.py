"""A sentence-transformers model. No other module imports that library, or torch."""

import threading
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from searchapp.errors import SearchAppError
from searchapp.feedback.weighting import Floats, unit

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_UNKNOWN_SHARE = 0.3  # of a text's tokens, from which the model cannot be said to read it
_SIGNED_TEXT = "Find everything on a subject, in any of 2 languages. 找到全部相关文献。"


class Encoder:
    """Runs on a GPU if there is one. Safe to share between threads."""

    def __init__(self, name: str, *, download: bool) -> None:
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
        except ImportError:
            raise SearchAppError("Searching by meaning needs searchapp's `semantic` extra.") from None
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._model: Any = SentenceTransformer(name, local_files_only=not download)
        except Exception as error:  # the hub, HTTP, JSON and tensor libraries each raise their own
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise SearchAppError(
                "Cannot load the model %(name)s: %(cause)s", name=name, cause=cause
            ) from error
        self._lock = threading.Lock()  # its tokenizer keeps state between calls
        self.signature: Floats = self._model.encode(_SIGNED_TEXT, normalize_embeddings=True)
        """Tells this model's weights from any other's, whatever it is called."""

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, or zeros for a text that is empty or in a script that the model does not know."""
        vectors = np.zeros((len(texts), len(self.signature)), np.float32)
        with self._lock:
            pieces = [(row, window) for row, text in enumerate(texts) for window in self._windows(text)]
            if pieces:
                rows, windows = map(list, zip(*pieces, strict=True))
                np.add.at(
                    vectors, rows, self._model.encode(windows, batch_size=16, normalize_embeddings=True)
                )
        return unit(vectors)

    def _windows(self, text: str) -> list[str]:
        """Equal parts, each short enough for the model, which would silently drop the rest."""
        tokenizer = self._model.tokenizer
        tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        size = len(tokens["input_ids"])
        if tokens["input_ids"].count(tokenizer.unk_token_id) >= _UNKNOWN_SHARE * size:
            return []
        count = ceil(size / (self._model.max_seq_length - tokenizer.num_special_tokens_to_add()))
        cuts = [tokens["offset_mapping"][size * part // count][0] for part in range(1, count)]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
