"""Three simulated users, each served by the product and by its peers."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat
from statistics import fmean

from benchmarks.quality import peers
from benchmarks.quality.datasets import DataSet, topic_of
from searchapp import Collection, SearchAppError
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.users import System, Topic, read

Start = Callable[[Topic], System]
Figures = dict[str, float]

PAGE, PAGES = 10, 5
_QUERIES = 120
_SMALLEST_TOPIC = 8


def finds(system: System, topic: Topic) -> set[str]:
    """The wanted documents on five pages of ten."""
    return topic.wanted.keys() & read(system, topic, repeat(PAGE, PAGES))


def recall(system: System, topic: Topic) -> float:
    """The share found of what the pages could have held."""
    return len(finds(system, topic)) / min(len(topic.wanted), PAGE * PAGES)


def loss(relevance: Iterable[bool], wanted: int, total: int) -> float:
    """ASReview's: the normalised area above the recall curve. It is 0 at best, and 0.5 in random order."""
    places = list(islice((place for place, relevant in enumerate(relevance) if relevant), wanted))
    places += range(total - (wanted - len(places)), total)  # never shown counts as shown last
    return (sum(places) - sum(range(wanted))) / (wanted * (total - wanted))


def screening_pages(early: int) -> Iterator[int]:
    """Their sizes. Large pages late in a review save much time, and change little."""
    return chain(repeat(early, 400 // early), repeat(50))


def find(data: DataSet, start: Start) -> Figures:
    """Type a query, and mark five pages of ten."""
    return {"recall": fmean(recall(start(topic), topic) for topic in data.topics[:_QUERIES])}


def cover(data: DataSet, start: Start, searches: int = 60) -> Figures:
    """Want three topics at once, know 3 + 1 + 1 examples, and mark five pages of ten.

    Every other user also types the main topic's query. `minor` is how often a topic with one example gets a
    second, and `found` counts all finds.
    """
    draw, minor, found = random.Random(0), [], []
    topics = [topic for topic in data.topics if len(topic.wanted) >= _SMALLEST_TOPIC]
    if len(topics) < 3:
        raise SearchAppError("%(name)s has fewer than three topics that are large enough.", name=data.name)
    for search in range(searches):
        main, *others = draw.sample(topics, 3)
        examples = {*draw.sample(list(main.wanted), 3), *(draw.choice(list(t.wanted)) for t in others)}
        need = topic_of(main.query if search % 2 else "", chain(main.wanted, *(t.wanted for t in others)))
        need = need.with_examples(sorted(examples), [])
        own = finds(start(need), need)
        minor += [not own.isdisjoint(topic.wanted) for topic in others]
        found.append(len(own))
    return {"minor": fmean(minor), "found": fmean(found)}


def screen(data: DataSet, start: Start, page: int = PAGE) -> Figures:
    """Screen a whole review three times, from its query and one relevant and one irrelevant example."""
    losses = []
    for seed in range(3):
        topic = data.review().with_drawn_examples(data.ids, random.Random(seed))
        shown = read(start(topic), topic, screening_pages(page))
        losses.append(loss((id_ in topic.wanted for id_ in shown), len(topic.wanted), len(data.ids) - 2))
    return {"loss": fmean(losses)}


@dataclass(frozen=True)
class Task:
    """`peers_user` is the peers' user, where that is another than the product's."""

    user: Callable[[DataSet, Start], Figures]
    peers: Mapping[str, peers.Peer]
    peers_user: Callable[[DataSet, Start], Figures] | None = None

    def of_product(self, data: DataSet, collection: Collection) -> Figures:
        return self.user(data, lambda topic: topic.session(collection))

    def measure(self, data: DataSet, collection: Collection) -> dict[str, Figures]:
        matrices, user = peers.Matrices(data.documents), self.peers_user or self.user
        theirs = {name: user(data, partial(matrices.start, peer)) for name, peer in self.peers.items()}
        return theirs | {PRODUCT: self.of_product(data, collection)}


FIND = Task(find, {"BM25": peers.bm25, "RM3": peers.rm3, "Rocchio": peers.rocchio, "CAL": peers.cal})
COVER = Task(cover, {"Rocchio": peers.rocchio, "CAL": peers.cal, "turn-taking": peers.turn_taking})
# ASReview learns after every mark, so it may here too.
SCREEN = Task(screen, {"ASReview": peers.asreview}, partial(screen, page=1))
