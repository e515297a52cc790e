"""Keep the search index up to date. Each batch is noted in the ledger, so that indexing can resume."""

import json
import secrets
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from operator import itemgetter
from pathlib import Path

from searchapp.errors import StorageError
from searchapp.opensearch import schema
from searchapp.opensearch.dsl import Json, all_of, bounded
from searchapp.opensearch.index.facets import survey_columns
from searchapp.opensearch.index.postings import postings
from searchapp.opensearch.index.snapshot import OpenSearchSnapshot
from searchapp.opensearch.index.statistics import Statistics, StatisticsCache
from searchapp.opensearch.ledger import Generation, LedgerState
from searchapp.opensearch.store import OpenSearchStore
from searchapp.opensearch.store.documents import SHOWN
from searchapp.processes import in_parallel
from searchapp.records import UNCATEGORISED, Progress, no_progress
from searchapp.retrieval.analysis import analyse, in_batches
from searchapp.retrieval.base import BEHIND, Index
from searchapp.retrieval.lsa import MAX_DRIFT, SAMPLE_ROWS
from searchapp.text.analyzer import PASSAGE_BYTES, Analyzer
from searchapp.text.terms import ANALYSIS_VERSION
from searchapp.topics.finding import find_topics
from searchapp.topics.members import Placer
from searchapp.topics.sample import PassageTerms

# Raise it whenever the search index or the statistics change their layout.
LAYOUT_VERSION = 4
BATCH_DOCUMENTS = 2000
# New statistics mean indexing everything again. A large collection gets them only when it has doubled.
LARGE = 100_000

# Records that a search will stop to index. More are left to the import, which may take hours.
CATCH_UP = 5000


def analysis_of(analyzer: Analyzer) -> str:
    """A digest of all that the index's terms and layout depend on."""
    described = json.dumps([LAYOUT_VERSION, ANALYSIS_VERSION, vars(analyzer)])
    return blake2b(described.encode(), digest_size=8).hexdigest()


def _batched(rows: Iterable[Json]) -> Iterator[Sequence[Json]]:
    return in_batches(rows, itemgetter("size"), BATCH_DOCUMENTS)


def _count(path: Path, analyzer: Analyzer, rows: Sequence[Json]) -> PassageTerms:
    with closing(OpenSearchStore(path)) as store:
        entries = store.documents.entries(row["number"] for row in rows)
    return analyse(analyzer, [(number, entry.indexed) for number, entry in entries.items()])[0].passages


def _send(path: Path, index: str, statistics: Path, rows: Sequence[Json]) -> Sequence[Json]:
    """Each worker reads and sends its own batch, so that a slow server slows it and nothing piles up."""
    with closing(OpenSearchStore(path)) as store:
        entries = store.documents.entries(row["number"] for row in rows if "duplicate_of" not in row)
        gone = [{"_op_type": "delete", "_id": row["number"]} for row in rows if row["number"] not in entries]
        documents = (
            postings(Statistics.load(statistics), Placer(store), list(entries.values())) if entries else ()
        )
        actions = chain(gone, ({"_id": document["number"], "_source": document} for document in documents))
        refused = store.client.bulk(index, actions, refresh=False)
    if causes := [f"{row['id']} ({refused[key]})" for row in rows if (key := str(row["number"])) in refused]:
        raise StorageError(
            "OpenSearch cannot index these documents. Delete or change them: %(documents)s",
            documents="; ".join(causes),
        )
    return rows


