"""Tables of the product's figures beside its peers'."""

from collections.abc import Collection, Iterator, Mapping
from statistics import fmean

from benchmarks.quality.ranking import Figures
from searchapp.evaluation.feedback import PRODUCT
from searchapp.evaluation.markdown import Table

Results = Mapping[str, Mapping[str, Figures]]
"""By the set's name, and then by the method's."""

_LOWER_IS_BETTER = ("loss",)
_COUNTS = ("found",)


def ratio(values: Mapping[str, float], figure: str) -> float:
    """The product's value over the best peer's."""
    best = min if figure in _LOWER_IS_BETTER else max
    peer = best(value for method, value in values.items() if method != PRODUCT)
    return values[PRODUCT] / peer if peer else float("nan")


def by_tuning(names: Collection[str], tuned: Collection[str]) -> dict[str, list[str]]:
    """Kept apart, since only the sets that were not tuned on say what to expect of a new one."""
    groups = {
        "not tuned on": [name for name in names if name not in tuned],
        "tuned on": [name for name in names if name in tuned],
    }
    return {group: members for group, members in groups.items() if members}


def comparison(results: Results, tuned: Collection[str]) -> Iterator[Table]:
    """A table for each figure."""
    methods = next(iter(results.values()))
    for figure in methods[PRODUCT]:
        rows = []
        for group, names in by_tuning(results, tuned).items():
            for title, averaged in [*((name, [name]) for name in names), (f"**mean, {group}**", names)]:
                means = {m: fmean(results[name][m][figure] for name in averaged) for m in methods}
                cells = [shown(mean, figure) for mean in means.values()]
                rows.append([title, *cells, f"{ratio(means, figure):.2f}"])
        yield Table(figure, ["set", *methods, "ratio"], rows)


def shown(value: float, figure: str) -> str:
    return f"{value:.1f}" if figure in _COUNTS else f"{value:.3f}"
