"""Keep a current snapshot of the cluster's search index."""

import threading
from contextlib import suppress
from pathlib import Path

from searchapp.errors import StorageError
from searchapp.opensearch.ledger import Generation
from searchapp.opensearch.model import Models
from searchapp.opensearch.snapshot import ClusterSnapshot
from searchapp.opensearch.store import ClusterStore
from searchapp.opensearch.updating import Update, analysis_of
from searchapp.records import Progress, no_progress
from searchapp.retrieval.index import Index


class ClusterIndex(Index):
    _store: ClusterStore

    def __init__(self, folder: Path, store: ClusterStore) -> None:
        super().__init__(store)
        self._models = Models(store.cluster, store.ledger.index, folder)
        self._loading = threading.Lock()
        self._snapshot: ClusterSnapshot | None = None

    def prepare(self) -> None:
        """What an interrupted import left is indexed later, with the rest of it."""
        if self._store.ledger.state().live is None:
            self.update()

    def snapshot(self) -> ClusterSnapshot:
        state = self._store.ledger.state()
        if state.live is None:
            return self.update()
        if state.live.revision != state.revision or state.live.analysis != analysis_of(self.analyzer()):
            # If it is busy the writer will catch up, and if the cluster takes no writes searching must go on.
            with suppress(StorageError), self.writing(wait=0):
                return self.update()
        return self._load(state.live)

    def update(self, progress: Progress = no_progress, *, from_scratch: bool = False) -> ClusterSnapshot:
        with self.writing():
            update = Update(self._store, self._models, self.analyzer(), progress)
            return self._load(update.apply(from_scratch=from_scratch))

    def _load(self, live: Generation) -> ClusterSnapshot:
        with self._loading:
            last = self._snapshot
            if last and last.generation == live and not last.columns.is_full:
                return last
            model = last.model if last and last.generation.name == live.name else self._models.get(live.name)
            self._snapshot = ClusterSnapshot(self._store, live, model)
            return self._snapshot
