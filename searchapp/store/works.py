"""Which work a record belongs to."""

from collections.abc import Iterable

from searchapp.store.documents import Documents


class Works:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        """The number of the record that is shown for each id's work, if any of the work is left."""
        return self._documents.numbers(ids)

    def shown_as(self, ids: Iterable[str]) -> dict[str, str]:
        """The id of that record."""
        return self._documents.shown_as(ids)
