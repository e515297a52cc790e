"""Find the topics of a sample of the collection, and keep those that it has.

An import adds topics for its new subjects, and otherwise joins those there are. Only a collection that has
outgrown its topics is divided afresh. Even then a topic that is *in use*, by a rename or a session's filter,
keeps its members and gains none but new documents, so that it means what it did.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from hashlib import blake2b
from itertools import count
from math import isqrt

import numpy as np
from more_itertools import map_reduce
from scipy import sparse

from searchapp.records import SUBTOPIC_SEPARATOR, top_level
from searchapp.scoring.arrays import Floats, Ints
from searchapp.scoring.naming import LABEL_WORDS, distinct_labels
from searchapp.store import Store
from searchapp.store.sqlite.topics import StoredTopic
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import TermCounts
from searchapp.topics.describing import READING, keywords, typical
from searchapp.topics.members import Members, Placer
from searchapp.topics.partition import count_subtopics, count_topics, neighbour_graph, novel, partition
from searchapp.topics.profiles import Profile
from searchapp.topics.sample import PassageTerms, Sample

FEWEST_DOCUMENTS = 20
# The cost goes with the square of the sample, and is to stay a small share of indexing's, which goes with
# the number of postings. So the sample is a multiple of that number's root, within these bounds.
SAMPLED, _PER_ROOT = (2000, 5000), 2
LARGE_TOPIC = 80  # sampled members, from which it has subtopics
OUTGROWN = 1 / 4  # the share of the documents that were there when the collection was last divided afresh
_AXES = 64  # the leading ones tell broad subjects apart as well as all do
_SUBTOPIC_READING = 2  # they are many
_INHERITING = 1 / 3  # of a replaced topic's members
_TYPICAL = 5  # in case some are deleted
# Settings: the highest number that was sampled when it was last divided afresh, and when it was last fitted.
_DIVIDED, _FITTED = "topics divided", "topics fitted"


def find_topics(
    store: Store,
    analyzer: Analyzer,
    passages: PassageTerms,
    project: Callable[[TermCounts], Floats],
    *,
    has_drifted: bool,
) -> None:
    """`passages` are a random sample. Indexing the same documents again, with no drift, changes nothing."""
    numbers = np.random.default_rng(0).permutation(np.unique(passages.numbers))
    numbers = np.sort(numbers[: np.clip(_PER_ROOT * isqrt(passages.terms.counts.nnz), *SAMPLED)])
    if len(numbers) < FEWEST_DOCUMENTS:
        return
    before = Members(store, numbers.tolist()).topics if store.topics.profiles() else {}
    if has_drifted or len(before) < len(numbers):
        terms = passages.summed(numbers)
        sample = Sample.of(numbers, terms, project(terms)[:, :_AXES])
        graph = neighbour_graph(sample)
        groups = partition(graph, sample.vectors, count_topics(len(sample)))
        # As one, so that no topic comes into use between being released and being replaced.
        with store.database.transaction():
            _release(store, numbers)
            _Finder(store, analyzer, sample, before).fit(groups, graph, PassageTerms(numbers, terms))


def _release(store: Store, numbers: Ints) -> None:
    """What came since the last fit joined a topic only for want of a better one."""
    settled = store.settings.get(_FITTED, 0)
    if np.mean(numbers <= store.settings.get(_DIVIDED, 0)) < OUTGROWN:
        settled = 0
        store.topics.retire()
        store.settings.set(_DIVIDED, int(numbers[-1]))
    store.topics.release(after=settled)
    store.settings.set(_FITTED, int(numbers[-1]))


class _Finder:
    """Groups are arrays of places in the sample. `before` has the topics from before any was released."""

    def __init__(self, store: Store, analyzer: Analyzer, sample: Sample, before: Mapping[int, str]) -> None:
        self._store, self._analyzer, self._table = store, analyzer, store.topics
        self._sample, self._before = sample, before
        self._members = Members(store, sample.numbers.tolist())
        self._topics = dict.fromkeys(self._members.ids, "") | self._members.topics
        self._taken = set(self._table.labels())

    def fit(self, groups: list[Ints], graph: sparse.csr_array, passages: PassageTerms) -> None:
        self._add_topics(groups)
        self._topics = Placer(self._store).completed(self._topics, passages, self._before)
        live = self._table.profiles()
        divided = {top_level(topic) for topic in live if SUBTOPIC_SEPARATOR in topic}
        for topic, group in self._grouped().items():
            if len(group) >= LARGE_TOPIC and topic in live and topic not in divided:
                whole = self._sample[group].narrowed()
                parts = partition(
                    graph[group][:, group], whole.vectors, count_subtopics(len(whole)), starts=1
                )
                self._add(topic + SUBTOPIC_SEPARATOR, parts, whole, [])
        self._members.assign(self._topics)

    def _grouped(self) -> dict[str, Ints]:
        """The members of each top-level topic."""
        topics = [top_level(self._topics[number]) for number in self._sample.numbers.tolist()]
        places = map_reduce(range(len(topics)), topics.__getitem__)
        return {topic: np.array(own) for topic, own in places.items() if topic}

    def _add_topics(self, groups: list[Ints]) -> None:
        sample, stored, live = self._sample, self._table.all(), self._table.profiles()
        kept, is_free = self._grouped(), np.ones(len(sample), bool)
        for topic, group in kept.items():
            is_free[group] = False
            if topic in live:  # profiles can be compared only if they are of one sample
                self._put(topic, stored[topic].label, stored[topic].keywords, sample[group], sample)
        taken = [stored[topic].label for topic in live if SUBTOPIC_SEPARATOR not in topic]
        self._add("", novel(groups, list(kept.values()), is_free, sample.vectors), sample, taken)

    def _add(self, prefix: str, groups: list[Ints], whole: Sample, taken: list[str]) -> None:
        """A group that has no words of its own is no topic."""
        read = _SUBTOPIC_READING if prefix else READING
        parts = [whole[group] for group in groups]
        found = keywords(self._store, self._analyzer, parts, whole, read)
        named = [(part, words) for part, words in zip(parts, found, strict=True) if words]
        given = [*taken, *[None] * len(named)]
        # Only the best are offered, or a topic would give up its main word because another has it too.
        labels = distinct_labels([*[[]] * len(taken), *(words[:LABEL_WORDS] for _, words in named)], given)
        inherited = self._inherited_ids(prefix, [part for part, _ in named])
        for place, (part, words) in enumerate(named):
            topic = inherited.get(place) or self._new_id(prefix, part)
            self._put(topic, labels[len(taken) + place], words, part, whole)
            self._topics |= dict.fromkeys(part.numbers.tolist(), topic)

    def _new_id(self, prefix: str, part: Sample) -> str:
        """The same documents get the same topics anywhere, but no id is ever used for a second one."""
        members = "\n".join([self._members.ids[number][0] for number in part.numbers.tolist()])
        digests = (blake2b(f"{n} {members}".encode(), digest_size=3).hexdigest() for n in count())
        return next(prefix + digest for digest in digests if prefix + digest not in self._taken)

    def _inherited_ids(self, prefix: str, parts: list[Sample]) -> dict[int, str]:
        """A replaced topic hands its id to the part with most of its members, if they are enough."""
        if not self._before:
            return {}
        replaced = self._table.all().keys() - self._table.profiles().keys()
        before = {n: topic if prefix else top_level(topic) for n, topic in self._before.items()}
        sizes, inherited = Counter(before.values()), dict[int, str]()
        shared = Counter(
            (place, before.get(n, "")) for place, p in enumerate(parts) for n in p.numbers.tolist()
        )
        for (place, topic), common in shared.most_common():
            is_free = topic in replaced and topic.startswith(prefix) and place not in inherited
            if is_free and common >= _INHERITING * sizes[topic]:
                inherited[place] = topic
                replaced.remove(topic)
        return inherited

    def _put(self, topic: str, label: str, words: list[str], part: Sample, whole: Sample) -> None:
        ids = [self._members.ids[number][0] for number in typical(part, whole, _TYPICAL).tolist()]
        self._taken.add(topic)
        self._table.put(topic, StoredTopic(label, words, ids), Profile.of(part, whole).packed())
