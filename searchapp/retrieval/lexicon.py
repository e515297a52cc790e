"""The Whoosh index of words by field. No other module imports Whoosh.

Each batch of documents is a Whoosh index of its own, a shard, so that batches are written on every
core and never merged. A shard's documents are numbered as they stand in its batch.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from searchapp.text.analyzer import is_chinese, stem
from searchapp.text.query import TEXT_FIELDS

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # old escapes and `is 0` in its source
    from whoosh import fields, index, query
    from whoosh.codec.base import Automata
    from whoosh.filedb.filestore import FileStorage

# Every word as folded, for wildcards and spelling. The other fields hold stems.
_SPELLED = "words"


class Spread(NamedTuple):
    """How many of a shard's documents have a word, and the first and last of them."""

    documents: int
    first: int
    last: int


def write_shard(folder: Path, documents: Iterable[Mapping[str, Sequence[str]]]) -> None:
    """Index the folded words of each document's fields."""
    folder.mkdir()
    schema = fields.Schema(**{name: fields.ID() for name in (*TEXT_FIELDS, _SPELLED)})
    with index.create_in(str(folder), schema).writer(limitmb=256) as writer:
        # No field has lengths, and Whoosh would look for their file once for every posting.
        writer.per_document_reader = lambda: None
        listed: set[str] = set()
        for document in documents:
            # Chinese is matched inside words too, so a field's Chinese is confirmed against its text.
            # A Chinese word is here only to be completed, for which one posting is enough.
            unlisted = {name: set(words) - listed for name, words in document.items() if words}
            terms = {name: {stem(w) for w in words if not is_chinese(w)} for name, words in unlisted.items()}
            terms[_SPELLED] = {word for words in unlisted.values() for word in words if len(word) > 1}
            listed.update(word for words in unlisted.values() for word in words if is_chinese(word))
            writer.add_document(**{name: list(words) for name, words in terms.items() if words})


@lru_cache(maxsize=8)
def _neighbourhood(word: str, edits: int) -> Any:
    """An automaton, made once for all shards."""
    return Automata.levenshtein_dfa(word, edits, prefix=1)


class Shard:
    def __init__(self, folder: Path) -> None:
        # Opened now, so that it outlives its folder. Unmapped, because Whoosh copies what it maps.
        self._searcher = FileStorage(str(folder), supports_mmap=False, readonly=True).open_index().searcher()
        self._lock = threading.Lock()  # a searcher shared between threads returns wrong hits

    def with_words(self, words: Sequence[str], field: str | None) -> list[int]:
        """The documents that have every word, in some form, in `field` or anywhere."""
        names = [field] if field else [name for name in TEXT_FIELDS if name != "url"]
        question = query.And([query.Or([query.Term(name, stem(word)) for name in names]) for word in words])
        with self._lock:
            return list(self._searcher.docs_for_query(question))

    def with_spellings(self, words: Mapping[str, Spread], field: str | None) -> list[int]:
        """The documents with any of these words, spelled just so. One may come twice."""
        with self._lock:
            reader, found = self._searcher.reader(), list[int]()
            for word, spread in words.items():
                # Most words are so rare that their postings need not be read.
                having = {spread.first, spread.last}
                if spread.documents > 2:
                    having = set(reader.postings(_SPELLED, word).all_ids())
                if not field:
                    found += having
                elif (field, stem(word)) in reader:
                    found += having.intersection(reader.postings(field, stem(word)).all_ids())
            return found

    def spellings(self, prefix: str, limit: int) -> dict[str, Spread]:
        """The first `limit` words that begin with `prefix`."""
        with self._lock:
            reader = self._searcher.reader()
            if _SPELLED not in reader.indexed_field_names():
                return {}
            terms = islice(reader.iter_prefix(_SPELLED, prefix), limit)
            return {term.decode(): Spread(t.doc_frequency(), t.min_id(), t.max_id()) for term, t in terms}

    def expand(self, prefix: str, limit: int) -> Counter[str]:
        """Document frequencies of the first `limit` words that begin with `prefix`."""
        return Counter({word: spread.documents for word, spread in self.spellings(prefix, limit).items()})

    def similar(self, word: str, edits: int) -> Counter[str]:
        """Document frequencies of the words within `edits` of `word` that begin with the same letter."""
        with self._lock:
            reader = self._searcher.reader()
            if _SPELLED not in reader.indexed_field_names():
                return Counter()
            # Listing one letter's words is several times quicker than `terms_within`, which seeks to each.
            listed = map(bytes.decode, reader.expand_prefix(_SPELLED, word[0]))
            accepts = _neighbourhood(word, edits).accept
            near = [other for other in listed if abs(len(other) - len(word)) <= edits and accepts(other)]
            return Counter({other: reader.doc_frequency(_SPELLED, other) for other in near})
