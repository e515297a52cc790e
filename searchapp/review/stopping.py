"""Say plainly whether the user can stop, what that rests on, and what it covers."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from searchapp.errors import Message, SearchAppError
from searchapp.retrieval.base import Scope
from searchapp.review import hypergeometric, sampling
from searchapp.review.forecast import HORIZON, forecast
from searchapp.review.progress import RECENT, dry_clusters
from searchapp.review.sampling import percent
from searchapp.scoring.naming import distinct_labels
from searchapp.session.blind_spots import BlindSpots, Uncovered
from searchapp.session.coverage import Coverage
from searchapp.session.events import Aimed
from searchapp.session.naming import cluster_keywords
from searchapp.session.parts import PartKind
from searchapp.text.folding import HAN_RUN

FEW_FINDS = 2  # a forecast of no more than this has run dry
_FEWEST_TO_FORECAST = 10


@dataclass(frozen=True)
class BlindSpot:
    """A part of the collection with too little evidence of its own. A region's `unread` is an estimate.

    `name` is "zh" or "en" for a language, the file's for a source, and a few words for a region.
    """

    kind: PartKind
    name: str
    read: int
    found: int
    unread: int
    statement: Message


@dataclass(frozen=True)
class Stopping:
    """Counts are of the `covered` documents, those that pass the session's filters and conditions.

    Of those `read`, `counted` are evidence about the `unread`, though the `explored` among them speak only
    for their blind spots. `more` must still prove irrelevant in a row. `undecided` ones were skipped or
    passed over. `late` lists unread documents, up to a hundred, whose arrival keeps earlier marks from
    counting. Show `notes` and `blind_spots` with the `statement`.

    `p_value` is that of the rule in use, whose `bias` is 1 if it is `strict`. `forecast` is a 90% interval
    for the finds in the next hundred, and `outlook` words it once there is enough to go by. When the finds
    are `dry`, more reading is unlikely to pay, whatever the recall.
    """

    can_stop: bool
    statement: Message
    notes: list[Message]
    blind_spots: list[BlindSpot]
    forecast: tuple[int, int]
    outlook: Message | None
    dry: bool
    target: float
    confidence: float
    strict: bool
    p_value: float
    bias: float
    more: int
    covered: int
    read: int
    counted: int
    explored: int
    found: int
    unread: int
    undecided: int
    late: list[str]


def checked_share(value: object, name: str) -> float:
    if not isinstance(value, float) or not 0.5 <= value <= 0.999:
        raise SearchAppError("“%(name)s” must be a number from 0.5 to 0.999.", name=name)
    return value


def assess(coverage: Coverage, aim: Aimed) -> Stopping:
    spots = BlindSpots(coverage, aim)
    urn, unread = spots.whole, coverage.unread
    if aim.strict:
        p_value, bias = hypergeometric.p_value(urn.relevant, unread, aim.target), 1.0
        more = hypergeometric.further_reading(urn.relevant, unread, aim.target, aim.confidence)
    else:
        p_value, bias, more = urn.p_value(), urn.bias(), urn.further_reading(aim.confidence)
    uncovered = spots.other_language() if more else spots.all()
    served = [j.relevant for j in coverage.judgements if j.ranked or j.exploring]
    finds = forecast(served, unread)
    if doubt := _doubt(coverage, aim, urn.missed):
        finds = finds[0], max(finds[1], ceil(doubt.high * min(HORIZON / max(unread, 1), 1)))
    found, undecided = sum(urn.relevant), _undecided(coverage)
    # Having found nothing says little, if the user may just not have hit on the right words.
    unsearched = not found or any(_is_unsearched_language(coverage, spot) for spot in uncovered)
    foreseeable = len(served) >= _FEWEST_TO_FORECAST and not (unsearched and finds[1] <= FEW_FINDS)
    dry = foreseeable and finds[1] <= FEW_FINDS and not doubt and _all_dry(coverage, len(served), uncovered)
    explored = sum(j.exploring and not j.relevant for j in coverage.judgements)
    # Why some marks do not count is of no interest once the rest are enough.
    uncounted = sum(not (j.relevant or j.ranked or j.exploring) for j in coverage.judgements) if more else 0
    late = _late(coverage) if more else []
    notes = list(_notes(coverage, uncounted, sum(map(coverage.snapshot.count, late))))

    if behind := coverage.snapshot.warnings:  # so the counts leave documents out
        statement = Message("Some documents are not indexed yet, so it is too early to say when to stop.")
    elif not coverage.covered:
        statement = Message("There are no documents to read.")
    elif not unread and coverage.covered < coverage.snapshot.count(coverage.clusters.unfiltered):
        statement = Message("Every document that passes the filters has been read.")
    elif not unread:
        statement = Message("Every document has been read.")
    elif doubt:
        statement = Message(
            "Keep reading. The random check suggests about %(left)d relevant documents still unread.",
            left=doubt.left,
        )
    elif more and dry and not aim.strict:
        statement = Message(
            "The finds have run dry, and more reading is unlikely to pay. "
            "That does not show that all are found."
        )
        notes.insert(
            0,
            Message(
                "An estimate of recall would take %(more)d more in a row with nothing relevant.", more=more
            ),
        )
    elif more:
        statement = _keep_reading(aim, found, more)
    elif uncovered:
        statement = Message("Nearly there. The next rounds check the parts that the ranking has passed over.")
    else:
        statement = _passed(aim, found, undecided)
    return Stopping(
        can_stop=bool(coverage.judged) and not (more or uncovered or undecided or behind or doubt),
        statement=statement,
        notes=notes,
        blind_spots=[_described(coverage, spots, spot) for spot in uncovered],
        forecast=finds,
        outlook=_outlook(*finds, unread) if unread and foreseeable else None,
        dry=dry,
        target=aim.target,
        confidence=aim.confidence,
        strict=aim.strict,
        p_value=p_value,
        bias=bias,
        more=more or min(sum(spot.more for spot in uncovered), coverage.unmarked),
        covered=coverage.covered,
        read=len(coverage.judged),
        counted=len(urn.relevant) + explored,
        explored=explored,
        found=found,
        unread=unread,
        undecided=undecided,
        late=[id_ for scope in late for id_ in coverage.first_ids(scope)][:100],
    )


def _doubt(coverage: Coverage, aim: Aimed, missed: int) -> sampling.Estimate | None:
    """The latest random check's estimate, if it leaves so many misses. It owes nothing to the ranking."""
    checks = (sampling.check(coverage, draw, aim.confidence) for draw in reversed(coverage.state.draws))
    estimate = next(filter(None, (check.estimate for check in checks)), None)
    return estimate if estimate and min(estimate.left, coverage.unread) >= missed else None


