"""Screen labelled reviews until the product says stop, and see whether it was right."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from searchapp.collection import Collection
from searchapp.evaluation.corpus import Corpus
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.searchers import mark_page
from searchapp.evaluation.topics import Topic
from searchapp.records import Progress


@dataclass(frozen=True)
class Stop:
    """Counts include the starting examples. `enough` is the reading that truly met the target, if any did."""

    documents: int
    relevant: int
    read: int
    found: int
    enough: int | None


def _screen(collection: Collection, topic: Topic, size: int, target: float, confidence: float) -> Stop:
    session = collection.start_session(topic.query, topic.relevant, topic.irrelevant)
    review = collection.review(session.id)
    # A page ends where the test could first pass, so that large pages give no unearned margin.
    while more := review.stopping(target, confidence).more:
        mark_page(session, topic, min(size, more))
    finds = [read for read, mark in enumerate(session.marks.values(), 1) if mark.is_relevant]
    relevant = len(topic.wanted) + len(topic.relevant)
    enough = next((read for found, read in enumerate(finds, 1) if found / relevant >= target), None)
    return Stop(len(collection), relevant, len(session.marks), len(finds), enough)


def simulate(
    corpus: Corpus, topics: Sequence[Topic], size: int, target: float, confidence: float, progress: Progress
) -> list[Stop]:
    stops = []
    with corpus.blinded(progress) as collection:
        for done, topic in enumerate(topics):
            progress(f"Screening {corpus.name}", done, len(topics))
            stops.append(_screen(collection, topic, size, target, confidence))
    return stops


def _figures(stops: Sequence[Stop]) -> list[str]:
    recalls = [stop.found / stop.relevant for stop in stops]
    possible = [1 - stop.enough / stop.documents for stop in stops if stop.enough]
    return [
        f"{len(possible)} of {len(stops)}",
        f"{min(recalls):.3f}",
        f"{fmean(recalls):.3f}",
        f"{fmean(1 - stop.read / stop.documents for stop in stops):.1%}",
        f"{fmean(possible):.1%}" if possible else "",
    ]


def table(
    reviews: Sequence[tuple[str, Sequence[Stop]]], size: int, target: float, confidence: float
) -> Table:
    rows = [[name, f"{s[0].documents:,}", f"{s[0].relevant:,}", *_figures(s)] for name, s in reviews]
    if len(reviews) > 1:
        rows.append(["all", "", "", *_figures([stop for _, stops in reviews for stop in stops])])
    header = ["review", "documents", "relevant", "target met", "lowest recall", "mean recall", "work saved"]
    title = f"Stopping at recall {target:g} with confidence {confidence:g}, in pages of up to {size}"
    return Table(title, [*header, "with hindsight"], rows)
