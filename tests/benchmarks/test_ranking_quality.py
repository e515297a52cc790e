"""The benchmarks' simulated users, on collections small enough for every run of the tests.

Each floor is a little short of today's figure. If a change fails here, run `python -m benchmarks.quality`
on the public sets, and move a floor only if they show no loss.
"""

import random
from dataclasses import replace
from functools import partial

import pytest
from more_itertools import map_reduce

from benchmarks.quality import ranking
from benchmarks.quality.datasets import DataSet, numbered, topic_of
from benchmarks.quality.report import ratio
from searchapp import Document
from searchapp.checks import checked_document
from searchapp.evaluation.feedback import PRODUCT
from searchapp.sample import sample_documents
from searchapp.text.folding import HAN_RUN

TOPICS, FAMILY, MEMBERS = 30, 5, 30
COVER = replace(ranking.COVER, user=partial(ranking.cover, searches=16))


def generated():
    """Topics come in families that share most of their words, so that only marks can tell them apart."""
    draw = random.Random(0)

    def words(prefix, vocabulary, count):
        zipf = [1 / (rank + 2) for rank in range(vocabulary)]
        return draw.choices([f"{prefix}w{rank}" for rank in range(vocabulary)], zipf, k=count)

    def document(topic):
        own, stray = words(f"t{topic}", 60, draw.randint(1, 7)), words(f"t{draw.randrange(TOPICS)}", 60, 3)
        text = [*own, *stray, *words(f"f{topic // FAMILY}", 100, 8), *words("common", 1500, 20)]
        return Document("", text=" ".join(draw.sample(text, len(text))), label=str(topic))

    documents = [document(topic) for topic in range(TOPICS) for _ in range(MEMBERS)]
    data = DataSet("generated", numbered(draw.sample(documents, len(documents))), [])
    topics = [topic_of(f"t{t}w0 t{t}w3 f{t // FAMILY}w1", data.labelled(str(t))) for t in range(TOPICS)]
    return replace(data, topics=topics)


def bundled():
    """A topic is one label in one language, and its query is the title of one of its documents."""
    documents = numbered(map(checked_document, sample_documents()))
    groups = map_reduce(documents, lambda d: (d.label, bool(HAN_RUN.search(d.text)))).values()
    return DataSet("sample", documents, [topic_of(group[0].title, (d.id for d in group)) for group in groups])


@pytest.fixture(scope="module")
def indexed(request):
    data = request.param()
    with data.indexed() as collection:
        yield data, collection


def scores(results, figure):
    """The product's figure, and its ratio to the best peer's."""
    values = {method: figures[figure] for method, figures in results.items()}
    return values[PRODUCT], ratio(values, figure)


@pytest.mark.parametrize(
    ("indexed", "floor", "least_ratio"),
    [(generated, 0.82, 0.95), (bundled, 0.98, 0.98)],
    indirect=["indexed"],
    scope="module",
)
def test_five_pages_find_about_as_much_as_the_best_peer(indexed, floor, least_ratio):
    recall, against_peer = scores(ranking.FIND.measure(*indexed), "recall")
    assert recall >= floor
    assert against_peer >= least_ratio


@pytest.mark.parametrize("indexed", [generated], indirect=True, scope="module")
def test_three_topics_at_once_keep_the_small_ones_and_find_the_most(indexed):
    results = COVER.measure(*indexed)
    (minor, minor_against_peer), (found, found_against_peer) = (
        scores(results, "minor"),
        scores(results, "found"),
    )
    assert minor >= 0.9
    assert minor_against_peer >= 0.9
    assert found >= 31
    assert found_against_peer >= 1.05


@pytest.mark.parametrize("indexed", [generated], indirect=True, scope="module")
def test_screening_loses_no_more_than_asreview(indexed):
    data, collection = indexed
    loss, against_peer = scores(
        ranking.SCREEN.measure(replace(data, topics=data.topics[:1]), collection), "loss"
    )
    assert loss <= 0.03
    assert against_peer <= 1
