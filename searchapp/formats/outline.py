"""Cut a statute at its articles, or a book at its headings. No text is lost between the parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from searchapp.formats import headings
from searchapp.formats.headings import ENGLISH_END, ENGLISH_NUMBER, LINE, SPACE, Heading, rest_of_line
from searchapp.records import OUTLINE, Document
from searchapp.text.numerals import CHINESE_NUMBER

By = Literal["articles", "headings"]
WAYS: tuple[By, ...] = ("articles", "headings")

_EVIDENT_PARTS = 5
_BOOK_BYTES, _LONG_BOOK_BYTES = 10_000, 200_000  # with chapters, and with other headings, as a paper has too
_NAME_BYTES = 120

# What encloses articles or chapters, or stands beside them, widest first.
_DIVISIONS = [
    (
        r"附\s*[件录錄表](?:\s*[\d一二三四五六七八九十]+)?(?=[\s：:]|$)|[后後]\s*记$",
        "The Schedule|Schedule|Annex|Appendix|Amendment|Epilogue|Afterword",
    ),
    (rf"第{CHINESE_NUMBER}(?:[编編卷]|部分?)|附\s*[则則]$", "Book|Volume|Title"),
    (rf"第{CHINESE_NUMBER}分[编編]", "Part"),
    (
        rf"第{CHINESE_NUMBER}章|{CHINESE_NUMBER}、(?=[^\n。；，：]+\n\s*第{CHINESE_NUMBER}条)",
        "Chapter|Article",
    ),
    (rf"第{CHINESE_NUMBER}[节節]", "Section|Division|Subchapter"),
]
_DIVISION = re.compile(
    LINE
    + "(?:"
    + "|".join(
        rf"({chinese}|(?:{english}|{english.upper()})(?:{SPACE}+(?:{ENGLISH_NUMBER}[A-Z]?|[A-Z])\b{ENGLISH_END}|$))"
        for chinese, english in _DIVISIONS
    )
    + ")"
)
_CHAPTER_LEVEL = 4
_SENTENCE = re.compile(r"[。；，]|[a-z)][.;,]\s*$|[a-z\d]{2}\. |\.[—–]|\bshall\b")
_RUN_IN_NAME = re.compile(r"([A-Z][^\n.]{2,100})\. ?[—–]")
_SIGNS = " \t\u3000\xa0.:：—–-*#"
_ACT = re.compile(r"\b(?:Act|ACT|Regulations|REGULATIONS|Ordinance|Code|Rules|[Ee]nacted)\b")


class Part(NamedTuple):
    """Its text lies from `start` to `end`, after its `heading`. It is `under` these others, widest first."""

    heading: str
    start: int
    end: int
    under: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outline:
    """The text before `front` is in no part. If it is `evident`, splitting is worth offering."""

    by: By
    front: int
    parts: list[Part]
    evident: bool


def _is_name(line: str) -> bool:
    """A heading's words, and no sentence."""
    return len(line.encode()) <= _NAME_BYTES and not _SENTENCE.search(line)


def _titled(text: str, heading: Heading, end: int) -> tuple[str, int]:
    """The label with the name that follows it, on its line or the next, and where the text begins."""
    line = rest_of_line(text, heading.end)[: end - heading.end]
    start = heading.end + len(line) - len(line.lstrip(_SIGNS))
    if heading.label.endswith(("条", "條")) or "条之" in heading.label:
        return heading.label, start
    below = re.compile(r"\s*(.*)").match(text, start, end)
    name = below[1].strip() if below else ""
    is_inline = bool(line.strip(_SIGNS))
    if below and _is_name(name.rstrip(".") if is_inline else name) and not name.startswith(("(", "1.")):
        after = text[below.end() : end]
        # The first line of a paragraph that was wrapped has no full stop either.
        if not re.match(r"\n *[a-z]", after) and (is_inline or len(name) < 60 or after.startswith("\n\n")):
            return f"{heading.label} {' '.join(name.strip(_SIGNS).split())}".strip(), below.end()
    run_in = _RUN_IN_NAME.match(text, start, end)
    return f"{heading.label} {run_in[1] if run_in else ''}".strip(), start


def _divisions(text: str, start: int, end: int, narrowest: int) -> Iterator[tuple[Heading, int]]:
    """Those between two places, each with its level."""
    for found in _DIVISION.finditer(text, start, end):
        level, before = found.lastindex or 0, text[max(found.start() - 30, start) : found.start()]
        is_within_sentence = (
            re.search(r"(?:\b[a-z]+,?|[，、])[^\S\n]*\n\Z", before) and not found[level].isupper()
        )
        if level <= narrowest and _is_name(rest_of_line(text, found.end())) and not is_within_sentence:
            yield Heading(*found.span(level), " ".join(found[level].split()), ()), level


