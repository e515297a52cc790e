"""What tells a group of documents from the rest: its keywords, and its most typical members."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from searchapp.records import Document
from searchapp.scoring.arrays import Ints, top_k
from searchapp.scoring.naming import (
    KEYWORDS,
    PHRASE_WEIGHT,
    candidates,
    covering,
    distinct_words,
    readable_text,
)
from searchapp.store import Store
from searchapp.text.analyzer import Analyzer
from searchapp.text.surface_forms import surface_forms
from searchapp.text.terms import Kind, kinds
from searchapp.topics.phrases import completed
from searchapp.topics.sample import Sample

READING = 6  # documents, to learn how the keywords are spelled
_OPENING = 1000, 20_000  # the characters of each that are read: a tenth, within these bounds
_UNTITLED = 0.2  # the weight of a word that no title has, such as “results”. One that all have gets 1 more.
# A search needs these words, so they are no stop words, but they name no subject.
_EMPTY_WORD = re.compile(
    "以[上下内外]|为了|不[可得予同]|应当|通过|根据|[按依]照|基于|下列|如下|之一|及其|一类|相关|进行|[具没已]有|[做作提]出"
    "|给予|予以|造成|致使|存在|实行|说明|直接|方面|主义|本文|笔者|该条|之日起|new|using|based"
)


def _telling_columns(members: Sample, whole: Sample) -> Ints:
    """The words and phrases that add most to the divergence of the members from the rest, the best first."""
    columns = np.flatnonzero(members.frequency > (len(members) > 2))
    holders, keys = members.frequency[columns], whole.keys[columns]
    inside = holders / len(members)
    outside = (whole.frequency[columns] - holders + 1) / (len(whole) - len(members) + 1)
    weights = inside * np.log(inside / outside) * (_UNTITLED + whole.titled[columns] ** 0.5)
    weights[kinds(keys) == Kind.WORD_PAIR] *= PHRASE_WEIGHT
    return columns[candidates(keys, weights.astype(np.float32), KEYWORDS)]


def _opening(document: Document) -> str:
    least, most = _OPENING
    return readable_text(document, (0, min(max(len(document.text) // 10, least), most)))


def _written(analyzer: Analyzer, holders: Mapping[int, int], texts: Sequence[str]) -> list[str]:
    forms = surface_forms(analyzer, texts, holders)
    words = {forms[key]: count for key, count in holders.items() if key in forms}
    phrases = completed(
        {word: n for word, n in words.items() if not _EMPTY_WORD.fullmatch(word)}, "\n".join(texts)
    )
    return distinct_words(phrases, KEYWORDS)


def keywords(
    store: Store, analyzer: Analyzer, parts: Sequence[Sample], whole: Sample, read: int = READING
) -> list[list[str]]:
    """Those of each part."""
    holders, readings = [], []
    for part in parts:
        columns = _telling_columns(part, whole)
        holders.append(dict(zip(part.keys[columns].tolist(), part.frequency[columns].tolist(), strict=True)))
        readings.append(sorted(part.numbers[covering(part.rows[:, columns].toarray(), read)].tolist()))
    entries = store.documents.entries(chain(*readings))
    texts = ([_opening(entries[n].document) for n in numbers if n in entries] for numbers in readings)
    return [_written(analyzer, *pair) for pair in zip(holders, texts, strict=True)]


def typical(members: Sample, whole: Sample, count: int) -> Ints:
    """The numbers of the members that have most of what sets them apart."""
    return members.numbers[top_k(members.rows @ (members.centroid - whole.centroid), count)]
