"""Read in pages of twenty until told to stop: on real reviews, and on collections made to be hard."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from more_itertools import chunked

from benchmarks.quality import peers
from benchmarks.quality.datasets import TUNED, DataSet, numbered, topic_of
from benchmarks.quality.ranking import screening_pages
from benchmarks.quality.report import by_tuning
from searchapp import Collection, Document
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.stopping import FIGURES, RULES, Stop, figures
from searchapp.evaluation.users import Topic, mark_page, read
from searchapp.review.forecast import HORIZON
from searchapp.review.hypergeometric import p_value

PAGE, TARGET, CONFIDENCE = 20, 0.95, 0.95
STARTS = 3
FORECAST_AFTER = 40, 60, 100
FORECAST_TOPICS = 36

# An English query and its newsgroups, then a Chinese query and its disciplines.
_SUBJECTS: list[Mapping[str, tuple[str, ...]]] = [
    {"sport team game players": ("rec.sport",), "体育 运动员 比赛": ("体育学",)},
    {
        "medicine patients disease": ("sci.med",),
        "患者 临床 治疗": ("基础医学/临床医学", "口腔医学", "中医学/中药学"),
    },
    {"space launch orbit": ("sci.space",), "航天 卫星 天文": ("航空宇航科学与技术", "天文学")},
]


def _by_product(collection: Collection, topic: Topic, target: float) -> dict[str, Stop]:
    """One reading serves both rules, since the rounds are the same under either."""
    session, shown, stops = topic.session(collection), list[str](), dict[str, Stop]()
    review = collection.review(session.id)
    review.aim(target, CONFIDENCE)
    while len(stops) < len(RULES):
        shown += mark_page(session, topic, PAGE)
        for rule, strict in RULES.items():
            if rule not in stops and review.stopping(strict=strict).can_stop:
                stops[rule] = Stop.after(shown, topic, len(collection), target)
    return stops


def _by_peer(matrices: peers.Matrices, topic: Topic, target: float) -> Iterator[str]:
    """The hypergeometric test, on the order in which ASReview's model screens."""
    order, relevance = read(matrices.start(peers.asreview, topic), topic, screening_pages(1)), [True, False]
    for page in chunked(order, PAGE):
        yield from page
        relevance += (id_ in topic.wanted for id_ in page)
        if p_value(relevance, matrices.size - len(relevance), target) < 1 - CONFIDENCE:
            return


def _with_examples(data: DataSet, seed: int) -> Topic:
    """The user's relevant example is in the query's language."""
    topic, draw = data.review(), random.Random(seed)
    alike = [d.id for d in data.documents if d.text[:40].isascii() == topic.query.isascii()]
    relevant = draw.choice([id_ for id_ in alike if id_ in topic.wanted])
    return topic.with_examples([relevant], [draw.choice([i for i in data.ids if i not in topic.wanted])])


def _product_stops(data: DataSet, starts: int, target: float) -> list[dict[str, Stop]]:
    with data.indexed() as collection:
        return [_by_product(collection, _with_examples(data, seed), target) for seed in range(starts)]


def _peer_stops(data: DataSet, starts: int, target: float) -> list[Stop]:
    matrices, topics = peers.Matrices(data.documents), (_with_examples(data, seed) for seed in range(starts))
    return [Stop.after(_by_peer(matrices, topic, target), topic, matrices.size, target) for topic in topics]


def _bilingual(newsgroups: DataSet, abstracts: DataSet, seed: int) -> Iterator[DataSet]:
    """A fifth of the documents, and 8 of the 68 relevant ones, are not in the query's language."""
    draw = random.Random(seed)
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


def _chance(npl: DataSet, seed: int) -> Iterator[DataSet]:
    """A random quarter of the documents are relevant, so no ranking can help."""
    data, draw = DataSet("chance", npl.documents[:800], []), random.Random(seed)
    for _ in range(40):
        yield replace(data, topics=[topic_of("circuit", draw.sample(data.ids, 200))])


def _table(title: str, stops: Mapping[str, Sequence[Stop]]) -> Table:
    rows = []
    for group, names in by_tuning(stops, TUNED).items():
        rows += [[name, *figures(stops[name])] for name in names]
        rows.append([f"**all, {group}**", *figures([stop for name in names for stop in stops[name]])])
    return Table(title, ["set", *FIGURES], rows)


def on_reviews(reviews: Iterable[DataSet], starts: int, target: float = TARGET) -> list[Table]:
    ours, theirs = {}, {}
    for review in reviews:
        ours[review.name] = _product_stops(review, starts, target)
        theirs[review.name] = _peer_stops(review, starts, target)
    by_rule = {rule: {name: [run[rule] for run in runs] for name, runs in ours.items()} for rule in RULES}
    tables = [_table(f"The {rule} rule", stops) for rule, stops in by_rule.items()]
    return [*tables, _table("The hypergeometric test, in ASReview's order", theirs)]


def on_hard_collections(
    newsgroups: DataSet, abstracts: DataSet, npl: DataSet, seed: int, target: float = TARGET
) -> Table:
    rows = []
    for name, sets in {
        "bilingual": _bilingual(newsgroups, abstracts, seed),
        "chance": _chance(npl, seed),
    }.items():
        runs = [run for data in sets for run in _product_stops(data, 1, target)]
        rows += [[name, rule, *figures([run[rule] for run in runs])] for rule in RULES]
    return Table(PRODUCT, ["set", "rule", *FIGURES], rows)


def _forecasts(collection: Collection, topic: Topic) -> Iterator[tuple[bool, int]]:
    """Whether each forecast held, and how wide it was."""
    session, finds, forecasts = topic.session(collection), list[bool](), {}
    while len(finds) < max(FORECAST_AFTER) + HORIZON and (page := mark_page(session, topic, PAGE)):
        finds += (id_ in topic.wanted for id_ in page)
        if len(finds) in FORECAST_AFTER:
            forecasts[len(finds)] = collection.review(session.id).stopping().forecast
    for done, (low, high) in forecasts.items():
        yield low <= sum(finds[done : done + HORIZON]) <= high, high - low


def forecasts(sets: Iterable[DataSet]) -> Table:
    cases = {}
    for data in sets:
        topics = data.topics[:FORECAST_TOPICS]
        if len(topics) == 1:  # a review
            topics = [_with_examples(data, seed) for seed in range(STARTS)]
        with data.indexed() as collection:
            cases[data.name] = [case for topic in topics for case in _forecasts(collection, topic)]
    cases["**all**"] = list(chain(*cases.values()))
    rows = [
        [
            name,
            str(len(own)),
            f"{fmean(held for held, _ in own):.1%}",
            f"{fmean(width for _, width in own):.1f}",
        ]
        for name, own in cases.items()
    ]
    return Table("Forecasts of the next hundred", ["set", "forecasts", "held", "mean width"], rows)
