"""What Word shows but does not store as text: the numbers of its lists, and which paragraphs are headings."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from searchapp.text.numerals import write_chinese, write_roman

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_HEADING_LEVELS = ("0", "1", "2")
_LONGEST_ANCESTRY = 10  # styles may be based on each other in a circle


def _letter(number: int) -> str:
    return chr(ord("a") + (number - 1) % 26)


_NUMERALS: dict[str, Callable[[int], str]] = {
    "lowerLetter": _letter,
    "upperLetter": lambda number: _letter(number).upper(),
    "lowerRoman": lambda number: write_roman(number).lower(),
    "upperRoman": write_roman,
    "none": lambda _: "",
}


def _value(element: Any, *path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + tag for tag in path))
    return None if found is None else str(found.get(f"{W}val"))


def _whole(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 5 else default


def _numeral(level: Any, number: int) -> str:
    kind = _value(level, "numFmt") or ""
    return write_chinese(number) if "Counting" in kind else _NUMERALS.get(kind, str)(number)


def _by(attribute: str, elements: Iterable[Any]) -> dict[str, Any]:
    return {element.get(W + attribute): element for element in elements}


class Styles:
    """From the roots of a file's styles and of its numbering, if it has any."""

    def __init__(self, styles: Any, numbering: Iterable[Any]) -> None:
        self._styles = _by("styleId", styles.iter(f"{W}style"))
        parts = [child for root in numbering for child in root]
        self._lists, self._schemes = (
            _by(f"{tag}Id", (part for part in parts if part.tag == W + tag)) for tag in ("num", "abstractNum")
        )
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def _ancestry(self, paragraph: Any) -> Iterator[Any]:
        yield paragraph
        name = _value(paragraph, "pPr", "pStyle")
        while name in self._styles:
            yield (style := self._styles[name])
            name = _value(style, "basedOn")

    def _property(self, paragraph: Any, *path: str) -> str | None:
        holders = islice(self._ancestry(paragraph), _LONGEST_ANCESTRY)
        return next(filter(None, (_value(holder, "pPr", *path) for holder in holders)), None)

    def is_heading(self, paragraph: Any) -> bool:
        return self._property(paragraph, "outlineLvl") in _HEADING_LEVELS

    def next_label(self, paragraph: Any) -> str:
        """Such as `第三条 ` or `2.1 `. Ask in order, since all the lists of one scheme count on together."""
        name = self._property(paragraph, "numPr", "numId") or ""
        if (scheme := _value(self._lists.get(name), "abstractNumId")) not in self._schemes:
            return ""
        depth = _whole(self._property(paragraph, "numPr", "ilvl"), 0)
        overrides = _by("ilvl", self._lists[name].iter(f"{W}lvlOverride"))
        levels = _by("ilvl", [*self._schemes[scheme].iter(f"{W}lvl"), *self._lists[name].iter(f"{W}lvl")])
        if _value(level := levels.get(str(depth)), "numFmt") in (None, "bullet"):
            return ""
        counts = {above: count for above, count in self._counts.get(scheme, {}).items() if above <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else _whole(_value(level, "start"), 1)
        if (name, depth) not in self._begun:
            counts[depth] = _whole(_value(overrides.get(str(depth)), "startOverride"), counts[depth])
        self._counts[scheme] = counts
        self._begun.add((name, depth))

        def numeral(placeholder: re.Match[str]) -> str:
            above = int(placeholder[1]) - 1
            return _numeral(levels.get(str(above)), counts.get(above, 1))

        return re.sub(r"%(\d)", numeral, (_value(level, "lvlText") or "")[:40]) + " "
