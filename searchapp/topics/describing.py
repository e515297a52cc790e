"""What tells a group of documents from the rest: its keywords, and its most typical members."""

import re

import numpy as np

from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.naming import (
    KEYWORDS,
    PHRASE_WEIGHT,
    candidates,
    covering,
    distinct_words,
    readable_text,
    written_words,
)
from searchapp.store import Store
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import Kind, kinds
from searchapp.topics.phrases import completed
from searchapp.topics.sample import Sample

READING = 6  # documents, to learn how the keywords are spelled
_OPENING = 1500, 20_000  # the characters of each that are read: a tenth, within these bounds
_UNTITLED = 0.2  # the weight of a word that no title has, such as “results”. One that all have gets 1 more.
# A search needs these words, so they are no stop words, but they name no subject.
_CONNECTIVE = re.compile(
    "以[上下内外]|为了|不[可得予]|应当|进行|具有|通过|根据|按照|依照|基于|下列|之一|本文"
)


def _distinctiveness(members: Sample, whole: Sample) -> Floats:
    """Each term's share in the divergence of the members from the rest, by how many of them have it."""
    columns = np.flatnonzero(members.frequency > (len(members) > 2))
    holders = members.frequency[columns]
    inside = holders / len(members)
    outside = (whole.frequency[columns] - holders + 1) / (len(whole) - len(members) + 1)
    weights = np.zeros(len(whole.keys), np.float32)
    weights[columns] = inside * np.log(inside / outside) * (_UNTITLED + whole.titled[columns] ** 0.5)
    weights[columns[kinds(whole.keys[columns]) == Kind.WORD_PAIR]] *= PHRASE_WEIGHT
    return weights


def keywords(
    store: Store, analyzer: Analyzer, members: Sample, whole: Sample, read: int = READING
) -> list[str]:
    columns = candidates(whole.keys, _distinctiveness(members, whole), KEYWORDS)
    spelling = members.numbers[covering(members.rows[:, columns].toarray(), read)]
    entries = store.documents.entries(spelling.tolist())
    documents = (entries[number].document for number in sorted(entries))
    texts = [readable_text(d, (0, int(np.clip(len(d.text) // 10, *_OPENING)))) for d in documents]
    words = written_words(analyzer, whole.keys[columns].tolist(), texts, 2 * KEYWORDS)
    words = [word for word in words if not _CONNECTIVE.fullmatch(word)]
    return distinct_words(completed(words, "\n".join(texts)), KEYWORDS)


def typical(members: Sample, whole: Sample, count: int) -> Ints:
    """The numbers of the members that have most of what sets them apart."""
    return members.numbers[top_k(members.rows @ (members.centroid - whole.centroid), count)]
