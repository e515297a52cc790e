"""A passage's or a document's features as one binary value, which the cluster keeps and hands back unread."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from searchapp.records import Span
from searchapp.text.terms import Keys

_HEADER = struct.Struct("<iifi")


class Row(NamedTuple):
    """`length` is relative to the mean."""

    span: Span
    length: float
    keys: Keys
    counts: NDArray[np.number]
    vector: NDArray[np.floating]

    def packed(self) -> str:
        arrays = (
            self.keys.astype("<i8"),
            self.counts.clip(max=2**16 - 1).astype("<u2"),
            self.vector.astype("<f2"),
        )
        header = _HEADER.pack(*self.span, self.length, len(self.keys))
        return b64encode(b"".join([header, *(array.tobytes() for array in arrays)])).decode()

    @classmethod
    def unpack(cls, packed: str) -> Self:
        data = b64decode(f"{packed}==")  # it comes back without its padding
        start, end, length, size = _HEADER.unpack_from(data)
        keys = np.frombuffer(data, "<i8", size, _HEADER.size)
        counts = np.frombuffer(data, "<u2", size, _HEADER.size + 8 * size)
        return cls(
            (start, end), length, keys, counts, np.frombuffer(data, "<f2", offset=_HEADER.size + 10 * size)
        )

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        return cls((0, 0), 0, np.zeros(0, np.int64), np.zeros(0, np.uint16), np.zeros(dimensions, np.float16))

    @classmethod
    def sum(cls, passages: Sequence[Self]) -> Self:
        keys, places = np.unique(np.concatenate([row.keys for row in passages]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([row.counts for row in passages]), len(keys))
        vector = np.sum([row.vector for row in passages], axis=0)
        vector /= max(np.linalg.norm(vector), 1e-12)
        return cls((0, passages[-1].span[1]), sum(row.length for row in passages), keys, counts, vector)
