"""A stage with its PDFs."""

from collections.abc import Callable, Iterable

from searchapp.attachments.attachments import Attachments, AttachReport
from searchapp.checks import checked_paths
from searchapp.records import AnyPath, Mark
from searchapp.session import Session, Stage
from searchapp.store.sqlite.attachments import Attachment


class FullTexts(Stage):
    """Its readers share the PDFs that are waiting. A work that gets a PDF here counts as retrieved again."""

    def __init__(
        self, session: Session, attachments: Attachments, session_of: Callable[[str], Session]
    ) -> None:
        super().__init__(session)
        self._attachments, self._session_of = attachments, session_of

    def add_pdfs(self, paths: Iterable[AnyPath] | AnyPath) -> AttachReport:
        """From files, folders and archives. Each is attached to its work, or else is `waiting`."""
        report = self._attachments.match(checked_paths(paths), self.sought, self.session.readers.first)
        self._retrieved(*report.attached, *report.known)
        return report

    @property
    def waiting(self) -> list[Attachment]:
        """The PDFs that are in doubt, each with `suggestions` of its work."""
        return self._attachments.waiting(self.session.readers.first)

    def assign(self, attachment_id: int, document_id: str, *, replacing: Iterable[int] = ()) -> Attachment:
        """Say which work a PDF belongs to."""
        self._retrieved(assigned := self._attachments.assign(attachment_id, document_id, replacing=replacing))
        return assigned

    def attach(self, document_id: str, path: AnyPath, *, replacing: Iterable[int] = ()) -> Attachment:
        self._retrieved(attached := self._attachments.attach(document_id, path, replacing=replacing))
        return attached

    def _retrieved(self, *attachments: Attachment) -> None:
        works, readers = {each.document for each in attachments}, self.session.readers
        for reader in map(self._session_of, [readers.first, *readers.seconds]):
            markings = (marking for work, marking in reader.state.markings.items() if work in works)
            reader.mark_many(
                {each.document: None for each in markings if each.mark is Mark.SKIP and each.reason}
            )
