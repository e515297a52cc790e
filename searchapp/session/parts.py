"""The parts of a collection that a ranking can bury whole: by language, abstract, source and region."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from searchapp.retrieval.base import Scope
from searchapp.scoring.arrays import Floats, Ints
from searchapp.scoring.features import Features
from searchapp.session.coverage import Coverage
from searchapp.text.query import Not, Trait

REGIONS = 12
MOST_SOURCES = 20  # those with the most unread; in a folder of documents, each is a source
_DRAWN = 500


class PartKind(StrEnum):
    LANGUAGE = "language"
    NO_ABSTRACT = "no_abstract"
    SOURCE = "source"
    REGION = "region"


@dataclass(frozen=True)
class Part:
    """It holds these `judged` documents, and so many `unmarked` ones. No `scope` can describe a region."""

    kind: PartKind
    name: str
    judged: Set[int]
    unmarked: int
    scope: Scope | None = None


def languages(coverage: Coverage) -> Iterator[Part]:
    yield from _part(coverage, PartKind.LANGUAGE, "zh", Scope(Trait.CHINESE))
    yield from _part(coverage, PartKind.LANGUAGE, "en", Scope(Not(Trait.CHINESE)))


def without_abstracts(coverage: Coverage) -> Iterator[Part]:
    return _part(coverage, PartKind.NO_ABSTRACT, "", Scope(Trait.NO_ABSTRACT))


def sources(coverage: Coverage) -> Iterator[Part]:
    unmarked = Scope(within=coverage.scope, without=coverage.unmarked_scope.without)
    for name in list(coverage.snapshot.facets(unmarked)["source"])[:MOST_SOURCES]:
        yield from _part(coverage, PartKind.SOURCE, name, Scope(filters={"source": [name]}))


def _part(coverage: Coverage, kind: PartKind, name: str, scope: Scope) -> Iterator[Part]:
    """Nothing, if it has all been marked or is the whole."""
    count, unmarked = coverage.snapshot.count, coverage.unmarked_scope.inside(scope)
    if (left := count(unmarked)) and count(replace(unmarked, without=())) < coverage.covered:
        yield Part(kind, name, coverage.among(coverage.judged, scope), left, scope)


class Regions:
    """The dense space, cut up by k-means. The collection's sample says how much of each is unmarked."""

    def __init__(self, coverage: Coverage) -> None:
        from scipy.cluster.vq import kmeans

        self._coverage, self._features = coverage, coverage.snapshot.features
        vectors = self._features.sample.vectors
        self.centres: Floats = (
            kmeans(vectors, vectors[:REGIONS])[0] if len(vectors) > REGIONS else vectors[:1]
        )

    def _of(self, features: Features) -> Ints:
        from scipy.cluster.vq import vq

        return np.asarray(vq(features.vectors, self.centres)[0])

    @cached_property
    def _unmarked(self) -> Features:
        coverage, sample = self._coverage, self._features.sample
        unmarked = coverage.among(sample.numbers.tolist(), coverage.unmarked_scope)
        return sample[np.flatnonzero(np.isin(sample.numbers, list(unmarked)))]

    def __iter__(self) -> Iterator[Part]:
        if not len(self._unmarked):
            return
        judged = self._features.of_documents(list(self._coverage.judged))
        places, counts = self._of(judged), np.bincount(self._of(self._unmarked))
        for place in np.flatnonzero(counts).tolist():
            unmarked = round(self._coverage.unmarked * counts[place] / counts.sum())
            yield Part(PartKind.REGION, str(place), set(judged.numbers[places == place].tolist()), unmarked)

    def sampled(self, region: Part) -> Features:
        """Its unmarked documents in the sample. There is at least one."""
        return self._unmarked[np.flatnonzero(self._of(self._unmarked) == int(region.name))]

    def draw(self, regions: list[Part]) -> Scope:
        """Some of their unmarked documents. Reading the sample's own would spoil it as a measure."""
        coverage = self._coverage
        numbers = coverage.snapshot.draw(coverage.unmarked_scope, _DRAWN, seed=len(coverage.judged))
        drawn = self._features.of_documents(numbers)
        inside = drawn.numbers[np.isin(self._of(drawn), [int(region.name) for region in regions])]
        return Scope(among=inside.tolist() or self.sampled(regions[0]).numbers.tolist())
