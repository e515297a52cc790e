"""What ten times the documents costs: indexing, its memory, a query and a round.

python -m benchmarks.speed.scale SET... [--documents N] [--keep FOLDER]
"""

from statistics import median

from benchmarks.speed.memory import megabytes
from benchmarks.speed.workload import (
    Workload,
    chosen_workload,
    command_line,
    milliseconds,
    query_seconds,
    round_times,
)
from searchapp import Collection
from searchapp.evaluation.markdown import Table

SESSIONS, ROUNDS = 5, 10
FIGURES = {
    "Index": "{:,.1f} s".format,
    "Peak memory, all processes": megabytes,
    "The same without mapped files": megabytes,
    "On disk": megabytes,
    "Query, median": milliseconds,
    "Round, median": milliseconds,
}


def measure(workload: Workload, size: int) -> list[float]:
    build, rounds = workload.build(size), []
    disk = sum(path.stat().st_size for path in build.folder.rglob("*") if path.is_file())
    with Collection.open(build.folder) as collection:
        query = query_seconds(collection, workload.queries)
        for text in workload.queries[:SESSIONS]:
            session = collection.start_session(text)
            rounds += round_times(session, ROUNDS)
            collection.delete_session(session.id)
    return [build.seconds, build.resident, build.unmapped, disk, query, median(rounds)]


if __name__ == "__main__":
    with chosen_workload(command_line(__doc__).parse_args()) as workload:
        sizes = workload.size // 10, workload.size
        figures = zip(FIGURES.items(), *(measure(workload, size) for size in sizes), strict=True)
        rows = [[name, show(few), show(many), f"{many / few:.1f}"] for (name, show), few, many in figures]
        print(Table(workload.name, ["Documents", *(f"{size:,}" for size in sizes), "Ratio"], rows))
