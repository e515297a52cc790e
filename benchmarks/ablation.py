"""Run any Python script with one part of the ranker taken out.

python benchmarks/ablation.py no-svm .venv/bin/searchapp evaluate feedback ...
"""

import runpy
import sys
from collections.abc import Callable
from functools import partial

from searchapp.feedback.clustering import Clustering
from searchapp.feedback.signals import SIGNALS
from searchapp.session import clusters


def weigh(name: str, weight: float) -> None:
    SIGNALS[name] = SIGNALS[name]._replace(weight=weight)


def clusters_alone() -> None:
    for name in SIGNALS.keys() - {"distance", "cluster_distance"}:
        weigh(name, 0)
    weigh("query", 1e-3)  # small enough to matter only until there is a cluster to rank by


def one_centroid() -> None:
    vars(clusters)["Clustering"] = partial(Clustering, limit=1)


VARIANTS: dict[str, Callable[[], None]] = {
    "clusters-alone": clusters_alone,
    "one-centroid": one_centroid,
    **{f"no-{name}": partial(weigh, name, 0) for name in SIGNALS},
}

if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in VARIANTS:
        sys.exit(f"usage: ablation.py {{{','.join(VARIANTS)}}} SCRIPT [ARGUMENT...]")
    VARIANTS[sys.argv[1]]()
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
