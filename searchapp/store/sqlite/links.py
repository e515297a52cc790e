"""The evidence from which works are formed: links between like records, and the user's decisions."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from searchapp.store.fingerprints import digest
from searchapp.store.sqlite.database import LISTED, Tables, listed

Pair = tuple[str, str]

_KEYS_OF = f"record IN (SELECT key FROM records WHERE id {LISTED})"
_TOUCHING = f"(first {LISTED} OR second {LISTED})"
# Whether any table names the record `value`.
_IS_NAMED = """value IN (SELECT id FROM records) OR value IN (SELECT id FROM heirs)
    OR value IN (SELECT heir FROM heirs) OR value IN (SELECT id FROM chosen_labels)
    OR value IN (SELECT id FROM own_labels) OR value IN (SELECT first FROM decisions)
    OR value IN (SELECT second FROM decisions)"""


class Ruling(NamedTuple):
    """One pair of a decision."""

    decision: int
    time: float | None
    first: str
    second: str
    same: bool


class Links(Tables):
    def unsettle(self, ids: Iterable[str]) -> None:
        """Have the works and labels of these records worked out again."""
        self._database.write(
            "INSERT OR IGNORE INTO unsettled SELECT value FROM json_each(?)", [[listed(ids)]]
        )

    def unlink(self, ids: Iterable[str]) -> None:
        """These records are about to change, so what was known of their likeness to others is void."""
        changing = listed(ids)
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM keys WHERE {_KEYS_OF}", [changing])
            sql = f"DELETE FROM links WHERE {_TOUCHING} RETURNING first, second"
            self.unsettle([id_ for pair in connection.execute(sql, [changing, changing]) for id_ in pair])
            # A record that no table names is a work of its own, and has the label that it came with.
            sql = f"INSERT OR IGNORE INTO unsettled SELECT value FROM json_each(?) WHERE {_IS_NAMED}"
            connection.execute(sql, [changing])

    def unsettled(self, limit: int = -1) -> list[str]:
        return self._database.column("SELECT id FROM unsettled LIMIT ?", [limit])

    def set_settled(self) -> None:
        """It is counted, since a work may have lost a deleted copy while no document has changed."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM unsettled")
            connection.execute(
                "INSERT INTO settings VALUES ('times settled', 1) ON CONFLICT DO UPDATE SET value = value + 1"
            )

    def put_keys(self, keys: Mapping[str, Iterable[str]]) -> None:
        numbers = dict(self._database.read(f"SELECT id, key FROM records WHERE id {LISTED}", [listed(keys)]))
        rows = sorted((digest(key), number) for id_, number in numbers.items() for key in keys[id_])
        self._database.write("INSERT OR IGNORE INTO keys VALUES (?, ?)", rows)

    def sharing_keys(self, ids: Iterable[str], limit: int) -> Iterator[tuple[list[str], list[str]]]:
        """For each key that others have too: which of these records hold it, and its first holders."""
        sql = f"""SELECT own.key, id FROM keys own JOIN records ON records.key = record WHERE id {LISTED}
                  AND EXISTS (SELECT 1 FROM keys WHERE key = own.key AND record != own.record)"""
        shared: dict[int, list[str]] = {}
        for key, id_ in self._database.read(sql, [listed(ids)]):
            shared.setdefault(key, []).append(id_)
        sql = """SELECT id FROM keys JOIN records ON records.key = record
                 WHERE keys.key = ? ORDER BY record LIMIT ?"""
        for key, own in shared.items():
            yield own, self._database.column(sql, [key, limit])

    def put(self, links: Mapping[Pair, int]) -> None:
        """A link that is there already keeps the higher likeness."""
        self._database.write(
            "INSERT INTO links VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET likeness = max(likeness, ?3)",
            ((*sorted(pair), likeness) for pair, likeness in links.items()),
        )

    def of(self, ids: Iterable[str] | None = None) -> dict[Pair, int]:
        """The links of these records, or all."""
        sql, parameters = ("", []) if ids is None else (f"WHERE {_TOUCHING}", [listed(ids)] * 2)
        return {
            (a, b): likeness
            for a, b, likeness in self._database.read(f"SELECT * FROM links {sql}", parameters)
        }

    def decide(self, rulings: Sequence[tuple[str, str, bool]]) -> None:
        with self._database.transaction():
            decision = self._database.integer("SELECT coalesce(max(id), 0) + 1 FROM decisions")
            rows = [(decision, time.time(), *ruling) for ruling in rulings]
            self._database.write("INSERT INTO decisions VALUES (?, ?, ?, ?, ?)", rows)

    def rulings(self) -> list[Ruling]:
        """The latest first."""
        sql = "SELECT * FROM decisions WHERE same IS NOT NULL ORDER BY id DESC, rowid"
        return [Ruling(id_, moment, a, b, bool(same)) for id_, moment, a, b, same in self._database.read(sql)]

    def withdraw(self, decision: int) -> None:
        """Its rows stay, so that its number is never another's."""
        self._database.write("UPDATE decisions SET same = NULL WHERE id = ?", [[decision]])
