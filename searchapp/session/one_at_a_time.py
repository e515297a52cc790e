"""Reading one record at a time, in an order that follows every mark.

While a record is being read, the next ones are ranked for either answer, so that none has to be waited for.
They enter the log only when they are shown. A round is then ten records that were read in turn.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from more_itertools import map_reduce

from searchapp.checks import checked_texts
from searchapp.records import Cluster, Hit, Mark
from searchapp.session.actions import Change
from searchapp.session.clusters import SessionClusters
from searchapp.session.events import Author, Continued, Served, ServedHit
from searchapp.session.explanations import session_hits
from searchapp.session.journal import Journal
from searchapp.session.log import State
from searchapp.session.round import Round
from searchapp.text.analyzer import PASSAGE_BYTES

ROUND = 10


class OneAtATime:
    """It remembers why each record was offered, for the log to hold once that record is shown."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._offers: dict[tuple[str, bool], Served] = {}

    def upcoming(self, document_id: str, *, if_relevant: bool) -> list[Hit]:
        """What to read after this document, if it proves relevant or if it does not. Nothing is logged."""
        [record] = checked_texts([document_id], "id")
        supposed = self._journal.supposing_mark(record, Mark.RELEVANT if if_relevant else Mark.IRRELEVANT)
        page, clusters = _ranked(supposed, self._blank_page())
        self._offer(page, if_relevant=if_relevant)
        return session_hits(page.hits, clusters)

    def show(self, document_id: str, *, if_relevant: bool = False) -> int:
        """Log that a hit of the latest round, or an `upcoming` one, is being read. Returns its round.

        The hits of that round that nobody has come to are withdrawn from it.
        """
        [record] = checked_texts([document_id], "id")
        if not (offer := self._offers.get((record, if_relevant))):  # the server has been started again
            offer = replace(self._blank_page(), hits=[ServedHit(record, 0, (0, PASSAGE_BYTES))])
        with self._journal.changing(Author(), [record]) as change:
            state, grouping = change.state, change.grouping
            works = [grouping.work(hit.document) for page in state.pages[-1:] for hit in page.hits]
            reached = (w == grouping.work(record) or grouping.marking(state, w) for w in works)
            seen = max([state.seen, *(place for place, is_so in enumerate(reached, 1) if is_so)])
            if (seen, seen) != (state.seen, len(works)):
                self._withdraw_after(seen, change)
            if grouping.work(record) in works or grouping.marking(state, record):
                return len(state.pages)
            if _has_room(replace(state, seen=seen), offer):
                change.events.append(Continued(seen, offer, seen + 1))
                return len(state.pages)
            change.events += [replace(offer, hits=[]), Continued(0, offer, 1)]
            return len(state.pages) + 1

    def fill_round(self) -> None:
        """If the latest round was left part of the way, rank the rest, so that it can be shown whole."""
        paused = self._journal.paused()
        state = paused.state()
        if not state.seen or not _has_room(state, self._blank_page()):
            return
        kept = len(state.pages[-1].hits)
        if kept < ROUND and (page := _ranked(paused, self._blank_page())[0]).hits:
            with self._journal.changing(Author()) as change:
                if change.state.pages[-1] is state.pages[-1]:  # or another tab has been quicker
                    change.events.append(
                        Continued(kept, replace(page, hits=page.hits[: ROUND - kept]), state.seen)
                    )

    def _offer(self, page: Served, *, if_relevant: bool) -> None:
        self._offers |= {(hit.document, if_relevant): replace(page, hits=[hit]) for hit in page.hits}

    def _blank_page(self) -> Served:
        """As it would be served now."""
        clusters = self._journal.clusters()
        return Served([], [], [], clusters.snapshot.last_number, clusters.store.rewrites.count())

    def _withdraw_after(self, seen: int, change: Change) -> None:
        """They stay on offer, for keys that are quicker than the first ranking."""
        page = change.state.pages[-1]
        change.events.append(Continued(seen, replace(page, hits=[]), seen))
        self._offer(replace(page, hits=page.hits[seen:]), if_relevant=False)


def _has_room(state: State, page: Served) -> bool:
    """Whether the latest round can go on with this page. All of a round is drawn on the same terms."""
    if not state.pages or state.seen >= ROUND or state.fresh_query:
        return False
    latest = state.pages[-1]
    same_collection = (latest.last_number, latest.rewrites) == (page.last_number, page.rewrites)
    return same_collection and state.occasions[-1].conditions == state.conditions


def _ranked(journal: Journal, blank: Served) -> tuple[Served, SessionClusters]:
    """The best records that the latest round does not have, in the order that its next places call for."""
    state = journal.state()
    shown = state.pages[-1].hits[: state.seen] if _has_room(state, blank) else []
    # An added query has the first half of its round.
    for_query = max(ROUND // 2 - len(shown), 0) if shown and state.round_query in state.queries else 0
    clusters = journal.supposing(_within_round(state, shown, for_query=bool(for_query))).clusters()
    recent = [{hit.document for hit in page.hits} for page in clusters.state.pages[-2:]] or [set()]
    passed_over = set().union(*recent) - clusters.state.markings.keys()
    page = Round(clusters).serve(ROUND, fresh=bool(passed_over))
    hits = [hit for hit in page.hits if hit.document not in recent[-1]]
    if shown:
        hits[for_query:] = _by_turns(hits[for_query:], shown, clusters.by_member())
    return replace(page, hits=hits), clusters


def _within_round(state: State, shown: Sequence[ServedHit], *, for_query: bool) -> State:
    """A round's hits count for their clusters' shares once it is over, or the first to succeed takes all."""
    served = state.served | {hit.document: replace(hit, cluster=None) for hit in shown}
    return replace(state, served=served, fresh_query=state.round_query if for_query else state.fresh_query)


def _by_turns(
    hits: Sequence[ServedHit], shown: Sequence[ServedHit], cluster_of: Mapping[str, Cluster]
) -> list[ServedHit]:
    """Each place goes to the cluster that is furthest behind its share of `hits`, by Sainte-Laguë's method.

    If every record were the top of a new page, the cluster that has the first place would get them all.
    """

    def proposer(hit: ServedHit) -> tuple[str | None, bool]:
        cluster = cluster_of.get(hit.cluster or "")
        return cluster.id if cluster and hit.proposed else None, hit.exploring

    taken, turns = Counter(map(proposer, shown)), dict[str, float]()
    for source, own in map_reduce(hits, proposer).items():
        turns |= {hit.document: (2 * turn + 1) / len(own) for turn, hit in enumerate(own, taken[source])}
    return sorted(hits, key=lambda hit: turns[hit.document])
