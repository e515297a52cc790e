"""Analyse documents, once and in batches."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import TypeVar

import numpy as np
from more_itertools import constrained_batches
from numpy.typing import NDArray

from searchapp.records import Document
from searchapp.scoring.arrays import with_values
from searchapp.text import terms
from searchapp.text.analyzer import Analyzer, passages, runs
from searchapp.text.folding import fold
from searchapp.text.patterns import FIELD_SEPARATOR
from searchapp.text.query import TEXT_FIELDS
from searchapp.text.terms import SEARCH_ONLY_METADATA, SEARCHED_METADATA, TermCounter, TermCounts, compounds
from searchapp.topics.sample import PassageTerms

Numbered = tuple[int, Document]
FieldWords = dict[str, list[str]]
_Item = TypeVar("_Item")

BATCH_CHARACTERS = 1_500_000
SHARED_TITLE_RECORDS = 5

_NUMERAL = re.compile(r"之?[\d〇零一二三四五六七八九十百千]+|\b[IVXL]+\b")
_UNNUMBERED_ARTICLE = re.compile(r"(^|\s)第[条條]\s*$")


@dataclass(frozen=True)
class AnalysedBatch:
    """`terms` has a row for each passage. `texts` has each document's folded fields, in UTF-8."""

    numbers: NDArray[np.int32]
    passage_counts: NDArray[np.int32]
    spans: NDArray[np.int32]
    terms: TermCounts
    texts: list[bytes]

    @property
    def passages(self) -> PassageTerms:
        return PassageTerms(np.repeat(self.numbers, self.passage_counts), self.terms)


def _have_shared_titles(documents: Sequence[Document]) -> list[bool]:
    """Which have a title that names a larger whole, such as a statute, and a text to be judged by instead.

    Such a title recurs, numerals aside. One that ends in 第N条 is known even when it comes alone.
    """
    titles = [_NUMERAL.sub("", document.title) for document in documents]
    holders = Counter(titles)
    return [
        bool(document.text and (holders[title] >= SHARED_TITLE_RECORDS or _UNNUMBERED_ARTICLE.search(title)))
        for document, title in zip(documents, titles, strict=True)
    ]


def _count(
    counter: TermCounter, row: int, folded: str, weight: int = 1, *, search_only: bool = False
) -> list[str]:
    if not folded:
        return []
    tokens = counter.add(row, folded, weight, search_only=search_only)
    return [token.word for token in (*tokens, *compounds(folded, tokens))]


def analyse(analyzer: Analyzer, documents: Sequence[Numbered]) -> tuple[AnalysedBatch, list[FieldWords]]:
    """The terms of each passage, and the folded words of each document's fields."""
    counter = TermCounter(analyzer)
    spans: list[tuple[int, int]] = []
    passage_counts, texts, words = [], [], []
    records = [document for _, document in documents]
    for document, is_shared in zip(records, _have_shared_titles(records), strict=True):
        first = len(spans)
        spans += passages(document.text)
        folded = {name: fold(terms.metadata_text(document, name)) for name in (*SEARCHED_METADATA, "url")}
        found = {
            name: _count(counter, first, folded[name], search_only=name in SEARCH_ONLY_METADATA)
            for name in SEARCHED_METADATA
        }
        counter.add_keys(first, terms.keyword_keys(document))
        found |= {"url": [run.word for run in runs(folded["url"])], "text": []}
        folded |= {"title": fold(document.title), "text": ""}
        for row, (start, end) in enumerate(spans[first:], first):
            found["title"] = _count(
                counter, row, folded["title"], terms.title_weight(document), search_only=is_shared
            )
            if not is_shared:
                keys = list(map(terms.word_key, found["title"]))
                counter.add_keys(row, terms.title_keys([*keys, *starmap(terms.pair_key, pairwise(keys))]))
            folded["text"] += (passage := fold(document.text[start:end]))
            found["text"] += _count(counter, row, passage)
        for text, weight in terms.weighted_fields(document):
            folded["text"] += f" {(part := fold(text))}"
            found["text"] += _count(counter, first, part, weight)
        passage_counts.append(len(spans) - first)
        texts.append(FIELD_SEPARATOR.join(folded[name] for name in TEXT_FIELDS).encode())
        words.append(found)
    counted = counter.finish(len(spans))
    capped = with_values(counted.counts, counted.counts.data.clip(max=255).astype(np.uint8))
    batch = AnalysedBatch(
        np.array([number for number, _ in documents], np.int32),
        np.array(passage_counts, np.int32),
        np.array(spans, np.int32),
        TermCounts(counted.keys, capped),
        texts,
    )
    return batch, words


def in_batches(
    items: Iterable[_Item], characters: Callable[[_Item], int], most: int | None = None
) -> Iterator[Sequence[_Item]]:
    """Each is a worker's share, of no more than `most` items."""
    return constrained_batches(items, BATCH_CHARACTERS, most, characters, strict=False)
