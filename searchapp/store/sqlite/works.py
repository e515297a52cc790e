"""The tables from which works are formed: heirs, links between like records, decisions and labels."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from more_itertools import map_reduce

from searchapp.store.base import Documents, StoredDocument
from searchapp.store.sqlite.database import LISTED, Database, Tables, listed
from searchapp.store.sqlite.register import digest

Pair = tuple[str, str]

_UNSETTLE = "INSERT OR IGNORE INTO unsettled SELECT value FROM json_each(?)"
_KEYS_OF = f"record IN (SELECT key FROM records WHERE id {LISTED})"
_TOUCHING = f"(first {LISTED} OR second {LISTED})"
# Whether any table names the record `value`.
_IS_NAMED = """value IN (SELECT id FROM records) OR value IN (SELECT id FROM heirs)
    OR value IN (SELECT heir FROM heirs) OR value IN (SELECT id FROM chosen_labels)
    OR value IN (SELECT id FROM own_labels) OR value IN (SELECT first FROM decisions)
    OR value IN (SELECT second FROM decisions)"""


def _gathered(shown: Iterable[str], primaries: Mapping[str, str]) -> list[list[str]]:
    works = {id_: [id_] for id_ in shown}
    for hidden, primary in primaries.items():
        works[primary].append(hidden)
    return list(works.values())


class Works:
    """Which work a record belongs to. One that was deleted belongs to that of its heir, another copy."""

    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        """The number of the record that is shown for each id's work, if any of the work is left."""
        wanted = list(ids)
        numbers = self._documents.numbers(wanted)
        if len(numbers) < len(wanted) and (heirs := self.heirs(i for i in wanted if i not in numbers)):
            left = self._documents.numbers(heirs.values())
            numbers |= {id_: left[heir] for id_, heir in heirs.items() if heir in left}
        return numbers

    def shown_as(self, ids: Iterable[str]) -> dict[str, str]:
        """The id of that record."""
        numbers = self.numbers(ids)
        shown = self._documents.ids(numbers.values())
        return {id_: shown[number] for id_, number in numbers.items() if number in shown}

    def entries(self, ids: Sequence[str]) -> dict[str, StoredDocument]:
        """That record, with what the other copies add, in the order of the ids."""
        numbers = self.numbers(ids)
        found = self._documents.entries(numbers.values())
        return {id_: found[numbers[id_]] for id_ in ids if numbers.get(id_) in found}

    def members(self, ids: Iterable[str]) -> list[list[str]]:
        """The stored records of these ids' works, each work's shown one first."""
        shown = list(self.shown_as(ids).values())
        return _gathered(shown, self._documents.primaries(shown))

    def with_copies(self) -> list[list[str]]:
        """The `members` of every work that has several."""
        primaries = self._documents.primaries()
        return _gathered(primaries.values(), primaries)

    def heirs(self, ids: Iterable[str]) -> dict[str, str]:
        """The last in each line of heirs, which may itself have been deleted."""
        sql = f"""WITH RECURSIVE line (id, heir) AS (
                      SELECT * FROM heirs WHERE id {LISTED}
                      UNION SELECT line.id, heirs.heir FROM line JOIN heirs ON heirs.id = line.heir)
                  SELECT * FROM line WHERE heir NOT IN (SELECT id FROM heirs)"""
        return dict(self._database.read(sql, [listed(ids)]))

    def forebears(self, ids: Iterable[str]) -> dict[str, str]:
        """The deleted records whose line of heirs ends at one of these, each with that one."""
        sql = f"""WITH RECURSIVE line (id, heir) AS (
                      SELECT * FROM heirs WHERE heir {LISTED}
                      UNION SELECT heirs.id, line.heir FROM line JOIN heirs ON heirs.heir = line.id)
                  SELECT * FROM line"""
        return dict(self._database.read(sql, [listed(ids)]))

    def bequeath(self, heirs: Mapping[str, str]) -> None:
        with self._database.transaction():
            self.disinherit(heirs.values())
            self._database.write("INSERT OR REPLACE INTO heirs VALUES (?, ?)", heirs.items())

    def disinherit(self, ids: Iterable[str]) -> None:
        """No other record stands for these any more."""
        self._database.write(f"DELETE FROM heirs WHERE id {LISTED}", [[listed(ids)]])

    def take_back(self, ids: Iterable[str]) -> None:
        """These records are stored, and stand for themselves. One that returns alone inherits its work."""
        if heirs := self.heirs(ids):
            left = self._documents.numbers(heirs.values())
            with self._database.transaction():
                self.disinherit(heirs)
                self.bequeath({heir: id_ for id_, heir in heirs.items() if heir not in left})


