"""Count the terms of texts.

A term is a 64-bit key whose top bits give its kind. Keys need no shared vocabulary, so batches are
analysed on every core independently, and a classifier outlives the index that it was trained from.

Some words name a record and say nothing of its subject, such as its authors'. Their keys have the sign bit
set, which makes them *search-only*. A search counts them with the plain terms, and feedback ignores them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.records import OUTLINE, Document
from searchapp.text.analyzer import STOP_WORDS, Analyzer, Token, is_chinese, runs, stem
from searchapp.text.folding import fold

Keys = NDArray[np.int64]

# Raise it whenever a record's terms or passages change. Indexes are then made again.
ANALYSIS_VERSION = 6
# Raise this too if the keys of a text's words, characters or pairs change. Classifiers are then fitted again.
KEY_VERSION = 4

TITLE_WEIGHT = 2
PAGE_TITLE_WEIGHT = 4
# Counted on top of the body, which holds all of these but the meta tags.
FIELD_WEIGHTS = {"heading": 2, "subheading": 1, "description": 2, "keywords": 2, "emphasis": 1, "anchor": 0}
SEARCHED_METADATA = ("authors", "journal", "keywords", "doi")
SEARCH_ONLY_METADATA = ("authors", "journal", "doi")
TRANSLATIONS = ("translated_title", "translated_abstract")
OTHER_WORDING = "other_wording"

_KIND_SHIFT = 60
_HASH_MASK = (1 << _KIND_SHIFT) - 1
_SIGN_BIT = -1 << 63
_CODE_BITS = 21
_OWNER_BITS = 24  # what a pair of Chinese characters leaves of 63 bits

_WORD = re.compile(r"\w+")
_QUALIFIER = re.compile(r"/| \[")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


class Kind(IntEnum):
    WORD = 0
    STOP_WORD = 1
    CHARACTER = 2
    CHARACTER_PAIR = 3
    WORD_PAIR = 4
    STOP_PAIR = 5
    TITLE_WORD = 6  # or a pair of them
    KEYWORD = 7  # a whole keyword, subject heading or journal
    SEARCH_ONLY = 8  # the sign bit, with any key of the kinds above


def kinds(keys: Keys) -> NDArray[np.int64]:
    return np.where(keys < 0, Kind.SEARCH_ONLY, keys >> _KIND_SHIFT)


def search_only(keys: Keys) -> Keys:
    return keys | _SIGN_BIT


def plain(keys: Keys) -> Keys:
    """The keys as a search knows them, whether or not they are search-only."""
    return keys & ~_SIGN_BIT


def _hashed(kind: Kind, form: str) -> int:
    return kind << _KIND_SHIFT | int.from_bytes(blake2b(form.encode(), digest_size=8).digest()) & _HASH_MASK


@lru_cache(maxsize=500_000)
def word_key(word: str) -> int:
    """The key of a folded word. Words with one stem share it."""
    return _hashed(Kind.STOP_WORD, word) if word in STOP_WORDS else _hashed(Kind.WORD, stem(word))


def title_keys(keys: Iterable[int]) -> list[int]:
    """The keys that the words, and pairs of words, among these have in a title."""
    kept = (key for key in keys if key >> _KIND_SHIFT in (Kind.WORD, Kind.WORD_PAIR, Kind.STOP_PAIR))
    return [Kind.TITLE_WORD << _KIND_SHIFT | key & _HASH_MASK for key in kept]


def as_title_words(keys: Keys) -> Keys:
    """Like `title_keys`, but one for each."""
    return Kind.TITLE_WORD << _KIND_SHIFT | keys & _HASH_MASK


@lru_cache(maxsize=100_000)
def keyword_key(keyword: str, prefix: str = "") -> int:
    """The key of a whole keyword. `*Sleep/drug effects` and `sleep [physiology]` share that of `sleep`."""
    heading = _QUALIFIER.split(fold(keyword))[0]
    return _hashed(Kind.KEYWORD, prefix + " ".join(stem(run.word) for run in runs(heading)))


def pair_key(first: int, second: int) -> int:
    """The key of two adjacent words, from their keys."""
    kind = Kind.STOP_PAIR if (first | second) >> _KIND_SHIFT else Kind.WORD_PAIR
    return kind << _KIND_SHIFT | (first * 0x9E3779B97F4A7C15 + second) & _HASH_MASK


def character_key(characters: str) -> int:
    """The key of one Chinese character or of two adjacent ones."""
    if len(characters) == 1:
        return Kind.CHARACTER << _KIND_SHIFT | ord(characters)
    return Kind.CHARACTER_PAIR << _KIND_SHIFT | ord(characters[0]) << _CODE_BITS | ord(characters[1])


def compounds(folded: str, tokens: Sequence[Token]) -> Iterator[Token]:
    """Names such as `il-6`, joined up so that they also match `il6`."""
    if "-" in folded:
        for first, second in pairwise(tokens):
            if folded[first.end : second.start] == "-" and second.word.isdigit() and first.word.isalpha():
                yield Token(first.word + second.word, first.start, second.end)


def word_keys(analyzer: Analyzer, folded: str, tokens: Sequence[Token]) -> list[int]:
    """Words, their parts, and pairs of words. Two Chinese words make no pair: their characters do."""
    keys = [word_key(token.word) for token in tokens]
    if folded.isascii():
        keys += [pair_key(first, second) for first, second in pairwise(keys)]
    else:
        others = [n for n, token in enumerate(tokens) if not is_chinese(token.word)]
        firsts = {*others, *(n - 1 for n in others)} - {-1, len(tokens) - 1}
        keys += [pair_key(keys[n], keys[n + 1]) for n in firsts]
        keys += [word_key(part) for t in tokens if len(t.word) > 2 for part in analyzer.parts(t.word)]
    return keys + [word_key(compound.word) for compound in compounds(folded, tokens)]


def _character_codes(texts: Sequence[str]) -> tuple[Keys, NDArray[np.int64]]:
    """The Chinese characters and pairs of all the texts, as keys without a kind, and the text of each."""
    texts = ["" if text.isascii() else text for text in texts]
    codes = np.frombuffer(" ".join([*texts, ""]).encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
    is_han = np.bincount(codes, minlength=1) > 0
    is_han[is_han] = [is_chinese(chr(code)) for code in np.flatnonzero(is_han)]
    chinese = is_han[codes]
    singles, pairs = np.flatnonzero(chinese), np.flatnonzero(chinese[:-1] & chinese[1:])
    found = np.concatenate([codes[singles], codes[pairs] << _CODE_BITS | codes[pairs + 1]])
    return found, np.concatenate([owners[singles], owners[pairs]])


def _count_characters(texts: Sequence[str]) -> tuple[Keys, NDArray[np.int64], NDArray[np.int64]]:
    """Their distinct keys, and for each occurrence its key's place and its text."""
    codes, owners = _character_codes(texts)
    # Sorting values that carry their owners is several times as fast as sorting places by value.
    packed = np.sort(codes << _OWNER_BITS | owners)
    codes = packed >> _OWNER_BITS
    first = np.diff(codes, prepend=-1) != 0
    kind = np.where(codes[first] >> _CODE_BITS, Kind.CHARACTER_PAIR, Kind.CHARACTER)
    return kind << _KIND_SHIFT | codes[first], np.cumsum(first) - 1, packed & (1 << _OWNER_BITS) - 1


