"""Labels that were given to many works at once, and the categories that the user has ruled out."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from more_itertools import map_reduce

from searchapp.store.sqlite.database import LISTED, Tables, listed


@dataclass(frozen=True)
class Labelling:
    """One act of giving a label to many works. `kept` counts those that were left as the user had them."""

    id: int
    time: float
    label: str
    labelled: int
    kept: int


class LabellingTable(Tables):
    def add(self, label: str, ids: Sequence[str], kept: int) -> Labelling:
        with self._database.transaction() as connection:
            sql = "INSERT INTO labellings VALUES (NULL, ?, ?, ?, ?) RETURNING *"
            [row] = connection.execute(sql, [time.time(), label, len(ids), kept]).fetchall()
            connection.executemany("INSERT INTO labelled VALUES (?, ?)", ((id_, row[0]) for id_ in ids))
        return Labelling(*row)

    def remove(self, labelling: int) -> list[str]:
        """Returns the records that it had labelled."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM labellings WHERE id = ?", [labelling])
            connection.execute("DELETE FROM rejections WHERE labelling = ?", [labelling])
            sql = "DELETE FROM labelled WHERE labelling = ? RETURNING id"
            return [id_ for (id_,) in connection.execute(sql, [labelling])]

    def all(self) -> list[Labelling]:
        """The latest first."""
        return [Labelling(*row) for row in self._database.read("SELECT * FROM labellings ORDER BY id DESC")]

    def labels(self, ids: Iterable[str]) -> dict[str, str]:
        """What the first labelling of each of these records gave it."""
        sql = f"""SELECT labelled.id, label FROM labelled JOIN labellings ON labellings.id = labelling
                  WHERE labelled.id {LISTED} ORDER BY labelling DESC"""
        return dict(self._database.read(sql, [listed(ids)]))


class Rejections(Tables):
    def add(self, ids: Iterable[str], labels: Sequence[str], labelling: int | None = None) -> None:
        rows = ((id_, label, labelling) for id_ in ids for label in labels)
        self._database.write("INSERT INTO rejections VALUES (?, ?, ?)", rows)

    def remove(self, ids: Iterable[str]) -> None:
        """But for those that a labelling made."""
        self._database.write(
            f"DELETE FROM rejections WHERE labelling IS NULL AND id {LISTED}", [[listed(ids)]]
        )

    def all(self) -> dict[str, set[str]]:
        """The categories that each record is not of."""
        rows = self._database.read("SELECT id, label FROM rejections")
        return dict(map_reduce(rows, itemgetter(0), itemgetter(1), set))
