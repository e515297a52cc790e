"""Simulate a user with the product and with its baselines, and measure each round."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from searchapp.evaluation import trec
from searchapp.evaluation.corpus import Corpus
from searchapp.evaluation.markdown import Table
from searchapp.evaluation.searchers import Round, Searchers
from searchapp.evaluation.topics import Topic
from searchapp.records import Progress

PRODUCT = "searchapp"
METHODS = {PRODUCT: Searchers.product, "Rocchio": Searchers.rocchio, "no feedback": Searchers.no_feedback}


@dataclass(frozen=True)
class Experiment:
    """`runs` holds each method's rounds for each topic. Figures are means over the topics."""

    corpus: Corpus
    topics: Sequence[Topic]
    size: int
    rounds: int
    runs: dict[str, list[list[Round]]]

    def recall(self, method: str) -> NDArray[np.float64]:
        """After each document read."""
        wanted = np.array([[len(topic.wanted)] for topic in self.topics])
        return (self._found(method) / wanted).mean(axis=0)  # type: ignore[no-any-return]

    def precision(self, method: str) -> NDArray[np.float64]:
        """Of all that has been read so far. As in TREC, a list that ends early is filled with misses."""
        found = self._found(method).mean(axis=0)
        return found / np.arange(1, len(found) + 1)  # type: ignore[no-any-return]

    def error_rate(self, round_: int) -> float | None:
        """Over the topics that have a cluster by then."""
        rates = [rate for run in self.runs[PRODUCT] if (rate := run[round_].error_rate) is not None]
        return fmean(rates) if rates else None

    def tables(self) -> list[Table]:
        ends = range(self.size, self.rounds * self.size + 1, self.size)

        def table(title: str, columns: Mapping[str, Iterable[float | None]]) -> Table:
            rows = [
                [str(read // self.size), str(read), *("" if f is None else f"{f:.3f}" for f in figures)]
                for read, *figures in zip(ends, *columns.values(), strict=True)
            ]
            return Table(title, ["round", "read", *columns], rows)

        last = slice(self.size - 1, None, self.size)
        return [
            table("Recall", {method: self.recall(method)[last] for method in METHODS}),
            table("Precision", {method: self.precision(method)[last] for method in METHODS}),
            table("Cluster error rate", {PRODUCT: map(self.error_rate, range(self.rounds))}),
        ]

    def write(self, folder: Path) -> None:
        """A TREC run for each method, the judgements as they were used, and the recall curves."""
        for method, runs in self.runs.items():
            rankings = {
                topic.name: [topic.wanted.get(id_) or self.corpus.name_of(id_) for id_ in _ranking(run)]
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
            ranking = _ranking(run)
            row[: len(ranking)] = [id_ in topic.wanted for id_ in ranking]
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


def _ranking(run: Sequence[Round]) -> list[str]:
    return [id_ for round_ in run for id_ in round_.shown]


def simulate(
    corpus: Corpus, topics: Sequence[Topic], size: int, rounds: int, progress: Progress
) -> Experiment:
    rounds = min(rounds, -(-len(corpus.documents) // size))
    runs: dict[str, list[list[Round]]] = {method: [] for method in METHODS}
    with corpus.blinded(progress) as collection:
        searchers = Searchers(collection, size)
        for done, topic in enumerate(topics):
            progress("Simulating", done, len(topics))
            for method, search in METHODS.items():
                runs[method].append(list(islice(search(searchers, topic), rounds)))
    return Experiment(corpus, topics, size, rounds, runs)
