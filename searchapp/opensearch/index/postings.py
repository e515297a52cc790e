"""A document as the search index holds it, from the same analysis as the local index's.

For matching it has `keys` (its words and Chinese characters and pairs), `phrases` (each field's tokens in
order) and `words` as spelled. For scoring, each passage has its terms' counts, damped for its length.
OpenSearch's saturation of those is BM25's, and owes nothing to a shard's statistics.
"""

import struct
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.opensearch.dsl import Json
from searchapp.opensearch.index.facets import cell_fields
from searchapp.opensearch.index.statistics import Statistics
from searchapp.records import UNCATEGORISED, Span
from searchapp.retrieval.analysis import FieldWords, analyse
from searchapp.scoring.arrays import Ints, as_searched
from searchapp.scoring.cross_language import in_chinese
from searchapp.scoring.weights import K1, B, text_lengths
from searchapp.store.base import StoredDocument, sample_key, year_of
from searchapp.text.analyzer import is_chinese, runs, stem
from searchapp.text.folding import fold
from searchapp.text.patterns import FIELD_SEPARATOR
from searchapp.text.query import TEXT_FIELDS
from searchapp.text.terms import Keys, Kind, compounds, kinds
from searchapp.topics.members import Placer

_HEADER = struct.Struct("<iifi")


class TermRow(NamedTuple):
    """`length` is relative to the mean."""

    span: Span
    length: float
    keys: Keys
    counts: NDArray[np.number]
    vector: NDArray[np.floating]

    def packed(self) -> str:
        counts = self.counts.clip(max=2**16 - 1)
        arrays = self.keys.astype("<i8"), counts.astype("<u2"), self.vector.astype("<f2")
        header = _HEADER.pack(*self.span, self.length, len(self.keys))
        return b64encode(b"".join([header, *(array.tobytes() for array in arrays)])).decode()

    @classmethod
    def unpack(cls, packed: str) -> Self:
        data = b64decode(f"{packed}==")  # it comes back without its padding
        start, end, length, size = _HEADER.unpack_from(data)
        keys = np.frombuffer(data, "<i8", size, _HEADER.size)
        counts = np.frombuffer(data, "<u2", size, _HEADER.size + 8 * size)
        vector = np.frombuffer(data, "<f2", offset=_HEADER.size + 10 * size)
        return cls((start, end), length, keys, counts, vector)

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        return cls((0, 0), 0, np.zeros(0, np.int64), np.zeros(0, np.uint16), np.zeros(dimensions, np.float16))

    @classmethod
    def sum(cls, passages: Sequence[Self]) -> Self:
        keys, places = np.unique(all_keys(passages), return_inverse=True)
        counts = np.bincount(places, np.concatenate([row.counts for row in passages]), len(keys))
        vector = np.sum([row.vector for row in passages], axis=0)
        vector /= max(np.linalg.norm(vector), 1e-12)
        return cls((0, passages[-1].span[1]), sum(row.length for row in passages), keys, counts, vector)


def all_keys(rows: Sequence[TermRow]) -> Keys:
    return np.concatenate([np.zeros(0, np.int64), *(row.keys for row in rows)])


def all_counts(rows: Sequence[TermRow], columns: Ints, width: int) -> sparse.csr_array:
    """`columns` has a column for each of `all_keys`."""
    values = np.concatenate([[], *(row.counts for row in rows)], dtype=np.float32)
    starts = np.cumsum([0, *(len(row.keys) for row in rows)], dtype=np.int32)
    return sparse.csr_array((values, columns, starts), (len(rows), width))


GAP = "_"
"""The token between two runs of Chinese, so that 数据，安全 is not the phrase 数据安全."""

_SCALE = 100  # whole numbers are shorter to send
PIVOT = K1 * _SCALE
_HEADINGS = [name for name in TEXT_FIELDS if name not in ("text", "url")]


def term_name(key: int) -> str:
    return urlsafe_b64encode(int(key).to_bytes(8, signed=True))[:11].decode()


