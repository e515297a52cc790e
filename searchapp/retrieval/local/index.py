"""Keep a current snapshot of the derived data, across threads, processes and crashes."""

import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from searchapp.embeddings.embedder import Embedder
from searchapp.errors import StorageError, using
from searchapp.records import Progress, no_progress
from searchapp.retrieval.base import BEHIND, Index
from searchapp.retrieval.local.manifest import FOLDER_NAME, Manifest
from searchapp.retrieval.local.matrix import Segment
from searchapp.retrieval.local.snapshot import LocalSnapshot
from searchapp.retrieval.local.whoosh_index import UnreadableIndexError
from searchapp.retrieval.local.writer import LocalWriter
from searchapp.store import Store
from searchapp.store.array_files import MALFORMED, sweep


class LocalIndex(Index):
    embedder: Embedder
    can_learn_metric = True

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(store)
        self._folder, self._path = folder, folder / "manifest.npz"
        self.embedder = Embedder(store.database.path.with_name("embeddings.sqlite3"))
        self._loading = threading.Lock()
        self._stamp: tuple[int, ...] | None = None
        self._snapshot: LocalSnapshot | None = None

    def snapshot(self) -> LocalSnapshot:
        snapshot = self._load()
        if snapshot is None:
            return self.update()
        if snapshot.manifest.revision != self._store.revisions.current():
            # If it is busy the writer will catch up, and if the disk is full searching must still work.
            try:
                with self.writing(wait=0):
                    return self.update()
            except StorageError as error:
                snapshot.warnings = [BEHIND, error.message]
        return snapshot

    def update(
        self,
        progress: Progress = no_progress,
        *,
        from_scratch: bool = False,
        embeddings_changed: bool = False,
    ) -> LocalSnapshot:
        """With `embeddings_changed`, pretrained vectors have changed, even if no document has."""
        with self.writing():
            self._folder.mkdir(parents=True, exist_ok=True)
            if not (origin := self._store.settings.get("origin")):
                self._store.settings.set("origin", origin := secrets.token_hex(8))
            snapshot, manifest = self._load(), Manifest(self.analyzer(), origin)
            segments: Sequence[Segment] = ()
            if snapshot and not from_scratch and snapshot.analyzer == manifest.analyzer:
                if snapshot.manifest.revision == self._store.revisions.current() and not embeddings_changed:
                    return snapshot
                manifest, segments = snapshot.manifest, snapshot.matrix.segments
            writer = LocalWriter(self._folder, self._store, self.embedder.cache, progress)
            try:
                writer.apply(manifest, segments).save(self._path)
            finally:
                snapshot = self._load()
                sweep(self._folder, FOLDER_NAME, keep=snapshot.manifest.checksums if snapshot else ())
            if snapshot is None:
                raise UnreadableIndexError(self._folder)
            return snapshot

    def close(self) -> None:
        with self._loading:
            self._snapshot = self._stamp = None

    def _rebuilt(self, damaged: Manifest) -> LocalSnapshot:
        """One with none of its segments. Another reader may have made it already."""
        with self.writing():
            snapshot = self._load()
            if snapshot and set(snapshot.manifest.segments).isdisjoint(damaged.segments):
                return snapshot
            return self.update(from_scratch=True)

    def _load(self) -> LocalSnapshot | None:
        with self._loading, using(self._folder):
            # Again if the manifest was replaced meanwhile, as its folders may have been swept.
            while (stamp := self._read_stamp()) != self._stamp:
                manifest, previous, self._snapshot = Manifest.load(self._path), self._snapshot, None
                if manifest and self._is_ours(manifest):
                    with suppress(FileNotFoundError, UnreadableIndexError, *MALFORMED):
                        self._snapshot = LocalSnapshot(
                            self._folder, manifest, self._store, self.embedder, previous, self._rebuilt
                        )
                self._stamp = stamp
            if self._snapshot and self._snapshot.manifest.origin != self._store.settings.get("origin"):
                self._snapshot = None  # a backup was restored
            return self._snapshot

    def _is_ours(self, manifest: Manifest) -> bool:
        """Not so after the SQLite file alone was swapped for another, or for an older copy."""
        origin, revision = self._store.settings.get("origin"), self._store.revisions.current()
        return manifest.origin == origin and manifest.revision <= revision

    def _read_stamp(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size
