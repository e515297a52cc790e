"""How well the topics agree with withheld labels, beside two usual methods, and what finding them costs."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import starmap
from typing import Any
from unittest.mock import patch

from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import normalize

from benchmarks.quality.datasets import DataSet
from benchmarks.quality.peers import Matrices
from benchmarks.quality.report import comparison
from searchapp import Collection
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.markdown import Table
from searchapp.retrieval.local import writer

TUNED = ("csl", "csldcp", "csl_titles", "laws_large_zh")
SETS = ("20newsgroups", "sogou_3k", "csl", "csldcp", "csl_titles")
_DIMENSIONS, _FEWEST_HOLDERS = 100, 3


def _by_product(data: DataSet, collection: Collection) -> list[str]:
    """Each document's topic, as the filter gives it. A hidden duplicate has none."""
    topics = {
        id_: t.id for t in collection.topics() for id_ in collection.matching_ids("", {"topic": [t.id]})
    }
    return [topics.get(id_, "") for id_ in data.ids]


def _by_peers(data: DataSet, count: int) -> dict[str, list[Any]]:
    matrices = Matrices(data.documents)
    rows = normalize(matrices.tf_idf[:, matrices.df >= _FEWEST_HOLDERS])
    dense = normalize(TruncatedSVD(_DIMENSIONS, random_state=0).fit_transform(rows))
    return {
        "LSA and k-means": KMeans(count, n_init=5, random_state=0).fit_predict(dense),
        "NMF": NMF(count, init="nndsvd", max_iter=400, random_state=0).fit_transform(rows).argmax(axis=1),
    }


@contextmanager
def _timing_topics() -> Iterator[list[float]]:
    """The CPU time of each step for topics. Indexing stays in this process, so that all of it is counted."""
    spent: list[float] = []

    def timed(step: Callable[..., object]) -> Callable[..., object]:
        def run(*arguments: object, **options: object) -> object:
            began, result = time.process_time(), step(*arguments, **options)
            spent.append(time.process_time() - began)
            return result

        return run

    steps: dict[str, Any] = {name: timed(getattr(writer, name)) for name in ("find_topics", "with_topics")}
    with patch.multiple(writer, in_parallel=starmap, **steps):
        yield spent


def tables(sets: Iterable[DataSet], documents: int) -> list[Table]:
    """The peers are asked for as many topics as the product found."""
    agreement, costs = {}, []
    for whole in sets:
        data, began = replace(whole, documents=whole.documents[:documents]), time.process_time()
        with _timing_topics() as spent, data.indexed() as collection:
            rest = time.process_time() - began - sum(spent)
            ours, count = _by_product(data, collection), len(collection.topics())
        labels, found = [d.label for d in data.documents], _by_peers(data, count) | {PRODUCT: ours}
        agreement[data.name] = {
            m: {"AMI": adjusted_mutual_info_score(labels, own)} for m, own in found.items()
        }
        seconds = f"{rest:.1f}", f"{sum(spent):.2f}", f"{sum(spent) / rest:.1%}"
        costs.append([data.name, f"{len(labels):,}", *seconds])
    columns = ["set", "documents", "indexing", "topics", "added"]
    return [*comparison(agreement, TUNED), Table("CPU seconds", columns, costs)]