class OpenSearchWriter:
    """For the holder of the writer's lock."""

    def __init__(
        self, store: OpenSearchStore, cache: StatisticsCache, analyzer: Analyzer, progress: Progress
    ) -> None:
        self._client, self._ledger, self._records = store.client, store.ledger, store.records
        self._cache, self._analyzer, self._progress = cache, analyzer, progress
        self._store, self._path = store, store.database.path

    def apply(self, *, from_scratch: bool) -> Generation:
        analysis = analysis_of(self._analyzer)
        while True:
            state = self._ledger.state()
            live = state.live if state.live and state.live.analysis == analysis else None
            pending = state.pending if state.pending and state.pending.analysis == analysis else None
            # A rebuild that was interrupted carries on.
            is_new = bool(pending and not state.since)
            if pending and (is_new or not from_scratch) and self._exists(pending):
                self._index(state, pending)
                from_scratch = False
            elif live and not from_scratch and live.revision == state.revision:
                return live
            else:
                self._client.refresh(self._records.index)
                has_drifted = bool(live and self._has_drifted(live))
                is_fit = live and not from_scratch and self._exists(live) and not has_drifted
                self._begin(live if live and is_fit else self._fit(state, analysis, has_drifted))

    def _exists(self, generation: Generation) -> bool:
        """Writing to an index that was deleted would make another, with no mapping."""
        return generation.name in self._client.request("GET", f"{generation.name}/_settings", ignore=[404])

    def _has_drifted(self, live: Generation) -> bool:
        changed = self._records.count(bounded("written", gt=live.fitted_revision))
        return changed > live.fitted * (MAX_DRIFT if live.fitted < LARGE else 1)

    def _sample(self) -> Iterator[Json]:
        room = SAMPLE_ROWS
        for row in self._records.scan(SHOWN, "size", order=[{"lot": "desc"}], limit=SAMPLE_ROWS):
            yield row
            if (room := room - 1 - row["size"] // (PASSAGE_BYTES // 2)) <= 0:
                return

    def _fit(self, state: LedgerState, analysis: str, has_drifted: bool) -> Generation:
        self._progress("Learning topics", 0, 0)
        sample = sorted(self._sample(), key=itemgetter("number"))  # shared titles are told within a batch
        jobs = ((self._path, self._analyzer, rows) for rows in _batched(sample))
        passages = PassageTerms.stack(list(in_parallel(_count, jobs)))
        statistics = Statistics.learn(self._analyzer, passages.terms)
        find_topics(self._store, self._analyzer, passages, statistics.space.project, has_drifted=has_drifted)
        address = self._client.address
        self._sweep(state.live)
        name = f"{address.name}-search-{secrets.token_hex(4)}"
        self._cache.put(name, statistics)
        schema.create(self._client, name, schema.SEARCH, address.shards, refresh="30s")
        return Generation(name, analysis, self._records.count(SHOWN), state.revision)

    def _begin(self, generation: Generation) -> None:
        with self._ledger.changing() as state:
            state.pending = replace(generation, revision=state.revision, last_number=state.last_number)
            state.since, state.done = generation.revision, 0

    def _index(self, state: LedgerState, pending: Generation) -> None:
        self._cache.get(pending.name)  # so that the workers find its copy
        changed = all_of(bounded("revision", gt=state.since), bounded("number", gt=state.done))
        done, total = 0, self._records.count(changed)
        self._progress("Indexing", done, total)
        target = self._path, pending.name, self._cache.path(pending.name)
        batches = _batched(self._records.scan(changed, "id", "size", "duplicate_of"))
        for rows in in_parallel(_send, ((*target, rows) for rows in batches)):
            with self._ledger.changing() as noted:
                noted.done = rows[-1]["number"]
            self._progress("Indexing", done := done + len(rows), total)
        self._client.refresh(pending.name)
        if self._records.count(bounded("written", gt=state.since)):  # a new label changes no column
            pending.columns = [list(pair) for pair in survey_columns(self._client, pending.name).items()]
        self._publish(pending)

    def _publish(self, pending: Generation) -> None:
        client, name = self._client, pending.name
        passages = client.aggregate(name, {"match_all": {}}, {"sum": {"field": "passage_count"}})
        pending.passages = int(passages["value"])
        categorised = all_of({"match_all": {}}, but=[{"term": {"category": UNCATEGORISED}}])
        pending.is_categorised = bool(client.count(name, categorised))
        with self._ledger.changing() as state:
            retired, state.live, state.pending = state.live, pending, None
        # A small one stays until the next is replaced, for requests that are reading it now.
        if retired and retired.name != name and retired.fitted >= LARGE:
            self._sweep(pending)

    def _sweep(self, kept: Generation | None) -> None:
        """Remove the generations that were replaced or abandoned."""
        names = [kept.name] if kept else []
        indexes = self._client.request("GET", f"{self._client.address.name}-search-*/_settings")
        for name in indexes.keys() - names:
            self._client.request("DELETE", name, ignore=[404])
        self._cache.keep_only(names)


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

    def close(self) -> None:
        self._snapshot = None

    def _load(self, live: Generation, *, is_behind: bool = False) -> OpenSearchSnapshot:
        with self._loading:
            snapshot = self._snapshot
            if not snapshot or snapshot.generation != live or snapshot.features.columns.is_full:
                kept = snapshot.statistics if snapshot and snapshot.generation.name == live.name else None
                snapshot = OpenSearchSnapshot(self._store, live, kept or self._cache.get(live.name))
            self._snapshot, snapshot.warnings = snapshot, [BEHIND] if is_behind else []
            return snapshot
