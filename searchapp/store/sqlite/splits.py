"""Which documents are split, and into which parts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from searchapp.store.base import StoredDocument
from searchapp.store.sqlite.database import LISTED, Tables, listed


class Split(NamedTuple):
    """One with no `way` is being undone."""

    id: str
    way: str | None
    holder: str | None = None
    front: int = 0
    stale: bool = True


class PartRow(NamedTuple):
    id: str
    whole: str
    position: int | None
    heading: str
    wording: int


class SplitTable(Tables):
    def of(self, ids: Iterable[str]) -> list[Split]:
        sql = f"SELECT * FROM splits WHERE id {LISTED} OR holder {LISTED}"
        return [Split(*row) for row in self._database.read(sql, [listed(ids)] * 2)]

    def cut_short(self, entries: Mapping[int, StoredDocument]) -> dict[int, StoredDocument]:
        """Without the text that their parts stand for."""
        ids = listed(copy.id for entry in entries.values() for copy in entry.copies or [entry.document])
        fronts = dict(self._database.read(f"SELECT holder, front FROM splits WHERE holder {LISTED}", [ids]))
        return {number: entry.before_its_parts(fronts) for number, entry in entries.items()}

    def stale(self) -> list[Split]:
        return [Split(*row) for row in self._database.read("SELECT * FROM splits WHERE stale")]

    def expect_change(self, ids: Iterable[str]) -> None:
        sql = f"UPDATE splits SET stale = 1 WHERE id {LISTED} OR holder {LISTED}"
        self._database.write(sql, [[listed(ids)] * 2])

    def put(self, splits: Iterable[Split]) -> None:
        self._database.write("INSERT OR REPLACE INTO splits VALUES (?, ?, ?, ?, ?)", splits)

    def remove(self, ids: Iterable[str]) -> None:
        self._database.write(f"DELETE FROM splits WHERE id {LISTED}", [[listed(ids)]])

    def parts(self, whole: str) -> list[PartRow]:
        """Those that it no longer has, and then the others in order."""
        sql = "SELECT * FROM parts WHERE whole = ? ORDER BY position, id"
        return [PartRow(*row) for row in self._database.read(sql, [whole])]

    def whole_of(self, part: str) -> str | None:
        return next(iter(self._database.column("SELECT whole FROM parts WHERE id = ?", [part])), None)

    def set_parts(self, whole: str, parts: Iterable[PartRow]) -> None:
        with self._database.transaction():
            self._database.write("UPDATE parts SET position = NULL WHERE whole = ?", [[whole]])
            self._database.write("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", parts)
