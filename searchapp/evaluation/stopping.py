"""Screen labelled reviews until the product says stop, and see whether it was right."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from searchapp.collection import Collection
from searchapp.evaluation.corpus import Corpus
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.users import Topic, read
from searchapp.records import Progress
from searchapp.session.events import Aimed

RULES = {"calibrated": False, "strict": True}
FIGURES = ("target met", "lowest recall", "mean recall", "work saved", "with hindsight")


@dataclass(frozen=True)
class Stop:
    """Counts include the starting examples. `enough` is the reading that truly met the target, if any did."""

    documents: int
    relevant: int
    read: int
    found: int
    enough: int | None

    @classmethod
    def after(cls, shown: Iterable[str], topic: Topic, documents: int, target: float) -> Self:
        marks = [True] * len(topic.relevant) + [False] * len(topic.irrelevant)
        marks += (id_ in topic.wanted for id_ in shown)
        finds = [place for place, mark in enumerate(marks, 1) if mark]
        relevant = len(topic.wanted) + len(topic.relevant)
        enough = next((place for found, place in enumerate(finds, 1) if found / relevant >= target), None)
        return cls(documents, relevant, len(marks), len(finds), enough)


def _screen(collection: Collection, topic: Topic, size: int, aim: Aimed) -> Stop:
    session = topic.session(collection)
    review = collection.review(session.id)
    review.aim(aim.target, aim.confidence, strict=aim.strict)
    # A page ends where the rule could first pass, so that large pages give no unearned margin.
    sizes = iter(lambda: min(size, review.stopping().more), 0)
    return Stop.after(read(session, topic, sizes), topic, len(collection), aim.target)


def simulate(
    corpus: Corpus, topics: Sequence[Topic], size: int, target: float, confidence: float, progress: Progress
) -> dict[str, list[Stop]]:
    """The stops of each of the `RULES`."""
    stops: dict[str, list[Stop]] = {rule: [] for rule in RULES}
    with corpus.blinded(progress) as collection:
        for done, topic in enumerate(topics):
            progress(f"Screening {corpus.name}", done, len(topics))
            for rule, strict in RULES.items():
                stops[rule].append(_screen(collection, topic, size, Aimed(target, confidence, strict)))
    return stops


def figures(stops: Sequence[Stop]) -> list[str]:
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
    reviews: Sequence[tuple[str, Mapping[str, Sequence[Stop]]]], size: int, target: float, confidence: float
) -> Table:
    rows = [
        [name, f"{stops[0].documents:,}", f"{stops[0].relevant:,}", rule, *figures(stops)]
        for name, by_rule in reviews
        for rule, stops in by_rule.items()
    ]
    if len(reviews) > 1:
        rows += (
            ["all", "", "", rule, *figures([s for _, own in reviews for s in own[rule]])] for rule in RULES
        )
    title = f"Stopping at recall {target:g} with confidence {confidence:g}, in pages of up to {size}"
    return Table(title, ["review", "documents", "relevant", "rule", *FIGURES], rows)
