"""The Whoosh index of words by field. No other module imports Whoosh.

Each batch of documents is a Whoosh index of its own, a shard, so that batches are written on every
core and never merged. A shard's documents are numbered as they stand in its batch.

Whoosh pickles much of what it writes, and a folder may have come from anyone. Only the table of contents
needs classes, and it is never read, since all shards are made alike. The rest is read as plain data.
"""

import pickle
import struct
import threading
import warnings
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from searchapp.errors import StorageError
from searchapp.text.analyzer import is_chinese, stem
from searchapp.text.query import TEXT_FIELDS


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """Every class or function that a pickle uses is looked up here, so this one can call nothing."""
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def load_plain(file: IO[bytes]) -> Any:
    """Numbers, text and containers of them. Anything else is an `UnpicklingError`."""
    try:
        return _PlainUnpickler(file).load()
    except Exception as error:  # a malformed pickle may raise almost anything
        raise pickle.UnpicklingError(str(error)) from error


with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # old escapes and `is 0` in its source
    from whoosh import columns, fields, formats, index, query
    from whoosh.codec import whoosh3
    from whoosh.codec.base import Automata
    from whoosh.filedb import structfile
    from whoosh.filedb.filestore import FileStorage
    from whoosh.reading import SegmentReader
    from whoosh.searching import Searcher

# Every word as folded, for wildcards and spelling. The other fields hold stems.
_SPELLED = "words"
_DAMAGE = (pickle.UnpicklingError, zlib.error, struct.error)
_IN_SHARD = ContextVar("in_shard", default=False)


def _plain_in_shards(usual: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Whoosh takes no unpickler, so its own are wrapped. A program's other indexes are read as ever."""

    def load(source: Any) -> Any:
        if not _IN_SHARD.get():
            return usual(source)
        return load_plain(source if hasattr(source, "read") else BytesIO(source))

    return load


structfile.load_pickle = _plain_in_shards(structfile.load_pickle)
for _module in (whoosh3, columns, formats):
    _module.loads = _plain_in_shards(_module.loads)


class UnreadableIndexError(StorageError):
    """It is damaged, or holds what no index of ours does."""

    def __init__(self, folder: Path) -> None:
        super().__init__("The index in %(path)s cannot be read back.", path=folder)


class Spread(NamedTuple):
    """How many of a shard's documents have a word, and the first and last of them."""

    documents: int
    first: int
    last: int


def _schema() -> Any:
    return fields.Schema(**{name: fields.ID() for name in (*TEXT_FIELDS, _SPELLED)})


def write_shard(folder: Path, documents: Iterable[Mapping[str, Sequence[str]]]) -> None:
    """Index the folded words of each document's fields."""
    folder.mkdir()
    with index.create_in(str(folder), _schema()).writer(limitmb=256) as writer:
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
    def __init__(self, folder: Path, size: int) -> None:
        """`size` is the number of its documents. It is opened now, so that it outlives its folder."""
        self._folder = folder
        self._lock = threading.Lock()  # a searcher shared between threads returns wrong hits
        with self._reading((Exception,)):
            [path] = folder.glob("*.seg")
            segment = whoosh3.W3Segment(whoosh3.W3Codec(), "MAIN", size, path.stem.removeprefix("MAIN_"))
            segment.compound = True
            # Unmapped, because Whoosh copies what it maps.
            storage = FileStorage(str(folder), supports_mmap=False, readonly=True)
            self._searcher = Searcher(SegmentReader(storage, _schema(), segment))
        weakref.finalize(self, self._searcher.close)

    @contextmanager
    def _reading(self, damage: tuple[type[Exception], ...] = _DAMAGE) -> Iterator[None]:
        token = _IN_SHARD.set(True)
        try:
            with self._lock:
                yield
        except damage as error:
            raise UnreadableIndexError(self._folder) from error
        finally:
            _IN_SHARD.reset(token)

    def with_words(self, words: Sequence[str], field: str | None) -> list[int]:
        """The documents that have every word, in some form, in `field` or anywhere."""
        names = [field] if field else [name for name in TEXT_FIELDS if name != "url"]
        question = query.And([query.Or([query.Term(name, stem(word)) for name in names]) for word in words])
        with self._reading():
            return list(self._searcher.docs_for_query(question))

    def with_spellings(self, words: Mapping[str, Spread], field: str | None) -> list[int]:
        """The documents with any of these words, spelled just so. One may come twice."""
        with self._reading():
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
        with self._reading():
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
        with self._reading():
            reader = self._searcher.reader()
            if _SPELLED not in reader.indexed_field_names():
                return Counter()
            # Listing one letter's words is several times quicker than `terms_within`, which seeks to each.
            listed = map(bytes.decode, reader.expand_prefix(_SPELLED, word[0]))
            accepts = _neighbourhood(word, edits).accept
            near = [other for other in listed if abs(len(other) - len(word)) <= edits and accepts(other)]
            return Counter({other: reader.doc_frequency(_SPELLED, other) for other in near})
