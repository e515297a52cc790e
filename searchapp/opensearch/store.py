"""A store whose documents are on a cluster. All else stays in the SQLite file."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from searchapp.errors import SearchAppError
from searchapp.opensearch import schema
from searchapp.opensearch.address import Address
from searchapp.opensearch.cluster import Cluster, having
from searchapp.opensearch.documents import ClusterDocuments
from searchapp.opensearch.ledger import Ledger
from searchapp.opensearch.predictions import ClusterPredictions
from searchapp.opensearch.records import HIDDEN, Records, document_in
from searchapp.store import Store, format_1
from searchapp.store.settings import CLUSTER


class ClusterStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.cluster = Cluster(Address.recorded(self.settings.get(CLUSTER)))
        self.ledger = Ledger(self.cluster, self.writer)
        self.records = Records(self.cluster, self.ledger)
        self.documents = ClusterDocuments(self.records)
        self.predictions = ClusterPredictions(self.records)

    def revision(self) -> Hashable:
        state = self.ledger.state(request_timeout=2)  # marks ask for it, and are taken without it
        return state.revision, state.unfinished, super().revision()

    def transaction(self) -> AbstractContextManager[object]:
        """A cluster has none, and marks must not wait for the network. Other writers do."""
        return self.writer.holding()

    def finish_migrating(self) -> None:
        """Format 1 kept the record of imports on the cluster. It stays there, for older backups."""
        if not self.settings.get(format_1.ON_CLUSTER):
            return
        with self.writer.holding():
            files, separated = (
                list(self.cluster.scan(self.ledger.index, having(field), {}, order=[field]))
                for field in ("key", "separated")
            )
            # Only the words of the copy that is shown were indexed.
            self.records.revise(
                {row["duplicate_of"]: {} for row in self.records.scan(HIDDEN, "duplicate_of")}
            )
            records = ((document_in(row), row) for row in self.records.scan(having("file")))
            with self.database.transaction():
                if self.settings.get(format_1.ON_CLUSTER):  # or another process was first
                    format_1.adopt(self.database, files, records, [row["separated"] for row in separated])
                    self.settings.set(format_1.ON_CLUSTER, False)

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
