"""Run any Python script with one part of the ranker taken out.

python benchmarks/ablation.py no-svm .venv/bin/searchapp evaluate feedback ...
"""

import runpy
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from searchapp.feedback import ranker
from searchapp.feedback.clustering import Clustering
from searchapp.session import clusters


def without(*signals: str) -> None:
    ranker.WEIGHTS = replace(ranker.WEIGHTS, **dict.fromkeys(signals, 0.0))


def clusters_alone() -> None:
    without("expansion", "svm", "lane_svm", "discriminant", "echo")
    # Small enough to matter only until there is a cluster to rank by.
    ranker.WEIGHTS = replace(ranker.WEIGHTS, query=1e-3)


def one_centroid() -> None:
    vars(clusters)["Clustering"] = partial(Clustering, limit=1)


VARIANTS: dict[str, Callable[[], None]] = {
    "clusters-alone": clusters_alone,
    "one-centroid": one_centroid,
    "no-distance": partial(without, "distance", "lane_distance"),
    "no-query": partial(without, "query"),
    "no-expansion": partial(without, "expansion"),
    "no-svm": partial(without, "svm", "lane_svm"),
    "no-discriminant": partial(without, "discriminant"),
    "no-echo": partial(without, "echo"),
}

if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in VARIANTS:
        sys.exit(f"usage: ablation.py {{{','.join(VARIANTS)}}} SCRIPT [ARGUMENT...]")
    VARIANTS[sys.argv[1]]()
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
