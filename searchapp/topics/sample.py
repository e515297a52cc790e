"""Documents as topics see them: their terms, the weights of those, and their dense vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, locate, stacked, with_columns
from searchapp.scoring.weights import MODEL_WEIGHTS, idf, tf_idf
from searchapp.text.terms import Keys, Kind, TermCounts, as_title_words, kinds

_TELLING = (Kind.WORD, Kind.WORD_PAIR, Kind.CHARACTER, Kind.CHARACTER_PAIR, Kind.KEYWORD)


def _having(terms: TermCounts, wanted: Sequence[Kind], least: int = 1) -> TermCounts:
    """The terms of these kinds that at `least` so many rows have, in the order of their keys."""
    columns = np.flatnonzero(np.bincount(terms.counts.indices) >= least)
    columns = columns[np.isin(kinds(terms.keys[columns]), wanted)]
    columns = columns[np.argsort(terms.keys[columns], kind="stable")]
    return TermCounts(terms.keys[columns], terms.counts[:, columns])


def _title_frequency(terms: TermCounts, keys: Keys) -> Floats:
    holders = np.bincount(terms.counts.indices)
    columns = np.flatnonzero(kinds(terms.keys[: len(holders)]) == Kind.TITLE_WORD)
    columns = columns[np.argsort(terms.keys[columns], kind="stable")]
    places, known = locate(terms.keys[columns], as_title_words(keys))
    frequency = np.zeros(len(keys), np.float32)
    frequency[known] = holders[columns[places]]
    return frequency


class PassageTerms(NamedTuple):
    """Each row of `terms` is a passage of the document that has its place in `numbers`."""

    numbers: Ints
    terms: TermCounts

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        numbers = np.concatenate([np.zeros(0, np.int32), *(part.numbers for part in parts)])
        return cls(numbers, stacked([part.terms for part in parts]))

    def summed(self, documents: Ints) -> TermCounts:
        """A row for each of these documents, whose numbers ascend."""
        rows = np.flatnonzero(np.isin(self.numbers, documents))
        rows = rows[np.argsort(self.numbers[rows], kind="stable")]
        terms = _having(self.terms.of(rows), (*_TELLING, Kind.TITLE_WORD))
        if len(rows) == len(documents):
            return terms
        places = np.searchsorted(documents, self.numbers[rows]), np.arange(len(rows))
        summing = sparse.csr_array((np.ones(len(rows), np.float32), places))
        return TermCounts(terms.keys, summing @ terms.counts)


@dataclass(frozen=True)
class Sample:
    """A row for each document, over the terms that link it to another. `rows` are TF-IDF by `weights`.

    `titled` is the share of each term's documents that have it in their title.
    """

    numbers: Ints
    keys: Keys
    weights: Floats
    titled: Floats
    rows: sparse.csr_array
    vectors: Floats

    @classmethod
    def of(cls, numbers: Ints, terms: TermCounts, vectors: Floats) -> Self:
        shared = _having(terms, _TELLING, least=2)
        frequency = np.bincount(shared.counts.indices)
        weights = idf(frequency, len(numbers)) * MODEL_WEIGHTS[kinds(shared.keys)]
        titled = (_title_frequency(terms, shared.keys) / (frequency + 1)).astype(np.float32)
        return cls(numbers, shared.keys, weights, titled, tf_idf(shared.counts, weights), vectors)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, members: Ints) -> Self:
        numbers, rows, vectors = self.numbers[members], self.rows[members], self.vectors[members]
        return type(self)(numbers, self.keys, self.weights, self.titled, rows, vectors)

    def narrowed(self) -> Self:
        """Without the terms that none of these documents has."""
        held, places = np.flatnonzero(self.frequency), np.zeros(len(self.keys), np.int32)
        places[held] = np.arange(len(held))
        keys, weights, titled = self.keys[held], self.weights[held], self.titled[held]
        return replace(
            self, keys=keys, weights=weights, titled=titled, rows=with_columns(self.rows, places, len(held))
        )

    @cached_property
    def frequency(self) -> Ints:
        """How many of the documents have each term."""
        return np.bincount(self.rows.indices, minlength=len(self.keys))

    @cached_property
    def centroid(self) -> Floats:
        return self.rows.T @ np.full(len(self), 1 / len(self), np.float32)
