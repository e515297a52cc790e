"""A paragraph on the selection process (PRISMA 2020's item 8), which says only what the logs show."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from searchapp.errors import Message
from searchapp.records import Origin
from searchapp.review.agreement import Agreement
from searchapp.review.prisma import Prisma
from searchapp.review.sampling import SampleCheck, percent
from searchapp.review.stopping import Stopping
from searchapp.session import Session

_SMALLEST_P = 0.001


def _n(count: int | None) -> str:
    """Papers write counts this way, which also suits a count of one."""
    return Message("(n = %(count)s)", count=f"{count:,}")


def _listed(items: Iterable[str]) -> str:
    return reduce(lambda first, second: Message("%(first)s; %(second)s", first=first, second=second), items)


def _quoted(texts: Iterable[str]) -> str:
    return _listed(f"“{text}”" for text in texts)


def _limits(screening: Session) -> Iterator[Message]:
    names = {
        "topic": Message("Topic"),
        "category": Message("Category"),
        "year": Message("Year"),
        "source": Message("Source"),
    }
    for facet, values in screening.state.filters.items():
        labels = screening.journal.clusters().store.topics.labels() if facet == "topic" else {}
        chosen = ", ".join(labels.get(value, value) for value in values)
        yield Message("%(name)s: %(values)s", name=names.get(facet, facet), values=chosen)
    for query, holds in screening.narrowing.items():
        if holds:
            yield Message("the conditions in %(query)s", query=_quoted([query]))
    if screening.state.among is not None:
        yield Message("a chosen part of the records")


def _identification(screening: Session, prisma: Prisma, version: str) -> Iterator[Message]:
    yield Message(
        "We imported %(count)s records into searchapp %(version)s.",
        count=f"{prisma.identified:,}",
        version=version,
    )
    if prisma.duplicates:
        yield Message("Duplicates %(count)s were removed.", count=_n(prisma.duplicates))
    state = screening.state
    if state.stage and state.received:
        yield Message("The first stage is in another collection, so its counts are missing.")
    elif state.stage:
        yield Message("The session of the first stage has been deleted, so its counts are missing.")
    elif prisma.filtered_out:
        yield Message(
            "Records outside these limits %(count)s were not screened: %(limits)s.",
            count=_n(prisma.filtered_out),
            limits=_listed(_limits(screening)),
        )


def _ranking(screening: Session, prisma: Prisma) -> Iterator[Message]:
    if Origin.RANKED in prisma.origins:
        yield Message(
            "Records were presented in order of predicted relevance, and the order was learned again from "
            "the decisions as screening went on (active learning)."
        )
        yield Message(
            "The ranking combined a linear support vector machine with the distance to clusters of the "
            "relevant records, after Kim and Chung (2003)."
        )
        if queries := screening.queries:
            yield Message("It was also guided by BM25 scores for: %(queries)s.", queries=_quoted(queries))
        if screening.journal.clusters().snapshot.features.embedding_dims:
            yield Message("The ranking had pretrained text embeddings as well as words.")
    counts = {origin: _n(prisma.origins.get(origin, 0)) for origin in Origin}
    ways = {
        Origin.RANKED: Message("presented by the ranking %(count)s", count=counts[Origin.RANKED]),
        Origin.CHOSEN: Message("picked from searches %(count)s", count=counts[Origin.CHOSEN]),
        Origin.SAMPLED: Message("drawn at random %(count)s", count=counts[Origin.SAMPLED]),
        Origin.IMPORTED: Message("decided elsewhere and imported %(count)s", count=counts[Origin.IMPORTED]),
    }
    if prisma.origins.keys() <= {Origin.RANKED}:
        yield Message("In all, %(count)s records were screened.", count=f"{prisma.screened:,}")
    else:
        used = _listed(way for origin, way in ways.items() if origin in prisma.origins)
        yield Message("The screened records %(count)s were %(ways)s.", count=_n(prisma.screened), ways=used)


def _stopping(prisma: Prisma, stopping: Stopping) -> Iterator[Message]:
    aim = {"target": percent(stopping.target), "confidence": percent(stopping.confidence)}
    if prisma.skipped:
        yield Message("Some records %(count)s were skipped without a decision.", count=_n(prisma.skipped))
    if not prisma.unread:
        return
    if not stopping.can_stop:
        yield Message(
            "The remaining records %(count)s were not screened, and the stopping rule, set to a recall of "
            "%(target)s at %(confidence)s confidence, was not met.",
            count=_n(prisma.unread),
            **aim,
        )
    elif stopping.strict:
        yield Message(
            "The remaining records %(count)s were not screened, because the hypergeometric test of "
            "Callaghan and Müller-Hansen (2020) rejected a recall below %(target)s at %(confidence)s "
            "confidence (%(p)s).",
            count=_n(prisma.unread),
            p=f"p < {_SMALLEST_P}" if stopping.p_value < _SMALLEST_P else f"p = {stopping.p_value:.3g}",
            **aim,
        )
    else:
        yield Message(
            "The remaining records %(count)s were not screened, because searchapp’s stopping rule, set to "
            "%(confidence)s confidence, estimated a recall of at least %(target)s. This rule is calibrated "
            "on published reviews, and is not a formal test.",
            count=_n(prisma.unread),
            **aim,
        )


def _checks(samples: Sequence[SampleCheck]) -> Iterator[Message]:
    for sample in samples:
        if sample.estimate:
            yield Message(
                "In a random sample of %(size)s from the %(population)s records then unread, the number that "
                "proved relevant was %(relevant)s.",
                size=f"{len(sample.documents):,}",
                population=f"{sample.population:,}",
                relevant=f"{sample.relevant:,}",
            )


def _agreed(pair: Agreement) -> Iterator[Message]:
    both, independent = f"{pair.both:,}", f"{pair.independent:,}"
    if pair.independent == pair.both:
        yield Message("Two readers independently decided %(count)s of these.", count=both)
    else:
        yield Message(
            "Two readers decided %(count)s of these, %(some)s of them independently.",
            count=both,
            some=independent,
        )
    share = f"{pair.agreement:.1%}"
    if pair.kappa is None:
        yield Message("They agreed on %(share)s.", share=share)
    else:
        yield Message("They agreed on %(share)s (Cohen’s κ = %(kappa).2f).", share=share, kappa=pair.kappa)
    if pair.unresolved:
        yield Message(
            "Of their disagreements %(count)s, those that are still unresolved %(unresolved)s were retained.",
            count=_n(pair.disagreed),
            unresolved=_n(pair.unresolved),
        )
    elif pair.disagreed:
        yield Message("Their disagreements %(count)s were resolved.", count=_n(pair.disagreed))


def _readers(stage: Session, agreements: Sequence[Agreement]) -> Iterator[Message]:
    pairs = [pair for pair in agreements if pair.stage == stage.state.stage_number and pair.both]
    for pair in pairs:
        yield from _agreed(pair)
    if len(pairs) == 1 and (alone := pairs[0].only_first + pairs[0].only_second):
        yield Message("The rest %(count)s were each decided by one reader.", count=_n(alone))
    elif not pairs and stage.readers.seconds and len(stage.readers.compared) == 1:
        yield Message("These are one reader’s decisions, not yet compared with the other’s.")
    elif not pairs:
        yield Message("Each was decided by one reader.")


def _full_texts(
    later: Sequence[Session], prisma: Prisma, agreements: Sequence[Agreement]
) -> Iterator[Message]:
    yield Message("The full texts of the records that passed %(count)s were sought.", count=_n(prisma.sought))
    if prisma.not_retrieved:
        yield Message(
            "Reports that could not be retrieved %(count)s were not assessed.", count=_n(prisma.not_retrieved)
        )
    if prisma.awaiting:
        yield Message("Some reports %(count)s still await assessment.", count=_n(prisma.awaiting))
    if not prisma.assessed:
        return
    yield Message(
        "The reports that were assessed for eligibility %(count)s were either excluded %(excluded)s or "
        "included %(included)s.",
        count=_n(prisma.assessed),
        excluded=_n(prisma.assessed - prisma.included),
        included=_n(prisma.included),
    )
    for stage in later:
        if len(later) > 1:
            yield Message("At stage %(number)d:", number=stage.state.stage_number)
        yield from _readers(stage, agreements)


def methods(
    stages: Sequence[Session],
    prisma: Prisma,
    stopping: Stopping,
    samples: Sequence[SampleCheck],
    agreements: Sequence[Agreement],
    version: str,
) -> Iterator[Message]:
    """Its sentences. `stopping` and `samples` are those of the first stage."""
    first, later = stages[0], [stage for stage in stages if stage.state.stage]
    yield from _identification(first, prisma, version)
    if not prisma.screened:
        yield Message("No record has been screened yet.")
        return
    if not first.state.stage:
        yield from _ranking(first, prisma)
        yield from _readers(first, agreements)
        yield from _stopping(prisma, stopping)
        yield from _checks(samples)
    if later:
        yield from _full_texts(later, prisma, agreements)
    else:
        yield Message(
            "The records that passed %(count)s were kept for assessment in full.", count=_n(prisma.sought)
        )
