"""How much of their wording two texts share."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

from searchapp.formats.fields import plain
from searchapp.text.folding import HAN, HAN_RUN, fold

# `C++` is not `C`. Other punctuation varies from one database to the next.
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:\+\+|#)?")
_WORD_OR_SIGN = re.compile(rf"[^\W{HAN}]+|\S")
_COMPARED_CHARACTERS = 20_000
_SECTION = (
    "abstract|unlabelled|background|context|introduction|purpose|aims?|objectives?|rationale|design|materials?|methods?"
    "|results?|findings|conclusions?"
)
# What databases add to an abstract: headings, and a closing line about rights.
_HEADING = re.compile(
    rf"(?:^|(?<=[.?!\]]))\s*(?:(?=[A-Z])(?i:(?:{_SECTION})(?: and (?:{_SECTION}))?)\b[:.]?\s*)+"
)
_RIGHTS = re.compile(
    r"""
      (?: Copyright\ )? (?: © | (?: \ufffd | \([cC]\) ) (?=\ ?(?:19|20)\d\d) )
    | (?<=[.)]) \s* Copyright\b | \(PsycI(?i:nfo)\ Database | \[ABSTRACT\ FROM
    """,
    re.VERBOSE,
)
_LONGEST_RIGHTS = 400
_NUMBER = re.compile(r"(?:(?<![\w%)/])-)?\d+(?:\.\d+)?")
_TOKEN = re.compile(rf"\d+|[{HAN}]|[^\W\d_{HAN}]+")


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
    if openings[0] != openings[1]:
        return False
    return _WORD_OR_SIGN.findall(fold(first)) == _WORD_OR_SIGN.findall(fold(second))


def _split_rights(text: str) -> tuple[str, set[str]]:
    found = _RIGHTS.search(text, max(len(text) - _LONGEST_RIGHTS, 0))
    return (text[: found.start()], set(words(text[found.end() :]))) if found else (text, set())


def _trimmed(first: str, second: str) -> list[str]:
    """Without headings, and without lines about rights unless those name different owners."""
    texts = plain(first), plain(second)
    (one, rights), (other, other_rights) = map(_split_rights, texts)
    one_owner = rights <= other_rights or other_rights <= rights
    return [_HEADING.sub(" ", text) for text in ((one, other) if one_owner else texts)]


def same_abstract(first: str, second: str) -> bool:
    """Whether they have the same words and numbers, apart from what databases add to an abstract."""
    one, other = (("".join(words(text)), _NUMBER.findall(fold(text))) for text in _trimmed(first, second))
    return one == other and bool(one[0])


def swap_particulars(first: str, second: str) -> bool:
    """Whether each has a name or a number that the other lacks, as two leases from one template do."""
    tokens = [_TOKEN.findall(text) for text in _trimmed(first, second)]
    one, other = (Counter(map(fold, found)) for found in tokens)
    return all(
        any(not token.islower() and fold(token) in extra for token in found)
        for found, extra in zip(tokens, (one - other, other - one), strict=True)
    )
