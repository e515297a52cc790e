"""Keep a current snapshot of the search index on OpenSearch."""

import threading
from contextlib import suppress
from pathlib import Path

from searchapp.errors import StorageError
from searchapp.opensearch.client import bounded
from searchapp.opensearch.index.snapshot import OpenSearchSnapshot
from searchapp.opensearch.index.statistics import StatisticsCache
from searchapp.opensearch.index.writer import OpenSearchWriter, analysis_of
from searchapp.opensearch.ledger import Generation
from searchapp.opensearch.store.store import OpenSearchStore
from searchapp.records import Progress, no_progress
from searchapp.retrieval.base import Index

# Records that a search will stop to index. More are left to the import, which may take hours.
CATCH_UP = 5000


class OpenSearchIndex(Index):
    _store: OpenSearchStore

    def __init__(self, folder: Path, store: OpenSearchStore) -> None:
        super().__init__(store)
        self._cache = StatisticsCache(store.client, store.ledger.index, folder)
        self._loading = threading.Lock()
        self._snapshot: OpenSearchSnapshot | None = None

    def prepare(self) -> None:
        """What an interrupted import left is indexed later, with the rest of it."""
        state = self._store.ledger.state()
        if state.unfinished:
            self._store.ledger.reopen()
        if state.live is None:
            self.update()

    def snapshot(self) -> OpenSearchSnapshot:
        state = self._store.ledger.state()
        if state.live is None:
            return self.update()
        is_behind = state.live.revision != state.revision
        if state.live.analysis != analysis_of(self.analyzer()) or (is_behind and self._is_near(state.live)):
            # If it is busy the writer will catch up, and if OpenSearch takes no writes searching must go on.
            with suppress(StorageError), self.writing(wait=0):
                return self.update()
        return self._load(state.live, is_behind=is_behind)

    def _is_near(self, live: Generation) -> bool:
        return self._store.records.count(bounded("revision", gt=live.revision)) <= CATCH_UP

    def update(self, progress: Progress = no_progress, *, from_scratch: bool = False) -> OpenSearchSnapshot:
        with self.writing():
            writer = OpenSearchWriter(self._store, self._cache, self.analyzer(), progress)
            return self._load(writer.apply(from_scratch=from_scratch))

    def _load(self, live: Generation, *, is_behind: bool = False) -> OpenSearchSnapshot:
        with self._loading:
            snapshot = self._snapshot
            if not snapshot or snapshot.generation != live or snapshot.features.columns.is_full:
                kept = snapshot.statistics if snapshot and snapshot.generation.name == live.name else None
                snapshot = OpenSearchSnapshot(self._store, live, kept or self._cache.get(live.name))
            self._snapshot, snapshot.is_behind = snapshot, is_behind
            return snapshot
