"""Would feedback find more if its dense space were a metric learned from the labels?

    python benchmarks/learned_metric.py DATA/csldcp DATA/sogou_3k DATA/csl

Each folder holds docs.jsonl.gz, with `label` and `split`. The test split is searched. LMNN learns from the
training split of half the classes, so that the other half are needs that the labels know nothing about. Where
documents have a finer `discipline`, it learns from every class, and the disciplines are the needs.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from searchapp import Collection
from searchapp.classification.base import Floats
from searchapp.classification.metric_learning import LMNN
from searchapp.classification.model import METRIC_STEPS
from searchapp.evaluation.labelled import read_labelled
from searchapp.evaluation.markdown import Table
from searchapp.records import Document
from searchapp.retrieval.space import Space
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import count_documents

ROUNDS, PAGE = 5, 10
SEARCHES = 60  # at least, for each set
SMALLEST_NEED = 8


class Search(NamedTuple):
    """It starts from one example."""

    kind: str
    example: str
    wanted: set[str]


def mapped_space(labelled: list[Document]) -> AbstractContextManager[Any]:
    """While this holds, an index folds the learned map into the axes of its space."""
    terms, learn = count_documents(Analyzer(), labelled), Space.learn

    def learn_and_map(*arguments: Any) -> Space:
        space = learn(*arguments)
        metric = LMNN(max_iter=METRIC_STEPS).fit(space.project(terms), np.array([d.label for d in labelled]))
        return replace(space, axes=space.axes @ metric.components_.T)

    return mock.patch.object(Space, "learn", learn_and_map)


def by_session(collection: Collection, search: Search) -> list[str]:
    session, shown = collection.start_session(relevant=[search.example]), []
    for _ in range(ROUNDS):
        for hit in session.next_round(PAGE).hits:
            session.mark(hit.id, "relevant" if hit.id in search.wanted else "irrelevant")
            shown.append(hit.id)
    return shown


def by_space_alone(collection: Collection, search: Search) -> list[str]:
    """Nearest to the relevant centroid, pushed from the irrelevant one. No term can make up for the space."""
    numbers = collection.store.documents.numbers(collection.matching_ids())
    ids, vectors = list(numbers), collection.index.snapshot().features(list(numbers.values())).vectors
    read = [ids.index(search.example)]
    for _ in range(ROUNDS):
        liked = np.array([ids[row] in search.wanted for row in read])
        scores = vectors @ (np.where(liked, 1 / liked.sum(), -0.4 / max((~liked).sum(), 1)) @ vectors[read])
        scores[read] = -np.inf
        read += np.argsort(-scores)[:PAGE].tolist()
    return [ids[row] for row in read[1:]]


def recall(shown: list[str], search: Search) -> float:
    """The share found of what the pages could have held."""
    return len(search.wanted.intersection(shown)) / min(len(search.wanted) - 1, ROUNDS * PAGE)


def measure(folder: Path) -> Iterator[list[str]]:
    data, draw = read_labelled(folder), random.Random(0)
    testing = [d for d in data.documents if d.metadata["split"] == "test"]
    draw.shuffle(testing)
    finer, classes = "discipline" in testing[0].metadata, sorted(set(data.labels))
    taught = set(classes if finer else draw.sample(classes, len(classes) // 2))
    labelled = [d for d in data.documents if d.metadata["split"] == "train" and d.label in taught]

    needs = defaultdict(list)
    for document in testing:
        kind = (
            "part of a class"
            if finer
            else "a labelled class"
            if document.label in taught
            else "another class"
        )
        needs[kind, document.metadata.get("discipline", document.label)].append(document.id)
    large = [(kind, ids) for (kind, _), ids in needs.items() if len(ids) >= SMALLEST_NEED]
    searches = [
        Search(kind, first, set(ids)) for kind, ids in large for first in ids[: SEARCHES // len(large) + 1]
    ]

    recalls = defaultdict(list)
    for space in (nullcontext(), mapped_space(labelled)):
        with space, TemporaryDirectory() as index, Collection.open(index, create=True) as collection:
            collection.add(Document(d.id, d.title, d.text) for d in testing)
            for method in (by_space_alone, by_session):
                recalls[method].append([recall(method(collection, search), search) for search in searches])
    for kind in sorted({search.kind for search in searches}):
        chosen = np.array([search.kind == kind for search in searches])
        cells = [change(*np.array(both)[:, chosen]) for both in recalls.values()]
        yield [f"{data.name}: {kind}", str(chosen.sum()), *cells]


def change(usual: Floats, learned: Floats) -> str:
    """With the standard error of the difference."""
    error = np.std(learned - usual, ddof=1) / np.sqrt(len(usual))
    return f"{usual.mean():.3f} → {learned.mean():.3f} ± {error:.3f}"


if __name__ == "__main__":
    rows = [row for folder in sys.argv[1:] for row in measure(Path(folder))]
    title = "Recall after five pages of ten, in the usual space → in the learned one"
    print(Table(title, ["need", "searches", "space alone", "session"], rows))
