"""Highlights and snippets, found in folded text and reported on the original."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from searchapp.records import Span
from searchapp.text.analyzer import Analyzer, passages, runs
from searchapp.text.folding import OffsetMap, fold
from searchapp.text.numerals import spellings, without_references
from searchapp.text.patterns import Pattern, phrase_pattern, wildcard_pattern
from searchapp.text.query import Wanted, Wildcard, Words
from searchapp.text.terms import compounds

SNIPPET_BYTES = 360  # of UTF-8: some 55 words, or 120 Chinese characters

_SENTENCE_START = re.compile(r"[。！？；\n]\s*|[.!?;]\s+")
_SPACE = re.compile(r"\s+")


class Snippet(NamedTuple):
    """`place` is where in the whole text its longest highlight is, or else its start."""

    text: str
    highlights: list[Span]
    clipped: tuple[bool, bool]
    place: int


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class Highlighter:
    def __init__(self, analyzer: Analyzer, wanted: Iterable[Wanted]) -> None:
        self._patterns: list[Pattern] = []
        phrases: set[str] = set()
        exact: set[str] = set()
        for leaf in set(wanted):
            if isinstance(leaf, Wildcard):
                self._patterns.append(wildcard_pattern(leaf.pattern))
            elif isinstance(leaf, Words):
                rest, references = without_references(leaf.text)
                phrases.update(analyzer.words(rest))
                exact.update(references)
                if joined := list(compounds(leaf.text, list(runs(leaf.text)))):
                    phrases.update([leaf.text, *(compound.word for compound in joined)])
            else:
                exact.add(leaf.text)
        self._exact = [phrase_pattern(spelling) for phrase in exact for spelling in spellings(phrase)]
        self._patterns += [*map(phrase_pattern, phrases), *self._exact]

    def spans(self, text: str) -> list[Span]:
        """Where the wanted words are in `text`, in order and without overlap."""
        offsets = OffsetMap(text)
        found = _merged(span for pattern in self._patterns for span in pattern.spans(offsets.folded))
        return found if offsets.is_aligned else _merged(offsets.original(*span) for span in found)

    def _with_phrase(self, text: str, passage: Span) -> Span:
        """A passage scores by single terms, so the best may lack the phrase by which its text matched."""
        if not self._exact or passage == (0, len(text)):
            return passage
        own = fold(text[slice(*passage)])
        if any(pattern.search(own) for pattern in self._exact):
            return passage
        offsets = OffsetMap(text)
        if not (found := [span for pattern in self._exact if (span := pattern.search(offsets.folded))]):
            return passage
        start, end = offsets.original(*min(found))
        return next((first, max(last, end)) for first, last in passages(text) if last > start)

    def snippet(self, text: str, passage: Span | None = None) -> Snippet:
        """The stretch of `passage` that shows the most of the wanted words."""
        first, last = (
            self._with_phrase(text, passage) if passage and passage[0] < len(text) else (0, len(text))
        )
        part = text[first:last]
        spans = self.spans(part)
        width = SNIPPET_BYTES * len(part) // max(len(part.encode()), 1)
        start, end = _window(part, spans, width) if len(part) > width * 1.2 else (0, len(part))
        highlights = [(max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start]
        place = first + start + max(highlights, key=lambda span: span[1] - span[0], default=(0, 0))[0]
        return Snippet(part[start:end], highlights, (first + start > 0, first + end < len(text)), place)


def _window(text: str, spans: list[Span], width: int) -> Span:
    lead = width // 4
    words, ends = [text[a:b].lower() for a, b in spans], [end for _, end in spans]

    def variety(place: int) -> int:
        last = bisect_right(ends, spans[place][0] + width - lead)
        return sum(map(len, set(words[place : min(last, place + 20)])))

    anchor = spans[max(range(len(spans)), key=variety)][0] if spans else 0
    start = max(min(anchor - lead, len(text) - width), 0)
    opening = _SENTENCE_START.search(text, start, anchor) or _SPACE.search(text, start, anchor)
    if start and opening:
        start = opening.end()
    end = start + width
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > anchor:
        end = space
    return start, min(max([end, *(b for a, b in spans if a < end)]), len(text))
