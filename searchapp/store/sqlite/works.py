"""Which work a record belongs to. One that was deleted belongs to that of its heir, another copy."""

from collections.abc import Iterable, Mapping

from searchapp.store.base import Documents, StoredDocument, unknown
from searchapp.store.sqlite.database import LISTED, Database, listed


def _gathered(shown: Iterable[str], primaries: Mapping[str, str]) -> list[list[str]]:
    works = {id_: [id_] for id_ in shown}
    for hidden, primary in primaries.items():
        works[primary].append(hidden)
    return list(works.values())


class Works:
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

    def entry(self, record_id: str) -> StoredDocument:
        """That record, with what the other copies add."""
        for entry in self._documents.entries(self.numbers([record_id]).values()).values():
            return entry
        raise unknown(record_id)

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
