"""Does feedback find more if its dense space is a metric learned from the labels?

    python benchmarks/learned_metric.py DATA/csldcp DATA/sogou_3k DATA/csl

Each folder holds docs.jsonl.gz, with a `label` for each document. A third of the documents of half the
classes keep their labels, so that the other classes are needs that the labels know nothing about. Where there
is a finer `discipline`, a third of every class is labelled, and the disciplines are the needs. Only
unlabelled documents are searched. A control learns from the same labels, shuffled.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from searchapp import Collection
from searchapp.classifiers.base import Floats
from searchapp.evaluation.labelled import read_labelled
from searchapp.evaluation.markdown import Table
from searchapp.records import Document

ROUNDS, PAGE = 5, 10
DOCUMENTS = 3000
SEARCHES = 90
SMALLEST_NEED = 8
UNLABELLED = {"source": ["unlabelled"]}


class Search(NamedTuple):
    """It starts from one example."""

    kind: str
    example: str
    wanted: set[str]


def recall(collection: Collection, search: Search) -> float:
    """The share found of what the pages could have held."""
    session, found = collection.start_session(relevant=[search.example], filters=UNLABELLED), 0
    for _ in range(ROUNDS):
        ids = [hit.id for hit in session.next_round(PAGE).hits]
        session.mark_many({id_: "relevant" if id_ in search.wanted else "irrelevant" for id_ in ids})
        found += len(search.wanted.intersection(ids))
    return found / min(len(search.wanted) - 1, ROUNDS * PAGE)


def searches_among(documents: list[Document], taught: set[str | None]) -> list[Search]:
    needs = defaultdict(list)
    for document in documents:
        if discipline := document.metadata.get("discipline"):
            need = "part of a class", discipline
        else:
            need = "a labelled class" if document.label in taught else "another class", document.label
        needs[need].append(document.id)
    large = [(kind, ids) for (kind, _), ids in needs.items() if len(ids) >= SMALLEST_NEED]
    each = round(SEARCHES / len(large)) or 1
    return [Search(kind, example, set(ids)) for kind, ids in large for example in ids[:each]]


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

    with TemporaryDirectory() as index, Collection.open(index, create=True) as collection:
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
            recalls.append([recall(collection, search) for search in searches])
    for kind in sorted({search.kind for search in searches}):
        usual, *learned = np.array(recalls)[:, [search.kind == kind for search in searches]]
        changes = (change(each - usual) for each in learned)
        yield [f"{data.name}: {kind}", str(len(usual)), f"{usual.mean():.3f}", *changes]


def change(differences: Floats) -> str:
    """With its standard error."""
    return f"{differences.mean():+.3f} ± {np.std(differences, ddof=1) / np.sqrt(len(differences)):.3f}"


if __name__ == "__main__":
    rows = [row for folder in sys.argv[1:] for row in measure(Path(folder))]
    columns = ["need", "searches", "usual space", "learned", "shuffled labels"]
    print(Table("Recall after five pages of ten, and its change", columns, rows))
