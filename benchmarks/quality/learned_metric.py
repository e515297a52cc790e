"""Does feedback find more if its dense space is a metric learned from the labels?

A third of the documents of half the classes keep their labels, so that the other classes are needs that the
labels know nothing about. Where there is a finer `discipline`, a third of every class is labelled, and the
disciplines are the needs. Only unlabelled documents are searched. A control learns from shuffled labels.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.quality.ranking import recall
from searchapp.classifiers.base import Floats
from searchapp.evaluation.corpus import temporary_collection
from searchapp.evaluation.labelled import read_labelled
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.users import Topic
from searchapp.records import Document

DOCUMENTS = 3000
SEARCHES = 90
SMALLEST_NEED = 8
UNLABELLED = {"source": ["unlabelled"]}


def searches_among(documents: list[Document], taught: set[str | None]) -> list[Topic]:
    """Each is named by its kind of need, and starts from one example."""
    needs = defaultdict(list)
    for document in documents:
        if discipline := document.metadata.get("discipline"):
            need = "part of a class", discipline
        else:
            need = "a labelled class" if document.label in taught else "another class", document.label
        needs[need].append(document.id)
    large = [(kind, ids) for (kind, _), ids in needs.items() if len(ids) >= SMALLEST_NEED]
    each = round(SEARCHES / len(large)) or 1
    topics = [Topic(kind, "", {id_: id_ for id_ in ids}) for kind, ids in large]
    return [topic.with_examples([example], []) for topic in topics for example in list(topic.wanted)[:each]]


def measure(folder: Path) -> Iterator[list[str]]:
    data, draw = read_labelled(folder), random.Random(0)
    documents = draw.sample(list(data.documents), min(DOCUMENTS, len(data.documents)))
    classes = sorted(set(data.labels))
    taught = set(
        classes if "discipline" in documents[0].metadata else draw.sample(classes, len(classes) // 2)
    )
    labels = {d.id: d.label for d in documents[::3] if d.label in taught}
    shuffled = dict(zip(labels, draw.sample(list(labels.values()), len(labels)), strict=True))
    searches = searches_among([d for d in documents if d.id not in labels], taught)

    with temporary_collection() as collection:
        collection.add(
            Document(
                d.id, d.title, d.text, metadata={"source": "labelled" if d.id in labels else "unlabelled"}
            )
            for d in documents
        )
        recalls = []
        for given in ({}, labels, shuffled):
            for id_, label in given.items():
                collection.set_label(id_, label)
            if given:
                collection.train(feedback_metric=True)
            sessions = (collection.start_session(relevant=s.relevant, filters=UNLABELLED) for s in searches)
            recalls.append(list(map(recall, sessions, searches)))
    for kind in sorted({search.name for search in searches}):
        usual, *learned = np.array(recalls)[:, [search.name == kind for search in searches]]
        changes = (change(each - usual) for each in learned)
        yield [f"{data.name}: {kind}", str(len(usual)), f"{usual.mean():.3f}", *changes]


def change(differences: Floats) -> str:
    """With its standard error."""
    return f"{differences.mean():+.3f} ± {np.std(differences, ddof=1) / np.sqrt(len(differences)):.3f}"


def table(folders: Sequence[Path]) -> Table:
    rows = [row for folder in folders for row in measure(folder)]
    columns = ["need", "searches", "usual space", "learned", "shuffled labels"]
    return Table("Recall after five pages of ten, and its change", columns, rows)
