"""A store whose documents are on a cluster. Its sessions and settings stay in the SQLite file."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from pathlib import Path

from searchapp.errors import SearchAppError
from searchapp.opensearch import schema
from searchapp.opensearch.address import Address
from searchapp.opensearch.cluster import Cluster
from searchapp.opensearch.documents import ClusterDocuments
from searchapp.opensearch.imports import ClusterImports
from searchapp.opensearch.ledger import Ledger
from searchapp.opensearch.predictions import ClusterPredictions
from searchapp.opensearch.records import Records
from searchapp.store import CLUSTER, Store


class ClusterStore(Store):
    imports: ClusterImports

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.cluster = Cluster(Address.recorded(self.settings.get(CLUSTER)))
        self.ledger = Ledger(self.cluster, self.writer)
        self.records = Records(self.cluster, self.ledger)
        self.documents = documents = ClusterDocuments(self.records)
        self.imports = ClusterImports(self.records, documents, self.settings)
        self.predictions = ClusterPredictions(self.records)

    def revision(self) -> Hashable:
        state = self.ledger.state(request_timeout=2)  # marks ask for it, and are taken without it
        return state.revision, state.unfinished

    def transaction(self) -> AbstractContextManager[object]:
        """A cluster has none, and marks must not wait for the network."""
        return nullcontext()

    def close(self) -> None:
        super().close()
        self.cluster.close()


def attach(path: Path, address: Address) -> None:
    """Give an empty store a place on the cluster. One that has a place already takes the nodes' new URLs."""
    with closing(Store(path)) as store, store.writer.holding():
        if known := store.settings.get(CLUSTER):
            address = replace(Address.recorded(known), urls=address.urls)
        elif len(store.documents) or store.sessions.ids():
            raise SearchAppError(
                "%(path)s already holds a collection. `searchapp move` takes one to a cluster.",
                path=path.parent,
            )
        with closing(Cluster(address)) as cluster:
            ledger = Ledger(cluster, store.writer)
            if not known:
                schema.create(cluster, ledger.index, schema.LEDGER, 1)
                schema.create(cluster, Records(cluster, ledger).index, schema.RECORDS, address.shards)
                ledger.begin()
            ledger.state()  # so that no other cluster is taken for the collection's
        store.settings.set(CLUSTER, vars(address))
