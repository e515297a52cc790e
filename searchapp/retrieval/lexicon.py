"""The Whoosh index of words by field. No other module imports Whoosh.

Each batch of documents is a Whoosh index of its own, a shard, so that batches are written on every
core and never merged. A shard's documents are numbered as they stand in its batch.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from searchapp.text.analyzer import is_chinese, stem
from searchapp.text.query import TEXT_FIELDS

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # old escapes and `is 0` in its source
    from whoosh import fields, index, query
    from whoosh.filedb.filestore import FileStorage

# Every word as folded, for wildcards and spelling. The other fields hold stems.
_SPELLED = "words"


def write_shard(folder: Path, documents: Iterable[Mapping[str, Sequence[str]]]) -> None:
    """Index the folded words of each document's fields."""
    folder.mkdir()
    schema = fields.Schema(**{name: fields.ID() for name in (*TEXT_FIELDS, _SPELLED)})
    with index.create_in(str(folder), schema).writer(limitmb=256) as writer:
        # No field has lengths, and Whoosh would look for their file once for every posting.
        writer.per_document_reader = lambda: None
        for document in documents:
            # Chinese is matched inside words too, so a field's Chinese is confirmed against its text.
            terms = {name: {stem(w) for w in words if not is_chinese(w)} for name, words in document.items()}
            terms[_SPELLED] = {word for words in document.values() for word in words if len(word) > 1}
            writer.add_document(**{name: list(words) for name, words in terms.items() if words})


class Shard:
    def __init__(self, folder: Path) -> None:
        # Opened now, so that it outlives its folder. Unmapped, because Whoosh copies what it maps.
        self._searcher = FileStorage(str(folder), supports_mmap=False, readonly=True).open_index().searcher()
        self._lock = threading.Lock()  # a searcher shared between threads returns wrong hits

    def with_words(self, words: Sequence[str], field: str | None) -> list[int]:
        """The documents that have every word, in some form, in `field` or anywhere."""
        names = [field] if field else [name for name in TEXT_FIELDS if name != "url"]
        return self._answer(query.And([query.Or([query.Term(n, stem(w)) for n in names]) for w in words]))

    def with_spelling(self, word: str, field: str | None) -> list[int]:
        """The documents that have exactly this word."""
        spelled = query.Term(_SPELLED, word)
        return self._answer(query.And([spelled, query.Term(field, stem(word))]) if field else spelled)

    def expand(self, prefix: str, limit: int) -> Counter[str]:
        """Document frequencies of the first `limit` words that begin with `prefix`."""
        with self._lock:
            reader = self._searcher.reader()
            if _SPELLED not in reader.indexed_field_names():
                return Counter()
            terms = islice(reader.iter_prefix(_SPELLED, prefix), limit)
            return Counter({term.decode(): info.doc_frequency() for term, info in terms})

    def similar(self, word: str, edits: int) -> Counter[str]:
        """Document frequencies of the words within `edits` of `word` that begin with the same letter."""
        with self._lock:
            reader = self._searcher.reader()
            if _SPELLED not in reader.indexed_field_names():
                return Counter()
            near = list(reader.terms_within(_SPELLED, word, edits, prefix=1))
            return Counter({other: reader.doc_frequency(_SPELLED, other) for other in near})

    def _answer(self, question: Any) -> list[int]:
        with self._lock:
            return list(self._searcher.docs_for_query(question))
