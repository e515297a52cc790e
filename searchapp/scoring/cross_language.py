"""Let embeddings stand in for words, for passages in a language that the words say nothing about."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.scoring.arrays import Floats, Ints, top_k, with_values
from searchapp.text.terms import Kind

PATIENCE = 10  # so many rejected documents in the other language halve the benefit of the doubt
_COMPARED = 30


def in_chinese(counts: sparse.csr_array, kinds: Ints) -> NDArray[np.bool_]:
    """Which rows are mainly Chinese. Such text has more characters than words, and other text has none."""
    own = kinds[counts.indices]
    votes = 2 * (own == Kind.CHARACTER).astype(np.float32) - (own == Kind.WORD)
    return with_values(counts, votes).sum(axis=1) > 0


def cross_language_weight(wanted: NDArray[np.bool_], rejected: NDArray[np.bool_]) -> Floats:
    """For other text and for Chinese: from 0, if half of what is `wanted` is in it, to 1 if none is."""
    shares = np.bincount(wanted, minlength=2) / max(len(wanted), 1)
    doubt = PATIENCE / (PATIENCE + np.bincount(rejected, minlength=2))
    return (np.maximum(1 - 2 * shares, 0) * doubt).astype(np.float32)


def transfer_scores(scores: Floats, likeness: Floats, foreign: Floats) -> Floats:
    """Move each foreign passage's score to what native ones get that are as near in meaning.

    Both `scores` and `likeness` are zero for an average passage.
    """
    natives = top_k(np.where(foreign == 0, likeness, -np.inf), _COMPARED)
    near = likeness[natives]
    slope = (max(float(scores[natives] @ near), 0) + 1e-3) / (float(near @ near) + 1e-3)
    return (1 - foreign) * scores + foreign * slope * likeness
