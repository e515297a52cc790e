"""What each imported file held, and the keys by which its records find their duplicates."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from searchapp.records import Document

DUPLICATE_KEYS = ("doi", "wording", "title")
# So that a title shared by thousands of records does not have each compared with all the others.
CANDIDATES = 25


class ImportedFile(NamedTuple):
    key: int
    name: str
    location: str
    checksum: int
    label: str | None
    records: int | None = None


class Fingerprint(NamedTuple):
    """A record's line, and hashes of all of it, of its title with its text, and of single parts.

    `title` is of the normalised title. A part that is missing, or a generic title, has no hash.
    """

    line: int | None
    whole: int
    wording: int
    title: int | None
    text: int | None
    doi: int | None
    own_id: int | None


class Imported(NamedTuple):
    """A record from the file with this key. Of one that has not `changed`, only the id is given."""

    document: Document
    file: int
    fingerprint: Fingerprint
    changed: bool


class Suspect(NamedTuple):
    """A record, and the `earlier` ones that share a key with it, the strongest key first."""

    id: str
    fingerprint: Fingerprint
    earlier: dict[str, Fingerprint]


class Imports(ABC):
    def in_bulk(self) -> AbstractContextManager[None]:
        """For the length of a whole import."""
        return nullcontext()

    @abstractmethod
    def settling(self, ids: Collection[str]) -> AbstractContextManager[list[str]]:
        """For a block that stores these records and groups their duplicates.

        Gives the ids that an interrupted block left stored but not grouped.
        """

    @abstractmethod
    def files_like(self, file: ImportedFile) -> list[ImportedFile]:
        """Those with its name, its location or its checksum."""

    @abstractmethod
    def files_under(self, folder: str) -> list[ImportedFile]: ...

    @abstractmethod
    def forget_empty_files(self) -> None: ...

    @abstractmethod
    def count(self, file: ImportedFile) -> int: ...

    @abstractmethod
    def records(self, file: ImportedFile) -> dict[str, Fingerprint]:
        """By document id, in the order in which they were added."""

    @abstractmethod
    def put(self, files: Collection[ImportedFile], records: Sequence[Imported]) -> dict[str, str]:
        """Returns the reason for each record that was refused, by id."""

    @abstractmethod
    def suspects(self, ids: Iterable[str]) -> Iterator[Suspect]:
        """Those that share a key with an earlier record, and that the user has not separated, in order."""

    @abstractmethod
    def group_dois(self, document_id: str) -> set[int]:
        """The DOIs in the group that this record belongs to."""

    @abstractmethod
    def separate(self, document_id: str) -> None: ...

    @abstractmethod
    def shown_ids(self) -> Iterator[str]: ...

    @abstractmethod
    def categories(self, ids: Iterable[str]) -> dict[str, str | None]: ...

    @abstractmethod
    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        """Each duplicate's id, with that of its primary, which must be among `shown` if that is given."""