def _is_word(label: str) -> bool:
    return label.isascii() and label.isalpha()


def _opening(text: str, first: Heading, narrowest: int) -> list[tuple[Heading, int]]:
    """The divisions right above the first heading. Those before are a table of contents."""
    kept, below, level_below = list[tuple[Heading, int]](), first, narrowest + 1
    for division, level in reversed(list(_divisions(text, 0, first.start, narrowest))):
        if not 1 < level < level_below or text[_titled(text, division, below.start)[1] : below.start].strip():
            break
        kept.insert(0, (division, level))
        below, level_below = division, level
    return kept


def _told_apart(parts: Sequence[Part]) -> list[Part]:
    """Where the numbers begin again, a heading needs the one above it."""
    if len({part.heading for part in parts}) > 0.9 * len(parts):
        return list(parts)
    return [part._replace(heading=", ".join([*part.under[-1:], part.heading])) for part in parts]


def _cut(text: str, found: Sequence[Heading], narrowest: int) -> tuple[int, list[Part]]:
    """A division with text of its own, such as a schedule, is a part too."""
    own_level, ends = narrowest + 1, [*(heading.start for heading in found[1:]), len(text)]
    cuts = _opening(text, found[0], narrowest)
    for heading, end in zip(found, ends, strict=True):
        within = _divisions(text, _titled(text, heading, end)[1], end, narrowest)
        # A word such as "Annex" may stand alone on a line anywhere, but after the last heading it is one.
        cuts += [(heading, own_level), *(m for m in within if end == len(text) or not _is_word(m[0].label))]
    parts, above = list[Part](), dict[int, str]()
    for (heading, level), end in zip(cuts, [*(h.start for h, _ in cuts[1:]), len(text)], strict=True):
        title, start = _titled(text, heading, end) if narrowest else (heading.label, heading.end)
        above = {other: name for other, name in above.items() if other < level}
        if level == own_level or end == len(text) or any(map(str.isalpha, text[start:end])):
            parts.append(Part(title, start, end, tuple(above.values())))
        above[level] = title
    return cuts[0][0].start, _told_apart(parts)


def _spans_the_text(text: str, found: Sequence[Heading]) -> bool:
    """Not so a few articles that a book quotes, or a list within one chapter."""
    lengths = [b - a for a, b in pairwise([0, *(heading.start for heading in found), len(text)])]
    return len(found) > 1 and max(lengths) < (0.8 if len(found) > 10 else 0.6) * len(text)


def _candidates(document: Document) -> Iterator[tuple[By, list[Heading], int, bool]]:
    """Series of headings, likeliest first, each with its narrowest division and whether it is evident."""
    text, size = document.text, len(document.text.encode(errors="replace"))
    is_act = bool(_ACT.search(f"{document.title} {text[:300]}"))

    def longest(numberings: Sequence[headings.Numbering]) -> list[Heading]:
        return max((headings.numbered(text, numbering) for numbering in numberings), key=len)

    # Articles may hold sections, or sections articles. The more numerous are the smaller.
    for found in sorted((headings.numbered(text, kind) for kind in headings.ARTICLES), key=len, reverse=True):
        is_sectioned = bool(found) and found[0].label.lower().startswith(("sec", "§"))
        yield "articles", found, len(_DIVISIONS) - is_sectioned, True
    if is_act:
        yield "articles", longest(headings.BARE_ARTICLES), _CHAPTER_LEVEL, True
    for numbering in headings.CHAPTERS:
        yield "headings", headings.numbered(text, numbering), _CHAPTER_LEVEL - 1, size > _BOOK_BYTES
    if names := document.fields.get(OUTLINE):
        yield "headings", headings.named(text, names.splitlines()), 0, size > _LONG_BOOK_BYTES
    yield "headings", longest(headings.BARE_CHAPTERS), _CHAPTER_LEVEL - 1, size > _LONG_BOOK_BYTES
    yield "headings", longest(headings.BARE_ARTICLES), _CHAPTER_LEVEL - 1, False


def outline_of(document: Document, by: str | None = None) -> Outline | None:
    """By the first way that suits it, unless one is asked for. None if it has no such structure."""
    for way, found, narrowest, is_evident in _candidates(document):
        if by in (None, way) and _spans_the_text(document.text, found):
            front, parts = _cut(document.text, found, narrowest)
            return Outline(way, front, parts, is_evident and len(found) >= _EVIDENT_PARTS)
    return None