def phrase_tokens(folded: str) -> list[list[str]]:
    """In order, the stems of words and the single characters of Chinese. Cut wherever a `GAP` belongs."""
    pieces: list[list[str]] = [[]]
    after_chinese = False
    for run in runs(folded):
        if (chinese := is_chinese(run.word)) and after_chinese:
            pieces.append([])
        pieces[-1] += run.word if chinese else [stem(run.word)]
        after_chinese = chinese
    return pieces


def _sequences(folded: str) -> list[str]:
    """No phrase runs from one value of a field into the next."""
    joined = compounds(folded, list(runs(folded))) if "-" in folded else ()
    in_order = f" {GAP} ".join(map(" ".join, phrase_tokens(folded)))
    return [in_order, " ".join(f"{stem(compound.word)} {GAP}" for compound in joined)]


def _matching(text: bytes, words: FieldWords) -> Json:
    fields = zip(TEXT_FIELDS, text.decode().split(FIELD_SEPARATOR), strict=True)
    phrases = {name: list(filter(None, _sequences(folded))) for name, folded in fields if folded}
    phrases["headings"] = [value for name in _HEADINGS for value in phrases.get(name, ())]
    spelled = {name: {word for word in own if len(word) > 1} for name, own in words.items()}
    placed = " ".join(f"{name}:{w}" for name, own in spelled.items() for w in own if not is_chinese(w))
    return {"phrases": phrases, "words": list(set[str]().union(*spelled.values())), "placed_words": placed}


def _facets(entry: StoredDocument) -> Json:
    category = entry.document.label or entry.predicted or UNCATEGORISED
    return {
        "category": category,
        "folded_category": fold(category),
        "year": year_of(entry.document) or None,
        "source": entry.sources,
        "folded_source": [fold(source) for source in entry.sources],
        **cell_fields(entry.document),
    }


def _row(counts: sparse.csr_array, place: int) -> tuple[Ints, Ints]:
    """Its columns and their counts."""
    own = slice(*counts.indptr[place : place + 2])
    return counts.indices[own], counts.data[own]


def postings(statistics: Statistics, placer: Placer, entries: Sequence[StoredDocument]) -> Iterator[Json]:
    batch, words = analyse(statistics.analyzer, [(entry.number, entry.indexed) for entry in entries])
    keys, counts, searched = batch.terms.keys, batch.terms.counts, as_searched(batch.terms)
    vectors, topics = statistics.space.project(batch.terms), placer.place(batch.passages)
    lengths = text_lengths(counts, keys) / statistics.mean_length
    names = np.array([term_name(key) for key in keys.tolist()], object)
    matched = ~np.isin(kinds(keys), [Kind.WORD_PAIR, Kind.STOP_PAIR, Kind.TITLE_WORD, Kind.KEYWORD])
    first, chinese = 0, in_chinese(counts, kinds(keys))
    sizes = batch.passage_counts.tolist()
    for entry, size, text, own_words in zip(entries, sizes, batch.texts, words, strict=True):
        rows, passages = [], []
        for place in range(first, first + size):
            (columns, own_counts), (start, end) = _row(counts, place), batch.spans[place].tolist()
            row = TermRow((start, end), lengths[place], keys[columns], own_counts, vectors[place])
            rows.append(row)
            columns, own_counts = _row(searched, place)
            damped = np.ceil(own_counts * (_SCALE / (1 - B + B * row.length))).astype(int)
            passage: Json = {"terms": dict(zip(names[columns].tolist(), damped.tolist(), strict=True))}
            if size > 1:  # a lone passage is the whole document, and is not kept twice
                passage |= {"start": start, "end": end, "packed": row.packed()}
            passages.append(passage)
        columns = np.unique(searched.indices[searched.indptr[first] : searched.indptr[first + size]])
        first += size
        yield {
            "number": entry.number,
            "lot": sample_key(entry.number),
            "passage_count": size,
            "chinese": bool(chinese[first - size]),
            "end": len(entry.document.text),
            "keys": " ".join(names[columns[matched[columns]]].tolist()),
            "packed": (TermRow.sum(rows) if size > 1 else rows[0]).packed(),
            "passages": passages,
            "topic": topics.get(entry.number) or None,
            **_matching(text, own_words),
            **_facets(entry),
        }
