"""A random sample of the unread: a check that owes nothing to the ranking."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from searchapp.errors import Message, SearchAppError
from searchapp.records import Mark
from searchapp.review.hypergeometric import relevant_interval
from searchapp.session.coverage import Coverage
from searchapp.session.events import Sampled
from searchapp.session.log import Draw

MAX_SAMPLE = 1000


@dataclass(frozen=True)
class Estimate:
    """The relevant documents still unread, with an interval, and the recall that its upper end would mean."""

    left: int
    low: int
    high: int
    lowest_recall: float | None


@dataclass(frozen=True)
class SampleCheck:
    """`documents` were drawn from `population` unread ones. There is no `estimate` while any is `pending`."""

    documents: list[str]
    pending: list[str]
    population: int
    relevant: int
    skipped: int
    confidence: float
    estimate: Estimate | None
    statement: Message
    notes: list[Message]


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def choose(coverage: Coverage, size: int) -> Sampled:
    if not coverage.unread:
        raise SearchAppError("There are no unread documents to draw from.")
    numbers = coverage.snapshot.draw(coverage.unread_scope, size)
    ids = coverage.store.documents.ids(numbers)
    documents = [ids[number] for number in numbers if number in ids]
    return Sampled(documents, coverage.unread, coverage.snapshot.last_number)


def check(coverage: Coverage, draw: Draw, confidence: float) -> SampleCheck:
    markings, documents = coverage.state.markings, draw.documents
    marks = {document: markings[document].mark for document in documents if document in markings}
    pending = [document for document in documents if document not in marks]
    relevant = sum(mark.is_relevant for mark in marks.values())
    skipped = sum(mark is Mark.SKIP for mark in marks.values())
    estimate = None
    if pending or skipped == len(documents):
        statement = Message(
            "Mark the whole sample to see an estimate: %(done)d of %(size)d done.",
            done=len(marks) - skipped,
            size=len(documents),
        )
    else:
        estimate = _estimate(coverage, draw, len(documents), relevant, skipped, confidence)
        statement = Message(
            "Relevant in a random sample of %(size)d: %(relevant)d. That suggests about %(left)d relevant "
            "ones still unread, and between %(low)d and %(high)d with %(confidence)s confidence.",
            size=len(documents),
            relevant=relevant,
            left=estimate.left,
            low=estimate.low,
            high=estimate.high,
            confidence=percent(confidence),
        )
    notes, unread = list(_notes(coverage, draw, skipped)), draw.population
    return SampleCheck(documents, pending, unread, relevant, skipped, confidence, estimate, statement, notes)


def _estimate(
    coverage: Coverage, draw: Draw, size: int, relevant: int, skipped: int, confidence: float
) -> Estimate:
    """What there was at the draw, less what has been found since. A skipped document could go either way."""
    clusters = coverage.clusters
    covered = coverage.among(clusters.marked, clusters.scope(draw.constraints))
    judged = [
        marking
        for number, marking in clusters.marked.items()
        if marking.mark is not Mark.SKIP and number <= draw.last_number and number in covered
    ]
    since = [marking.mark.is_relevant for marking in judged if marking.position > draw.position]
    then = (
        round(draw.population * relevant / (size - skipped)),
        relevant_interval(draw.population, size, relevant, confidence)[0],
        relevant_interval(draw.population, size, relevant + skipped, confidence)[1],
    )
    left, low, high = (max(min(count - sum(since), draw.population - len(since)), 0) for count in then)
    found = sum(marking.mark.is_relevant for marking in judged)
    return Estimate(left, low, high, found / (found + high) if found else None)


def _notes(coverage: Coverage, draw: Draw, skipped: int) -> Iterator[Message]:
    if skipped:
        yield Message("Skipped documents widen the range, since they could go either way.")
    count, clusters = coverage.snapshot.count, coverage.clusters
    if count(clusters.scope(draw.constraints)) < count(clusters.unfiltered):
        yield Message("The sample covers only what passed the filters and conditions when it was drawn.")
    if count(replace(coverage.unread_scope, after=draw.last_number)):
        yield Message("The sample says nothing about the documents imported since it was drawn.")
