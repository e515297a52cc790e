"""See what a collection holds before searching it: its topics, and the groups among a search's results."""

from dataclasses import replace

import numpy as np
from more_itertools import map_reduce

from searchapp.checks import checked_count, checked_text
from searchapp.errors import NotFoundError
from searchapp.records import OTHER_LABEL, OTHER_TOPIC, Document, Filters, ResultGroup, Topic, top_level
from searchapp.retrieval.base import Counted, Found, Scope, Snapshot
from searchapp.retrieval.facets import by_level, known_filters, require_steady
from searchapp.retrieval.results import make_hits
from searchapp.scoring.naming import distinct_labels
from searchapp.session import Session
from searchapp.session.sessions import Sessions
from searchapp.store.sqlite.topics import StoredTopic
from searchapp.text.terms import TermCounts
from searchapp.topics.describing import keywords
from searchapp.topics.partition import count_groups, neighbour_graph, partition
from searchapp.topics.sample import Sample

GROUPED_RESULTS = 500
FEWEST_RESULTS = 9
_SHOWN_LENGTH, _LABEL_LENGTH = 300, 100


def _with_typical(topic: Topic, document: Document | None) -> Topic:
    if document is None:
        return topic
    title, text = (" ".join(part[:_SHOWN_LENGTH].split()) for part in (document.title, document.text))
    return replace(topic, typical=document.id, typical_title=title or text, typical_text=title and text)


class Browsing(Sessions):
    """The part of a `Collection` that shows its topics."""

    def topics(self) -> list[Topic]:
        """The largest first. A collection of fewer than twenty documents has none."""
        return self._listed_topics()

    def topic(self, topic_id: str) -> Topic:
        """Or a subtopic."""
        for topic in self._listed_topics(top_level(checked_text(topic_id, "topic"))):
            for found in (topic, *topic.subtopics):
                if found.id == topic_id:
                    return found
        raise NotFoundError("There is no topic with the id %(id)r.", id=topic_id)

    def topic_labels(self) -> dict[str, str]:
        """By id, for every topic and subtopic that there has been."""
        return {OTHER_TOPIC: OTHER_LABEL} | self._store.topics.labels()

    def rename_topic(self, topic_id: str, label: str | None) -> Topic:
        """With no label, it goes by its keywords again."""
        label = " ".join(checked_text("" if label is None else label, "label", _LABEL_LENGTH).split())
        require_steady(self._store, self._index, [self.topic(topic_id).id])
        self._store.topics.rename(topic_id, label)
        return self.topic(topic_id)

    def start_from_topic(self, topic_id: str, *, actor: str = "") -> Session:
        """A session that is filtered by the topic, and ranks by its keywords until there are marks."""
        topic = self.topic(topic_id)
        query = " ".join(topic.keywords)
        opening = self._opening(query, {"topic": [topic.id]}, "diagonal", from_examples=False)
        return self._create_session([topic.label], actor, opening)

    def _listed_topics(self, only: str | None = None) -> list[Topic]:
        facets, subtopics = by_level(self._index.snapshot().facets(Scope(), Counted(("topic",))))
        stored = {OTHER_TOPIC: StoredTopic(OTHER_LABEL, [], [])} | self._store.topics.all()
        sizes = facets.get("topic", {}) | subtopics
        sizes = {id_: n for id_, n in sizes.items() if id_ in stored and only in (None, top_level(id_))}
        labels = self.topic_labels()
        documents = self._store.documents.find(id_ for topic in sizes for id_ in stored[topic].typical)
        parts = map_reduce(sizes.keys() & subtopics.keys(), top_level)

        def described(id_: str) -> Topic:
            own = sorted(parts.get(id_, ()), key=lambda part: (-sizes[part], part))
            topic = Topic(id_, labels[id_], stored[id_].keywords, sizes[id_])
            topic = replace(topic, subtopics=list(map(described, own))) if len(own) > 1 else topic
            return _with_typical(topic, next(filter(None, map(documents.get, stored[id_].typical)), None))

        return [described(id_) for id_ in sizes if id_ not in subtopics]

    def search_groups(
        self, query: str = "", limit: int = 3, *, offset: int = 0, filters: Filters | None = None
    ) -> list[ResultGroup]:
        """The best 500 matches, divided as topics are. `limit` and `offset` choose each group's `hits`."""
        start, limit = checked_count(offset, "offset", 0, 10**9), checked_count(limit, "limit", 0, 10**9)
        filters, snapshot = known_filters(self._index, filters), self._index.snapshot()
        parsed = snapshot.parse(query)
        found = snapshot.search(parsed, filters, GROUPED_RESULTS).found
        ids = self._store.documents.ids(match.number for match in found)
        groups = self._groups(snapshot, [match for match in found if match.number in ids])
        given = [None if words else OTHER_LABEL for words, _ in groups]
        labels = distinct_labels([words for words, _ in groups], given)
        return [
            ResultGroup(
                label,
                words,
                [ids[match.number] for match in members],
                make_hits(self._store, snapshot, members[start : start + limit], parsed.wanted),
            )
            for label, (words, members) in zip(labels, groups, strict=True)
        ]

    def _groups(self, snapshot: Snapshot, found: list[Found]) -> list[tuple[list[str], list[Found]]]:
        """Each one's keywords and members. The group of the best match comes first."""
        if len(found) < FEWEST_RESULTS:
            return [([], found)] if found else []
        features = snapshot.features.of_documents([match.number for match in found])
        terms = TermCounts(snapshot.features.vocabulary.keys, features.counts)
        sample = Sample.of(features.numbers, terms, features.vectors)
        groups = partition(neighbour_graph(sample), sample.vectors, count_groups(len(sample)))
        groups.sort(key=np.min)
        named = keywords(self._store, snapshot.analyzer, [sample[group] for group in groups], sample)
        return [(words, [found[n] for n in group]) for words, group in zip(named, groups, strict=True)]
