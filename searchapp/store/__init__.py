"""The truth about a collection, in one SQLite file. Everything else is derived from it."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from pathlib import Path

from searchapp.errors import NotFoundError, using
from searchapp.store.base import Documents, Predictions
from searchapp.store.lock import WriterLock
from searchapp.store.sqlite import migrations
from searchapp.store.sqlite.attachments import AttachmentTable
from searchapp.store.sqlite.database import Settings
from searchapp.store.sqlite.documents import LocalDocuments, LocalPredictions, Revisions
from searchapp.store.sqlite.format_1 import ON_OPENSEARCH
from searchapp.store.sqlite.imports import ImportTable
from searchapp.store.sqlite.labellings import LabellingTable, Rejections
from searchapp.store.sqlite.register import Register
from searchapp.store.sqlite.rewrites import Rewrites
from searchapp.store.sqlite.sessions import SessionTable
from searchapp.store.sqlite.splits import SplitTable
from searchapp.store.sqlite.topics import TopicTable
from searchapp.store.sqlite.works import Labels, Links, Works
from searchapp.store.table_copies import TableCopies

STORE_FILE = "collection.sqlite3"


def store_folder(folder: Path, create: bool) -> Path:
    """The folder, once it has been made or has been seen to hold a store."""
    with using(folder):
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not (folder / STORE_FILE).is_file():
            raise NotFoundError(
                "There is no collection in %(path)s. `searchapp index` makes one.", path=folder
            )
    return folder


class Store:
    def __init__(self, path: Path) -> None:
        self.database = migrations.opened(path)
        self.attachments = AttachmentTable(self.database)
        self.documents: Documents = LocalDocuments(self.database)
        self.imports = ImportTable(self.database)
        self.labellings = LabellingTable(self.database)
        self.labels = Labels(self.database)
        self.links = Links(self.database)
        self.predictions: Predictions = LocalPredictions(self.database)
        self.register = Register(self.database)
        self.copies = TableCopies(path.with_name("tables"), self.register)
        self.rejections = Rejections(self.database)
        self.revisions = Revisions(self.database)
        self.rewrites = Rewrites(self.database)
        self.sessions = SessionTable(self.database)
        self.settings = Settings(self.database)
        self.splits = SplitTable(self.database)
        self.topics = TopicTable(self.database)
        self.writer = WriterLock(path.parent)

    @property
    def works(self) -> Works:
        return Works(self.database, self.documents)

    @property
    def is_settled(self) -> bool:
        """Not so after a migration, or a change that was interrupted."""
        return not (self.links.unsettled(limit=1) or self.settings.get(ON_OPENSEARCH))

    def finish_migrating(self) -> None:
        """Whatever needs more than the file, and so could not be done when it was opened."""

    def revision(self) -> Hashable:
        """Differs after any change to the documents or their grouping, and after a restore."""
        sql = """SELECT value, (SELECT value FROM settings WHERE name = 'origin'),
                        (SELECT value FROM settings WHERE name = 'times settled'),
                        EXISTS (SELECT 1 FROM unsettled) FROM revision"""
        return tuple(self.database.read(sql))

    def transaction(self) -> AbstractContextManager[object]:
        """Several changes to the documents as one, where the store can do that."""
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()
