"""Bring the index up to date: new folders are written beside the live ones, and named in a new manifest."""

import math
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from more_itertools import chunked

from searchapp.embeddings.cache import EmbeddingCache
from searchapp.embeddings.embedder import or_words_alone
from searchapp.processes import in_parallel
from searchapp.records import Progress
from searchapp.retrieval.analysis import AnalysedBatch, Numbered, analyse, in_batches
from searchapp.retrieval.base import FEEDBACK_METRIC
from searchapp.retrieval.columns import Column, columns_of
from searchapp.retrieval.local.columns import write_columns
from searchapp.retrieval.local.embeddings import READ_DOCUMENTS, EmbeddingWriter, SegmentEmbeddings
from searchapp.retrieval.local.features import write_vectors
from searchapp.retrieval.local.manifest import Manifest
from searchapp.retrieval.local.matrix import Matrix, Segment, joined, owners, shown_columns, write_segment
from searchapp.retrieval.local.topics import has_new_subject, with_topics
from searchapp.retrieval.local.whoosh_index import write_shard
from searchapp.retrieval.lsa import MAX_DRIFT, SAMPLE_ROWS, LatentSpace
from searchapp.scoring.arrays import Ints
from searchapp.store import Store
from searchapp.store.array_files import checksum_files
from searchapp.store.moving import move
from searchapp.text.analyzer import Analyzer
from searchapp.text.terms import TermCounts
from searchapp.topics.finding import find_topics
from searchapp.topics.sample import PassageTerms

SEGMENT_POSTINGS = 60_000_000  # bounds the memory that indexing takes, at about 2 GB
MERGE_FACTOR = 8
LARGEST_MERGE = 50_000
# A passage that the space cannot place says more about drift than one more like those it was fitted on.
UNEXPLAINED_WEIGHT = 10
LEARNED_DOCUMENTS = 3000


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


def _characters(numbered: Numbered) -> int:
    return len(numbered[1].title) + len(numbered[1].text) + 20


def _analyse_into(
    shard: Path, analyzer: Analyzer, documents: Sequence[Numbered]
) -> tuple[Path, AnalysedBatch, dict[str, Column]]:
    """Count the terms of each passage, and write the Whoosh shard from the same tokens."""
    batch, words = analyse(analyzer, documents)
    write_shard(shard, words)
    return shard, batch, columns_of(documents)


