"""The truth about a collection, in one SQLite file. Everything else is derived from it."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from pathlib import Path

from searchapp.store.database import Database
from searchapp.store.documents import Documents
from searchapp.store.imports import Imports
from searchapp.store.local_documents import LocalDocuments
from searchapp.store.local_imports import LocalImports
from searchapp.store.local_predictions import LocalPredictions
from searchapp.store.predictions import Predictions
from searchapp.store.revisions import Revisions
from searchapp.store.sessions import Sessions
from searchapp.store.settings import Settings
from searchapp.store.works import Works
from searchapp.store.writer import Writer

STORE_FILE = "collection.sqlite3"
CLUSTER = "opensearch"
"""A setting that says where the documents are, if they are not in the file."""


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.documents: Documents = LocalDocuments(self.database)
        self.imports: Imports = LocalImports(self.database, self.documents)
        self.predictions: Predictions = LocalPredictions(self.database)
        self.revisions = Revisions(self.database)
        self.sessions = Sessions(self.database)
        self.settings = Settings(self.database)
        self.writer = Writer(path.parent)

    @property
    def works(self) -> Works:
        return Works(self.documents)

    def revision(self) -> Hashable:
        """Differs after any change to the documents or their grouping, and after a restore."""
        return self.settings.get("origin"), self.revisions.current()

    def transaction(self) -> AbstractContextManager[object]:
        """Several changes to the documents as one, where the store can do that."""
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()
