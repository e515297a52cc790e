"""What training found, for the terminal and the category page."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from searchapp.classifiers.settings import TrainingSettings
from searchapp.errors import Message


@dataclass(frozen=True)
class ClassReport:
    """`support` counts its labelled documents. With only one there is no test, and no figure."""

    label: str
    support: int
    precision: float | None
    recall: float | None
    f1: float | None
    words: list[str]


@dataclass(frozen=True)
class TrainingReport:
    """Figures are cross-validated, and None if no category has two documents.

    They judge the best guess, even where the classifier would abstain. `coverage` is the share of documents
    on which it would not, and `covered_accuracy` its accuracy on those. `confusion` has a row for each given
    label and a column for each guess, in the order of `classes`. `trained` is in seconds since the epoch.
    """

    trained: float
    settings: TrainingSettings
    documents: int
    folds: int
    classes: list[ClassReport]
    confusion: list[list[int]]
    accuracy: float | None
    macro_f1: float | None
    coverage: float | None
    covered_accuracy: float | None
    notes: list[Message] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"notes": [[note.template, note.values] for note in self.notes]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "settings": TrainingSettings(**fields["settings"]),
            "classes": [ClassReport(**row) for row in fields["classes"]],
            "notes": [Message(template, **values) for template, values in fields["notes"]],
        }
        return cls(**fields | parts)
