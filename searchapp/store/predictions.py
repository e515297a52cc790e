"""The classifier's categories. A given label always takes precedence over them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

from searchapp.records import Prediction

BATCH = 2000


class Predictions(ABC):
    @abstractmethod
    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        """Ids, in batches. With `new_only`, only of those that the classifier has not seen."""

    @abstractmethod
    def count_unlabelled(self) -> int: ...

    @abstractmethod
    def least_certain(self, limit: int) -> list[str]: ...

    @abstractmethod
    def put(self, predictions: Mapping[str, Prediction]) -> None: ...

    @abstractmethod
    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> AbstractContextManager[None]:
        """For a block that records a new model. No prediction of the old one outlives it."""
