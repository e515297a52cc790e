"""What PRISMA 2020's flow diagram says, box by box.

The boxes and their wording are those of the template for new reviews of databases and registers: Page MJ and
others, BMJ 2021;372:n71 (CC BY 4.0). Where it has no line for some records, one is added and not left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

from searchapp.errors import Message
from searchapp.review.prisma import Prisma

_MOST_SOURCES = 12


class Line(NamedTuple):
    """A `number` of None is left blank. The lines that are `part` of the one above are indented."""

    label: str
    number: int | None
    part: bool = False
    footnote: Message | None = None


class Box(NamedTuple):
    lines: list[Line]
    heading: Message | None = None


class Step(NamedTuple):
    """What reaches a step of a `phase`, and what leaves the review there."""

    phase: Message
    reaching: Box
    leaving: Box | None = None


def _parts(*parts: tuple[str, int | None]) -> Iterator[Line]:
    return (Line(label, number, part=True) for label, number in parts if number)


def _identified(prisma: Prisma) -> Box:
    sources = [(source.name or Message("Added directly"), source.records) for source in prisma.sources]
    if len(sources) > _MOST_SOURCES:
        others = [records for _, records in sources[_MOST_SOURCES - 1 :]]
        sources[_MOST_SOURCES - 1 :] = [(Message("%(count)d other files", count=len(others)), sum(others))]
    total = Line(Message("Databases and registers"), prisma.identified)
    return Box([total, *_parts(*sources)], Message("Records identified from:"))


def _removed(prisma: Prisma) -> Box:
    why = Message("They were ranked last, and were still unread when the stopping rule was met.")
    by_rule, unread = prisma.left_by_rule, prisma.unread - prisma.left_by_rule
    lines = [
        Line(Message("Duplicate records removed"), prisma.duplicates),
        Line(
            Message("Records marked as ineligible by automation tools"),
            by_rule,
            footnote=why if by_rule else None,
        ),
        Line(Message("Records removed for other reasons"), prisma.filtered_out + prisma.skipped + unread),
        *_parts(
            (Message("Outside the limits set"), prisma.filtered_out),
            (Message("Skipped without a decision"), prisma.skipped),
            (Message("Not screened"), unread),
        ),
    ]
    return Box(lines, Message("Records removed before screening:"))


def _not_assessed(prisma: Prisma) -> Box:
    awaiting = [Line(Message("Reports awaiting assessment"), prisma.awaiting)] if prisma.awaiting else []
    return Box([Line(Message("Reports not retrieved"), prisma.not_retrieved), *awaiting])


def _reports_excluded(prisma: Prisma) -> Box:
    if prisma.assessed is None or not prisma.excluded_by_reason:
        return Box([Line(Message("Reports excluded"), None if prisma.assessed is None else 0)])
    reasons = prisma.excluded_by_reason.items()
    lines = [Line(reason or Message("No reason given"), count, part=True) for reason, count in reasons]
    return Box(lines, Message("Reports excluded:"))


def _included(prisma: Prisma) -> Box:
    if prisma.assessed is None:
        count, unresolved, note = None, 0, Message("This diagram ends before the full texts are assessed.")
    else:
        count, unresolved = prisma.included, prisma.unresolved
        note = Message("Each report is counted as one study.")
    return Box(
        [
            Line(Message("Studies included in review"), count, footnote=note),
            Line(Message("Reports of included studies"), count),
            *_parts((Message("In unresolved conflict"), unresolved)),
        ]
    )


def steps(prisma: Prisma) -> list[Step]:
    screening, conflicts = Message("Screening"), (Message("In unresolved conflict"), prisma.sought_unresolved)
    return [
        Step(Message("Identification"), _identified(prisma), _removed(prisma)),
        Step(
            screening,
            Box([Line(Message("Records screened"), prisma.screened)]),
            Box([Line(Message("Records excluded"), prisma.excluded)]),
        ),
        Step(
            screening,
            Box([Line(Message("Reports sought for retrieval"), prisma.sought), *_parts(conflicts)]),
            _not_assessed(prisma),
        ),
        Step(
            screening,
            Box([Line(Message("Reports assessed for eligibility"), prisma.assessed)]),
            _reports_excluded(prisma),
        ),
        Step(Message("Included"), _included(prisma)),
    ]
