"""Find the headings of a statute or a book among the lines that only look like them.

A table of contents repeats every heading, and a line may begin with a cross-reference. So each line that may
be a heading is weighed, and the heaviest series whose numbers run on is chosen.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from more_itertools import map_reduce

from searchapp.text.folding import fold, letters
from searchapp.text.numerals import CHINESE_NUMBER, read_chinese, read_roman

_MOST_CANDIDATES = 20_000
_LOOK_BACK = 40  # candidates that may lie between two headings, unless the first ends the best series so far
_ENTRY_CHARACTERS = 250  # from one entry of a table of contents to the next
_MOST_NAMESAKES = 50

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(zip(_ONES.split(), range(1, 20), strict=True)) | dict(
    zip(_TENS.split(), range(20, 100, 10), strict=True)
)
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))

SPACE = r"[^\S\n]"
LINE = rf"(?m)^{SPACE}*+(?:[#*]+{SPACE}*)?(?=\S)"
ENGLISH_NUMBER = rf"(?:\d{{1,4}}(?:[.-]\d{{1,4}}){{0,2}}|[IVXLC]{{1,8}}|(?i:(?:{_WORD})(?:[- ](?:{_WORD}))?))"
# Not `Section 3 of`, `Section 3(1)` or `Section 3, which`.
ENGLISH_END = rf"(?=[.:—–-]?{SPACE}*$|(?:[.:—–]{SPACE}*|{SPACE}+(?:[—–-]{SPACE}*)?)[-—–\"“‘'\[(]*[A-Z0-9])"

_LEADERS = re.compile(r"(?:\.{4}|…{2}|·{4}|(?:\. ){4}|\t)\W*\d+\s*$")
_REFERS = re.compile(r"第.{1,4}[款项]|之?规定|[的至或、，。；）]|[和及与]第|所[列称指规]|中[的所规关]")
_RUNS_ON = re.compile(r"(?:[a-z]{2},?|[，、])[^\S\n]*\n[^\S\n]*$")


class Heading(NamedTuple):
    """Its `label`, such as 第三条, lies from `start` to `end`. The `number` of 12A extends that of 12."""

    start: int
    end: int
    label: str
    number: tuple[int, ...]


class Numbering(NamedTuple):
    """A kind of heading. The costs are in headings: of numbers that skip some, and that begin again."""

    pattern: re.Pattern[str]
    gap: float = 0.4
    restart: float = 1.5


def _chinese(units: str, *, within_lines: bool = False) -> Numbering:
    label = (
        rf"第{SPACE}*(?P<number>{CHINESE_NUMBER}){SPACE}*[{units}](?:之(?P<inserted>[一二三四五六七八九十]))?"
    )
    start = rf"(?m)(?:^|(?<=。)(?={SPACE}*第\w{{1,7}}[{units}]\s)){SPACE}*+" if within_lines else LINE
    return Numbering(re.compile(rf"{start}(?P<label>{label})"))


def _english(*words: str) -> Numbering:
    names = "|".join(f"{word}|{word.upper()}" for word in words)
    label = rf"(?:{names}){SPACE}*(?P<number>{ENGLISH_NUMBER})(?P<inserted>[A-Za-z])??\b"
    return Numbering(re.compile(rf"{LINE}(?P<label>{label}){ENGLISH_END}"))


def _bare(label: str, after: str) -> Numbering:
    """Any list is numbered like this, so the numbers must run on, and never begin again."""
    return Numbering(re.compile(rf"{LINE}(?P<label>{label})(?={after})"), gap=1.3, restart=float("inf"))


_SECTION = r"(?P<number>\d{1,4})(?P<inserted>[A-Z](?=\W))?"
_CAPITAL = r"[\"“\[(]?[A-Z]"

ARTICLES = (
    _chinese("条條", within_lines=True),
    _english("Article", r"Art\."),
    _english("Section", r"Sec\.", "§"),
    _english("Rule", "Regulation", "Clause"),
)
BARE_ARTICLES = (
    _bare(rf"{_SECTION}\.", rf"{SPACE}*(?:[—–-]?\(1\)|{_CAPITAL})"),
    _bare(_SECTION, rf"{SPACE}*(?:\(1\)|{_CAPITAL}[a-z ])"),
)
CHAPTERS = (
    _chinese("章回"),
    _english("Chapter", r"Chap\.", "Stave", "Letter", "Lecture"),
    _chinese("卷篇讲講节節"),
)
BARE_CHAPTERS = (
    _bare(r"(?P<number>[IVXLC]{1,8})\.?", rf"{SPACE}*$|(?<=\.){SPACE}+{_CAPITAL}"),
    _bare(rf"(?P<number>{CHINESE_NUMBER})、", ""),
)


def _number(found: re.Match[str]) -> tuple[int, ...]:
    numeral, inserted = found["number"], found.groupdict().get("inserted")
    if re.fullmatch(CHINESE_NUMBER, numeral):
        parts = [read_chinese(numeral)]
    elif numeral[0].isdecimal():
        parts = list(map(int, re.findall(r"\d+", numeral)))
    elif re.fullmatch("[IVXLC]+", numeral):
        parts = [read_roman(numeral)]
    else:
        parts = [sum(_WORDS.get(word, 0) for word in re.split("[- ]", fold(numeral)))]
    if inserted:
        parts.append(ord(inserted) if inserted.isascii() else read_chinese(inserted))
    return tuple(parts)


def rest_of_line(text: str, place: int) -> str:
    """Of a long one, enough to tell that it is long."""
    return text[place : place + _ENTRY_CHARACTERS].partition("\n")[0]


def _name(line: str) -> str:
    """Enough to know a heading again, without the number of its page."""
    return letters(line.rstrip(" .0123456789"))[:30]


def _unlisted(text: str, candidates: Sequence[Heading]) -> Iterator[Heading]:
    """Without the entries of a table of contents, whose number and words come again with more after them."""
    starts = [*(candidate.start for candidate in candidates), len(text)]
    extent = {candidate: end - candidate.end for candidate, end in zip(candidates, starts[1:], strict=True)}
    later = map_reduce(reversed(candidates), lambda candidate: candidate.number)
    listing: Heading | None = None
    for candidate in candidates:
        later[candidate.number].pop()
        line, is_short = rest_of_line(text, candidate.end), extent[candidate] < _ENTRY_CHARACTERS
        own = text[candidate.end : candidate.end + extent[candidate]] if is_short else line
        twins = [] if "。" in own else later[candidate.number][-_MOST_NAMESAKES:]
        name = (_name(line) or _name(own.strip(". \n").partition("\n")[0])) if twins else ""
        # The last entry is followed by whatever comes before the first heading, and others by their sections.
        if not (is_short or (listing and listing.number < candidate.number)):
            is_early = name and candidate.start < len(text) / 10
            twins = [twin for twin in twins if is_early and extent[twin] > 3 * extent[candidate]]
        is_entry = _LEADERS.search(line) or any(name in letters(text[t.end : t.end + 80]) for t in twins)
        listing = candidate if is_entry and is_short else None
        if not is_entry:
            yield candidate


def _weight(text: str, heading: Heading) -> float:
    """About 1, or less for what reads like a cross-reference or an item of a list."""
    line = rest_of_line(text, heading.end)
    if _REFERS.match(line):
        return -0.1
    weight = 0.7 if _RUNS_ON.search(text, max(heading.start - 20, 0), heading.start) else 1.0
    is_set_apart = not line or line[0].isspace() or heading.label.isascii()
    is_item = heading.label[0].isdigit() and line.endswith((".", ";"))
    return weight - 0.2 * (not is_set_apart) - 0.1 * is_item


def _step(before: tuple[int, ...], after: tuple[int, ...], numbering: Numbering) -> float:
    """What it costs for one number to follow another."""
    if after <= before:
        return numbering.restart if after[-1] == 1 else float("inf")
    differing = ((a, b) for a, b in zip(before, after, strict=False) if a != b)
    earlier, later = next(differing, (0, 1))
    return 0 if later == earlier + 1 else numbering.gap


def _best_series(text: str, candidates: Sequence[Heading], numbering: Numbering) -> list[Heading]:
    scores, links, best = list[float](), list[int](), 0
    for place, heading in enumerate(candidates):
        score, link = 0.0 if heading.number[0] <= 1 else -numbering.gap, -1
        for other in (best, *range(max(place - _LOOK_BACK, 0), place)) if place else ():
            if (linked := scores[other] - _step(candidates[other].number, heading.number, numbering)) > score:
                score, link = linked, other
        scores.append(score + _weight(text, heading))
        links.append(link)
        best = place if scores[place] > scores[best] else best
    series = []
    while candidates and best >= 0:
        series.append(candidates[best])
        best = links[best]
    return series[::-1]


def numbered(text: str, numbering: Numbering) -> list[Heading]:
    found = islice(numbering.pattern.finditer(text), _MOST_CANDIDATES)
    candidates = [
        Heading(*each.span("label"), " ".join(each["label"].split()), _number(each)) for each in found
    ]
    series = _best_series(text, list(_unlisted(text, candidates)), numbering)
    breaks = sum(bool(_step(a.number, b.number, numbering)) for a, b in pairwise(series))
    return series if 2 * breaks < len(series) else []


def named(text: str, names: Sequence[str]) -> list[Heading]:
    """The lines that are these headings, which a file lists in their order."""
    places = defaultdict[str, list[int]](list)
    for place, name in enumerate(names, 1):
        places[letters(name)].append(place)
    lines = re.finditer(rf"(?m)^{SPACE}*+(\S.{{0,200}})$", text)
    # A PDF's bookmark may lack the number of its heading.
    spelled = ((line, letters(line[1]), letters(line[1].lstrip("0123456789. "))) for line in lines)
    found = (
        Heading(*line.span(1), line[1].strip(), (place,))
        for line, whole, unnumbered in spelled
        for place in (places.get(whole) or places.get(unnumbered, []))[:_MOST_NAMESAKES][::-1]
        if whole
    )
    candidates = list(islice(found, _MOST_CANDIDATES))
    bodied = {heading.start for heading in _unlisted(text, list({c.start: c for c in candidates}.values()))}
    candidates = [candidate for candidate in candidates if candidate.start in bodied]
    return _best_series(text, candidates, Numbering(re.compile(""), gap=0.1, restart=float("inf")))
