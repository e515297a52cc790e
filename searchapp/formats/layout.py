"""From the lines of a printed page to a title and running text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from more_itertools import split_when

from searchapp.formats.fields import unwrap
from searchapp.text.folding import HAN, RADICALS
from searchapp.text.numerals import CHINESE_NUMBER

_CHINESE = f"[{HAN}，。、；：？！（）《》“”]"
# Justified Chinese is set with gaps, which come out as spaces.
_GAP = re.compile(rf"(?<={_CHINESE})[^\S\n]+(?={_CHINESE})")
# PDFium marks the hyphen that breaks a word across lines, except that of Founder's typesetter.
_BROKEN_WORD = re.compile("[\x02\ufffe]\n?|\u2043\n")
# A full line of Chinese runs on into the next; a short one is a heading, and so is a chapter's.
_CHAPTER = rf"^第{CHINESE_NUMBER}[编章节][^\n，。]*\n(?=第)"
_BROKEN_LINE = re.compile(rf"(?m)({_CHAPTER})|(?<=[^\n]{{14}}[{HAN}，、]) ?\n(?=[{HAN}，。、])")
# A font that does not say which characters it draws gives private ones, controls or a run of signs.
_MEANINGLESS = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff!\"#$%&'*+<>@\\\\^`~]")
_NUMBER = r"(?:[-—–－·] *|第 *|Page )?(\d{1,4}) *(?:[-—–－·]|页|(?:of|/) *\d+)?"
_PAGE_NUMBER = re.compile(rf"\A{_NUMBER}\n|\n{_NUMBER}\Z")
_SIZE_TOLERANCE = 0.03
_TITLE_CHARACTERS = 300
_FOOTNOTE_SIGNS = "*∗＊†☆①② "
# A word or two in large type are often a journal's name, so they must be larger by far.
_SHORT_BYTES, _SHORT_WEIGHT = 20, 0.75
_WORDED = re.compile(rf"[{HAN}]{{3}}|[^\W\d_]{{2}}\W+[^\W\d_]{{2}}|[^\W\d_]{{5}}")
# What else is set large: a journal's name, the kind of article, and the heading of a section.
_NO_TITLE = re.compile(
    r"""(?ix) (?: 学报 | 杂志 | 期刊 | 学位论文 ) (?: [(（].{1,9}[)）] )? $
    | ^ (?: (?:\w+\ ){0,2} journal\ of\ | proceedings\ of\ | arxiv: | https?: | [一二三]、 )
    | ^ (?: (?:original|research|review|regular|open)\ (?:article|paper|research|access|investigation)s?
          | [\d.\s]* (?:abstract|introduction|contents|引言|前言) ) $"""
)


class Line(NamedTuple):
    """`size` is that of its type, in any unit."""

    text: str
    size: float


class Page(NamedTuple):
    """A page is `unread` if it may show more than its `text`, and `guessed` if OCR stood in for its font."""

    text: str
    heading: str = ""
    unread: bool = False
    guessed: bool = False


def mended(text: str) -> str:
    """With the characters and words that the typesetter took apart."""
    return _GAP.sub("", _BROKEN_WORD.sub("", text).translate(RADICALS)).strip()


def unnumbered(pages: Sequence[str]) -> list[str]:
    """Without the lines that number most of the pages, which would stand in the middle of a sentence."""
    found = [list(_PAGE_NUMBER.finditer(page)) for page in pages]
    offsets = Counter(int(line[1] or line[2]) - place for place, own in enumerate(found) for line in own)
    offset, count = next(iter(offsets.most_common(1)), (0, 0))
    if count < max(len(pages) / 2, 3):
        return list(pages)
    own = ([line for line in lines if int(line[1] or line[2]) == n + offset] for n, lines in enumerate(found))
    return [
        (page[: lines[-1].start()] + page[lines[-1].end() :]).strip() if lines else page
        for page, lines in zip(pages, own, strict=True)
    ]


def running(text: str) -> str:
    return _BROKEN_LINE.sub(r"\1", text)


def by_column(lines: Sequence[Line], edges: Sequence[tuple[float, float]]) -> list[Line]:
    """From the order of rows to that of reading, by each line's left and right. One may span both columns."""
    middle = (min(left for left, _ in edges) + max(right for _, right in edges)) / 2
    placed = zip(lines, edges, strict=True)
    bands = (band for _, band in groupby(placed, lambda pair: pair[1][0] < middle < pair[1][1]))
    return [line for band in bands for line, _ in sorted(band, key=lambda pair: pair[1][0] >= middle)]


def is_legible(text: str) -> bool:
    visible = "".join(text.split())
    return len(_MEANINGLESS.findall(visible)) < 0.3 * len(visible)


def may_be_title(text: str) -> bool:
    return len(text) <= _TITLE_CHARACTERS and bool(_WORDED.search(text)) and not _NO_TITLE.search(text)


def by_size(lines: Sequence[Line], tolerance: float = _SIZE_TOLERANCE) -> list[list[Line]]:
    """The runs of neighbouring lines that have one size."""
    return list(split_when(lines, lambda one, other: abs(one.size - other.size) > tolerance * one.size))


def _blocks(lines: Sequence[Line], tolerance: float) -> Iterator[Line]:
    """Each run as one line. Elsevier sets its journal's name above a link to it."""
    blocks = by_size(lines, tolerance)
    for block, following in zip(blocks, [*blocks[1:], [Line("", 0)]], strict=True):
        if not following[0].text.startswith("journal homepage"):
            subtitle = following[0].text if following[0].text.startswith("——") else ""
            text = " ".join(unwrap(mended("\n".join(line.text.strip() for line in block))).split())
            yield Line(text.rstrip(_FOOTNOTE_SIGNS) + mended(subtitle).rstrip(_FOOTNOTE_SIGNS), block[0].size)


def _prominence(block: Line) -> float:
    return block.size * (_SHORT_WEIGHT if len(block.text.encode()) <= _SHORT_BYTES else 1)


def largest_heading(lines: Sequence[Line], tolerance: float = _SIZE_TOLERANCE) -> str:
    """Of those set larger than most of the page, or else "". Sizes within `tolerance` count as one."""
    if not (lines := [line for line in lines if line.text.strip()]):
        return ""
    body = median(line.size for line in lines for _ in line.text)
    headings = [block for block in _blocks(lines, tolerance) if may_be_title(block.text)]
    least = (1 - tolerance) * max(map(_prominence, headings), default=0)
    largest = next((block for block in headings if _prominence(block) >= least), Line("", 0))
    # On a cover, the title is most of the page.
    stands_out = largest.size > (1.05 + tolerance) * body or largest.size > 1.4 * median(
        line.size for line in lines
    )
    return largest.text if stands_out else ""