def _is_unsearched_language(coverage: Coverage, spot: Uncovered) -> bool:
    asked = {"zh" if HAN_RUN.search(query) else "en" for query in coverage.state.queries}
    return spot.part.kind is PartKind.LANGUAGE and not any(spot.outcomes) and spot.part.name not in asked


def _all_dry(coverage: Coverage, served: int, uncovered: list[Uncovered]) -> bool:
    """Every cluster, and every blind spot, has had its turn and brought nothing."""
    tried = (own[-RECENT:].count(False) >= min(RECENT, len(own) + more) for _, own, more in uncovered)
    clusters = coverage.clusters
    return served >= 2 * RECENT and all(tried) and len(dry_clusters(clusters)) == len(clusters.all)


def _undecided(coverage: Coverage) -> int:
    passed_over = coverage.store.works.numbers(coverage.passed_over).values()
    return len(coverage.skipped | coverage.among(passed_over, coverage.unread_scope))


def _late(coverage: Coverage) -> list[Scope]:
    first = min((j.place.page for j in coverage.judgements if j.place.page is not None), default=None)
    if first is None:
        return []
    return coverage.unseen_by(coverage.state.pages[first].last_number, coverage.state.pages[first].rewrites)


def _keep_reading(aim: Aimed, found: int, more: int) -> Message:
    if not found:
        return Message("Nothing relevant has been found yet, so it is too early to say when to stop.")
    if aim.strict:
        return Message(
            "Keep reading. To be %(confidence)s confident that at least %(target)s are found would take "
            "%(more)d more in a row with nothing relevant.",
            confidence=percent(aim.confidence),
            target=percent(aim.target),
            more=more,
        )
    return Message(
        "Keep reading. To estimate that %(target)s are found would take %(more)d more in a row with nothing "
        "relevant.",
        target=percent(aim.target),
        more=more,
    )


