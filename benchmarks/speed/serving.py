"""How soon a server answers, how much memory it holds once it has been used, and how quick `--help` is.

python -m benchmarks.speed.serving SET... [--documents N] [--keep FOLDER]
"""

import subprocess
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.speed.memory import Memory, megabytes, tree_memory
from benchmarks.speed.server import SEARCHAPP, Client, serving
from benchmarks.speed.workload import chosen_workload, command_line, milliseconds, timed
from searchapp.evaluation.markdown import Table

STARTS, SESSIONS, ROUNDS = 3, 10, 10


def seconds_to_answer(folder: Path, query: str) -> float:
    began = perf_counter()
    with serving(folder) as server:
        Client(server).search(query)
        return perf_counter() - began


def memory_after_use(folder: Path, queries: list[str]) -> Memory:
    with serving(folder) as server:
        client = Client(server)
        for query in queries:
            client.search(query)
        for session in map(client.start, queries[:SESSIONS]):
            for _ in range(ROUNDS):
                for place, document in enumerate(client.next_round(session)):
                    client.mark(session, document, "irrelevant" if place % 3 else "relevant")
        return tree_memory(server.pid)


if __name__ == "__main__":
    with chosen_workload(command_line(__doc__).parse_args()) as workload, workload.copy() as folder:
        queries = workload.queries
        start = median(seconds_to_answer(folder, query) for query in queries[:STARTS])
        memory = memory_after_use(folder, queries)
        helps = timed(
            lambda c: subprocess.run(c, capture_output=True, check=True), [[*SEARCHAPP, "--help"]] * 5
        )
        rows = [
            [f"Start to first answer, median of {STARTS}", f"{start:.2f} s"],
            [
                f"Memory after {len(queries)} searches and {SESSIONS * ROUNDS} rounds",
                megabytes(memory.resident),
            ],
            ["The same without mapped files", megabytes(memory.unmapped)],
            ["`searchapp --help`", milliseconds(median(helps))],
        ]
        print(Table(f"{workload.name}, {workload.size:,} documents", ["Serving", "Figure"], rows))
