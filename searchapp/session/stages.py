"""A next stage: a session over what an earlier one has included.

Its log names the earlier session, and not the documents, so it follows every later change there.
"""

from contextlib import suppress

from searchapp.checks import checked_text
from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import NOT_RETRIEVED, Mark
from searchapp.session.events import Advanced, Author, Confined, Staged
from searchapp.session.second_readings import SecondReadings
from searchapp.session.session import Session


class Stage:
    """Where each work of a stage stands. Ids are those that are shown."""

    def __init__(self, session: Session) -> None:
        if not session.journal.state().stage:
            raise SearchAppError("This session is not the next stage of another.")
        self.session = session

    @property
    def sought(self) -> list[str]:
        """What the earlier stage has included, in its order, and then what is `withdrawn`."""
        earlier, covered = self.session.earlier_stage, set(self.session.confined_to or ())
        decided = [id_ for id_, each in self.session.agreed_decisions().items() if each.mark is not Mark.SKIP]
        included = [id_ for id_ in earlier.readers.included() if id_ in covered] if earlier else []
        return list(dict.fromkeys([*included, *sorted(covered), *decided]))

    @property
    def withdrawn(self) -> list[str]:
        """Decided here, but not included at the earlier stage any more. The decision stands."""
        if not (earlier := self.session.earlier_stage):
            return []
        included = set(earlier.readers.included())
        return [work for work in self.sought if work not in included]

    @property
    def unresolved(self) -> list[str]:
        """Those on which the readers of the earlier stage still disagree."""
        decisions = earlier.agreed_decisions() if (earlier := self.session.earlier_stage) else {}
        return [work for work in self.sought if work in decisions and decisions[work].unresolved]

    @property
    def not_retrieved(self) -> list[str]:
        decisions = self.session.agreed_decisions()
        return [work for work in self.sought if work in decisions and decisions[work].not_retrieved]

    def mark_not_retrieved(self, document_id: str) -> None:
        """It is a skip, since it says nothing about relevance. Any other mark takes its place."""
        self.session.mark(document_id, Mark.SKIP, reason=NOT_RETRIEVED)


class Stages(SecondReadings):
    """The part of a `Collection` that leads from one stage of a review to the next."""

    def next_stage(self, session_id: str, name: str = "") -> Session:
        """A session over what this one's agreed decisions include. If there is one already, that one."""
        given = self.session(session_id)
        earlier = self.session(given.readers.compared[0])
        number = earlier.journal.state().stage_number + 1
        opening = [*self._same_question(earlier, limited=False), Staged(earlier.id, number)]
        with self._store.database.transaction():
            if begun := given.later_stage:
                return self.session(begun.id)
            stage = self._create_session(
                [checked_text(name, "name"), f"{earlier.name[:60]} · full texts"], "", opening
            )
            earlier.journal.append(Author(), Advanced(stage.id))
        return stage

    def delete_session(self, session_id: str) -> None:
        """A stage that followed it keeps the documents that it has now."""
        covered = {}
        derived = (each.summary.id for each in self._listings.all() if session_id in each.ties.origins)
        for other in map(self._open_session, derived):
            with suppress(NotFoundError):  # deleted meanwhile
                if (stage := other.journal.state().stage) and stage.earlier == session_id:
                    covered[other] = other.confined_to or []
        with self._store.database.transaction():
            for follower, ids in covered.items():
                follower.journal.append(Author(), Confined(ids))
            super().delete_session(session_id)
