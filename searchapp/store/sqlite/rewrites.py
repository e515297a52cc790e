"""Which documents have had their text replaced, or have come out from behind a duplicate.

To a session they are as new as a later import, although they keep their numbers.
"""

from collections.abc import Collection

from searchapp.store.sqlite.database import Database, Settings


class Rewrites:
    """A log with an entry for each change. It is in SQLite on either back end, beside the sessions' logs."""

    def __init__(self, database: Database) -> None:
        self._database, self._settings = database, Settings(database)

    def count(self) -> int:
        return int(self._settings.get("rewrites", 0))

    def add(self, numbers: Collection[int]) -> None:
        if numbers:
            with self._database.transaction():
                self._settings.set(f"rewrite {(count := self.count())}", sorted(numbers))
                self._settings.set("rewrites", count + 1)

    def since(self, count: int) -> set[int]:
        entries = (self._settings.get(f"rewrite {place}") for place in range(count, self.count()))
        return set[int]().union(*entries)
