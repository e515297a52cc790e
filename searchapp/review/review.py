"""The public face of a review."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from searchapp.checks import checked_count, checked_texts
from searchapp.errors import Message, NotFoundError, SearchAppError
from searchapp.records import Mark, Origin
from searchapp.retrieval.base import FacetCounts, Scope
from searchapp.retrieval.facets import by_level, on_page
from searchapp.review import prisma, progress, report, sampling
from searchapp.review.agreement import agreements
from searchapp.review.finds import finds_by_cluster
from searchapp.review.methods import methods
from searchapp.review.report import Arrivals, Report
from searchapp.review.stopping import Stopping, assess, checked_share
from searchapp.session import Session
from searchapp.session.coverage import Coverage
from searchapp.session.earlier_stages import stages_so_far
from searchapp.session.events import Aimed, Author

# Not None, which is refused like any other value that is no number.
_KEPT: Any = object()


class Review:
    """Every answer reflects the session's log and the collection as they are when it is asked for."""

    def __init__(self, session: Session) -> None:
        self._session, self._journal = session, session.journal

    def aim(self, target: float = _KEPT, confidence: float = _KEPT, *, strict: bool = _KEPT) -> None:
        """Choose what `stopping`, the report and the rounds go by. What is not given stays as it is."""
        aim = self._aim(target, confidence, strict)
        if aim != self._journal.state().aim:
            self._journal.append(self._session.author, aim)

    def stopping(self, target: float = _KEPT, confidence: float = _KEPT, *, strict: bool = _KEPT) -> Stopping:
        """Whether recall has reached `target`, by the calibrated rule or else the `strict` published test.

        What is not given is the session's `aim`: at first 0.95, 0.95 and the calibrated rule.
        A second reading of what the first reader has marked is a check on each record, so it is read whole.
        """
        stopping = assess(self._coverage(), self._aim(target, confidence, strict))
        if not (self._journal.state().share and stopping.unread):
            return stopping
        left = Message(
            "Still to decide: %(left)d of %(count)d. This reading checks every one, so do not stop early.",
            left=stopping.unread,
            count=stopping.covered,
        )
        return replace(stopping, can_stop=False, statement=left, notes=[], blind_spots=[], outlook=None)

    def _aim(self, target: float, confidence: float, strict: bool) -> Aimed:
        kept = self._journal.state().aim
        if strict is not _KEPT and not isinstance(strict, bool):
            raise SearchAppError("“%(name)s” must be true or false.", name="strict")
        return Aimed(
            kept.target if target is _KEPT else checked_share(target, "target"),
            kept.confidence if confidence is _KEPT else checked_share(confidence, "confidence"),
            kept.strict if strict is _KEPT else strict,
        )

    def draw_sample(self, size: int) -> list[str]:
        """Choose unread documents at random. Earlier samples stay in the report."""
        checked_count(size, "size", highest=sampling.MAX_SAMPLE)
        sampled = sampling.choose(self._coverage(), size)
        self._journal.append(Author(), sampled)
        return sampled.documents

    def mark_sampled(self, document_id: str, mark: Mark | str | None) -> None:
        self.mark_many_sampled({checked_texts([document_id], "id")[0]: mark})

    def mark_many_sampled(
        self,
        marks: Mapping[str, Mark | str | None],
        *,
        reason: str | None = None,
        only_unmarked: bool = False,
    ) -> None:
        """All or none. An earlier sample counts too, since another may be drawn while its page is open."""
        state, grouping = self._journal.grouped(marks)
        drawn = {grouping.work(record) for draw in state.draws for record in draw.documents}
        if others := [record for record in marks if grouping.work(record) not in drawn]:
            raise NotFoundError("%(id)r is not in the sample.", id=others[0])
        self._session.mark_many(marks, reason=reason, origin=Origin.SAMPLED, only_unmarked=only_unmarked)

    def sample_check(self, confidence: float = _KEPT) -> sampling.SampleCheck | None:
        """What the latest sample says, if one has been drawn."""
        return next(reversed(self.sample_checks(confidence)), None)

    def sample_checks(self, confidence: float = _KEPT) -> list[sampling.SampleCheck]:
        """What each sample says, the oldest first."""
        coverage, aim = self._coverage(), self._aim(_KEPT, confidence, _KEPT)
        return [sampling.check(coverage, draw, aim.confidence) for draw in coverage.state.draws]

    def map(self) -> progress.Map:
        return progress.draw_map(self._journal.clusters())

    def timeline(self) -> progress.Timeline:
        return progress.timeline(self._journal.clusters())

    def recall_curve(self) -> progress.RecallCurve:
        return progress.recall_curve(self._coverage())

    def cluster_progress(self) -> list[progress.ClusterProgress]:
        return progress.cluster_progress(self._journal.clusters())

    def marked_facets(self) -> FacetCounts:
        """The values that its marked documents have, and so what an export of them can be filtered by."""
        clusters = self._journal.clusters()
        numbers = clusters.store.works.numbers(self._session.agreed_decisions())
        counted = on_page(clusters.store, clusters.snapshot, {})
        return by_level(clusters.snapshot.facets(Scope(among=set(numbers.values())), counted))[0]

    def new_since_import(self) -> Arrivals:
        return report.arrivals(self._coverage())

    def report(self, target: float = _KEPT, confidence: float = _KEPT, *, strict: bool = _KEPT) -> Report:
        session = self._session.paused()
        own, stages = Review(session), stages_so_far(session)
        coverage, summary = Coverage(session.journal.clusters()), session.summary()
        samples = own.sample_checks(confidence)
        began = coverage.state.opening.times[0] if coverage.state.opening else summary.created
        stopping, settings = own.stopping(target, confidence, strict=strict), report.settings(coverage)

        first = Review(stages[0])
        rule = stopping if stages[0].id == session.id else first.stopping(target, confidence, strict=strict)
        counts, agreed = prisma.count(stages, rule_is_met=rule.can_stop), agreements(stages)
        sentences = methods(stages, counts, rule, first.sample_checks(confidence), agreed, settings.version)
        return Report(
            session=summary,
            began=began,
            ended=max((marking.time for marking in coverage.state.markings.values()), default=began),
            queries=list(coverage.state.queries),
            prisma=counts,
            clusters=coverage.clusters.described,
            settings=settings,
            stopping=stopping,
            sample=samples[-1] if samples else None,
            samples=samples,
            is_review=report.is_review(stages),
            stages=[stage.id for stage in stages],
            criteria=session.criteria,
            methods=list(sentences),
            agreements=agreed,
            finds=finds_by_cluster(session),
        )

    def _coverage(self) -> Coverage:
        return Coverage(self._journal.clusters())
