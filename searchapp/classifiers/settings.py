"""The choices that a user can make about training. Reading them does not import scikit-learn."""

from dataclasses import dataclass

from searchapp.errors import SearchAppError

KERNELS = ("polynomial", "rbf", "sigmoid")
NEIGHBOUR_CLASSIFIERS = ("knn", "lmnn", "dlmnnc", "cs-lmnn", "pflmnn")
CLASSIFIERS = ("svm-bayes", "linear", *KERNELS, *NEIGHBOUR_CLASSIFIERS)
SELECTORS = ("tf", "df", "chi", "chi-tf", "ig", "mi", "ece")
PER_CLASS_SELECTORS = ("chi", "chi-tf", "mi")
AGGREGATES = ("max", "average")
SELECTED_FEATURES = 10_000

_CHOICES = {"classifier": CLASSIFIERS, "selector": SELECTORS, "aggregate": AGGREGATES}
_RANGES = {
    "features": (1, 500_000),
    "min_df": (1, 1_000_000),
    "degree": (1, 10),
    "neighbours": (1, 1000),
    "targets": (1, 20),
    "dimensions": (2, 500),
    "max_df": (0.0001, 1.0),
    "cost": (0.001, 1000.0),
    "gamma": (0.001, 100.0),
    "min_confidence": (0.0, 1.0),
}
_OPTIONAL = ("selector", "features", "min_confidence")


@dataclass(frozen=True)
class TrainingSettings:
    """`min_df` is a number of documents and `max_df` a share of them. See docs/classification.md."""

    classifier: str = "svm-bayes"
    selector: str | None = None
    aggregate: str = "max"
    features: int | None = None
    min_df: int = 1
    max_df: float = 1.0
    cost: float = 1.0
    degree: int = 2
    gamma: float = 1.0
    neighbours: int = 15
    targets: int = 3
    dimensions: int = 200
    min_confidence: float | None = None
    feedback_metric: bool = False

    def __post_init__(self) -> None:
        unset = [name for name in _OPTIONAL if getattr(self, name) is None]
        given = {name: value for name, value in vars(self).items() if name not in unset}
        for name, choices in _CHOICES.items():
            if name in given and given[name] not in choices:
                raise SearchAppError(
                    "The %(name)s must be one of %(choices)s, not %(value)r.",
                    name=name,
                    choices=", ".join(choices),
                    value=given[name],
                )
        if not isinstance(self.feedback_metric, bool):
            raise SearchAppError("“%(name)s” must be true or false.", name="feedback_metric")
        for name, (low, high) in _RANGES.items():
            value = given.get(name, low)
            if isinstance(value, bool) or not (isinstance(value, int | type(low)) and low <= value <= high):
                raise SearchAppError(
                    "The setting %(name)s must be a number from %(low)s to %(high)s, not %(value)r.",
                    name=name,
                    low=low,
                    high=high,
                    value=value,
                )

    @property
    def selection(self) -> tuple[str, int] | None:
        """The selector and how many terms it keeps. An SVM does best with every term."""
        if self.selector or self.features or self.classifier in NEIGHBOUR_CLASSIFIERS:
            return self.selector or "ig", self.features or SELECTED_FEATURES
        return None

    @property
    def max_documents(self) -> int:
        """How many it learns from. A kernel matrix grows with the square of this."""
        return 8000 if self.classifier in KERNELS else 30_000
