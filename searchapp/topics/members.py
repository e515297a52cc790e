"""Give each work its topic: the one that it has, or else the one whose profile it suits best."""

from collections.abc import Container, Iterable, Mapping
from functools import cached_property

import numpy as np
from more_itertools import map_reduce
from numpy.typing import NDArray

from searchapp.records import OTHER_TOPIC, SUBTOPIC_SEPARATOR
from searchapp.store import Store
from searchapp.text.terms import TermCounts
from searchapp.topics.profiles import Profile, affinities
from searchapp.topics.sample import PassageTerms

LEAST_AFFINITY = 0.02  # below it, a document has next to no words in common with a topic


class Members:
    """Some works, by number. Every copy holds its work's topic, which so lasts whichever is shown."""

    def __init__(self, store: Store, numbers: Iterable[int]) -> None:
        self._table = store.topics
        shown = store.documents.ids(numbers)
        primaries = store.documents.primaries(shown.values())
        copies = map_reduce(primaries, primaries.__getitem__)
        self.ids = {number: (id_, *copies.get(id_, ())) for number, id_ in shown.items()}
        self._stored = self._table.of(id_ for ids in self.ids.values() for id_ in ids)
        self.topics: dict[int, str] = {}
        """Of those that have had one. It is empty for a work that was released from its topic."""
        for number, ids in self.ids.items():
            for id_ in ids:
                if id_ in self._stored and not self.topics.get(number):
                    self.topics[number] = self._stored[id_]

    def assign(self, topics: Mapping[int, str]) -> None:
        members = ((id_, n, topic) for n, topic in topics.items() for id_ in self.ids[n])
        self._table.assign((id_, n, topic) for id_, n, topic in members if self._stored.get(id_) != topic)


class Placer:
    """For the holder of the writer's lock, while the topics stay as they are."""

    def __init__(self, store: Store) -> None:
        self._store = store
        profiles = store.topics.profiles()
        self._profiles = {topic: Profile.unpack(packed) for topic, packed in profiles.items()}
        self._within = map_reduce(profiles, lambda topic: topic.rpartition(SUBTOPIC_SEPARATOR)[0])

    @cached_property
    def _in_use(self) -> set[str]:
        return self._store.topics.in_use()

    def place(self, passages: PassageTerms) -> dict[int, str]:
        """The topic, or the subtopic, of each of their documents. It is empty before topics are found."""
        if not self._profiles:
            return dict.fromkeys(passages.numbers.tolist(), "")
        members = Members(self._store, np.unique(passages.numbers).tolist())
        topics = self.completed(dict.fromkeys(members.ids, "") | members.topics, passages, members.topics)
        members.assign(topics)
        return topics

    def completed(
        self, topics: dict[int, str], passages: PassageTerms, older: Container[int]
    ) -> dict[int, str]:
        """With a topic for each document that has none, and a subtopic where its topic has some."""
        if waiting := [number for number in sorted(topics) if topics[number] in self._within]:
            terms = passages.summed(np.array(waiting))
            is_new = np.array([number not in older for number in waiting])
            placed = np.array([topics[number] for number in waiting], object)
            for parent in sorted(self._within):  # the top level first
                if len(rows := np.flatnonzero(placed == parent)):
                    placed[rows] = self._best(parent, terms.of(rows), is_new[rows])
            return topics | dict(zip(waiting, placed, strict=True))
        return topics

    def _best(self, parent: str, terms: TermCounts, is_new: NDArray[np.bool_]) -> NDArray[np.object_]:
        choices = np.array(self._within[parent], object)
        scores = affinities([self._profiles[topic] for topic in choices], terms)
        if parent:
            return choices[scores.argmax(axis=1)]
        if not is_new.all():  # only a new document may join a topic that is in use
            scores[np.ix_(~is_new, np.isin(choices, list(self._in_use)))] = 0
        return np.where(scores.max(axis=1) < LEAST_AFFINITY, OTHER_TOPIC, choices[scores.argmax(axis=1)])
