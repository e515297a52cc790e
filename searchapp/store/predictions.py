"""The classifier's categories. A given label always takes precedence over them."""

from collections.abc import Mapping

from searchapp.records import Prediction
from searchapp.store.database import Database
from searchapp.store.revisions import next_revision

_UNLABELLED = "label IS NULL AND duplicate_of IS NULL"


class Predictions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def missing(self) -> list[str]:
        """The ids of unlabelled documents that the classifier has not seen."""
        sql = f"SELECT id FROM documents WHERE {_UNLABELLED} AND confidence IS NULL ORDER BY number"
        return [id_ for (id_,) in self._database.read(sql)]

    def least_certain(self, limit: int) -> list[str]:
        sql = f"""SELECT id FROM documents WHERE {_UNLABELLED} AND confidence IS NOT NULL
                  ORDER BY confidence LIMIT ?"""
        return [id_ for (id_,) in self._database.read(sql, [limit])]

    def put(self, predictions: Mapping[str, Prediction]) -> None:
        with self._database.transaction() as connection:
            revision = next_revision(connection)
            connection.executemany(
                "UPDATE documents SET predicted = ?, confidence = ?, revision = ? WHERE id = ?",
                [
                    (None if p.abstained else p.label, p.confidence, revision, id_)
                    for id_, p in predictions.items()
                ],
            )

    def clear(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                """UPDATE documents SET predicted = NULL, confidence = NULL, revision = ?
                   WHERE confidence IS NOT NULL""",
                [next_revision(connection)],
            )
