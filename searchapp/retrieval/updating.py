"""Bring the index up to date: new folders are written beside the live ones, and named in a new manifest."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from searchapp.embeddings.cache import VectorCache
from searchapp.errors import StorageError
from searchapp.records import Progress
from searchapp.retrieval.batches import Batch, Numbered, analyse_all
from searchapp.retrieval.dense import leading_axes
from searchapp.retrieval.manifest import Manifest
from searchapp.retrieval.matrix import Matrix, joined, owners
from searchapp.retrieval.meanings import Layout, Meanings
from searchapp.retrieval.metric import FEEDBACK_METRIC, under_learned_metric
from searchapp.retrieval.segment import Segment, write_segment
from searchapp.retrieval.space import SAMPLE_ROWS, Space
from searchapp.scoring.arrays import Ints
from searchapp.store import Store
from searchapp.store.array_files import save_arrays, seal
from searchapp.text.terms import TermCounts

SEGMENT_POSTINGS = 60_000_000  # bounds the memory that indexing takes, at about 2 GB
MERGE_FACTOR = 8
LARGEST_MERGE = 50_000
MAX_DRIFT = 0.25
# A passage that the space cannot place says more about drift than one more like those it was fitted on.
STRANGER_WEIGHT = 10
_READ_DOCUMENTS = 500


def absorbed(sizes: Sequence[int], incoming: int) -> int:
    """How many of the latest segments to index again with `incoming` documents, so that few remain."""
    count = 0
    while True:
        peers = 0
        while count + peers < len(sizes) and sizes[-1 - count - peers] <= min(2 * incoming, LARGEST_MERGE):
            peers += 1
        extra = sum(sizes[len(sizes) - count - peers : len(sizes) - count])
        if not peers or (peers + 1 < MERGE_FACTOR and extra > incoming / 4):
            return count
        count, incoming = count + peers, incoming + extra


class Update:
    def __init__(self, folder: Path, store: Store, cache: VectorCache, progress: Progress) -> None:
        self._folder, self._store, self._cache, self._progress = folder, store, cache, progress

    def apply(self, old: Manifest) -> Manifest:
        revision = self._store.revisions.current()
        catalogue, stale = old.catalogue, []
        for changes in self._store.revisions.changed_since(old.revision):
            catalogue = catalogue.updated([change[:5] for change in changes])
            stale.append(np.array([change.number for change in changes if change.needs_indexing], np.int32))
        deleted = self._store.revisions.deleted_since(old.revision) if old.revision >= 0 else []
        catalogue = catalogue.updated([], deleted)
        pending = np.zeros(len(catalogue.shown), bool)
        pending[joined(stale, np.int32)] = True
        pending &= catalogue.shown
        changed = np.count_nonzero(pending) + len(deleted)

        segments = [Segment(self._folder / name) for name in old.segments]
        owner = owners(segments, catalogue.shown & ~pending)
        sizes = np.bincount(owner + 1, minlength=len(segments) + 1)[1:].tolist()
        last = len(segments) - absorbed(sizes, int(np.count_nonzero(pending)))
        # Dead rows still count in document frequencies, so a segment that is mostly dead is written again.
        kept = [n for n in range(last) if 2 * sizes[n] > len(segments[n].numbers)]
        segments = [segments[n] for n in kept]
        segments += self._write_segments(
            old, np.flatnonzero(catalogue.shown & ~np.isin(owner, kept)), segments
        )

        new = replace(old, revision=revision, catalogue=catalogue, drift=old.drift + changed)
        new = self._with_vectors(replace(new, segments=[segment.name for segment in segments]), segments)
        new = replace(new, meanings=self._meanings(old, new, segments))
        seals = {name: old.seals.get(name) or seal(self._folder / name) for name in new.folders}
        return replace(new, seals=seals)

    def _meanings(self, old: Manifest, new: Manifest, segments: list[Segment]) -> Meanings:
        try:
            if not segments or not (model := self._cache.model()):
                return Meanings()
            matrix, layout = (
                Matrix(segments, new.catalogue.shown),
                Layout(self._store, self._cache, self._new_folder),
            )
            return layout.updated(old.meanings, model, matrix, recentre=new.space != old.space)
        except StorageError:  # words must still be indexed; `embed` and `status` name the cause
            return Meanings()

    def _new_folder(self, kind: str) -> Path:
        folder = self._folder / f"{kind}-{secrets.token_hex(6)}"
        folder.mkdir()
        return folder

    def _documents(self, numbers: Ints) -> Iterator[Numbered]:
        for start in range(0, len(numbers), _READ_DOCUMENTS):
            entries = self._store.documents.entries(numbers[start : start + _READ_DOCUMENTS].tolist())
            yield from ((number, entries[number].indexed) for number in sorted(entries))

    def _write_segments(self, manifest: Manifest, numbers: Ints, others: list[Segment]) -> list[Segment]:
        if not len(numbers):
            return []
        shards = self._new_folder("shards")
        segments: list[Segment] = []
        batches: list[Batch] = []

        def flush() -> None:
            folder = self._new_folder("segment")
            for place, batch in enumerate(batches):
                (shards / batch.shard).rename(folder / f"whoosh-{place}")
            write_segment(folder, batches, joined([s.lengths for s in others + segments], np.float32))
            segments.append(Segment(folder))
            batches.clear()

        self._progress("Indexing", done := 0, len(numbers))
        for batch in analyse_all(manifest.analyzer, self._documents(numbers), shards):
            batches.append(batch)
            self._progress("Indexing", done := done + len(batch.numbers), len(numbers))
            if sum(batch.terms.counts.nnz for batch in batches) >= SEGMENT_POSTINGS:
                flush()
        if batches:
            flush()
        return segments

    def _with_vectors(self, manifest: Manifest, segments: list[Segment]) -> Manifest:
        if not segments:
            return replace(manifest, space=None, vectors={}, fitted=0, drift=0)
        metric = self._store.settings.get(FEEDBACK_METRIC)
        if manifest.space and manifest.metric == metric and manifest.drift <= MAX_DRIFT * manifest.fitted:
            vectors, strangers = self._project(
                Space.load(self._folder / manifest.space), segments, manifest.vectors
            )
            drift = manifest.drift + STRANGER_WEIGHT * strangers
            if drift <= MAX_DRIFT * manifest.fitted:
                return replace(manifest, vectors=vectors, drift=drift)
        self._progress("Learning topics", 0, 0)
        matrix = Matrix(segments, manifest.catalogue.shown)
        rows = np.flatnonzero(matrix.numbers)
        sample = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE_ROWS])
        space = Space.learn(TermCounts(matrix.keys, matrix.counts(sample)))
        if metric:
            space = under_learned_metric(space, matrix, self._store)
        space.save(folder := self._new_folder("space"))
        vectors, _ = self._project(space, segments, {})
        fitted = int(np.count_nonzero(manifest.catalogue.shown))
        return replace(manifest, space=folder.name, vectors=vectors, fitted=fitted, drift=0, metric=metric)

    def _project(
        self, space: Space, segments: list[Segment], done: dict[str, str]
    ) -> tuple[dict[str, str], float]:
        folders, strangers = {}, 0.0
        for segment in segments:
            folders[segment.name] = done.get(segment.name) or self._new_folder("vectors").name
            if segment.name not in done:
                vectors, missed = space.project_segment(segment)
                save_arrays(
                    self._folder / folders[segment.name],
                    {"vectors": vectors, "leading": leading_axes(vectors)},
                )
                strangers += missed * len(segment.numbers) / segment.size
        return folders, strangers
