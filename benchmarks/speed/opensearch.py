"""Time a load and feedback rounds, and measure this process's memory, on either back end.

    python -m benchmarks.speed.opensearch load DATA FOLDER [--opensearch URL] [--documents N]
    python -m benchmarks.speed.opensearch rounds DATA FOLDER

DATA is a folder with a docs.jsonl.gz of `id`, `title` and `text`. The two steps are separate processes, so
that each has its own peak of memory.
"""

import argparse
import random
import resource
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.workload import data_set, read_records
from searchapp import Collection
from searchapp.opensearch.store import OpenSearchStore

SESSIONS, ROUNDS, PAGE = 12, 10, 10


def timed(times: list[float], work: Callable[[], Any]) -> Any:
    began = time.perf_counter()
    result = work()
    times.append(time.perf_counter() - began)
    return result


def load(collection: Collection, data: Path, limit: int | None) -> None:
    seconds: list[float] = []
    timed(seconds, lambda: collection.add(islice(read_records(data), limit)))
    print(f"load: {len(collection)} documents in {seconds[0]:.0f} s")
    print(f"folder: {sum(path.stat().st_size for path in collection.folder.rglob('*')) / 1e6:.0f} MB")
    if isinstance(collection._store, OpenSearchStore):
        client = collection._store.client
        for name, index in client.request("GET", f"{client.address.name}-*/_stats")["indices"].items():
            print(f"{name}: {index['primaries']['store']['size_in_bytes'] / 1e6:.0f} MB without replicas")


def rounds(collection: Collection, data: Path) -> None:
    """Each user types the start of a random document, and wants the results that share its label."""
    places = set(random.Random(0).sample(range(len(collection)), SESSIONS + 1))
    seeds = [document for place, document in enumerate(read_records(data)) if place in places]
    times: dict[str, list[float]] = {"search": [], "round": [], "mark": []}
    for number, seed in enumerate(seeds):
        query = " ".join("".join(c if c.isalnum() else " " for c in seed["text"][:30]).lower().split())
        timed(times["search"], partial(collection.search, query))
        session = collection.start_session(query, relevant=[seed["id"]])
        for _ in range(ROUNDS):
            for hit in timed(times["round"], partial(session.next_round, PAGE)).hits:
                mark = "relevant" if hit.category == seed["label"] else "irrelevant"
                timed(times["mark"], partial(session.mark, hit.id, mark))
        if not number:  # the first session only warms both sides up
            times = {name: [] for name in times}
    for name, seconds in times.items():
        median, high = 1000 * np.percentile(seconds, [50, 95])
        print(f"{name}: median {median:.0f} ms, 95th percentile {high:.0f} ms, of {len(seconds)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["load", "rounds"])
    parser.add_argument("data", type=data_set)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--opensearch", metavar="URL[,URL]")
    parser.add_argument("--documents", type=int, help="load only the first so many")
    options = parser.parse_args()
    with Collection.open(options.folder, create=True, opensearch=options.opensearch) as collection:
        if options.step == "load":
            load(collection, options.data, options.documents)
        else:
            rounds(collection, options.data)
    print(f"peak memory, workers aside: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
