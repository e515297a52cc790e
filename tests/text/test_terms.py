"""Counting by arrays against counting one by one."""

import random
from collections import Counter

import numpy as np

from searchapp.text.analyzer import Analyzer, is_chinese, stem
from searchapp.text.terms import Kind, character_key, count_texts, kinds


def test_characters_are_counted_as_a_loop_would():
    draw = random.Random(0)
    texts = ["".join(draw.choices("数据安全𠀀𲎯〇a ,", k=draw.randrange(30))) for _ in range(50)]
    terms = count_texts(Analyzer(), texts)
    assert (np.diff(terms.keys) > 0).all()
    characters = np.isin(kinds(terms.keys), [Kind.CHARACTER, Kind.CHARACTER_PAIR])
    for text, row in zip(texts, terms.counts.toarray(), strict=True):
        runs = [text[n : n + size] for size in (1, 2) for n in range(len(text) - size + 1)]
        plain = Counter(character_key(run) for run in runs if all(map(is_chinese, run)))
        kept = characters & (row > 0)
        assert dict(zip(terms.keys[kept].tolist(), row[kept].tolist(), strict=True)) == plain


def test_every_allowed_stemmer_gives_the_same_stems():
    """An index made with one must answer on a computer that has another."""
    assert [stem(word) for word in ("added", "emergencies", "internally")] == ["add", "emergenc", "internal"]
