"""The ranker with one part taken out, to see what that part earns."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import fmean
from unittest.mock import patch

from more_itertools import map_reduce

from benchmarks.quality.datasets import DataSet
from benchmarks.quality.ranking import COVER, FIND, SCREEN
from benchmarks.quality.report import shown
from searchapp.evaluation.markdown import Table
from searchapp.feedback.clustering import Clustering
from searchapp.feedback.signals import SIGNALS
from searchapp.session import clusters

# Every variant repeats every search, so the sets are few and small.
SETS = ("cisi", "sr_cohen_antihistamines", "sr_cohen_estrogens", "sr_cohen_nsaids")

Variant = Callable[[], AbstractContextManager[object]]


def without(name: str) -> AbstractContextManager[object]:
    return patch.dict(SIGNALS, {name: SIGNALS[name]._replace(weight=0)})


def variants(*, embed: bool) -> dict[str, Variant]:
    """By what they take out. The signals that are named for embeddings are silent without them."""
    return {
        "nothing": nullcontext,
        "all clusters but one": partial(patch.object, clusters, "Clustering", partial(Clustering, limit=1)),
        **{f"`{name}`": partial(without, name) for name in SIGNALS if embed or "embedding" not in name},
    }


def ablation(sets: Iterable[DataSet], *, embed: bool) -> Table:
    """Reviews are screened, and the other sets are searched for one topic and for three."""
    measured: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for data in sets:
        with data.indexed(embed=embed) as collection:
            for name, variant in variants(embed=embed).items():
                with variant():
                    for task in [SCREEN] if len(data.topics) == 1 else [FIND, COVER]:
                        measured[name] += task.of_product(data, collection).items()
    rows = []
    for name, figures in measured.items():
        means = map_reduce(figures, lambda pair: pair[0], lambda pair: pair[1], fmean)
        rows.append([name, *(shown(mean, figure) for figure, mean in means.items())])
    return Table("Means over the sets", ["taken out", *means], rows)
