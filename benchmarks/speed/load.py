"""Users search and mark over HTTP without a pause, while `searchapp index` imports one file after another.

python -m benchmarks.speed.load SET... [--documents N] [--keep FOLDER] [--users 20] [--seconds 60]

It fails if a request or an import does, or if an acknowledged mark is missing after the server is killed.
"""

import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count, islice
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import numpy as np

from benchmarks.speed.server import SEARCHAPP, Client, Server, serving
from benchmarks.speed.workload import Record, chosen_workload, command_line, milliseconds, write_records
from searchapp import Collection
from searchapp.evaluation.markdown import Table

Answer = TypeVar("Answer")

FILE_DOCUMENTS = 5000


class User:
    def __init__(self, server: Server, queries: list[str], seed: int) -> None:
        self._client, self._queries, self._draw = Client(server), queries, random.Random(seed)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.session: str | None = None
        self.marks: dict[str, str] = {}

    def work(self, deadline: float) -> None:
        while perf_counter() < deadline:
            try:
                self._page()
            except (HTTPException, OSError) as error:
                self.errors.append(str(error))

    def _page(self) -> None:
        client, query = self._client, self._draw.choice(self._queries)
        self._timed("Search", client.search, query)
        self.session = self.session or self._timed("Start a session", client.start, query)
        for place, document in enumerate(self._timed("Round", client.next_round, self.session)):
            mark = "irrelevant" if place % 3 else "relevant"
            self._timed("Mark", client.mark, self.session, document, mark)
            self.marks[document] = mark

    def _timed(self, kind: str, request: Callable[..., Answer], *arguments: str) -> Answer:
        began = perf_counter()
        answer = request(*arguments)
        self.times[kind].append(perf_counter() - began)
        return answer

    def lost_marks(self, collection: Collection) -> int:
        stored = collection.session(self.session).marks if self.session else {}
        return sum(stored.get(document) != mark for document, mark in self.marks.items())


def keep_importing(folder: Path, records: Iterator[Record], deadline: float) -> Iterator[str]:
    """Yields the message of each import that fails."""
    for number in count():
        write_records(path := folder.with_name(f"import-{number}.jsonl"), islice(records, FILE_DOCUMENTS))
        command = [*SEARCHAPP, "index", str(path), "--index", str(folder)]
        if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
            yield f"import: {result.stderr.strip()}"
        if perf_counter() >= deadline:
            return


def latencies(title: str, users: list[User], seconds: float) -> Table:
    kinds = {kind: [time for user in users for time in user.times[kind]] for kind in list(users[0].times)}
    kinds["All"] = [time for times in kinds.values() for time in times]
    rows = [
        [kind, f"{len(t):,}", f"{len(t) / seconds:.1f}", *map(milliseconds, np.percentile(t, [50, 95, 100]))]
        for kind, t in kinds.items()
        if t
    ]
    return Table(title, ["Request", "Answered", "A second", "Median", "p95", "Slowest"], rows)


def main() -> bool:
    parser = command_line(__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with chosen_workload(arguments) as workload, workload.copy() as folder:
        next(records := workload.recombined("imported"))  # splits the sentences before the clock starts
        with serving(folder) as server, ThreadPoolExecutor(arguments.users + 1) as pool:
            users = [User(server, workload.queries, seed) for seed in range(arguments.users)]
            deadline = (began := perf_counter()) + arguments.seconds
            failed_imports = pool.submit(lambda: list(keep_importing(folder, records, deadline)))
            list(pool.map(lambda user: user.work(deadline), users))
            seconds = perf_counter() - began
            errors = Counter([*failed_imports.result(), *(error for user in users for error in user.errors)])
        with Collection.open(folder) as collection:
            lost, imported = (
                sum(user.lost_marks(collection) for user in users),
                len(collection) - workload.size,
            )
        title = f"{workload.name}, {workload.size:,} documents: {len(users)} users for {seconds:.0f} s"
    print(latencies(title, users, seconds), end="\n\n")
    marks = sum(len(user.marks) for user in users)
    print(f"Errors: {errors.total()}. Marks lost: {lost} of {marks:,}. Documents imported: {imported:,}.")
    for error, times in errors.most_common():
        print(f"- {times} times: {error}")
    return bool(errors or lost)


if __name__ == "__main__":
    sys.exit(main())
