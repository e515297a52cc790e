"""Operations on dense and sparse arrays."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from searchapp.text.terms import Keys, TermCounts, plain

Floats = NDArray[np.float32]
Ints = NDArray[np.integer]

_STRIDE = 16


def with_values(matrix: sparse.csr_array, values: NDArray[np.generic]) -> sparse.csr_array:
    matrix = copy(matrix)  # the constructor would check the layout again
    matrix.data = values
    return matrix


def with_columns(matrix: sparse.csr_array, places: Ints, width: int) -> sparse.csr_array:
    """Each column moved to its place among so many."""
    layout = (
        places.astype(np.int32, copy=False).take(matrix.indices),
        matrix.indptr.astype(np.int32, copy=False),
    )
    return sparse.csr_array((matrix.data, *layout), (matrix.shape[0], width))


def unit(vectors: Floats) -> Floats:
    """Each row scaled to unit length. A row of zeros stays so."""
    scaled: Floats = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[..., None]
    return scaled


def top_k(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """The places of the highest finite scores, highest first. Ties keep their order."""
    if count and len(scores) > 4 * _STRIDE * count:
        # The highest of all do at least as well as the highest of a sample.
        places = np.flatnonzero(scores >= np.partition(scores[::_STRIDE], -count)[-count])
        return places[_top_k(scores[places], count)]
    return _top_k(scores, count)


def _top_k(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    above = np.flatnonzero(scores > floor)
    if floor > -np.inf:
        above = np.concatenate([above, np.flatnonzero(scores == floor)[: count - len(above)]])
    return above[np.argsort(-scores[above], kind="stable")][:count]


def union(key_lists: Sequence[Keys]) -> Keys:
    """The distinct keys of sorted lists. A stable sort merges their runs in about linear time."""
    if len(key_lists) == 1:
        return key_lists[0]
    keys = np.sort(np.concatenate([np.zeros(0, np.int64), *key_lists]), kind="stable")
    return keys[np.diff(keys, prepend=-1) != 0]


def locate(sorted_keys: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The places of those of `keys` that are among `sorted_keys`, and which those are."""
    places = np.searchsorted(sorted_keys, keys)
    known = places < len(sorted_keys)
    known[known] = sorted_keys[places[known]] == keys[known]
    return places[known], known


def plain_columns(sorted_keys: Keys) -> Ints:
    """For each key the place of its plain key, which must be among them."""
    columns, negative = np.arange(len(sorted_keys), dtype=np.int32), np.searchsorted(sorted_keys, 0)
    columns[:negative] = np.searchsorted(sorted_keys, plain(sorted_keys[:negative]))
    return columns


def as_searched(terms: TermCounts) -> sparse.csr_array:
    """The counts, with those of search-only terms moved to the columns of their plain keys."""
    # Widened, since two counts of a byte each may be added.
    counts = terms.counts.astype(np.promote_types(terms.counts.dtype, np.uint16))
    counts = with_columns(counts, plain_columns(terms.keys), len(terms.keys))
    counts.sum_duplicates()
    return counts


def stacked(parts: Sequence[TermCounts]) -> TermCounts:
    keys = union([part.keys for part in parts])
    blocks = [sparse.csr_array((0, len(keys)), dtype=np.uint8)]
    blocks += [with_columns(part.counts, np.searchsorted(keys, part.keys), len(keys)) for part in parts]
    return TermCounts(keys, sparse.vstack(blocks, format="csr"))
