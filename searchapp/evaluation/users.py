"""A simulated user: what they want, and how they read and mark pages.

What they want comes from queries and qrels, from a review's decisions, or from class labels.
"""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self

from searchapp import Collection, Session
from searchapp.errors import SearchAppError
from searchapp.evaluation.corpus import Corpus
from searchapp.evaluation.trec import find_file, read_qrels, read_queries, read_text
from searchapp.formats.base import ReadRecord
from searchapp.importing.mark_files import judgement, mark_column
from searchapp.records import Mark
from searchapp.text.query_parser import MAX_QUERY_LENGTH, parse


@dataclass(frozen=True)
class Topic:
    """`wanted` maps the relevant documents still to find to their names in the judgements.

    `relevant` and `irrelevant` are the examples that the user starts with. They are in no figure.
    """

    name: str
    query: str
    wanted: Mapping[str, str]
    relevant: list[str] = field(default_factory=list)
    irrelevant: list[str] = field(default_factory=list)

    def with_examples(self, relevant: list[str], irrelevant: list[str]) -> Self:
        wanted = {id_: name for id_, name in self.wanted.items() if id_ not in relevant}
        return replace(self, wanted=wanted, relevant=relevant, irrelevant=irrelevant)

    def with_drawn_examples(self, ids: Iterable[str], draw: random.Random) -> Self:
        """One relevant document, and one irrelevant one of `ids`."""
        others = [id_ for id_ in ids if id_ not in self.wanted]
        return self.with_examples([draw.choice(list(self.wanted))], [draw.choice(others)])

    def session(self, collection: Collection) -> Session:
        return collection.start_session(self.query, self.relevant, self.irrelevant)


Topics = tuple[list[Topic], list[str]]
"""With notes on what was left out."""


def judgement_files(folder: Path) -> tuple[Path | None, Path | None]:
    """A test collection's queries and qrels."""
    queries = find_file(folder, "queries.jsonl", "queries.tsv")
    return queries, find_file(folder, "qrels.txt", "qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv")


def review_query(folder: Path) -> str:
    return read_text(path).strip() if (path := find_file(folder, "topic.txt")) else ""


def judged_topics(corpus: Corpus, queries: Path, qrels: Path) -> Topics:
    texts, topics, absent, unusable = read_queries(queries), [], 0, 0
    for name, relevant in read_qrels(qrels).items():
        found = {judged: corpus.find(judged) for judged in relevant}
        wanted = {document: judged for judged, document in found.items() if document}
        absent += list(found.values()).count(None)
        query = texts.get(name, "")
        if wanted and len(query) <= MAX_QUERY_LENGTH and parse(query).wanted:
            topics.append(Topic(name, query, wanted))
        else:
            unusable += 1
    if not topics:
        raise SearchAppError(
            "No query in %(queries)s has a relevant document in the collection. "
            "Do the ids in %(qrels)s match?",
            queries=queries,
            qrels=qrels,
        )
    notes = {
        "Relevant judgements left out, as their document is not in the collection": absent,
        "Judged queries left out, for want of a usable text or a relevant document": unusable,
    }
    return topics, [f"{note}: {count}." for note, count in notes.items() if count]


def _decisions(corpus: Corpus) -> dict[str, bool]:
    """A review's, or none if the labels are classes. A document is included if any of its duplicates is."""
    records = [(document, record) for document, group in corpus.records.items() for record in group]
    if any(record.label not in (None, "-1", "0", "1", *Mark) for _, record in records):
        records = [(document, replace(record, label=None)) for document, record in records]
    column = mark_column(ReadRecord(None, record) for _, record in records)
    decisions: dict[str, bool] = {}
    for document, record in records:
        # A cell that is no mark is no decision, and the notes count those.
        mark = judgement(ReadRecord(None, record), column).mark
        if mark and mark is not Mark.SKIP:
            decisions[document] = decisions.get(document, False) or mark.is_relevant
    return decisions


def review_topics(corpus: Corpus, query: str, starts: int) -> Topics:
    decisions = _decisions(corpus)
    included = [document for document, decision in decisions.items() if decision]
    if not 2 <= len(included) < len(corpus.documents):
        raise SearchAppError(
            "%(name)s is not a labelled review. It needs a column such as `included` or `label` that holds "
            "1 for two records or more, and 0 for the others.",
            name=corpus.name,
        )
    undecided = len(corpus.documents) - len(decisions)
    notes = [f"Documents with no decision, taken as irrelevant: {undecided}."] if undecided else []
    return [_from_examples(corpus, "review", start, query, included) for start in range(starts)], notes


def labelled_topics(corpus: Corpus, query: str, starts: int) -> Topics:
    """The review, if it is one, and otherwise each class in turn."""
    if _decisions(corpus):
        return review_topics(corpus, query, starts)
    classes: dict[str, list[str]] = {}
    for document, group in corpus.records.items():
        if label := next((record.label for record in group if record.label), None):
            classes.setdefault(label, []).append(document)
    usable = {label: members for label, members in classes.items() if 2 <= len(members) < len(corpus.records)}
    if not usable:
        raise SearchAppError(
            "%(name)s has no answers to measure against. Give --queries and --qrels, or label its documents.",
            name=corpus.name,
        )
    if query:
        raise SearchAppError(
            "A query goes with a labelled review, but the labels of %(name)s are classes.", name=corpus.name
        )
    topics = [
        _from_examples(corpus, label, start, "", usable[label])
        for start in range(starts)
        for label in sorted(usable)
    ]
    unlabelled = len(corpus.records) - sum(map(len, classes.values()))
    return topics, [f"Documents with no label, taken as irrelevant: {unlabelled}."] if unlabelled else []


def _from_examples(corpus: Corpus, name: str, start: int, query: str, members: Iterable[str]) -> Topic:
    topic = Topic(f"{name}-{start + 1}", query, {member: corpus.name_of(member) for member in members})
    return topic.with_drawn_examples(corpus.records, random.Random(f"{name} {start}"))


class System(Protocol):
    """The system under test: a session, or a method that it is compared with."""

    def next_ids(self, limit: int) -> list[str]: ...

    def mark_many(self, marks: Mapping[str, Mark], /) -> object: ...


def mark_page(system: System, topic: Topic, size: int) -> list[str]:
    shown = system.next_ids(size)
    system.mark_many({id_: Mark.RELEVANT if id_ in topic.wanted else Mark.IRRELEVANT for id_ in shown})
    return shown


def read(system: System, topic: Topic, sizes: Iterable[int]) -> Iterator[str]:
    """The documents on pages of these sizes, until one is empty."""
    for size in sizes:
        if not (shown := mark_page(system, topic, size)):
            return
        yield from shown
