"""Simulate a user with the product and with its baselines, and measure each round."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from searchapp.evaluation import trec
from searchapp.evaluation.baselines import Baselines
from searchapp.evaluation.corpus import Corpus
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.users import Topic, mark_page, read
from searchapp.records import Progress

PRODUCT = "searchapp"
_LEARNS = {"Rocchio": True, "no feedback": False}
METHODS = PRODUCT, *_LEARNS


@dataclass(frozen=True)
class Experiment:
    """`runs` holds what each method showed for each topic. Figures are means over the topics."""

    corpus: Corpus
    topics: Sequence[Topic]
    size: int
    rounds: int
    runs: dict[str, list[list[str]]]
    error_rates: list[list[float]]
    """After each round, for the topics that have a cluster by then."""

    def recall(self, method: str) -> NDArray[np.float64]:
        """After each document read."""
        wanted = np.array([[len(topic.wanted)] for topic in self.topics])
        return (self._found(method) / wanted).mean(axis=0)  # type: ignore[no-any-return]

    def tables(self) -> list[Table]:
        ends = range(self.size, self.rounds * self.size + 1, self.size)

        def table(title: str, columns: Mapping[str, Iterable[float | None]]) -> Table:
            rows = [
                [str(end // self.size), str(end), *("" if f is None else f"{f:.3f}" for f in figures)]
                for end, *figures in zip(ends, *columns.values(), strict=True)
            ]
            return Table(title, ["round", "read", *columns], rows)

        last = slice(self.size - 1, None, self.size)
        # As in TREC, a list that ends early is filled with misses.
        precision = {method: self._found(method).mean(axis=0)[last] / ends for method in METHODS}
        return [
            table("Recall", {method: self.recall(method)[last] for method in METHODS}),
            table("Precision", precision),
            table("Cluster error rate", {PRODUCT: [fmean(own) if own else None for own in self.error_rates]}),
        ]

    def write(self, folder: Path) -> None:
        """A TREC run for each method, the judgements as they were used, and the recall curves."""
        for method, runs in self.runs.items():
            rankings = {
                topic.name: [topic.wanted.get(id_) or self.corpus.name_of(id_) for id_ in run]
                for topic, run in zip(self.topics, runs, strict=True)
            }
            tag = method.lower().replace(" ", "-")
            (folder / f"{tag}.run").write_text(trec.format_run(rankings, tag), "utf-8")
        judged = {topic.name: topic.wanted.values() for topic in self.topics}
        (folder / "used.qrels").write_text(trec.format_qrels(judged), "utf-8")
        self._plot(folder / "recall.png")

    def _found(self, method: str) -> NDArray[np.float64]:
        hits = np.zeros((len(self.topics), self.rounds * self.size))
        for row, topic, run in zip(hits, self.topics, self.runs[method], strict=True):
            row[: len(run)] = [id_ in topic.wanted for id_ in run]
        return hits.cumsum(axis=1)

    def _plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4.4), layout="constrained")
        axes = figure.subplots()
        for method, style in zip(METHODS, ("-", "--", ":"), strict=True):
            axes.plot([0, *self.recall(method)], style, label=method, linewidth=2)
        # The collection's name is left out: the default font has no Chinese.
        axes.set(xlabel="Documents read", ylabel=f"Recall, mean of {len(self.topics)} searches")
        axes.set(xlim=(0, self.rounds * self.size), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
        figure.savefig(path, dpi=150)


def simulate(
    corpus: Corpus, topics: Sequence[Topic], size: int, rounds: int, progress: Progress
) -> Experiment:
    rounds = min(rounds, -(-len(corpus.documents) // size))
    runs: dict[str, list[list[str]]] = {method: [] for method in METHODS}
    error_rates: list[list[float]] = [[] for _ in range(rounds)]
    with corpus.blinded(progress) as collection:
        baselines = Baselines(collection)
        for done, topic in enumerate(topics):
            progress("Simulating", done, len(topics))
            session, shown = topic.session(collection), []
            for rates in error_rates:
                shown += mark_page(session, topic, size)
                if (rate := session.page().error_rate) is not None:
                    rates.append(rate)
            runs[PRODUCT].append(shown)
            for method, learns in _LEARNS.items():
                baseline = baselines.start(topic, learns=learns)
                runs[method].append(list(read(baseline, topic, repeat(size, rounds))))
    return Experiment(corpus, topics, size, rounds, runs, error_rates)