def _passed(aim: Aimed, found: int, undecided: int) -> Message:
    target, level = percent(aim.target), percent(aim.confidence)
    if undecided and aim.strict:  # the user set these aside, so they are no random draw
        return Message(
            "%(confidence)s confident that at least %(target)s are found, leaving aside the %(count)d that "
            "you skipped or passed over. Decide on those before you stop.",
            confidence=level,
            target=target,
            count=undecided,
        )
    if undecided:
        return Message(
            "You have read enough, leaving aside the %(count)d that you skipped or passed over. Decide on "
            "those before you stop.",
            count=undecided,
        )
    if not found:  # so no ranking has earned credit, and either rule is as wary as a random draw
        return Message("%(confidence)s confident that there is nothing relevant to find.", confidence=level)
    if aim.strict:
        return Message(
            "%(confidence)s confident that at least %(target)s are found.", confidence=level, target=target
        )
    return Message(
        "You can stop: at least %(target)s are probably found. This is no proof, but an estimate by a rule "
        "that was calibrated on published reviews and set to %(confidence)s confidence.",
        target=target,
        confidence=level,
    )


def _outlook(low: int, high: int, unread: int) -> Message:
    ahead = min(unread, HORIZON)
    if not high:
        return Message("The next %(ahead)d should bring nothing more.", ahead=ahead)
    return Message(
        "The next %(ahead)d should bring %(low)d to %(high)d more.", ahead=ahead, low=low, high=high
    )


def _described(coverage: Coverage, spots: BlindSpots, spot: Uncovered) -> BlindSpot:
    kind, name = spot.part.kind, spot.part.name
    if kind is PartKind.REGION:
        members, centre = spots.regions.sampled(spot.part), spots.regions.centres[int(name)]
        words = cluster_keywords(coverage.snapshot, coverage.store, members, centre, coverage.clusters.struck)
        [name] = distinct_labels([words], [None])
        statement = Message("Too few documents about “%(name)s” have been read.", name=name)
    elif kind is PartKind.SOURCE:
        statement = Message("Too few records from %(name)s have been read.", name=name)
    elif kind is PartKind.NO_ABSTRACT:
        statement = Message("Too few records with no abstract have been read.")
    elif name == "zh":
        statement = Message("Too few documents in Chinese have been read. A query in Chinese would help.")
    else:
        statement = Message("Too few documents in English have been read. A query in English would help.")
    return BlindSpot(kind, name, len(spot.part.judged), sum(spot.outcomes), spot.part.unmarked, statement)


def _notes(coverage: Coverage, uncounted: int, late: int) -> Iterator[Message]:
    covered, total = coverage.covered, coverage.snapshot.count(coverage.clusters.unfiltered)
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
            "Marks say nothing about documents imported or rewritten after them. The earlier marks count "
            "again once those are read (%(count)d to go).",
            count=late,
        )
    if coverage.is_steered(coverage.conditions) and coverage.unmarked:
        yield Message("While a cluster is muted or shown alone, reading does not bring the end nearer.")
