"""Read in pages of twenty until told to stop: on real reviews, and on collections made to be hard."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from more_itertools import chunked

from benchmarks.quality import peers
from benchmarks.quality.datasets import TUNED, DataSet, numbered, topic_of
from benchmarks.quality.ranking import screening_pages
from benchmarks.quality.report import by_tuning
from searchapp import Collection, Document
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.stopping import FIGURES, Stop, figures
from searchapp.evaluation.users import Topic, read
from searchapp.review.hypergeometric import p_value

PAGE, TARGET, CONFIDENCE = 20, 0.95, 0.95
STARTS = 3

# An English query and its newsgroups, then a Chinese query and its disciplines.
_SUBJECTS: list[Mapping[str, tuple[str, ...]]] = [
    {"sport team game players": ("rec.sport",), "体育 运动员 比赛": ("体育学",)},
    {
        "medicine patients disease": ("sci.med",),
        "患者 临床 治疗": ("基础医学/临床医学", "口腔医学", "中医学/中药学"),
    },
    {"space launch orbit": ("sci.space",), "航天 卫星 天文": ("航空宇航科学与技术", "天文学")},
]


def _by_product(collection: Collection, topic: Topic) -> Iterator[str]:
    session = topic.session(collection)
    review = collection.review(session.id)
    return read(session, topic, iter(lambda: 0 if review.stopping(TARGET, CONFIDENCE).can_stop else PAGE, 0))


def _by_peer(matrices: peers.Matrices, topic: Topic) -> Iterator[str]:
    """The hypergeometric test, on the order in which ASReview's model screens."""
    order, relevance = read(matrices.start(peers.asreview, topic), topic, screening_pages(1)), [True, False]
    for page in chunked(order, PAGE):
        yield from page
        relevance += (id_ in topic.wanted for id_ in page)
        if p_value(relevance, matrices.size - len(relevance), TARGET) < 1 - CONFIDENCE:
            return


def _with_examples(data: DataSet, seed: int) -> Topic:
    """The user's relevant example is in the query's language."""
    topic, draw = data.review(), random.Random(seed)
    alike = [d.id for d in data.documents if d.text[:40].isascii() == topic.query.isascii()]
    relevant = draw.choice([id_ for id_ in alike if id_ in topic.wanted])
    return topic.with_examples([relevant], [draw.choice([i for i in data.ids if i not in topic.wanted])])


def _stops(data: DataSet, starts: int, reading: Callable[[Topic], Iterable[str]]) -> list[Stop]:
    topics = (_with_examples(data, seed) for seed in range(starts))
    return [Stop.after(reading(topic), topic, len(data.documents), TARGET) for topic in topics]


def _product_stops(data: DataSet, starts: int) -> list[Stop]:
    with data.indexed() as collection:
        return _stops(data, starts, partial(_by_product, collection))


def _bilingual(newsgroups: DataSet, abstracts: DataSet) -> Iterator[DataSet]:
    """A fifth of the documents, and 8 of the 68 relevant ones, are not in the query's language."""
    draw = random.Random(0)
    english = [document for document in newsgroups.documents if 400 < len(document.text) < 2000]

    def pick(
        documents: Sequence[Document], labels: tuple[str, ...], wanted: int, size: int
    ) -> list[Document]:
        inside = draw.sample([d for d in documents if str(d.label).startswith(labels)], wanted)
        outside = draw.sample([d for d in documents if not str(d.label).startswith(labels)], size - wanted)
        return [replace(document, label="1") for document in inside] + outside

    for turn in range(8):
        for subject in _SUBJECTS:
            sides = list(zip(subject, (english, abstracts.documents), subject.values(), strict=True))
            (query, major, major_labels), (_, minor, minor_labels) = sides[::-1] if turn % 2 else sides
            documents = pick(major, major_labels, 60, 800) + pick(minor, minor_labels, 8, 200)
            draw.shuffle(documents)
            data = DataSet("bilingual", numbered(documents), [])
            yield replace(data, topics=[topic_of(query, data.labelled("1"))])


def _chance(npl: DataSet) -> Iterator[DataSet]:
    """A random quarter of the documents are relevant, so no ranking can help."""
    data, draw = DataSet("chance", npl.documents[:800], []), random.Random(0)
    for _ in range(40):
        yield replace(data, topics=[topic_of("circuit", draw.sample(data.ids, 200))])


def _table(title: str, stops: Mapping[str, Sequence[Stop]]) -> Table:
    rows = []
    for group, names in by_tuning(stops, TUNED).items():
        rows += [[name, *figures(stops[name])] for name in names]
        rows.append([f"**all, {group}**", *figures([stop for name in names for stop in stops[name]])])
    return Table(title, ["set", *FIGURES], rows)


def on_reviews(reviews: Iterable[DataSet]) -> list[Table]:
    ours, theirs = {}, {}
    for review in reviews:
        ours[review.name] = _product_stops(review, STARTS)
        theirs[review.name] = _stops(review, STARTS, partial(_by_peer, peers.Matrices(review.documents)))
    return [_table(PRODUCT, ours), _table("The same test, in ASReview's order", theirs)]


def on_hard_collections(newsgroups: DataSet, abstracts: DataSet, npl: DataSet) -> Table:
    made = {"bilingual": _bilingual(newsgroups, abstracts), "chance": _chance(npl)}
    rows = [[name, *figures([_product_stops(data, 1)[0] for data in sets])] for name, sets in made.items()]
    return Table(PRODUCT, ["set", *FIGURES], rows)
