"""Everything that a round is ranked from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from searchapp.feedback.gaussians import Gaussian, Prior
from searchapp.feedback.slots import Acceptance
from searchapp.scoring.arrays import Floats, Ints
from searchapp.scoring.features import Features, Vocabulary


@dataclass(frozen=True)
class ClusterEvidence:
    """A cluster as the ranker sees it. `rows` are its members among the relevant documents."""

    gaussian: Gaussian
    rows: Sequence[int]
    acceptance: Acceptance


@dataclass(frozen=True)
class Evidence:
    """`struck` are term columns to ignore.

    The page is drawn from `lanes`, and kept away from the `muted` clusters. `acceptance` is that of the
    results which no lane proposed. The last `embedding_dims` dimensions of each vector are pretrained.
    """

    vocabulary: Vocabulary
    collection_sample: Features
    queries: Features
    relevant: Features
    grades: Floats
    irrelevant: Features
    prior: Prior
    lanes: Sequence[ClusterEvidence]
    muted: Sequence[Gaussian]
    acceptance: Acceptance
    struck: Ints
    embedding_dims: int

    def of_query(self, query: Features) -> Self:
        """The evidence for a new query, which the marks made so far should not drown."""
        return replace(self, queries=query, lanes=[], irrelevant=self.irrelevant[[]])
