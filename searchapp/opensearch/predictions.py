"""The classifier's categories, on the cluster's records."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from more_itertools import chunked

from searchapp.opensearch.cluster import all_of, having
from searchapp.opensearch.records import SHOWN, Records
from searchapp.records import Prediction
from searchapp.store.base import BATCH, Predictions

_SEEN = having("confidence")
_UNLABELLED = all_of(SHOWN, but=[having("label")])


class ClusterPredictions(Predictions):
    def __init__(self, records: Records) -> None:
        self._records = records

    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        rows = self._records.scan(all_of(_UNLABELLED, but=[_SEEN] if new_only else []), "id")
        return chunked((row["id"] for row in rows), BATCH)

    def count_unlabelled(self) -> int:
        return self._records.count(_UNLABELLED)

    def least_certain(self, limit: int) -> list[str]:
        rows = self._records.scan(
            all_of(_UNLABELLED, _SEEN), "id", order=["confidence", "number"], limit=limit
        )
        return [row["id"] for row in rows]

    def put(self, predictions: Mapping[str, Prediction]) -> None:
        guesses = {
            row["number"]: predictions[row["id"]] for row in self._records.where("id", predictions, "id")
        }
        self._records.revise(
            {
                n: {"predicted": None if p.abstained else p.label, "confidence": p.confidence}
                for n, p in guesses.items()
            }
        )

    @contextmanager
    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> Iterator[None]:
        """Wherever this is stopped, the documents that lack a prediction get one from the recorded model."""
        for rows in chunked(self._records.scan(_SEEN, "number"), BATCH):
            self._records.revise({row["number"]: {"predicted": None, "confidence": None} for row in rows})
        yield
        for batch in batches:
            self.put(batch)
