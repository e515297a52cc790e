"""What the local index does for topics: notice a new subject, and put each document's in the facet table."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from more_itertools import sliced

from searchapp.retrieval.local.columns import Mask
from searchapp.retrieval.local.facets import FacetTable
from searchapp.retrieval.local.matrix import Segment, owners
from searchapp.scoring.arrays import locate
from searchapp.store import Store
from searchapp.text.terms import Kind, TermCounts, kinds
from searchapp.topics.finding import FEWEST_DOCUMENTS
from searchapp.topics.members import Placer
from searchapp.topics.sample import PassageTerms

_BLOCK_DOCUMENTS = 10_000

NEW_SHARE = 0.03  # of the collection: half of a usual topic
# A new subject has several words that a tenth of the new passages have, and hardly any others.
_OWN_WORDS, _COMMON, _ELSEWHERE = 3, 0.1, 0.25


def has_new_subject(new: Segment, others: Sequence[Segment]) -> bool:
    """Whether an import that is too small to count as drift deserves a topic of its own."""
    if len(new.numbers) < max(FEWEST_DOCUMENTS, NEW_SHARE * sum(len(other.numbers) for other in others)):
        return False
    frequency = np.diff(new.postings.indptr)
    columns = np.flatnonzero((frequency >= max(_COMMON * new.size, 5)) & (kinds(new.keys) == Kind.WORD))
    elsewhere = np.zeros(len(columns))
    for other in others:
        places, known = locate(other.keys, new.keys[columns])
        elsewhere[known] += other.postings.indptr[places + 1] - other.postings.indptr[places]
    return int(np.count_nonzero(elsewhere <= _ELSEWHERE * frequency[columns])) >= _OWN_WORDS


def _passages(segment: Segment, is_current: Mask) -> Iterator[PassageTerms]:
    numbers = np.repeat(segment.numbers, np.diff(segment.first_rows))
    for block in sliced(range(len(segment.numbers)), _BLOCK_DOCUMENTS):
        rows = np.arange(*segment.first_rows[[block.start, block.stop]])
        rows = rows[is_current[numbers[rows]]]
        yield PassageTerms(numbers[rows], TermCounts(segment.keys, segment.counts[rows]))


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
