"""The public face of a review."""

from collections.abc import Mapping
from typing import Any

from searchapp.checks import checked_count, checked_texts
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Mark, Origin
from searchapp.review import progress, report, sampling
from searchapp.review.report import Arrivals, Report
from searchapp.review.stopping import Stopping, assess, checked_share
from searchapp.session import Session
from searchapp.session.coverage import Coverage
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
        """
        return assess(self._coverage(), self._aim(target, confidence, strict))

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

    def new_since_import(self) -> Arrivals:
        return report.arrivals(self._coverage())

    def report(self, target: float = _KEPT, confidence: float = _KEPT, *, strict: bool = _KEPT) -> Report:
        coverage, summary, samples = self._coverage(), self._session.summary(), self.sample_checks(confidence)
        began = coverage.state.opening.times[0] if coverage.state.opening else summary.created
        return Report(
            session=summary,
            began=began,
            ended=max((marking.time for marking in coverage.state.markings.values()), default=began),
            queries=list(coverage.state.queries),
            prisma=report.prisma(coverage),
            clusters=coverage.clusters.described,
            settings=report.settings(coverage),
            stopping=assess(coverage, self._aim(target, confidence, strict)),
            sample=samples[-1] if samples else None,
            samples=samples,
        )

    def _coverage(self) -> Coverage:
        return Coverage(self._journal.clusters())
