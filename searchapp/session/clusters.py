"""A session's clusters, as a function of its log and the collection, and the words that name them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from searchapp.feedback.clustering import SMALLEST_SHARE, Clustering, Group, Point, collection_prior
from searchapp.feedback.slots import Acceptance
from searchapp.records import Cluster, Mark
from searchapp.retrieval.base import Scope, Snapshot
from searchapp.scoring.arrays import Ints
from searchapp.scoring.features import Features
from searchapp.scoring.naming import distinct_labels
from searchapp.session.events import ServedHit, Steered
from searchapp.session.log import Constraints, Marking, State
from searchapp.session.naming import cluster_keywords
from searchapp.session.replay import Replay, Step
from searchapp.store import Store
from searchapp.text.query import And, Query, hard_constraints

FOLDED_PAIR_SHARE = 0.1  # one or two documents need this share to be shown as a subtopic
GRADES = {Mark.RELEVANT: 1.0, Mark.HIGHLY_RELEVANT: 2.0}


@dataclass(frozen=True, eq=False)
class SessionCluster:
    """A cluster with what the log says of it. `rows` are its members' among the relevant documents."""

    group: Group
    rows: list[int]
    members: list[str]
    steering: Steered
    focused: bool
    acceptance: Acceptance

    @property
    def id(self) -> str:
        return self.members[0]


