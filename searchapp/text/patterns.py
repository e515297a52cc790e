"""Find a query's words, phrases and wildcards in folded text.

A character class that names Chinese takes a millisecond to compile, and a query may have a thousand words.
So each gets only a rough expression that finds where it may start, and shared ones check what is there.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from searchapp.records import Span
from searchapp.text.analyzer import STOP_WORDS, is_chinese, runs, stem
from searchapp.text.folding import HAN, HAN_RUN

FIELD_SEPARATOR = "\x1f"  # folding turns control characters into spaces, so no text holds it

_LETTER = rf"[^\W_{HAN}]"
_WORD = re.compile(rf"(?<!{_LETTER}){_LETTER}+(?:(?<=[a-z])(?:\+\+|#)(?![a-z0-9]))?")
_GAP = re.compile(rf"(?:'s(?![a-z]))?(?:[^\w{FIELD_SEPARATOR}]|_)*")
_ROUGH_WORDS = 3


class Pattern:
    """Matches wherever its expression does. A subclass may check each of those places."""

    def __init__(self, rough: str) -> None:
        self._rough = re.compile(rough)

    def search(self, text: str, start: int = 0) -> Span | None:
        while found := self._rough.search(text, start):
            if (end := self._end(text, found)) is not None:
                return found.start(), end
            start = found.start() + 1
        return None

    def spans(self, text: str) -> Iterator[Span]:
        """They may overlap."""
        start = 0
        while span := self.search(text, start):
            yield span
            start = span[0] + 1

    def _end(self, text: str, rough: re.Match[str]) -> int | None:
        """Where a true match that starts here ends, if there is one."""
        return rough.end()


class _Word(NamedTuple):
    """All its forms begin with `root`. It has no `stem` if it has only one."""

    root: str
    stem: str | None
    is_chinese: bool


def _word(word: str) -> _Word:
    if is_chinese(word) or word in STOP_WORDS or len(word) < 3 or not word.isalpha():
        return _Word(word, None, is_chinese(word))
    shared = next((n for n, (a, b) in enumerate(zip(word, stem(word), strict=False)) if a != b), None)
    # A stem's last `i` or `e` may be spelled otherwise: study, studies; dying, die.
    return _Word(re.sub("(?<=.)(?:ie|[iey])$", "", stem(word)[:shared]), stem(word), False)


def _opening(letters: str) -> str:
    """Looking behind from after the letters, and not before them, lets the search skip ahead to them."""
    return f"{re.escape(letters)}(?<![a-z]{re.escape(letters)})"


class _Phrase(Pattern):
    def __init__(self, folded: str) -> None:
        self._words = first, *rest = [_word(run.word) for run in runs(folded)]
        rough = re.escape(first.root) if first.is_chinese else _opening(first.root)
        for before, word in zip(self._words, rest[: _ROUGH_WORDS - 1], strict=False):
            ending = r"[^\W_]*" if before.stem else ""
            rough += rf"{ending}(?:'s)?[\W_]*{re.escape(word.root)}"
        super().__init__(rough)

    def _end(self, text: str, rough: re.Match[str]) -> int | None:
        place = rough.start()
        for number, word in enumerate(self._words):
            if number and (gap := _GAP.match(text, place)):
                place = gap.end()
            if not text.startswith(word.root, place):
                return None
            if word.is_chinese:
                place += len(word.root)
            elif (found := _WORD.match(text, place)) and (
                stem(found[0]) == word.stem if word.stem else found[0] == word.root
            ):
                place = found.end()
            else:
                return None
        return place


class _Literal(Pattern):
    """A run of Chinese, which matches wherever it occurs. It needs no expression."""

    def __init__(self, run: str) -> None:
        self._run = run

    def search(self, text: str, start: int = 0) -> Span | None:
        place = text.find(self._run, start)
        return (place, place + len(self._run)) if place >= 0 else None


class _Wildcard(Pattern):
    def __init__(self, pattern: str) -> None:
        super().__init__(_opening(re.split(r"[*?]", pattern)[0]))
        self._pattern = pattern

    def _end(self, text: str, rough: re.Match[str]) -> int | None:
        found = _WORD.match(text, rough.start())
        # `fnmatch` does not backtrack, so a word as long as a gene costs no more than its length.
        return found.end() if found and fnmatchcase(found[0], self._pattern) else None


@lru_cache(maxsize=1024)
def phrase_pattern(folded: str) -> Pattern:
    """A word in any of its forms, or several in order with only spaces and punctuation between."""
    return _Literal(folded) if HAN_RUN.fullmatch(folded) else _Phrase(folded)


@lru_cache(maxsize=1024)
def wildcard_pattern(pattern: str) -> Pattern:
    if not is_chinese(pattern):
        return _Wildcard(pattern)
    # Chinese has no spaces to bound a `*`, so it stands for four characters at most.
    character = r"[^\W_a-z0-9]"
    return Pattern(pattern.strip("*").replace("?", character).replace("*", character + "{0,4}?"))
