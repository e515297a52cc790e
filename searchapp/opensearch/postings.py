"""A document as the search index holds it, from the same analysis as the embedded index's.

For matching it has `keys` (its words and Chinese characters and pairs), `phrases` (each field's tokens in
order) and `words` as spelled. For scoring, each passage has its terms' counts, damped for its length.
OpenSearch's saturation of those is BM25's, and owes nothing to a shard's statistics.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence

import numpy as np

from searchapp.opensearch.cluster import Json
from searchapp.opensearch.model import Model
from searchapp.opensearch.packing import Row
from searchapp.opensearch.schema import lot
from searchapp.records import UNCATEGORISED
from searchapp.retrieval.analysis import FieldWords, count
from searchapp.scoring.weights import K1, B, text_lengths
from searchapp.store.base import StoredDocument, year_of
from searchapp.text.analyzer import is_chinese, runs, stem
from searchapp.text.folding import fold
from searchapp.text.patterns import FIELD_SEPARATOR
from searchapp.text.query import TEXT_FIELDS
from searchapp.text.terms import Kind, compounds, kinds

GAP = "_"
"""The token between two runs of Chinese, so that 数据，安全 is not the phrase 数据安全."""

_SCALE = 100  # whole numbers are shorter to send
PIVOT = K1 * _SCALE
_HEADINGS = [name for name in TEXT_FIELDS if name not in ("text", "url")]


def term_name(key: int) -> str:
    return urlsafe_b64encode(int(key).to_bytes(8))[:11].decode()


def phrase_tokens(folded: str) -> list[list[str]]:
    """In order, the stems of words and the single characters of Chinese. Cut wherever a `GAP` belongs."""
    pieces: list[list[str]] = [[]]
    after_chinese = False
    for run in runs(folded):
        if (chinese := run.is_chinese) and after_chinese:
            pieces.append([])
        pieces[-1] += run.word if chinese else [stem(run.word)]
        after_chinese = chinese
    return pieces


def _sequences(folded: str) -> list[str]:
    """No phrase runs from one value of a field into the next."""
    joined = (
        [stem(compound.word) for compound in compounds(folded, list(runs(folded)))] if "-" in folded else []
    )
    return [
        f" {GAP} ".join(map(" ".join, phrase_tokens(folded))),
        " ".join(f"{word} {GAP}" for word in joined),
    ]


def _matching(text: bytes, words: FieldWords) -> Json:
    fields = zip(TEXT_FIELDS, text.decode().split(FIELD_SEPARATOR), strict=True)
    phrases = {name: list(filter(None, _sequences(folded))) for name, folded in fields if folded}
    phrases["headings"] = [value for name in _HEADINGS for value in phrases.get(name, ())]
    spelled = {name: {word for word in own if len(word) > 1} for name, own in words.items()}
    return {
        "phrases": phrases,
        "words": list(set[str]().union(*spelled.values())),
        "placed_words": " ".join(
            f"{name}:{w}" for name, own in spelled.items() for w in own if not is_chinese(w)
        ),
    }


def _facets(entry: StoredDocument) -> Json:
    category = entry.document.label or entry.predicted or UNCATEGORISED
    return {
        "category": category,
        "folded_category": fold(category),
        "year": year_of(entry.document) or None,
        "source": entry.sources,
        "folded_source": [fold(source) for source in entry.sources],
    }


def postings(model: Model, entries: Sequence[StoredDocument]) -> Iterator[Json]:
    batch, words = count(model.analyzer, [(entry.number, entry.indexed) for entry in entries])
    keys, counts = batch.terms.keys, batch.terms.counts
    vectors, lengths = model.space.project(batch.terms), text_lengths(counts, keys) / model.mean_length
    names = np.array([term_name(key) for key in keys.tolist()], object)
    matched = ~np.isin(kinds(keys), [Kind.WORD_PAIR, Kind.STOP_PAIR])
    first = 0
    for entry, size, text, own_words in zip(
        entries, batch.passage_counts.tolist(), batch.texts, words, strict=True
    ):
        rows, passages = [], []
        for place in range(first, first + size):
            own = slice(*counts.indptr[place : place + 2])
            columns, (start, end) = counts.indices[own], batch.spans[place].tolist()
            rows.append(
                row := Row((start, end), lengths[place], keys[columns], counts.data[own], vectors[place])
            )
            damped = np.ceil(row.counts * (_SCALE / (1 - B + B * row.length))).astype(int)
            passage = {"terms": dict(zip(names[columns].tolist(), damped.tolist(), strict=True))}
            # A lone passage is the whole document, and is not kept twice.
            passages.append(
                passage | {"start": start, "end": end, "packed": row.packed()} if size > 1 else passage
            )
        columns = np.unique(counts.indices[counts.indptr[first] : counts.indptr[first + size]])
        first += size
        yield {
            "number": entry.number,
            "lot": lot(entry.number),
            "passage_count": size,
            "end": len(entry.document.text),
            "keys": " ".join(names[columns[matched[columns]]].tolist()),
            "packed": (Row.sum(rows) if size > 1 else rows[0]).packed(),
            "passages": passages,
            **_matching(text, own_words),
            **_facets(entry),
        }
