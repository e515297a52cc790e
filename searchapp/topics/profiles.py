"""The terms by which a document joins a topic. They owe nothing to an index, and so outlive it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from searchapp.scoring.arrays import Floats, locate, unit
from searchapp.scoring.weights import tf_idf
from searchapp.text.terms import Keys, TermCounts
from searchapp.topics.sample import Sample

PROFILE_TERMS = 1500
_TERM = np.dtype([("key", "<i8"), ("weight", "<f2")])


class Profile(NamedTuple):
    keys: Keys
    weights: Floats

    @classmethod
    def of(cls, members: Sample, whole: Sample) -> Self:
        """The terms that weigh more in the members than in the whole. The root keeps a few from ruling."""
        excess = members.centroid - whole.centroid
        columns = np.flatnonzero(excess > 0)
        if len(columns) > PROFILE_TERMS:
            columns = np.sort(columns[np.argpartition(excess[columns], -PROFILE_TERMS)[-PROFILE_TERMS:]])
        return cls(whole.keys[columns], unit(np.sqrt(excess[columns])) * whole.weights[columns])

    def packed(self) -> bytes:
        return np.rec.fromarrays(self, dtype=_TERM).tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        terms = np.frombuffer(packed, _TERM)
        return cls(terms["key"], terms["weight"].astype(np.float32))


def affinities(profiles: Sequence[Profile], terms: TermCounts) -> Floats:
    """A row for each document, and a column for each profile. The keys of `terms` ascend."""
    weights = np.zeros((len(terms.keys), len(profiles)), np.float32)
    for place, profile in enumerate(profiles):
        columns, known = locate(terms.keys, profile.keys)
        weights[columns, place] = profile.weights[known]
    return tf_idf(terms.counts, np.ones(len(terms.keys), np.float32)) @ weights
