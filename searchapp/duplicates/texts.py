"""How much of their wording two texts share."""

import re

from searchapp.text.folding import HAN, HAN_RUN, fold

# `C++` is not `C`. Other punctuation varies from one database to the next.
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:\+\+|#)?")
_COMPARED_CHARACTERS = 20_000


def words(text: str) -> list[str]:
    """Folded words, and Chinese characters one by one."""
    return _WORD.findall(text.lower() if text.isascii() else fold(text))


def same_script(first: str, second: str) -> bool:
    return bool(HAN_RUN.search(first)) == bool(HAN_RUN.search(second))


def overlap(first: str, second: str) -> tuple[float, float]:
    """The share of the shorter text's word pairs that the longer has too, and the reverse."""
    pairs = [
        set(zip(["", *w], w, strict=False))
        for w in (words(t[:_COMPARED_CHARACTERS]) for t in (first, second))
    ]
    shared, sizes = len(pairs[0] & pairs[1]), [max(len(found), 1) for found in pairs]
    return shared / min(sizes), shared / max(sizes)


def same_words(first: str, second: str) -> bool:
    """Their openings and lengths settle nearly every case, without reading them through."""
    if first == second:
        return True
    alike = abs(len(first) - len(second)) <= 10 + len(first) / 10
    return alike and words(first[:200])[:5] == words(second[:200])[:5] and words(first) == words(second) != []


def one_quotes_the_other(first: str, second: str) -> bool:
    shorter, longer = sorted((f" {' '.join(words(text))} " for text in (first, second)), key=len)
    return shorter in longer