class Ruling(NamedTuple):
    """One pair of a decision."""

    decision: int
    time: float | None
    first: str
    second: str
    same: bool


class Links(Tables):
    """Links between like records, and the user's decisions about them."""

    def unsettle(self, ids: Iterable[str]) -> None:
        """Have the works and labels of these records worked out again."""
        self._database.write(_UNSETTLE, [[listed(ids)]])

    def unlink(self, ids: Iterable[str]) -> None:
        """These records are about to change, so what was known of their likeness to others is void."""
        changing = listed(ids)
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM keys WHERE {_KEYS_OF}", [changing])
            sql = f"DELETE FROM links WHERE {_TOUCHING} RETURNING first, second"
            self.unsettle([id_ for pair in connection.execute(sql, [changing, changing]) for id_ in pair])
            # A record that no table names is a work of its own, and has the label that it came with.
            connection.execute(f"{_UNSETTLE} WHERE {_IS_NAMED}", [changing])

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
        shared = map_reduce(self._database.read(sql, [listed(ids)]), itemgetter(0), itemgetter(1))
        sql = """SELECT id FROM keys JOIN records ON records.key = record
                 WHERE keys.key = ? ORDER BY record LIMIT ?"""
        for key, own in shared.items():
            yield own, self._database.column(sql, [key, limit])

    def put(self, links: Mapping[Pair, int]) -> None:
        """A link that is there already keeps the higher likeness."""
        sql = "INSERT INTO links VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET likeness = max(likeness, ?3)"
        self._database.write(sql, ((*sorted(pair), likeness) for pair, likeness in links.items()))

    def of(self, ids: Iterable[str] | None = None) -> dict[Pair, int]:
        """The links of these records, or all."""
        sql, parameters = ("", []) if ids is None else (f"WHERE {_TOUCHING}", [listed(ids)] * 2)
        rows = self._database.read(f"SELECT * FROM links {sql}", parameters)
        return {(a, b): likeness for a, b, likeness in rows}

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


class Labels(Tables):
    """Where labels came from: the user's choice, or the record itself. Documents hold the outcome."""

    def choose(self, document_id: str, label: str | None) -> None:
        sql = "INSERT OR REPLACE INTO chosen_labels VALUES (NULL, ?, ?)"
        self._database.write(sql, [(document_id, label)])

    def forget(self, document_id: str) -> None:
        """As if the user had never chosen for this record."""
        self._database.write("DELETE FROM chosen_labels WHERE id = ?", [[document_id]])

    def chosen(self, ids: Iterable[str] | None = None) -> dict[str, str | None]:
        """For these records or all, the latest choice last."""
        chosen, parameters = ("", []) if ids is None else (f"WHERE id {LISTED}", [listed(ids)])
        sql = f"SELECT id, label FROM chosen_labels {chosen} ORDER BY +position"
        return dict(self._database.read(sql, parameters))

    def own(self, ids: Iterable[str]) -> dict[str, str | None]:
        """A record that is left out came with the label that its document has."""
        return dict(self._database.read(f"SELECT * FROM own_labels WHERE id {LISTED}", [listed(ids)]))

    def keep_own(self, labels: Mapping[str, str | None]) -> None:
        """Given their documents' labels, before those are replaced or deleted."""
        self._database.write("INSERT OR IGNORE INTO own_labels VALUES (?, ?)", labels.items())

    def replace_own(self, labels: Mapping[str, str | None]) -> None:
        rows = [(labels[id_], id_) for id_ in self.own(labels)]
        self._database.write("UPDATE own_labels SET label = ? WHERE id = ?", rows)
