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
    """`rows` are the cluster's members among the relevant documents."""

    gaussian: Gaussian
    rows: Sequence[int]
    acceptance: Acceptance


@dataclass(frozen=True)
class Evidence:
    """The page is drawn from `clusters`, and kept away from the `muted` ones.

    `acceptance` is that of the results which no cluster proposed, and `struck` are term columns to ignore.
    The last `embedding_dims` dimensions of each vector are an embedding.
    """

    vocabulary: Vocabulary
    collection_sample: Features
    queries: Features
    relevant: Features
    grades: Floats
    irrelevant: Features
    prior: Prior
    clusters: Sequence[ClusterEvidence]
    muted: Sequence[Gaussian]
    acceptance: Acceptance
    struck: Ints
    embedding_dims: int

    def of_query(self, query: Features) -> Self:
        """The evidence for a new query, which the marks made so far should not drown."""
        return replace(self, queries=query, clusters=[], irrelevant=self.irrelevant[[]])