class SessionClusters:
    """Its `state` is by work. One that the snapshot does not show yet is passed over."""

    def __init__(
        self, state: State, snapshot: Snapshot, store: Store, previous: "SessionClusters | None"
    ) -> None:
        self.state, self.snapshot, self.store = state, snapshot, store
        same = previous if previous and previous.snapshot is snapshot else None
        self._confinements: dict[frozenset[str], frozenset[int]] = same._confinements if same else {}  # noqa: SLF001
        known = same.numbers if same else {}
        self.numbers: dict[str, int] = known | store.works.numbers(state.markings.keys() - known.keys())
        shown = snapshot.shown(self.numbers.values())
        self.marked: dict[int, Marking] = {
            number: marking
            for document, marking in state.markings.items()
            if (number := self.numbers.get(document, 0)) in shown
        }
        self.relevant = [number for number, marking in self.marked.items() if marking.mark in GRADES]
        self.irrelevant = [n for n, marking in self.marked.items() if marking.mark is Mark.IRRELEVANT]
        self.grades = np.array([GRADES[self.marked[number].mark] for number in self.relevant], np.float32)
        self.features: Features = snapshot.features.of_documents(self.relevant)
        self._rows = {self.marked[number].position: row for row, number in enumerate(self.relevant)}
        vectors, grades = self.features.vectors, self.grades.tolist()
        origins = [self.marked[number].origin for number in self.relevant]
        self.points = dict(zip(self._rows, map(Point, vectors, grades, origins), strict=True))
        self.replay: Replay = self._resumable(previous).to(self._list_steps(), self.points)
        self.clustering = self.replay.clustering
        # A group that no new mark has touched is the same object, and keeps its words.
        kept = previous._keywords.copy() if previous and previous.state.struck == state.struck else {}  # noqa: SLF001
        self._keywords: dict[Group, list[str]] = {g: kept[g] for g in self.clustering.groups if g in kept}
        self._described: list[Cluster] = []

    @cached_property
    def struck(self) -> Ints:
        """The columns of the words that are not to count."""
        return self.snapshot.features.columns_of(self.state.struck)

    @cached_property
    def queries(self) -> list[Query]:
        return [self.snapshot.parse(text) for text in self.state.queries]

    def scope(self, constraints: Constraints) -> Scope:
        conditions = dict.fromkeys(
            hard_constraints(self.snapshot.parse(text).tree) for text in constraints.queries
        )
        if (ids := constraints.among) is not None and ids not in self._confinements:
            self._confinements[ids] = frozenset(self.store.works.numbers(ids).values())
        # Not as its own `among`, which callers replace to ask about a few documents.
        within = None if ids is None else Scope(among=self._confinements[ids])
        return Scope(And(tuple(conditions)), dict(constraints.filters), within=within)

    @cached_property
    def unfiltered(self) -> Scope:
        """All that the session could cover: the collection, or the documents that it is confined to."""
        return self.scope(Constraints((), (), self.state.among))

    @cached_property
    def remaining(self) -> Scope:
        """The unmarked documents that pass the session's conditions and filters."""
        return replace(self.scope(self.state.conditions.constraints), without=self.marked.keys())

    def _list_steps(self) -> list[Step]:
        steps = [Step(p, self.relevant[row], float(self.grades[row])) for p, row in self._rows.items()]
        places = {self.marked[number].document: self.marked[number].position for number in self.relevant}
        for position, steering in self.state.steerings.items():
            members = (places.get(member, position) for member in steering.members)
            steps.append(Step(position, members=tuple(p for p in members if p < position)))
        return sorted(steps)

    def _resumable(self, previous: "SessionClusters | None") -> Replay:
        """The previous replay, unless its points lay in another space."""
        features, covariance = self.snapshot.features, self.state.covariance
        if previous and previous.snapshot.features is features and previous.state.covariance == covariance:
            return previous.replay
        prior = collection_prior(features.sample.vectors, full=covariance == "full")
        return Replay({0: Clustering(prior, features.background.centre)})

    def member_id(self, member: int) -> str:
        """The id of a member of the clustering."""
        return self.marked[self.relevant[self._rows[member]]].document

    @cached_property
    def outcomes(self) -> list[tuple[ServedHit, bool]]:
        """Each ranked hit that has been judged, and whether it was relevant."""
        served, judged = self.state.served, (m for m in self.marked.values() if m.mark is not Mark.SKIP)
        return [
            (served[m.document], m.mark.is_relevant)
            for m in judged
            if m.document in served and not served[m.document].exploring
        ]

    @cached_property
    def all(self) -> list[SessionCluster]:
        groups, state = self.clustering.groups, self.state
        members = [list(map(self.member_id, group.members)) for group in groups]
        owner = {member: place for place, ids in enumerate(members) for member in ids}
        shown = Counter(owner.get(hit.cluster or "") for hit, _ in self.outcomes)
        accepted = Counter(owner.get(hit.cluster or "") for hit, relevant in self.outcomes if relevant)
        votes = [owner[member] for member in state.focus if member in owner]
        focus = max(set(votes), key=votes.count) if votes else None
        return [
            SessionCluster(
                group,
                [self._rows[member] for member in group.members],
                members[place],
                steering := Steered([]) if group.pin is None else state.steerings[group.pin],
                place == focus,
                self._acceptance(members[place], accepted[place], shown[place], steering),
            )
            for place, group in enumerate(groups)
        ]

    def _acceptance(self, members: list[str], accepted: int, shown: int, steering: Steered) -> Acceptance:
        was_found, first = members[0] in self.state.served, [self.marked[n] for n in self.relevant[:2]]
        led_alone = first[0].document == members[0] and first[0].round < first[-1].round
        example = len(members) == 1 and not was_found
        return Acceptance(accepted, shown, example, steering.boosted, proven=was_found or led_alone)

    @cached_property
    def acceptance(self) -> Acceptance:
        """Of the results that the session as a whole proposed once it had clusters."""
        outcomes = [relevant for hit, relevant in self.outcomes if hit.cluster and not hit.proposed]
        return Acceptance(sum(outcomes), len(outcomes))

    @cached_property
    def active(self) -> list[SessionCluster]:
        """Those that the next page is drawn from."""
        return [c for c in self.all if c.focused] or [c for c in self.all if not c.steering.muted]

    @property
    def described(self) -> list[Cluster]:
        """As users see them, the heaviest first."""
        # Not a `cached_property`, whose lock in Python 3.11 would make all sessions wait for one's reads.
        self._described = self._described or self._describe()
        return self._described

    def by_member(self) -> dict[str, Cluster]:
        return {member: cluster for cluster in self.described for member in cluster.members}

    def _describe(self) -> list[Cluster]:
        keywords = list(map(self._keywords_of, self.all))
        given = [
            cluster.steering.label or (None if words else cluster.id)
            for cluster, words in zip(self.all, keywords, strict=True)
        ]
        labels = distinct_labels(keywords, given)
        described = [
            Cluster(
                id=cluster.id,
                label=label,
                weight=cluster.group.gaussian.mass / float(self.grades.sum()),
                members=cluster.members,
                keywords=words,
                shown=cluster.acceptance.shown,
                accepted=cluster.acceptance.accepted,
                muted=cluster.steering.muted,
                boosted=cluster.steering.boosted,
                focused=cluster.focused,
                folded=self._is_folded(cluster),
            )
            for cluster, words, label in zip(self.all, keywords, labels, strict=True)
        ]
        return sorted(described, key=lambda cluster: -cluster.weight)

    def _is_folded(self, cluster: SessionCluster) -> bool:
        """Never one that the user brought or steered."""
        if cluster.acceptance.example or cluster.focused or cluster.group.pin is not None:
            return False
        size = len(cluster.members)
        return size / len(self.relevant) < (FOLDED_PAIR_SHARE if size <= 2 else SMALLEST_SHARE)

    def _keywords_of(self, cluster: SessionCluster) -> list[str]:
        if (group := cluster.group) not in self._keywords:
            members, centroid = self.features[cluster.rows], group.gaussian.centroid
            words = cluster_keywords(self.snapshot, self.store, members, centroid, self.struck)
            self._keywords[group] = words
        return self._keywords[group]
