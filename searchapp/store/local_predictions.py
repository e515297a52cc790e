"""The classifier's categories, in the SQLite file."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from searchapp.records import Prediction
from searchapp.store.database import Database
from searchapp.store.predictions import BATCH, Predictions
from searchapp.store.revisions import next_revision

_UNLABELLED = "label IS NULL AND duplicate_of IS NULL"


class LocalPredictions(Predictions):
    def __init__(self, database: Database) -> None:
        self._database = database

    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        sql = f"""SELECT number, id FROM documents WHERE number > ? AND {_UNLABELLED}
                  AND (confidence IS NULL OR NOT ?) ORDER BY number LIMIT {BATCH}"""
        last = 0
        while rows := self._database.read(sql, [last, new_only]):
            yield [id_ for _, id_ in rows]
            last = rows[-1][0]

    def count_unlabelled(self) -> int:
        return int(self._database.read(f"SELECT count(*) FROM documents WHERE {_UNLABELLED}")[0][0])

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

    @contextmanager
    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> Iterator[None]:
        # Made first, so that marks do not wait for the classifier.
        predictions = {id_: prediction for batch in batches for id_, prediction in batch.items()}
        with self._database.transaction() as connection:
            yield
            connection.execute(
                """UPDATE documents SET predicted = NULL, confidence = NULL, revision = ?
                   WHERE confidence IS NOT NULL""",
                [next_revision(connection)],
            )
            self.put(predictions)
