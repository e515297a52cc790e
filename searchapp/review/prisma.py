"""Count what became of every record. Each work is counted in exactly one place, so the counts add up."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from searchapp.records import Mark
from searchapp.retrieval.base import Scope
from searchapp.session import AgreedDecision, Session, Stage


@dataclass(frozen=True)
class SourceCount:
    """A file's records, and how many repeat another. `name` is empty for records from no file."""

    name: str
    records: int
    duplicates: int


@dataclass(frozen=True)
class Prisma:
    """The counts of a review up to one session, by the agreed decisions.

        identified = duplicates + filtered_out + skipped + unread + screened
        screened = excluded + sought
        sought = not_retrieved + awaiting + assessed
        assessed = included + the sum of excluded_by_reason

    A filter removes only unmarked records. The unread are `left_by_rule` once the stopping rule is met.
    `origins` counts the screened by how a reader came to them. An exclusion without a reason is under "".
    Conflicts that are `unresolved` are among the included, and those of screening among the sought.

    At the first stage nothing is assessed yet, so the third line has None. There `included` equals `sought`,
    and `excluded_by_reason` divides the `excluded`.
    """

    sources: list[SourceCount]
    identified: int
    duplicates: int
    filtered_out: int
    screened: int
    included: int
    highly_relevant: int
    excluded: int
    skipped: int
    unread: int
    origins: dict[str, int]
    left_by_rule: int
    sought: int
    sought_unresolved: int
    not_retrieved: int | None
    awaiting: int | None
    assessed: int | None
    excluded_by_reason: dict[str, int]
    unresolved: int


def _last_decisions(
    screening: Mapping[str, AgreedDecision], later: Sequence[Session]
) -> dict[str, AgreedDecision | None]:
    """For each work that passed screening, what the last stage that it reached has decided, if anything."""
    reached: dict[str, AgreedDecision | None] = {w: d for w, d in screening.items() if d.mark.is_relevant}
    for session in later:
        decisions = session.agreed_decisions()
        reached |= {
            work: None for work, decision in reached.items() if decision and decision.mark.is_relevant
        }
        reached |= {work: decisions.get(work) for work in Stage(session).sought}
    return reached


def _filtered_out(screening: Session, marked: set[str]) -> int:
    clusters = screening.journal.clusters()
    numbers, count = set(clusters.store.works.numbers(marked).values()), clusters.snapshot.count
    return count(Scope(without=numbers)) - count(replace(clusters.remaining, without=numbers))


def _origins(screening: Session, screened: set[str]) -> dict[str, int]:
    readers = screening.readers
    markings = (m for id_ in readers.compared[::-1] for m in readers.journal(id_).works().markings.values())
    origins = {marking.document: marking.origin for marking in markings if marking.mark is not Mark.SKIP}
    return dict(Counter(origin.value for work, origin in origins.items() if work in screened))


def count(stages: Sequence[Session], *, rule_is_met: bool) -> Prisma:
    """If the session of the first stage has been deleted, all that was not sought counts as filtered out."""
    first, later = stages[0], [session for session in stages if session.state.stage]
    screening = {} if first.state.stage else first.agreed_decisions()
    sought = _last_decisions(screening, later)
    stopped = {work: decision for work, decision in screening.items() if work not in sought}
    excluded = {work: decision for work, decision in stopped.items() if decision.mark is Mark.IRRELEVANT}
    last = [decision for decision in sought.values() if decision]
    included = [decision for decision in last if decision.mark.is_relevant]
    refused = [d for d in last if d.mark is Mark.IRRELEVANT] if later else list(excluded.values())
    missing = sum(decision.not_retrieved for decision in last)
    assessed = len(included) + len(refused)

    documents = first.journal.clusters().store.documents
    sources = [SourceCount(*counts) for counts in documents.count_sources(sys.maxsize)]
    identified, duplicates = sum(s.records for s in sources), sum(s.duplicates for s in sources)
    # By the store and not the index, which may be behind it.
    unmarked = identified - duplicates - len(sought) - len(stopped)
    filtered_out = min(_filtered_out(first, {*sought, *stopped}), unmarked)
    reasons = Counter(decision.reason for decision in refused)
    return Prisma(
        sources=sorted(sources, key=lambda source: (-source.records, source.name)),
        identified=identified,
        duplicates=duplicates,
        filtered_out=filtered_out,
        screened=len(excluded) + len(sought),
        included=len(included),
        highly_relevant=sum(decision.mark is Mark.HIGHLY_RELEVANT for decision in included),
        excluded=len(excluded),
        skipped=len(stopped) - len(excluded),
        unread=unmarked - filtered_out,
        origins=_origins(first, {*excluded, *sought}) if screening else {},
        left_by_rule=unmarked - filtered_out if rule_is_met else 0,
        sought=len(sought),
        sought_unresolved=sum(decision.unresolved for decision in screening.values()),
        not_retrieved=missing if later else None,
        awaiting=len(sought) - missing - assessed if later else None,
        assessed=assessed if later else None,
        excluded_by_reason=dict(sorted(reasons.items(), key=lambda pair: (not pair[0], -pair[1], pair[0]))),
        unresolved=sum(decision.unresolved for decision in included),
    )