class LocalWriter:
    def __init__(self, folder: Path, store: Store, cache: EmbeddingCache, progress: Progress) -> None:
        self._folder, self._store, self._cache, self._progress = folder, store, cache, progress

    def apply(self, old: Manifest, segments: Sequence[Segment]) -> Manifest:
        """`segments` are those of `old`, already open."""
        revision = self._store.revisions.current()
        table, stale = old.facet_table, []
        for changes in self._store.revisions.changed_since(old.revision):
            table = table.updated([change[:5] for change in changes])
            stale.append(np.array([change.number for change in changes if change.needs_indexing], np.int32))
        deleted = self._store.revisions.deleted_since(old.revision) if old.revision >= 0 else []
        table = table.updated([], deleted)
        pending = np.zeros(len(table.shown), bool)
        pending[joined(stale, np.int32)] = True
        pending &= table.shown
        changed = np.count_nonzero(pending) + len(deleted)

        owner = owners(segments, table.shown & ~pending)
        sizes = np.bincount(owner + 1, minlength=len(segments) + 1)[1:].tolist()
        last = len(segments) - absorbed(sizes, int(np.count_nonzero(pending)))
        # Dead rows still count in document frequencies, so a segment that is mostly dead is written again.
        kept = [n for n in range(last) if 2 * sizes[n] > len(segments[n].numbers)]
        segments = [segments[n] for n in kept]
        segments += self._write_segments(old, np.flatnonzero(table.shown & ~np.isin(owner, kept)), segments)

        new = replace(old, revision=revision, facet_table=table, drift=old.drift + changed)
        if changed or not table.shows_as(old.facet_table):
            new = replace(new, columns=shown_columns(segments, table.shown).survey())
        if changed and len(segments) > len(kept) > 0 and has_new_subject(segments[-1], segments[:-1]):
            new = replace(new, drift=math.inf)
        new = self._with_vectors(replace(new, segments=[segment.name for segment in segments]), segments)
        done = old.segments if new.space == old.space else ()  # the topics may change with the space
        new = replace(new, facet_table=with_topics(table, self._store, segments, done))
        new = replace(new, embeddings=self._embeddings(old, new, segments))
        sums = {name: old.checksums.get(name) or checksum_files(self._folder / name) for name in new.folders}
        return replace(new, checksums=sums)

    def _embeddings(self, old: Manifest, new: Manifest, segments: list[Segment]) -> SegmentEmbeddings:
        with or_words_alone():  # `embed` and `status` name the cause
            if segments and (model := self._cache.model()):
                writer = EmbeddingWriter(self._store, self._cache, self._new_folder)
                matrix = Matrix(segments, new.facet_table.shown)
                return writer.updated(old.embeddings, model, matrix, recentre=new.space != old.space)
        return SegmentEmbeddings()

    def _new_folder(self, kind: str) -> Path:
        folder = self._folder / f"{kind}-{secrets.token_hex(6)}"
        folder.mkdir()
        return folder

    def _documents(self, numbers: Ints) -> Iterator[Numbered]:
        for chunk in chunked(map(int, numbers), READ_DOCUMENTS):
            entries = self._store.documents.entries(chunk)
            yield from ((number, entries[number].indexed) for number in sorted(entries))

    def _write_segments(self, manifest: Manifest, numbers: Ints, others: list[Segment]) -> list[Segment]:
        if not len(numbers):
            return []
        shards = self._new_folder("shards")
        segments: list[Segment] = []
        batches: dict[Path, AnalysedBatch] = {}
        columns: list[dict[str, Column]] = []

        def flush() -> None:
            folder = self._new_folder("segment")
            for place, shard in enumerate(batches):
                move(shard, folder / f"whoosh-{place}")
            lengths = joined([segment.lengths for segment in others + segments], np.float32)
            write_segment(folder, [*batches.values()], lengths)
            write_columns(folder, columns)
            segments.append(Segment(folder))
            batches.clear()
            columns.clear()

        self._progress("Indexing", done := 0, len(numbers))
        shares = enumerate(in_batches(self._documents(numbers), _characters))
        jobs = ((shards / f"whoosh-{n}", manifest.analyzer, documents) for n, documents in shares)
        for shard, batch, own_columns in in_parallel(_analyse_into, jobs):
            batches[shard] = batch
            columns.append(own_columns)
            self._progress("Indexing", done := done + len(batch.numbers), len(numbers))
            if sum(batch.terms.counts.nnz for batch in batches.values()) >= SEGMENT_POSTINGS:
                flush()
        if batches:
            flush()
        return segments

    def _with_vectors(self, manifest: Manifest, segments: list[Segment]) -> Manifest:
        if not segments:
            return replace(manifest, space=None, vectors={}, fitted=0, drift=0)
        metric = self._store.settings.get(FEEDBACK_METRIC)
        is_current = bool(manifest.space) and manifest.metric == metric
        if manifest.space and is_current and manifest.drift <= MAX_DRIFT * manifest.fitted:
            space = LatentSpace.load(self._folder / manifest.space)
            vectors, unexplained = self._project(space, segments, manifest.vectors)
            drift = manifest.drift + UNEXPLAINED_WEIGHT * unexplained
            if drift <= MAX_DRIFT * manifest.fitted:
                return replace(manifest, vectors=vectors, drift=drift)
        self._progress("Learning topics", 0, 0)
        matrix = Matrix(segments, manifest.facet_table.shown)
        rows = np.flatnonzero(matrix.numbers)
        sample = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE_ROWS])
        passages = PassageTerms(matrix.numbers[sample], TermCounts(matrix.keys, matrix.counts(sample)))
        space = LatentSpace.learn(passages.terms)
        find_topics(self._store, manifest.analyzer, passages, space.project, has_drifted=is_current)
        if metric:
            space = under_learned_metric(space, matrix, self._store)
        space.save(folder := self._new_folder("space"))
        vectors, _ = self._project(space, segments, {})
        fitted = int(np.count_nonzero(manifest.facet_table.shown))
        return replace(manifest, space=folder.name, vectors=vectors, fitted=fitted, drift=0, metric=metric)

    def _project(
        self, space: LatentSpace, segments: list[Segment], done: dict[str, str]
    ) -> tuple[dict[str, str], float]:
        """Each segment's folder of vectors, and how many of the new documents the space fails to place."""
        folders, unexplained = {}, 0.0
        for segment in segments:
            folders[segment.name] = done.get(segment.name) or self._new_folder("vectors").name
            if segment.name not in done:
                unexplained += write_vectors(self._folder / folders[segment.name], space, segment)
        return folders, unexplained


def under_learned_metric(space: LatentSpace, matrix: Matrix, store: Store) -> LatentSpace:
    """The space as it is, if the labels no longer give two categories of two documents."""
    from searchapp.classifiers.lmnn import LMNN
    from searchapp.classifiers.pipeline import METRIC_STEPS

    labels = store.documents.labels()
    ids = np.random.default_rng(0).permutation(list(labels))[:LEARNED_DOCUMENTS].tolist()
    numbers = {id_: n for id_, n in store.documents.numbers(ids).items() if n < len(matrix.row_counts)}
    rows, counts = matrix.rows_of(np.array(list(numbers.values()), np.intp))
    firsts = rows[(np.cumsum(counts) - counts)[counts > 0]]
    classes = np.array([labels[id_] for id_ in numbers])[counts > 0]
    if (np.unique(classes, return_counts=True)[1] > 1).sum() < 2:
        return space
    points = space.project(TermCounts(matrix.keys, matrix.counts(firsts)))
    mapping = LMNN(max_iter=METRIC_STEPS).fit(points, classes).components_.T
    # Lengths stay as they were on average, since the space tells unfamiliar text by its shortness.
    stretch = np.linalg.norm(points @ mapping, axis=1).mean() or 1
    return replace(space, axes=np.ascontiguousarray(space.axes @ mapping / stretch, np.float32))
