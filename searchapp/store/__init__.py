"""The truth about a collection, in one SQLite file. Everything else is derived from it."""

from pathlib import Path

from searchapp.store.database import Database
from searchapp.store.documents import Documents
from searchapp.store.predictions import Predictions
from searchapp.store.revisions import Revisions
from searchapp.store.sessions import Sessions
from searchapp.store.settings import Settings

STORE_FILE = "collection.sqlite3"


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.documents = Documents(self.database)
        self.predictions = Predictions(self.database)
        self.revisions = Revisions(self.database)
        self.sessions = Sessions(self.database)
        self.settings = Settings(self.database)

    def close(self) -> None:
        self.database.close()
