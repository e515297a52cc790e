"""What keeps a snapshot current."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

from searchapp.records import Progress, no_progress
from searchapp.retrieval.snapshot import Snapshot
from searchapp.store import Store
from searchapp.store.lock import WAIT_SECONDS
from searchapp.text.analyzer import Analyzer


class Index(ABC):
    """One writer at a time. Readers never wait for it: they keep the last snapshot until it is done."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def analyzer(self) -> Analyzer:
        settings = self._store.settings
        return Analyzer(settings.get("segmenter", "jieba"), tuple(settings.get("dictionary", ())))

    def writing(self, wait: float = WAIT_SECONDS) -> AbstractContextManager[None]:
        """Hold off other writers, in this process or another."""
        return self._store.writer.holding(wait)

    def prepare(self) -> None:
        """Before a change, so that readers have a snapshot to go on with."""
        self.snapshot()

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """The latest state. What a killed writer left undone, or what is damaged, is made good first."""

    @abstractmethod
    def update(self, progress: Progress = no_progress, *, from_scratch: bool = False) -> Snapshot:
        """Catch up with the store."""
