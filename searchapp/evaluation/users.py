"""A simulated user, who reads pages in order and marks every result as the judgements say."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from searchapp.evaluation.topics import Topic
from searchapp.records import Mark


class Searcher(Protocol):
    """A session, or a method that it is compared with."""

    def next_ids(self, limit: int) -> list[str]: ...

    def mark_many(self, marks: Mapping[str, Mark], /) -> object: ...


def mark_page(searcher: Searcher, topic: Topic, size: int) -> list[str]:
    shown = searcher.next_ids(size)
    searcher.mark_many({id_: Mark.RELEVANT if id_ in topic.wanted else Mark.IRRELEVANT for id_ in shown})
    return shown


def read(searcher: Searcher, topic: Topic, sizes: Iterable[int]) -> Iterator[str]:
    """The documents on pages of these sizes, until one is empty."""
    for size in sizes:
        if not (shown := mark_page(searcher, topic, size)):
            return
        yield from shown
