"""How much of a record's wording another has kept. A sketch tells that without holding the words."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import pairwise
from zlib import crc32

from searchapp.duplicates.texts import words
from searchapp.records import Document

_SIZE = 256
# Long texts share many words by chance, and few pairs of them. In short ones, pairs are too few.
_SHORT_WORDS = 30
_CHARACTERS = 200_000


def _hashes(document: Document, *, every_kind: bool) -> Iterator[int]:
    found = words(f"{document.title}\n{document.text[:_CHARACTERS]}")
    if (short := len(found) < _SHORT_WORDS) or every_kind:
        yield from (crc32(word.encode()) for word in found)
    if not short or every_kind:
        yield from (crc32(" ".join(pair).encode()) for pair in pairwise(found))


def sketch(document: Document) -> list[int]:
    """A random sample of its wording."""
    return nsmallest(_SIZE, set(_hashes(document, every_kind=False)))


def share_kept(earlier: Sequence[int], document: Document) -> float:
    return len(set(earlier).intersection(_hashes(document, every_kind=True))) / max(len(earlier), 1)
