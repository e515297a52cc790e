"""What a session asks for, apart from its marks: queries, filters, words and wishes for its clusters."""

from collections.abc import Sequence
from dataclasses import replace

from searchapp.checks import checked_text, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Cluster, Filters, Mark
from searchapp.retrieval.base import Index, Scope
from searchapp.retrieval.facets import all_values, by_level, holding, session_filters
from searchapp.session import events
from searchapp.session.clusters import SessionCluster, SessionClusters
from searchapp.session.events import Author, Steered
from searchapp.session.journal import Journal
from searchapp.session.log import State
from searchapp.store import Store
from searchapp.text.query import EVERYTHING, Node, hard_constraints

MAX_QUERIES = 50
MAX_HIGHLIGHTED = 200


class Steering:
    """The part of a `Session` that steers its rounds."""

    journal: Journal
    author: Author
    _store: Store
    _index: Index

    @property
    def query(self) -> str:
        """The first query, or nothing if the session began from examples."""
        return next(iter(self.queries), "")

    @property
    def queries(self) -> list[str]:
        return list(self.journal.state().queries)

    @property
    def narrowing(self) -> dict[str, bool]:
        """The queries that have exclusions or field conditions, and whether those hold in every round."""
        state = self.journal.state()
        able = (query for query in state.queries if hard_constraints(self._tree(query)) != EVERYTHING)
        return {query: query in state.narrowing for query in able}

    @property
    def filters(self) -> Filters:
        return dict(self.journal.state().filters)

    @property
    def struck_words(self) -> list[str]:
        return list(self.journal.state().struck)

    @property
    def highlight_words(self) -> dict[str, list[str]]:
        """Those to "include", and those to "exclude"."""
        state = self.journal.state()
        return {"include": list(state.include_words), "exclude": list(state.exclude_words)}

    @property
    def clusters(self) -> list[Cluster]:
        return self.journal.clusters().described

    def _tree(self, query: str) -> Node:
        return self._index.snapshot().parse(query).tree

    def add_query(self, query: str) -> None:
        """Its matches get half of the next page. Marks are kept, and nothing leaves the session."""
        self._index.snapshot().count(Scope(self._tree(query)))  # refuses now what could not be answered later
        if not (query := query.strip()):
            raise SearchAppError("The query has no words to search for.")
        with self.journal.changing(self.author) as change:
            if query in change.state.queries:
                return
            if len(change.state.queries) >= MAX_QUERIES:
                raise SearchAppError("A session can hold %(limit)d queries at most.", limit=MAX_QUERIES)
            change.events.append(events.QueryAdded(query, narrows=False))

    def count_unread(self, query: str) -> int:
        """How many of its matches a round could still show."""
        return self._index.snapshot().count(
            Scope(self._tree(query), within=self.journal.clusters().remaining)
        )

    def narrow_by(self, query: str, narrows: bool = True) -> None:
        """Make the exclusions and field conditions of one of its queries hold in every round, or not."""
        self._index.snapshot().count(Scope(hard_constraints(self._tree(query))))
        with self.journal.changing(self.author) as change:
            _require_query(change.state, query)
            if narrows != (query in change.state.narrowing):
                change.events.append(events.QueryAdded(query, bool(narrows)))

    def remove_query(self, query: str) -> None:
        with self.journal.changing(self.author) as change:
            _require_query(change.state, query)
            change.events.append(events.QueryRemoved(query))

    def set_filters(self, filters: Filters) -> None:
        """They hold in every later round, and say nothing about relevance."""
        self.journal.append(self.author, events.Filtered(session_filters(self._store, self._index, filters)))

    def facet_values(self, name: str, containing: str = "", *, limit: int = 50) -> dict[str, int]:
        """Search among a facet's values, counted among the unmarked documents that are left."""
        counted, clusters = all_values(self._index, name), self.journal.clusters()
        facets, _ = by_level(clusters.snapshot.facets(clusters.remaining, counted))
        return holding(facets.get(name, {}), containing, limit)

    def set_highlight_words(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        """The user's own words to look out for. They do not change the ranking."""
        words = checked_texts(include, "include"), checked_texts(exclude, "exclude")
        if max(map(len, words)) > MAX_HIGHLIGHTED:
            raise SearchAppError(
                "Up to %(limit)d words of each kind can be highlighted.", limit=MAX_HIGHLIGHTED
            )
        self.journal.append(self.author, events.Highlighted(*words))

    def strike_word(self, word: str, struck: bool = True) -> None:
        """Stop counting a word for or against any document, or count it again."""
        if word := checked_text(word, "word").strip():
            self.journal.append(self.author, events.WordStruck(word, bool(struck)))

    def steer_cluster(
        self,
        cluster_id: str,
        *,
        label: str | None = None,
        muted: bool | None = None,
        boosted: bool | None = None,
        focused: bool | None = None,
    ) -> None:
        """Several changes as one action. Muting ends a boost and a focus, and either of those ends it."""
        cluster, changes = self._cluster(cluster_id), list[events.Event]()
        steered = _together([cluster])
        if focused and (muted or steered.muted):
            muted = False
        if label is not None:
            steered = replace(steered, label=checked_text(label, "label").strip() or None)
        if (muted, boosted) != (None, None):
            steered = replace(steered, muted=bool(muted and not boosted), boosted=bool(boosted))
        if (label, muted, boosted) != (None, None, None):
            changes.append(steered)
        if focused is not None:
            changes.append(events.Focused(cluster.members if focused else []))
        self.journal.append(self.author, *changes)

    def rename_cluster(self, cluster_id: str, label: str) -> None:
        """An empty label brings back the automatic one."""
        self.steer_cluster(cluster_id, label=checked_text(label, "label"))

    def mute_cluster(self, cluster_id: str, muted: bool = True) -> None:
        """Its marks stand, but documents like them go to the back."""
        self.steer_cluster(cluster_id, muted=bool(muted))

    def boost_cluster(self, cluster_id: str, boosted: bool = True) -> None:
        self.steer_cluster(cluster_id, boosted=bool(boosted))

    def merge_clusters(self, cluster_ids: Sequence[str]) -> None:
        """The result keeps the first name that any was given, and any boost, unless the first is muted."""
        if len(set(ids := checked_texts(cluster_ids, "clusters"))) < 2:
            raise SearchAppError("Choose two or more clusters to merge.")
        self.journal.append(self.author, _together(list(map(self._cluster, ids))))

    def focus_cluster(self, cluster_id: str | None) -> None:
        """Draw every result from this cluster alone, or with None from all again."""
        if cluster_id is None:
            self.journal.append(self.author, events.Focused([]))
        else:
            self.steer_cluster(cluster_id, focused=True)

    def cluster(self, cluster_id: str) -> Cluster:
        clusters = self.journal.clusters()
        return clusters.by_member()[self._cluster(cluster_id, clusters).id]

    def cluster_left_by(self, document_id: str) -> Cluster | None:
        """The cluster that a document is in, or was in until its mark was changed, if any of it remains."""
        now, (_, grouping) = self.journal.clusters().by_member(), self.journal.grouped([document_id])
        if (work := grouping.work(document_id)) in now:
            return now[work]
        before = self.journal.supposing_mark(work, Mark.RELEVANT).clusters().all
        members = (member for cluster in before if work in cluster.members for member in cluster.members)
        return next((now[member] for member in members if member in now), None)

    def _cluster(self, cluster_id: str, among: SessionClusters | None = None) -> SessionCluster:
        """By any copy of any member, so that an id still works after a merge or a regrouping."""
        member = self.journal.grouped()[1].work(checked_text(cluster_id, "cluster"))
        for cluster in (among or self.journal.clusters()).all:
            if member in cluster.members:
                return cluster
        raise NotFoundError("This session has no cluster %(id)r.", id=cluster_id)


def _require_query(state: State, query: str) -> None:
    if query not in state.queries:
        raise NotFoundError("This session has no query %(query)r.", query=query)


def _together(clusters: Sequence[SessionCluster]) -> Steered:
    steerings = [cluster.steering for cluster in clusters]
    members = list(dict.fromkeys(member for cluster in clusters for member in cluster.members))
    label, muted = next((s.label for s in steerings if s.label), None), steerings[0].muted
    return Steered(members, label, muted, boosted=not muted and any(s.boosted for s in steerings))
