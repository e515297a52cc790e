"""A collection's recorded choices."""

import json
from typing import Any

from searchapp.store.sqlite.database import Database

OPENSEARCH = "opensearch"
"""A setting that says where the documents are, if they are not in the file."""


class Settings:
    """Names with JSON values."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._database.read("SELECT value FROM settings WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else default

    def set(self, name: str, value: Any) -> None:
        with self._database.transaction() as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])
