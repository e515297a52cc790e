"""How much of their wording two texts share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

from searchapp.text.folding import HAN, HAN_RUN, fold

# `C++` is not `C`. Other punctuation varies from one database to the next.
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:\+\+|#)?")
_WORD_OR_SIGN = re.compile(rf"[^\W{HAN}]+|\S")
_COMPARED_CHARACTERS = 20_000
# What databases add to an abstract: headings, and a closing line about rights.
_TRIMMINGS = re.compile(
    r"""
      \b (?: abstract | background | context | introduction | purpose | aims? | objectives? | rationale
           | design | materials? | methods? | results? | findings | conclusions? ) \b (?:\ and\b)?
    | (?: © | \(c\)\ (?:19|20)\d\d | \bcopyright\ (?:©|\(c\)|\d{4}) | \(psycinfo\ database ) .{0,250} $
    """,
    re.IGNORECASE | re.VERBOSE,
)


def words(text: str) -> list[str]:
    """Folded words, and Chinese characters one by one."""
    return _WORD.findall(text.lower() if text.isascii() else fold(text))


def same_script(first: str, second: str) -> bool:
    one, other = (not text.isascii() and bool(HAN_RUN.search(text)) for text in (first, second))
    return one == other


@lru_cache(maxsize=64)  # a record is compared with all that share its title
def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(["", *words(text)]))


def overlap(first: str, second: str) -> tuple[float, float]:
    """The share of the shorter text's word pairs that the longer has too, and the reverse."""
    one, other = (_word_pairs(text[:_COMPARED_CHARACTERS]) for text in (first, second))
    shared, sizes = len(one & other), (len(one) or 1, len(other) or 1)
    return shared / min(sizes), shared / max(sizes)


def differences(first: list[str], second: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The stretches in which two lists of words differ, each as one has it and as the other does."""
    i = j = 0
    for block in Indel.opcodes(first, second).as_matching_blocks():
        if (i, j) != (block.a, block.b):
            yield first[i : block.a], second[j : block.b]
        i, j = block.a + block.size, block.b + block.size


def same_text(first: str, second: str) -> bool:
    """Whether they differ only in case, spacing and the forms of characters. `-5` is not `+5`."""
    if first == second:
        return True
    # Their openings settle nearly every case, without reading them through.
    openings = [words(text.lstrip()[:100])[:3] for text in (first, second)]
    return openings[0] == openings[1] and _WORD_OR_SIGN.findall(fold(first)) == _WORD_OR_SIGN.findall(
        fold(second)
    )


def same_abstract(first: str, second: str) -> bool:
    """Whether they have the same words, apart from what databases add to an abstract."""
    one, other = ("".join(words(_TRIMMINGS.sub(" ", text))) for text in (first, second))
    return one == other != ""