@dataclass(frozen=True)
class TermCounts:
    """`counts[row, column]` is how often the term `keys[column]` occurs. The keys are distinct."""

    keys: Keys
    counts: sparse.csr_array

    def of(self, rows: NDArray[np.integer]) -> "TermCounts":
        return TermCounts(self.keys, self.counts[rows])

    def over(self, keys: Keys) -> sparse.csr_array:
        """The same counts with `keys` as their columns. Other terms are dropped."""
        _, ours, theirs = np.intersect1d(self.keys, keys, assume_unique=True, return_indices=True)
        ones = np.ones(len(ours), self.counts.dtype)
        return self.counts @ sparse.csr_array((ones, (ours, theirs)), shape=(len(self.keys), len(keys)))


class TermCounter:
    """Gathers weighted pieces of text into the rows of a `TermCounts`."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._texts: list[str] = []
        self._word_keys: list[Keys] = []
        self._rows: list[int] = []
        self._weights: list[int] = []
        self._search_only: list[bool] = []

    def add(self, row: int, folded: str, weight: int = 1, *, search_only: bool = False) -> list[Token]:
        """Count `folded` towards `row`. Returns its tokens, for a caller who needs them too."""
        tokens = self._analyzer.tokens(folded)
        self._append(row, folded, word_keys(self._analyzer, folded, tokens), weight, search_only)
        return tokens

    def add_keys(self, row: int, keys: Sequence[int]) -> None:
        self._append(row, "", keys, 1, False)

    def _append(self, row: int, folded: str, keys: Sequence[int], weight: int, search_only: bool) -> None:
        self._texts.append(folded)
        self._word_keys.append(np.array(keys, np.int64))
        self._rows.append(row)
        self._weights.append(weight)
        self._search_only.append(search_only)

    def finish(self, rows: int) -> TermCounts:
        """The keys are in order, and include the plain key of each that is search-only."""
        characters, character_places, character_owners = _count_characters(self._texts)
        word_owners = np.repeat(np.arange(len(self._texts)), [len(keys) for keys in self._word_keys])
        occurrences = np.concatenate([characters[:0], *self._word_keys])
        words, word_places = np.unique(occurrences, return_inverse=True)
        keys = np.sort(np.concatenate([words, characters]))
        word_columns, character_columns = np.searchsorted(keys, words), np.searchsorted(keys, characters)
        columns = np.concatenate([word_columns[word_places], character_columns[character_places]])
        owners = np.concatenate([word_owners, character_owners])
        apart = np.array(self._search_only, bool)[owners]
        originals, own_columns = np.unique(columns[apart], return_inverse=True)
        keys = np.concatenate([search_only(keys[originals]), keys])
        columns += len(originals)
        columns[apart] = own_columns
        places = np.array(self._rows, np.int32)[owners], columns.astype(np.int32)
        weights = np.array(self._weights, np.float32)[owners]
        return TermCounts(keys, sparse.csr_array((weights, places), shape=(rows, len(keys))))


def metadata_text(document: Document, name: str) -> str:
    value = document.metadata.get(name)
    return "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def keyword_keys(document: Document) -> list[int]:
    """One for each of its keywords, and one for its journal."""
    keys = {keyword_key(keyword) for keyword in _texts([document], "keywords")}
    return [*keys, *(keyword_key(journal, "journal:") for journal in _texts([document], "journal"))]


def title_weight(document: Document) -> int:
    return PAGE_TITLE_WEIGHT if document.fields.keys() - {OUTLINE} else TITLE_WEIGHT


def weighted_fields(document: Document) -> list[tuple[str, int]]:
    """The parts of a web page, the translations that Chinese databases supply, and what duplicates add."""
    pieces = [(text, FIELD_WEIGHTS.get(name, 1)) for name, text in document.fields.items() if name != OUTLINE]
    pieces += [(metadata_text(document, name), 1) for name in (*TRANSLATIONS, OTHER_WORDING)]
    return [(text, weight) for text, weight in pieces if text and weight]


def count_documents(analyzer: Analyzer, documents: Iterable[Document]) -> TermCounts:
    """One row for each document, with its title and fields weighted as in the index."""
    counter, rows = TermCounter(analyzer), 0
    for rows, document in enumerate(documents, 1):
        pieces = [(document.title, title_weight(document)), (document.text, 1), *weighted_fields(document)]
        for text, weight in pieces + [(metadata_text(document, name), 1) for name in SEARCHED_METADATA]:
            if text:
                counter.add(rows - 1, fold(text), weight)
    return counter.finish(rows)


def count_texts(analyzer: Analyzer, texts: Iterable[str]) -> TermCounts:
    return count_documents(analyzer, (Document("", text=text) for text in texts))


def count_query(analyzer: Analyzer, folded: str) -> TermCounts:
    """One row. The characters of Chinese stop words, as in 请帮我找, are left out."""
    tokens = analyzer.tokens(folded)
    keys = word_keys(analyzer, folded, tokens)
    chinese = [token for token in tokens if is_chinese(token.word) and token.word not in STOP_WORDS]
    places = {place for token in chinese for place in range(token.start, token.end)}
    keys += [character_key(folded[place]) for place in places]
    keys += [character_key(folded[place : place + 2]) for place in places if place + 1 in places]
    distinct, counts = np.unique(np.array(keys, np.int64), return_counts=True)
    return TermCounts(distinct, one_row(counts, np.arange(len(distinct)), len(distinct)))


def with_search_only(query: TermCounts) -> TermCounts:
    """With each word and character again as search-only, so that feedback can rank by a name in a query."""
    single = np.flatnonzero(np.isin(kinds(query.keys), [Kind.WORD, Kind.CHARACTER]))
    counts = sparse.hstack([query.counts[:, single], query.counts], format="csr")
    return TermCounts(np.concatenate([search_only(query.keys[single]), query.keys]), counts)


def one_row(counts: NDArray[np.number], columns: NDArray[np.integer], width: int) -> sparse.csr_array:
    row = counts.astype(np.float32), columns.astype(np.int32), np.array([0, len(columns)], np.int32)
    return sparse.csr_array(row, shape=(1, width))


def own_keys(analyzer: Analyzer, folded: str) -> list[int]:
    """The terms that stand for a word or phrase. A phrase's words have other uses, and are left out."""
    keys = count_query(analyzer, folded).keys
    pairs = keys[kinds(keys) == Kind.WORD_PAIR]
    own = [word_key(folded.replace("-", "")), *pairs] if len(pairs) else [word_key(folded), *keys]
    return [*own, *title_keys(own), *search_only(np.array(own)), keyword_key(folded)]


def _texts(documents: Iterable[Document], name: str) -> Iterator[str]:
    for value in filter(None, (document.metadata.get(name) for document in documents)):
        yield from map(str, value if isinstance(value, list) else [value])


def _novel(said: Sequence[str], texts: Iterable[str]) -> list[str]:
    """Those that have a word which has not come before."""
    known, novel = set(_WORD.findall(" ".join(said).casefold())), []
    for text in texts:
        if not known.issuperset(words := _WORD.findall(text.casefold())):
            known.update(words)
            novel.append(text)
    return novel


def with_other_wording(shown: Document, copies: Sequence[Document]) -> Document:
    metadata = dict(shown.metadata)
    for name in (*SEARCHED_METADATA, *TRANSLATIONS):
        own = list(_texts([shown], name))
        metadata[name] = own + _novel(own, _texts(copies, name))
    said = [shown.title, shown.text, *shown.fields.values()]
    others = dict.fromkeys(text for copy in copies for text in (copy.title, copy.text, *copy.fields.values()))
    sentences = [sentence for text in others if text not in said for sentence in _SENTENCE_END.split(text)]
    return replace(shown, metadata=metadata | {OTHER_WORDING: _novel(said, sentences) if sentences else []})
