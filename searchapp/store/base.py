"""Documents and their predicted categories, wherever they are kept: in SQLite or in OpenSearch."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self, TypeVar

from searchapp.errors import NotFoundError, SearchAppError
from searchapp.records import Document, Prediction
from searchapp.scoring.arrays import Ints
from searchapp.text.terms import with_other_wording

BATCH = 2000

_Numbers = TypeVar("_Numbers", int, Ints)


def sample_key(number: _Numbers) -> _Numbers:
    """The documents with the highest keys are a random sample, which an addition hardly changes."""
    return number * 2654435761 % 2**32


@dataclass(frozen=True)
class StoredDocument:
    """A document as results show it: with what its duplicates add, and its predicted category."""

    number: int
    document: Document
    sources: list[str]
    predicted: str | None
    confidence: float | None
    copies: Sequence[Document] = ()
    is_split: bool = False

    @classmethod
    def of(
        cls, number: int, group: Sequence[Document], predicted: str | None, confidence: float | None
    ) -> Self:
        """From a record and then its duplicates."""
        sources = list(dict.fromkeys(filter(None, map(source_of, group))))
        return cls(number, _completed(group), sources, predicted, confidence, group if len(group) > 1 else ())

    def before_its_parts(self, fronts: Mapping[str, int]) -> Self:
        """If a copy is split, only its opening stands for the work. `fronts` gives its length, by id."""
        for copy in self.copies or [self.document]:
            if copy.id in fronts:
                opening = replace(self.document, text=copy.text[: fronts[copy.id]].rstrip(), fields={})
                return replace(self, document=opening, is_split=True)
        return self

    @property
    def indexed(self) -> Document:
        """With what its copies say in other words."""
        return (
            with_other_wording(self.document, self.copies)
            if self.copies and not self.is_split
            else self.document
        )


class Standing(NamedTuple):
    """A document's number, that of the record which is shown for its work, and its label."""

    number: int
    shown: int
    label: str | None


def _completed(group: Sequence[Document]) -> Document:
    """One database may have the abstract and another the DOI."""
    if len(group) == 1:
        return group[0]
    metadata = {name: value for record in reversed(group) for name, value in record.metadata.items() if value}
    return replace(group[0], text=max((record.text for record in group), key=len), metadata=metadata)


def year_of(document: Document) -> int | None:
    year = str(document.metadata.get("year"))
    return int(year) if year.isdecimal() and len(year) <= 4 else None


def source_of(document: Document) -> str | None:
    return str(source) if (source := document.metadata.get("source")) else None


def unknown(document_id: str) -> NotFoundError:
    return NotFoundError("There is no document with the id %(id)r.", id=document_id)


def refusal(causes: Mapping[str, str]) -> SearchAppError:
    listed = "; ".join(f"{document_id} ({cause})" for document_id, cause in causes.items())
    return SearchAppError("OpenSearch refused these documents: %(documents)s", documents=listed)


class Documents(Protocol):
    """A number stays with its id and is never used for another. Documents added later have higher ones."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Document]:
        """In the order of their numbers."""

    def find(self, ids: Iterable[str]) -> dict[str, Document]:
        """Those of the documents that exist, as they were stored."""

    def get(self, document_id: str) -> Document:
        for document in self.find([str(document_id)]).values():
            return document
        raise unknown(document_id)

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        """The number under which each existing document is shown: its primary's, for a duplicate."""

    def ids(self, numbers: Iterable[int]) -> dict[int, str]: ...

    def standings(self, ids: Iterable[str]) -> dict[str, Standing]: ...

    def ids_from(self, source: str) -> list[str]: ...

    def shown_ids(self) -> Iterator[str]: ...

    def entries(self, numbers: Iterable[int]) -> dict[int, StoredDocument]: ...

    def put(self, documents: Sequence[Document]) -> dict[str, str]:
        """Add or replace. One that is already stored as given is left alone.

        Returns the reason for each that was refused, by id. The others are stored.
        """

    def delete(self, ids: Iterable[str]) -> None:
        """The first duplicate of each takes its place."""

    def set_labels(self, labels: Mapping[str, str | None]) -> None: ...

    def label_names(self) -> list[str]: ...

    def categories(self, ids: Iterable[str]) -> dict[str, str | None]:
        """The given label, or else the predicted one."""

    def labels(self, enough: int | None = None) -> dict[str, str]:
        """The given label of each document that has one, duplicates aside.

        A store that is too large to list may stop at `enough`, drawn evenly from the labels.
        """

    def count_labelled(self) -> int: ...

    def regroup(self, works: Iterable[Sequence[int]]) -> None:
        """Show the first of each list of numbers, hide the others behind it, and have all indexed again."""

    def primaries(self, shown: Iterable[str] | None = None) -> dict[str, str]:
        """Each duplicate's id, with that of its primary, which must be among `shown` if that is given."""

    def count_duplicates(self) -> int: ...

    def count_sources(self, last_number: int) -> list[tuple[str, int, int]]:
        """Up to this number: each source (empty for none), its records, and how many of them are hidden."""

    def sources(self) -> dict[str, int]:
        """How many records each holds, in the order of their names."""
        counts = sorted(self.count_sources(sys.maxsize), key=lambda row: row[0].casefold())
        return {name: records for name, records, _ in counts if name}


class Predictions(Protocol):
    def unlabelled(self, new_only: bool) -> Iterator[list[str]]:
        """Ids, in batches. With `new_only`, only of those that the classifier has not seen."""

    def count_unlabelled(self) -> int: ...

    def sample(self, size: int) -> list[str]:
        """Of the unlabelled. It is random, and the same each time."""

    def least_certain(self, limit: int) -> list[str]: ...

    def put(self, predictions: Mapping[str, Prediction]) -> None: ...

    def replacing(self, batches: Iterable[Mapping[str, Prediction]]) -> AbstractContextManager[None]:
        """For a block that records a new model. No prediction of the old one outlives it."""
