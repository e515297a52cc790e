"""Put the topic of each of a segment's documents in the facet table."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from more_itertools import sliced

from searchapp.retrieval.local.columns import Mask
from searchapp.retrieval.local.facets import FacetTable
from searchapp.retrieval.local.matrix import Segment, owners
from searchapp.store import Store
from searchapp.text.terms import TermCounts
from searchapp.topics.members import Placer
from searchapp.topics.sample import Passages

_BLOCK_DOCUMENTS = 10_000


def _passages(segment: Segment, is_current: Mask) -> Iterator[Passages]:
    numbers = np.repeat(segment.numbers, np.diff(segment.first_rows))
    for block in sliced(range(len(segment.numbers)), _BLOCK_DOCUMENTS):
        rows = np.arange(*segment.first_rows[[block.start, block.stop]])
        rows = rows[is_current[numbers[rows]]]
        yield Passages(numbers[rows], TermCounts(segment.keys, segment.counts[rows]))


def with_topics(
    table: FacetTable, store: Store, segments: Sequence[Segment], done: Collection[str]
) -> FacetTable:
    """The documents of the segments that are `done` have theirs already."""
    if all(segment.name in done for segment in segments):
        return table
    placer, owner, topics = Placer(store), owners(segments, table.shown), dict[int, str]()
    for place, segment in enumerate(segments):
        if segment.name not in done:
            for passages in _passages(segment, owner == place):
                topics |= placer.place(passages)
    return table.with_values("topic", list(topics), topics.values())
