"""The public face of a review."""

from collections.abc import Mapping

from searchapp.checks import checked_count, checked_texts
from searchapp.errors import NotFoundError
from searchapp.records import Mark, Origin
from searchapp.review import progress, report, sampling
from searchapp.review.coverage import Coverage
from searchapp.review.stopping import Stopping, assess, checked_share
from searchapp.session import Session
from searchapp.session.events import Author


class Review:
    """Every answer reflects the session's log and the collection as they are when it is asked for."""

    def __init__(self, session: Session) -> None:
        self._session, self._journal = session, session.journal

    def stopping(self, target: float = 0.95, confidence: float = 0.95) -> Stopping:
        """Whether recall has reached `target`, or else how much more reading it would take to show that."""
        return assess(self._coverage(), target, confidence)

    def draw_sample(self, size: int) -> list[str]:
        """Choose unread documents at random, in place of any earlier sample."""
        checked_count(size, "size", highest=sampling.MAX_SAMPLE)
        sampled = sampling.choose(self._coverage(), size)
        self._journal.append(Author(), sampled)
        return sampled.documents

    def mark_sampled(self, document_id: str, mark: Mark | str | None) -> None:
        self.mark_many_sampled({checked_texts([document_id], "id")[0]: mark})

    def mark_many_sampled(
        self, marks: Mapping[str, Mark | str | None], *, only_unmarked: bool = False
    ) -> None:
        """All or none. An earlier sample counts too, since another may be drawn while its page is open."""
        state, grouping = self._journal.grouped(marks)
        drawn = {grouping.work(record) for draw in state.draws for record in draw.documents}
        if others := [record for record in marks if grouping.work(record) not in drawn]:
            raise NotFoundError("%(id)r is not in the sample.", id=others[0])
        self._session.mark_many(marks, origin=Origin.SAMPLED, only_unmarked=only_unmarked)

    def sample_check(self, confidence: float = 0.95) -> sampling.SampleCheck | None:
        """What the latest sample says, if one has been drawn."""
        coverage, confidence = self._coverage(), checked_share(confidence, "confidence")
        draws = coverage.state.draws
        return sampling.check(coverage, draws[-1], confidence) if draws else None

    def map(self) -> progress.Map:
        return progress.draw_map(self._journal.clusters())

    def timeline(self) -> progress.Timeline:
        return progress.timeline(self._journal.clusters())

    def recall_curve(self) -> progress.RecallCurve:
        return progress.recall_curve(self._coverage())

    def cluster_progress(self) -> list[progress.ClusterProgress]:
        return progress.cluster_progress(self._journal.clusters())

    def new_since_import(self) -> report.Arrivals:
        return report.arrivals(self._coverage())

    def report(self, target: float = 0.95, confidence: float = 0.95) -> report.Report:
        coverage = self._coverage()
        return report.Report(
            session=self._session.summary(),
            queries=list(coverage.state.queries),
            prisma=report.prisma(coverage),
            clusters=coverage.clusters.described,
            settings=report.settings(coverage),
            stopping=assess(coverage, target, confidence),
            sample=self.sample_check(confidence),
        )

    def _coverage(self) -> Coverage:
        return Coverage(self._journal.clusters())
