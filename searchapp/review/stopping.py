"""Say plainly whether the user can stop, and what that covers."""

from collections.abc import Iterator
from dataclasses import dataclass

from searchapp.errors import Message, SearchAppError
from searchapp.retrieval.base import Scope
from searchapp.review.coverage import Coverage
from searchapp.review.hypergeometric import further_reading, p_value


@dataclass(frozen=True)
class Stopping:
    """Counts are of the `covered` documents, those that pass the session's filters and conditions.

    Of those `read`, `counted` are evidence about the `unread`. `more` must still prove irrelevant in a row.
    `undecided` ones were skipped or passed over. `late` lists unread documents, up to a hundred, whose
    arrival keeps earlier marks from counting. Show `notes` with the `statement`.
    """

    can_stop: bool
    statement: Message
    notes: list[Message]
    target: float
    confidence: float
    p_value: float
    more: int
    covered: int
    read: int
    counted: int
    found: int
    unread: int
    undecided: int
    late: list[str]


def checked_share(value: object, name: str) -> float:
    if not isinstance(value, float) or not 0.5 <= value <= 0.999:
        raise SearchAppError("“%(name)s” must be a number from 0.5 to 0.999.", name=name)
    return value


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def assess(coverage: Coverage, target: float, confidence: float) -> Stopping:
    target, confidence = checked_share(target, "target"), checked_share(confidence, "confidence")
    # A find made outside the ranking is one that the ranking had not made, so it too ends a run.
    sequence = [j.relevant for j in coverage.judgements if j.ranked or j.relevant]
    unread, found = coverage.unread, sum(sequence)
    more = further_reading(sequence, unread, target, confidence)
    undecided = _undecided(coverage)
    # Why some marks do not count is of no interest once the rest are enough.
    uncounted, late = (len(coverage.judged) - len(sequence), _late(coverage)) if more else (0, None)
    return Stopping(
        can_stop=bool(coverage.judged) and not more and not undecided,
        statement=_statement(coverage, found, more, undecided, percent(target), percent(confidence)),
        notes=list(_notes(coverage, uncounted, coverage.snapshot.count(late) if late else 0)),
        target=target,
        confidence=confidence,
        p_value=p_value(sequence, unread, target),
        more=more,
        covered=coverage.covered,
        read=len(coverage.judged),
        counted=len(sequence),
        found=found,
        unread=unread,
        undecided=undecided,
        late=coverage.first_ids(late) if late else [],
    )


def _undecided(coverage: Coverage) -> int:
    passed_over = coverage.store.works.numbers(coverage.passed_over).values()
    return len(coverage.skipped | coverage.among(passed_over, coverage.unread_scope))


def _late(coverage: Coverage) -> Scope | None:
    pages = coverage.state.pages
    first = min((j.place.page for j in coverage.judgements if j.place.page is not None), default=None)
    return None if first is None else coverage.arrived_after(pages[first].last_number)


def _statement(coverage: Coverage, found: int, more: int, undecided: int, target: str, level: str) -> Message:
    if not coverage.covered:
        return Message("There are no documents to read.")
    if not coverage.unread:
        return Message("Every document has been read.")
    if more and not found:
        return Message("Nothing relevant has been found yet, so it is too early to say when to stop.")
    if more:
        return Message(
            "Keep reading. To be %(confidence)s confident that at least %(target)s are found would take "
            "%(more)d more in a row with nothing relevant.",
            confidence=level,
            target=target,
            more=more,
        )
    if undecided:  # the user set these aside, so they are no random draw
        return Message(
            "%(confidence)s confident that at least %(target)s are found, leaving aside the %(count)d that "
            "you skipped or passed over. Decide on those before you stop.",
            confidence=level,
            target=target,
            count=undecided,
        )
    if not found:
        return Message("%(confidence)s confident that there is nothing relevant to find.", confidence=level)
    return Message(
        "%(confidence)s confident that at least %(target)s are found.", confidence=level, target=target
    )


def _notes(coverage: Coverage, uncounted: int, late: int) -> Iterator[Message]:
    covered, total = coverage.covered, coverage.snapshot.count(Scope())
    if covered < total:
        yield Message(
            "This covers only what passes the session's filters and conditions: "
            "%(covered)d of %(total)d documents.",
            covered=covered,
            total=total,
        )
    if uncounted:
        yield Message(
            "Irrelevant marks count only when they come from a ranking of all the unread documents. "
            "Not counted: %(count)d.",
            count=uncounted,
        )
    if late:
        yield Message(
            "Marks say nothing about documents imported after them. The earlier marks count again once "
            "those are read (%(count)d to go).",
            count=late,
        )
    if coverage.is_steered(coverage.conditions) and coverage.unmarked:
        yield Message("While a cluster is muted or shown alone, reading does not bring the end nearer.")
