"""Review on two nodes with a replica, while each in turn is stopped. Any error or lost mark fails it.

.ci/opensearch start 1 2 && python -m benchmarks.speed.failover; .ci/opensearch stop 1 2
"""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from searchapp import Collection
from searchapp.opensearch.client import Client
from searchapp.opensearch.store import OpenSearchStore
from searchapp.sample import sample_documents
from searchapp.session import Session

NODES = Path(__file__).parents[2] / ".ci" / "opensearch"
URLS = ["http://127.0.0.1:19201", "http://127.0.0.1:19202"]


def await_replicas(client: Client) -> None:
    for _ in range(120):
        health = client.request("GET", f"_cluster/health/{client.address.name}-*")
        if health["status"] == "green" and health["active_shards"] == 2 * health["active_primary_shards"]:
            return
        time.sleep(1)
    raise SystemExit("The replicas did not start.")


def read_page(collection: Collection, session: Session) -> None:
    marked, page = len(session.marks), session.next_round(2)
    for hit in page.hits:
        session.mark(hit.id, "relevant" if str(hit.category).startswith("Health") else "irrelevant")
    assert page.total == len(collection) - marked
    assert collection.review(session.id).stopping().read == marked + 2


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Collection.open(folder, create=True, opensearch=URLS, shards=2) as collection,
    ):
        assert isinstance(collection._store, OpenSearchStore)
        client = collection._store.client
        collection.add(sample_documents())
        session = collection.start_session("virus 病毒")
        for node in "21":
            await_replicas(client)
            read_page(collection, session)
            before = session.rounds
            with subprocess.Popen([NODES, "stop", node]) as stopping:
                while stopping.poll() is None:
                    read_page(collection, session)
            during = session.rounds - before
            for _ in range(10):
                read_page(collection, session)
            with Collection.open(folder) as afresh:
                read_page(afresh, afresh.session(session.id))
            print(f"node {node}: {during} rounds while it stopped and 11 after; {len(session.marks)} marks")
            subprocess.run([NODES, "start", node], check=True)
        await_replicas(client)
        client.request("DELETE", f"{client.address.name}-*")


if __name__ == "__main__":
    main()
