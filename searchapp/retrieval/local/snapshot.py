"""The local index's snapshot: its segments as one matrix, which it scans whole."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from searchapp.embeddings.embedder import Embedder, or_words_alone
from searchapp.errors import Message
from searchapp.feedback import signals
from searchapp.records import Filters
from searchapp.retrieval.base import (
    BUILT_IN,
    UNCOUNTED,
    Candidates,
    Counted,
    FacetCounts,
    Found,
    Results,
    Scope,
    Snapshot,
)
from searchapp.retrieval.columns import MOST_VALUES
from searchapp.retrieval.local.columns import Columns, Mask
from searchapp.retrieval.local.facets import Faceting
from searchapp.retrieval.local.features import LocalFeatures, PassageVectors
from searchapp.retrieval.local.manifest import Manifest
from searchapp.retrieval.local.matcher import Lookup
from searchapp.retrieval.local.matrix import Matrix, Segment, shown_columns
from searchapp.retrieval.spelling import Speller
from searchapp.scoring.arrays import Floats, Ints, top_k
from searchapp.scoring.cross_language import in_chinese, transfer_scores
from searchapp.scoring.features import Probe
from searchapp.scoring.weights import query_weights
from searchapp.store import Store
from searchapp.text.fields import ColumnFields
from searchapp.text.query import Query, hard_constraints, is_plain_words
from searchapp.text.terms import TermCounts, kinds

_CACHED_MASKS = 32
_PENALTIES = np.array([-np.inf, 0], np.float32)  # for a passage that does not match, and one that does

EXACT_ROWS = 30_000  # in more than these, a rough scan makes a short list for the exact scores
SHORT_LIST = 4  # times a probe's depth

# A passage without the query's words matches if it is this alike, and among the most alike.
MIN_COSINE = 0.35
MAX_MATCHES = 100


class LocalSnapshot(Snapshot):
    """Immutable. Rows are passages, and masks are by document number."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        store: Store,
        embedder: Embedder,
        previous: "LocalSnapshot | None",
        rebuilt: Callable[[Manifest], "LocalSnapshot"],
    ) -> None:
        self.manifest, self.analyzer = manifest, manifest.analyzer
        self.facet_table = table = manifest.facet_table
        opened = {segment.name: segment for segment in previous.matrix.segments} if previous else {}
        segments = [opened.get(name) or Segment(folder / name) for name in manifest.segments]
        kept = previous and previous.matrix.segments == segments and previous.facet_table.shows_as(table)
        self.matrix: Matrix = previous.matrix if previous and kept else Matrix(segments, table.shown)
        columns: Columns = (
            previous.lookup.columns if previous and kept else shown_columns(segments, table.shown)
        )
        self.columns, self._faceting = manifest.columns, Faceting(table, columns)
        self.fields = ColumnFields(self.columns, lambda name: columns.count(name, table.shown, MOST_VALUES))
        self.lookup: Lookup = Lookup(
            self.matrix, table, columns, self.analyzer, lambda: rebuilt(manifest).lookup
        )
        self.speller = Speller(self.lookup.beginning_with, self.lookup.similar, self.matrix.frequency_of)
        # A session asks for the same conditions in every round.
        self._match = lru_cache(_CACHED_MASKS)(self.lookup.match)
        self.features: LocalFeatures
        if previous and kept and previous.manifest.has_vectors_of(manifest):
            self.features = previous.features
        else:
            vectors = PassageVectors(folder, manifest, self.matrix, embedder)
            self.features = LocalFeatures(store, self.lookup, vectors)
        self.last_number, self.is_categorised = len(table.shown) - 1, table.used["category"]
        self.passages = int(np.count_nonzero(self.matrix.numbers))
        self.unembedded = sum(manifest.embeddings.waiting.values())

    def shown(self, numbers: Iterable[int]) -> set[int]:
        return {number for number in numbers if number <= self.last_number and self.facet_table.shown[number]}

    def count(self, scope: Scope) -> int:
        return int(np.count_nonzero(self._mask(scope)))

    def facets(self, scope: Scope, counted: Counted = BUILT_IN) -> FacetCounts:
        return self._faceting.narrow(self._unfiltered(scope), scope.filters, counted)[1]

    def listed(self, scope: Scope, limit: int) -> list[int]:
        return np.flatnonzero(self._mask(scope))[:limit].tolist()

    def draw(self, scope: Scope, size: int, seed: int | None = None) -> list[int]:
        numbers = np.flatnonzero(self._mask(scope))
        return np.random.default_rng(seed).choice(numbers, min(size, len(numbers)), replace=False).tolist()

    def _mask(self, scope: Scope) -> Mask:
        return self._faceting.passing(self._unfiltered(scope), scope.filters)

    def _unfiltered(self, scope: Scope) -> Mask:
        mask = self._match(scope.condition).copy()
        mask[[number for number in scope.without if number < len(mask)]] = False
        mask[: scope.after + 1] = False
        if scope.among is not None:
            among = np.zeros_like(mask)
            among[[number for number in scope.among if number < len(mask)]] = True
            mask &= among
        return mask & self._mask(scope.within) if scope.within else mask

    def search(
        self,
        query: Query,
        filters: Filters,
        count: int,
        *,
        newest_first: bool = False,
        counted: Counted = UNCOUNTED,
    ) -> Results:
        numbers, terms = self.matrix.numbers, self.lookup.query_terms(query)
        matches = by_words = self.lookup.match(query.tree)
        scores = self.matrix.bm25(terms.keys, query_weights(terms))
        hints: list[Message] = []
        if self.features.embedding_dims and query.wanted:
            with or_words_alone(hints):
                by_meaning, scores = self._hybrid_search(query, terms, scores)
                matches = by_words | by_meaning
        matches, facets = self._faceting.narrow(matches, filters, counted)
        if query.verbatim:
            scores += self._match(query.verbatim).take(numbers) * scores.max(initial=0)
        order = scores
        if newest_first:
            order = scores + self.facet_table.years(numbers) * (float(scores.max(initial=0)) + 1)
        rows = self.matrix.best_passages(order + _PENALTIES.take(matches.take(numbers).view(np.uint8)), count)
        listed = zip(*(column[rows].tolist() for column in (numbers, scores, self.matrix.spans)), strict=True)
        found = [Found(n, score, tuple(span), by_meaning=not by_words[n]) for n, score, span in listed]
        return Results(found, int(np.count_nonzero(matches)), facets, hints)

    def _hybrid_search(self, query: Query, terms: TermCounts, bm25: Floats) -> tuple[Mask, Floats]:
        """The documents that embeddings match, and each passage's score as on a session's first page."""
        matrix = self.matrix
        # Only plain words admit more matches. Phrases and operators ask for exactly what they say.
        allowed = self._match(hard_constraints(query.tree)) & is_plain_words(query.tree)
        likeness = self.features.vectors.likeness(query.wanted_text)
        close = allowed[matrix.numbers] & (likeness >= MIN_COSINE)
        closest, matches = top_k(np.where(close, likeness, -np.inf), MAX_MATCHES), np.zeros_like(allowed)
        matches[matrix.numbers[closest]] = True
        likeness = _standardised(likeness)
        scores = signals.query.weight * _standardised(bm25) + signals.query_embedding.weight * likeness
        rows = np.union1d(closest, top_k(likeness, MAX_MATCHES))
        chinese = in_chinese(terms.counts, kinds(terms.keys))[0]
        foreign = in_chinese(matrix.counts(rows), matrix.kinds) != chinese
        scores[rows] = transfer_scores(scores[rows], likeness[rows], foreign.astype(np.float32))
        return matches, scores - scores.min()

    def propose(self, probes: Sequence[Probe], scope: Scope) -> Candidates:
        is_open = self._mask(scope).take(self.matrix.numbers)
        if np.count_nonzero(is_open) > sum(probe.depth for probe in probes):
            rows = np.unique(np.concatenate(self._scan(probes, np.flatnonzero(~is_open))))
        else:
            rows = np.flatnonzero(is_open)
        rows = rows[np.argsort(self.matrix.numbers[rows], kind="stable")]
        return Candidates(self.features.of_passages(rows), self.matrix.spans[rows])

    def _scan(self, probes: Sequence[Probe], closed: Ints) -> list[Ints]:
        """Each probe's best rows, apart from the `closed` ones."""
        matrix, vectors = self.matrix, self.features.vectors
        roughly = matrix.size > EXACT_ROWS
        directions = np.array([probe.direction for probe in probes], np.float32)
        chosen = []
        for probe, scores in zip(probes, vectors.closeness(directions, roughly=roughly), strict=True):
            scores += (by_terms := matrix.weighted_sum(probe.columns, probe.weights))
            scores[closed] = -np.inf
            rows = matrix.best_passages(scores, probe.depth * (SHORT_LIST if roughly else 1))
            if roughly:
                exact = by_terms[rows] + vectors.of_rows(rows) @ probe.direction
                rows = matrix.best_passages(exact, probe.depth, rows)
            chosen.append(rows)
        return chosen


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 1e-6)
