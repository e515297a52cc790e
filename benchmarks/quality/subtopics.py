"""Whether a session's clusters, and what it says of each hit, agree with the known classes."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.quality.datasets import DataSet, topic_of
from searchapp import Collection, Session
from searchapp.evaluation.markdown import Table
from searchapp.records import Cluster, Mark, Page, Verdict

SETS = ("cranfield", "csl")
CLASSES = (1, 2, 3, 5) * 3
FINDS = (10, 50, 300)
_PAGES = (10,) * 10 + (50,) * 8
_SMALLEST_TOPIC = 8

Classes = Mapping[str, str]
"""The class of each wanted document."""
Observations = Iterator[tuple[str, float]]
"""Each is a figure's name, and one of the values that it is the mean of."""

_SHAPE = ("AMI", "clusters", "of one document", "in the largest")
_VERDICTS = {Verdict.LIKELY_RELEVANT: True, Verdict.LIKELY_IRRELEVANT: False}


def _sessions(data: DataSet, collection: Collection) -> Iterator[tuple[Session, Classes]]:
    """Each wants some of the topics, and starts from one example of each."""
    draw, topics = random.Random(0), [t for t in data.topics if len(t.wanted) >= _SMALLEST_TOPIC]
    for count in (count for count in CLASSES if count <= len(topics)):
        chosen = draw.sample(topics, count)
        examples = sorted({draw.choice(list(topic.wanted)) for topic in chosen})
        classes = {id_: topic.name for topic in chosen for id_ in topic.wanted}
        yield topic_of("", classes).with_examples(examples, []).session(collection), classes


def _shape(clusters: Sequence[Cluster], classes: Classes) -> Observations:
    owners = {member: cluster.id for cluster in clusters for member in cluster.members}
    sizes, truth = [len(cluster.members) for cluster in clusters], [classes[member] for member in owners]
    if len(set(truth)) > 1:
        yield "AMI", adjusted_mutual_info_score(truth, list(owners.values()))
    yield "clusters", len(sizes)
    yield "of one document", sizes.count(1) / len(sizes)
    yield "in the largest", max(sizes) / len(owners)


def _claims(page: Page, classes: Classes) -> Observations:
    named = {c.id: Counter(map(classes.get, c.members)).most_common(1)[0][0] for c in page.clusters}
    for hit in page.hits:
        if hit.id in classes and hit.why and len(set(classes.values())) > 1:
            yield "cluster right", named.get(hit.why.cluster or "") == classes[hit.id]
            yield "nearest right", classes.get(hit.why.nearest or "") == classes[hit.id]
        for verdict, relevant in _VERDICTS.items():
            yield f"{verdict} said", hit.verdict is verdict
            if hit.verdict is verdict:
                yield f"{verdict} right", (hit.id in classes) == relevant
                yield f"{verdict} page", fmean((other.id in classes) == relevant for other in page.hits)


def _observe(session: Session, classes: Classes) -> Observations:
    found = len(session.marks)
    for size in _PAGES:
        page = session.next_round(size)
        yield from _claims(page, classes)
        session.mark_many({hit.id: Mark.IRRELEVANT for hit in page.hits if hit.id not in classes})
        for id_ in (hit.id for hit in page.hits if hit.id in classes):
            session.mark(id_, Mark.RELEVANT)
            if (found := found + 1) in FINDS:
                yield from (
                    (f"{name} at {found}", value) for name, value in _shape(session.clusters, classes)
                )
            if found in (FINDS[-1], len(classes)):
                return


def tables(sets: Iterable[DataSet]) -> list[Table]:
    observed: dict[str, dict[str, list[float]]] = {}
    for data in sets:
        figures = observed[data.name] = defaultdict[str, list[float]](list)
        with data.indexed() as collection:
            for session, classes in _sessions(data, collection):
                for name, value in _observe(session, classes):
                    figures[name].append(value)

    def table(title: str, columns: Sequence[str], name: str = "{}") -> Table:
        rows = [
            [data, *(f"{fmean(v):.2f}" if (v := own[name.format(c)]) else "" for c in columns)]
            for data, own in observed.items()
        ]
        return Table(title, ["set", *columns], [row for row in rows if any(row[1:])])

    return [
        *(table(f"Clusters at {finds} finds", _SHAPE, f"{{}} at {finds}") for finds in FINDS),
        table("Reasons", ["cluster right", "nearest right"]),
        *(table(verdict, ["said", "right", "page"], f"{verdict} {{}}") for verdict in _VERDICTS),
    ]
