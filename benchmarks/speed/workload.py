"""What the speed benchmarks share: their documents and queries, and an index that is built only once."""

import argparse
import gzip
import json
import random
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from benchmarks.speed.memory import peak_memory
from searchapp import Collection, Mark, Session
from searchapp.evaluation.users import System
from searchapp.text.analyzer import Analyzer
from searchapp.text.folding import fold

Record = dict[str, Any]
Input = TypeVar("Input")

QUERIES = 200
_SENTENCE = re.compile(r".+?(?:[。；！？]|[.!?] |$)", re.DOTALL)


class Build(NamedTuple):
    """An index, and what making it took. Memory is in bytes, as in `Memory`."""

    folder: Path
    documents: int
    seconds: float
    resident: int
    unmapped: int


@dataclass
class Workload:
    """One set is used as it is. Several, or more documents than there are, are recombined."""

    sets: list[Path]
    documents: int | None
    keep: Path

    @property
    def size(self) -> int:
        return self.documents or len(self._originals)

    @property
    def name(self) -> str:
        names = "+".join(folder.resolve().name for folder in self.sets)
        return f"{names}-recombined" if self._is_recombined else names

    def records(self, size: int) -> Iterator[Record]:
        if self._is_recombined:
            return islice(self.recombined("made"), size)
        return (self._originals[n * len(self._originals) // size] for n in range(size))

    def recombined(self, prefix: str) -> Iterator[Record]:
        """Endless new documents, each with a real one's label and length, in sentences from that label."""
        draw = random.Random(prefix)
        for number in count():
            model = draw.choice(self._originals)
            titles, sentences = self._pools[model["label"]]
            text = "".join(draw.choices(sentences, k=len(_SENTENCE.findall(model["text"]))))
            yield model | {"id": f"{prefix}-{number}", "title": draw.choice(titles), "text": text.strip()}

    @cached_property
    def queries(self) -> list[str]:
        """Three words from each of some documents."""
        draw, analyzer = random.Random(0), Analyzer()
        texts = (record["text"] for record in draw.choices(self._originals, k=QUERIES))
        wordings = (sorted({word for word in analyzer.words(fold(text)) if len(word) > 1}) for text in texts)
        return [" ".join(draw.sample(words, 3)) for words in wordings if len(words) >= 3]

    def build(self, size: int, segmenter: str = Analyzer.segmenter) -> Build:
        """In a process of its own, which reads the documents from a file, so that only its costs count."""
        folder = self.keep / f"{self.name}-{size}-{segmenter}"
        if not (figures := folder / "build.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            write_records(source := folder / "documents.jsonl", self.records(size))
            command = [sys.executable, "-m", __name__, str(source), str(folder / "index"), segmenter]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as builder:
                memory, (output, _) = peak_memory(builder), builder.communicate()
            if builder.returncode:
                sys.exit(f"Indexing {size:,} documents failed.")
            source.unlink()
            figures.write_text(json.dumps([float(output), *memory]))
        return Build(folder / "index", size, *json.loads(figures.read_text()))

    @contextmanager
    def copy(self, size: int | None = None) -> Iterator[Path]:
        """An index that may be changed."""
        built = self.build(size or self.size).folder
        with TemporaryDirectory(dir=self.keep) as folder:
            yield shutil.copytree(built, Path(folder, "index"))

    @property
    def _is_recombined(self) -> bool:
        return len(self.sets) > 1 or self.size > len(self._originals)

    @cached_property
    def _originals(self) -> list[Record]:
        return [record for folder in self.sets for record in read_records(folder)]

    @cached_property
    def _pools(self) -> dict[str, tuple[list[str], list[str]]]:
        pools: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for record in self._originals:
            titles, sentences = pools[record["label"]]
            titles.append(record["title"])
            sentences += (f"{s} " if s[-1] in ".!?" else s for s in _SENTENCE.findall(record["text"]))
        return pools


def data_set(argument: str) -> Path:
    if not Path(argument, "docs.jsonl.gz").is_file():
        raise argparse.ArgumentTypeError(f"{argument} has no docs.jsonl.gz. See benchmarks/README.md.")
    return Path(argument)


def read_records(folder: Path) -> Iterator[Record]:
    with gzip.open(folder / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            yield {name: record.get(name) or "" for name in ("id", "title", "text", "label")}


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", nargs="+", type=data_set, help="folders with a docs.jsonl.gz")
    parser.add_argument("--documents", type=int, help="how many (default: as many as the sets hold)")
    parser.add_argument("--keep", type=Path, help="keep indexes and their build figures here, and reuse them")
    return parser


@contextmanager
def chosen_workload(arguments: argparse.Namespace) -> Iterator[Workload]:
    with TemporaryDirectory() as scratch:
        yield Workload(arguments.sets, arguments.documents, arguments.keep or Path(scratch))


def write_records(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def timed(work: Callable[[Input], object], inputs: Iterable[Input]) -> list[float]:
    times = []
    for value in inputs:
        began = perf_counter()
        work(value)
        times.append(perf_counter() - began)
    return times


def query_seconds(collection: Collection, queries: list[str]) -> float:
    """The median search, with its snippets and facet counts."""
    return median(timed(collection.search, queries))


def round_times(system: System, rounds: int) -> list[float]:
    """The user accepts every third result. A session serves its whole page, with snippets and reasons."""
    times = []
    for _ in range(rounds):
        began = perf_counter()
        if isinstance(system, Session):
            ids = [hit.id for hit in system.next_round(10).hits]
        else:
            ids = system.next_ids(10)
        times.append(perf_counter() - began)
        accept_some(system, ids)
    return times


def accept_some(system: System, ids: list[str]) -> None:
    """Every third."""
    system.mark_many({id_: Mark.IRRELEVANT if n % 3 else Mark.RELEVANT for n, id_ in enumerate(ids)})


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms"


def _index(source: Path, folder: Path, segmenter: str) -> None:
    """Work put off until the first search or round still counts as indexing."""
    with Collection.open(folder, create=True) as collection, source.open(encoding="utf-8") as lines:
        collection.configure(segmenter=segmenter)
        collection.add(map(json.loads, lines))
        session = collection.start_session(relevant=[collection.search(limit=1).hits[0].id])
        session.next_round()
        collection.delete_session(session.id)


if __name__ == "__main__":
    print(*timed(lambda segmenter: _index(Path(sys.argv[1]), Path(sys.argv[2]), segmenter), sys.argv[3:]))
