"""A store whose documents are on OpenSearch. All else stays in the SQLite file."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from searchapp.errors import SearchAppError
from searchapp.opensearch import schema
from searchapp.opensearch.client import Address, Client
from searchapp.opensearch.dsl import having
from searchapp.opensearch.ledger import Ledger
from searchapp.opensearch.store.documents import (
    OpenSearchDocuments,
    OpenSearchPredictions,
    Records,
    document_in,
)
from searchapp.store import Store
from searchapp.store.sqlite import format_1
from searchapp.store.sqlite.database import OPENSEARCH


class OpenSearchStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.client = Client(Address.recorded(self.settings.get(OPENSEARCH)))
        self.ledger = Ledger(self.client, self.writer)
        self.records = Records(self.client, self.ledger)
        self.documents = OpenSearchDocuments(self.records, self.splits)
        self.predictions = OpenSearchPredictions(self.records)

    def revision(self) -> Hashable:
        state = self.ledger.state(request_timeout=2, retries=0)  # marks ask for it, and are taken without it
        return state.revision, state.unfinished, super().revision()

    def transaction(self) -> AbstractContextManager[object]:
        """OpenSearch has none, and marks must not wait for the network. Other writers do."""
        return self.writer.holding()

    def finish_migrating(self) -> None:
        """Format 1 kept the record of imports on OpenSearch. It stays there, for older backups."""
        if not self.settings.get(format_1.ON_OPENSEARCH):
            return
        with self.writer.holding():
            if not self.settings.get(format_1.ON_OPENSEARCH):  # another process was first
                return
            files, noted = (
                list(self.client.scan(self.ledger.index, having(field), {}, order=[field]))
                for field in ("key", "separated")
            )
            primaries, imported = self.documents.primaries(), having("file")
            separated = self.records.where("id", (row["separated"] for row in noted), "id", *format_1.KEYS)
            # Only the words of the copy that is shown were indexed.
            self.records.revise({number: {} for number in self.documents.numbers(primaries).values()})
            with self.database.transaction():
                records = ((document_in(row), row) for row in self.records.scan(imported))
                format_1.adopt(self.database, files, records, primaries)
                if separated:
                    keyed = self.records.scan(imported, "id", *format_1.KEYS)
                    format_1.keep_apart(self.database, separated, keyed, primaries)
                self.settings.set(format_1.ON_OPENSEARCH, False)

    def close(self) -> None:
        super().close()
        self.client.close()


def attach(path: Path, address: Address) -> None:
    """Give an empty store a place on OpenSearch. One that has a place already takes the nodes' new URLs."""
    with closing(Store(path)) as store, store.writer.holding():
        if known := store.settings.get(OPENSEARCH):
            address = replace(Address.recorded(known), urls=address.urls)
        elif len(store.documents) or store.sessions.ids():
            raise SearchAppError(
                "%(path)s already holds a collection. `searchapp move` takes one to OpenSearch.",
                path=path.parent,
            )
        with closing(Client(address)) as client:
            ledger = Ledger(client, store.writer)
            if not known:
                client.check_version()
                schema.create(client, ledger.index, schema.LEDGER, 1)
                schema.create(client, Records(client, ledger).index, schema.RECORDS, address.shards)
                ledger.begin()
            ledger.state()  # so that no other server is taken for the collection's
        store.settings.set(OPENSEARCH, vars(address))
