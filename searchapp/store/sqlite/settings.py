"""A collection's recorded choices."""

import json
from typing import Any

from searchapp.store.sqlite.database import Tables

OPENSEARCH = "opensearch"
"""A setting that says where the documents are, if they are not in the file."""


class Settings(Tables):
    """Names with JSON values."""

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._database.read("SELECT value FROM settings WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else default

    def set(self, name: str, value: Any) -> None:
        self._database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", [(name, json.dumps(value))])
