"""Lay topics out as rows of tiles, each with an area that goes with its size."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from searchapp import Topic

_TILES_IN_A_ROW = 4


def strips(topics: Sequence[Topic], most: int = _TILES_IN_A_ROW) -> list[Sequence[Topic]]:
    """The largest come first, and their rows have fewer. A row's height goes with the sum of its sizes."""
    rows = ceil(len(topics) / most)
    ends = [round(len(topics) * (row / rows) ** 1.2) for row in range(1, rows + 1)]
    return [topics[start:end] for start, end in pairwise([0, *ends])]
