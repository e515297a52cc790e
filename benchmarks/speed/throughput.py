"""How many rounds a crowd gets through, beside another version of searchapp, the two taking turns.

python -m benchmarks.speed.throughput SET... --beside PYTHON [--documents N] [--users 20] [--seconds 20]

PYTHON is the interpreter of an environment that has the other version. Each round comes with a search and ten
marks. Every turn has a new server on a fresh copy of the collection, and first warms it up.
"""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.speed.load import User
from benchmarks.speed.memory import megabytes, tree_memory
from benchmarks.speed.server import Server, searchapp_of, serving
from benchmarks.speed.workload import chosen_workload, command_line, write_records
from searchapp.evaluation.markdown import Table

TURNS = 4
WARM_UP_SECONDS = 10


def rounds_a_second(server: Server, queries: list[str], seeds: range, seconds: float) -> float:
    users, began = [User(server, queries, seed) for seed in seeds], perf_counter()
    with ThreadPoolExecutor(len(users)) as pool:
        list(pool.map(lambda user: user.work(began + seconds), users))
    if errors := [error for user in users for error in user.errors]:
        sys.exit(f"{len(errors)} requests failed: {errors[0]}")
    return sum(len(user.times["Round"]) for user in users) / (perf_counter() - began)


def turn(python: str, built: Path, queries: list[str], users: int, seconds: float) -> tuple[float, int]:
    """The rate, and the memory besides mapped files at the end."""
    with (
        TemporaryDirectory(dir=built.parent) as copy,
        serving(shutil.copytree(built, Path(copy, "index")), python) as server,
    ):
        rounds_a_second(server, queries, range(users, 2 * users), WARM_UP_SECONDS)
        return rounds_a_second(server, queries, range(users), seconds), tree_memory(server.pid).unmapped


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--beside", required=True, metavar="PYTHON")
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    versions = {"this": sys.executable, "other": arguments.beside}
    turns: dict[str, list[tuple[float, int]]] = {name: [] for name in versions}
    with chosen_workload(arguments) as workload, TemporaryDirectory() as scratch:
        write_records(source := Path(scratch, "documents.jsonl"), workload.records(workload.size))
        for name, python in versions.items():
            command = [*searchapp_of(python), "index", str(source), "--index", str(Path(scratch, name))]
            subprocess.run(command, check=True, capture_output=True)
        for name, python in [*versions.items()] * TURNS:
            built = Path(scratch, name)
            turns[name].append(turn(python, built, workload.queries, arguments.users, arguments.seconds))
        title = f"{workload.name}, {workload.size:,} documents: {arguments.users} users"
    rates = {name: [rate for rate, _ in own] for name, own in turns.items()}
    rows = [
        [name, f"{mean(own):.1f}", ", ".join(f"{rate:.1f}" for rate in own), megabytes(turns[name][-1][1])]
        for name, own in rates.items()
    ]
    print(Table(title, ["Version", "Rounds a second", "In each turn", "Memory"], rows), end="\n\n")
    print(f"Ratio: {mean(rates['this']) / mean(rates['other']):.2f}")


if __name__ == "__main__":
    main()
