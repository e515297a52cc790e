"""Find the topics of a sample of the collection, and keep those that it has.

An import adds topics for its new subjects, and otherwise joins those there are. Only a collection that has
outgrown its topics is divided afresh. Even then a topic that is *in use*, by a rename or a session's filter,
keeps its members and gains none but new documents, so that it means what it did.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
from more_itertools import map_reduce

from searchapp.records import SUBTOPIC_SEPARATOR, top_level
from searchapp.scoring.arrays import Floats, Ints
from searchapp.scoring.naming import distinct_labels
from searchapp.store import Store
from searchapp.store.sqlite.topics import StoredTopic
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import TermCounts
from searchapp.topics.describing import READING, keywords, typical
from searchapp.topics.members import Members, Placer
from searchapp.topics.partition import count_subtopics, count_topics, neighbour_graph, novel, partition
from searchapp.topics.profiles import Profile
from searchapp.topics.sample import Passages, Sample

FEWEST_DOCUMENTS, MOST_DOCUMENTS = 20, 5000
LARGE_TOPIC = 60  # sampled members, from which it has subtopics
OUTGROWN = 1 / 4  # the share of the documents that were there when the collection was last divided afresh
_AXES = 64  # the leading ones tell broad subjects apart as well as all do
_SUBTOPIC_READING = 3  # they are many
_TYPICAL = 5  # in case some are deleted
# Settings: the highest number that was sampled when it was last divided afresh, and when it was last fitted.
_DIVIDED, _FITTED = "topics divided", "topics fitted"


def find_topics(
    store: Store,
    analyzer: Analyzer,
    passages: Passages,
    project: Callable[[TermCounts], Floats],
    *,
    has_drifted: bool,
) -> None:
    """`passages` are a random sample. Indexing the same documents again, with no drift, changes nothing."""
    numbers = np.sort(np.random.default_rng(0).permutation(np.unique(passages.numbers))[:MOST_DOCUMENTS])
    if len(numbers) < FEWEST_DOCUMENTS:
        return
    members = Members(store, numbers.tolist())
    if has_drifted or len(members.topics()) < len(numbers):
        terms = passages.summed(numbers)
        sample = Sample.of(numbers, terms, project(terms)[:, :_AXES])
        _Finder(store, analyzer, members, sample, Passages(numbers, terms)).run()


class _Finder:
    """Groups are arrays of places in the sample."""

    def __init__(
        self, store: Store, analyzer: Analyzer, members: Members, sample: Sample, passages: Passages
    ) -> None:
        self._store, self._analyzer, self._table = store, analyzer, store.topics
        self._members, self._sample, self._passages = members, sample, passages
        self._before = members.topics()
        self._graph = neighbour_graph(sample)

    def run(self) -> None:
        sample = self._sample
        groups = partition(self._graph, sample.vectors, count_topics(len(sample)))
        # As one, so that no topic comes into use between being released and being replaced.
        with self._store.database.transaction():
            self._release()
            self._add_topics(groups)
            placed = self._grouped(Placer(self._store).place(self._passages))
            live = self._table.profiles()
            divided = {top_level(topic) for topic in live if SUBTOPIC_SEPARATOR in topic}
            for topic, group in placed.items():
                if len(group) >= LARGE_TOPIC and topic in live and topic not in divided:
                    self._add_subtopics(topic, group)

    def _release(self) -> None:
        """What came since the last fit joined a topic only for want of a better one."""
        settings, numbers = self._store.settings, self._sample.numbers
        settled = settings.get(_FITTED, 0)
        if np.mean(numbers <= settings.get(_DIVIDED, 0)) < OUTGROWN:
            settled = 0
            self._table.retire()
            settings.set(_DIVIDED, int(numbers[-1]))
        self._table.release(after=settled)
        settings.set(_FITTED, int(numbers[-1]))

    def _grouped(self, topics: Mapping[int, str]) -> dict[str, Ints]:
        """The members of each top-level topic."""
        numbers = self._sample.numbers.tolist()
        places = map_reduce(range(len(numbers)), lambda place: top_level(topics.get(numbers[place], "")))
        return {topic: np.array(own) for topic, own in places.items() if topic}

    def _add_topics(self, groups: list[Ints]) -> None:
        sample, stored, live = self._sample, self._table.all(), self._table.profiles()
        kept, is_free = self._grouped(self._members.topics()), np.ones(len(sample), bool)
        for topic, group in kept.items():
            is_free[group] = False
            if topic in live:  # profiles can be compared only if they are of one sample
                self._put(topic, stored[topic].label, stored[topic].keywords, sample[group], sample)
        taken = [stored[topic].label for topic in live if SUBTOPIC_SEPARATOR not in topic]
        self._add("", novel(groups, list(kept.values()), is_free, sample.vectors), sample, taken)

    def _add_subtopics(self, topic: str, group: Ints) -> None:
        whole = self._sample[group]
        parts = partition(self._graph[group][:, group], whole.vectors, count_subtopics(len(whole)))
        self._add(topic + SUBTOPIC_SEPARATOR, parts, whole, [])

    def _add(self, prefix: str, groups: list[Ints], whole: Sample, taken: list[str]) -> None:
        """A group that has no words of its own is no topic."""
        read = _SUBTOPIC_READING if prefix else READING
        parts = (whole[group] for group in groups)
        named = [
            (part, words)
            for part in parts
            if (words := keywords(self._store, self._analyzer, part, whole, read))
        ]
        given = [*taken, *[None] * len(named)]
        labels = distinct_labels([*[[]] * len(taken), *(words for _, words in named)], given)
        for (part, words), label in zip(named, labels[len(taken) :], strict=True):
            topic = self._predecessor(prefix, part) or prefix + secrets.token_hex(3)
            self._put(topic, label, words, part, whole)
            self._members.assign(dict.fromkeys(part.numbers.tolist(), topic))

    def _predecessor(self, prefix: str, part: Sample) -> str | None:
        """A replaced topic hands on its id, if the two have most of their older members in common."""
        level = str if prefix else top_level
        sizes = Counter(map(level, self._before.values()))
        shared = Counter(level(self._before[n]) for n in part.numbers.tolist() if n in self._before)
        for topic, count in shared.most_common(1):
            if 2 * count > max(sizes[topic], shared.total()) and topic.startswith(prefix):
                return topic if topic in self._table.all().keys() - self._table.profiles().keys() else None
        return None

    def _put(self, topic: str, label: str, words: list[str], part: Sample, whole: Sample) -> None:
        ids = [self._members.ids[number][0] for number in typical(part, whole, _TYPICAL).tolist()]
        self._table.put(topic, StoredTopic(label, words, ids), Profile.of(part, whole).packed())
