"""Draw the flow diagram as SVG.

It has only shapes, plain text and attributes, so that word processors show it as a browser does.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from searchapp.errors import Message
from searchapp.review.flow import Box, Step, steps
from searchapp.review.prisma import Prisma
from searchapp.text.folding import HAN_RUN
from searchapp.text.wrapping import wrapped

_FONTS = "Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_SIZE, _LEADING, _NOTE_SIZE, _NOTE_LEADING = 13, 19, 11, 16
_MARGIN, _BAND, _GAP, _PADDING, _INDENT = 12, 28, 32, 12, 14
_BOX_WIDTH, _LEAST_HEIGHT, _LEAST_BAND = 316, 52, 104
_LEFT = _MARGIN + _BAND + _PADDING
_RIGHT = _LEFT + _BOX_WIDTH + _GAP
_WIDTH = _RIGHT + _BOX_WIDTH + _MARGIN
_INK, _GOLD, _BLUE = "#1a1a1a", "#ffc000", "#9dc3e6"

_SOURCE = (
    "Page MJ, McKenzie JE, Bossuyt PM, Boutron I, Hoffmann TC, Mulrow CD, et al. The PRISMA 2020 statement: "
    "an updated guideline for reporting systematic reviews. BMJ 2021;372:n71. doi: 10.1136/bmj.n71"
)


class _SetBox(NamedTuple):
    """A box's text, broken into lines, each with its indent."""

    lines: list[tuple[int, str]]

    @property
    def height(self) -> int:
        return max(len(self.lines) * _LEADING + 2 * _PADDING, _LEAST_HEIGHT)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(parent, tag, {name.replace("_", "-"): str(v) for name, v in attributes.items()})
    element.text, element.tail = text, "\n"
    return element


class _Drawing:
    """Each part is drawn below the last, at `_top`."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate, self._top, self._footnotes = translate, _MARGIN, list[str]()
        self._svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "fill": _INK})
        self._svg.attrib |= {"font-family": _FONTS, "font-size": str(_SIZE)}
        _add(self._svg, "title", translate(Message("PRISMA 2020 flow diagram")))
        _add(self._svg, "rect", width="100%", height="100%", fill="#fff")

    def _lines(self, box: Box) -> Iterator[tuple[int, str]]:
        if box.heading:
            yield 0, self._translate(box.heading)
        for label, number, part, footnote in box.lines:
            # A user's file or reason is never translated, though it may be a word that the pages use.
            text = self._translate(label) if isinstance(label, Message) else label
            if footnote:
                stars = "*" * (len(self._footnotes) + 1)
                self._footnotes.append(f"{stars} {self._translate(footnote)}")
                text += stars
            text += " (n = )" if number is None else f" (n = {number:,})"
            indent = _INDENT * part
            first, *others = wrapped(text, (_BOX_WIDTH - 2 * _PADDING - indent - _INDENT) / _SIZE)
            yield indent, first
            yield from ((indent + _INDENT, line) for line in others)

    def _box(self, box: _SetBox, left: int, middle: float) -> None:
        group = _add(self._svg, "g", **{"class": "box"})
        top = middle - box.height / 2
        _add(group, "rect", x=left, y=top, width=_BOX_WIDTH, height=box.height, fill="none", stroke=_INK)
        for place, (indent, text) in enumerate(box.lines):
            baseline = middle + (place - (len(box.lines) - 1) / 2) * _LEADING + _SIZE * 0.35
            _add(group, "text", text, x=left + _PADDING + indent, y=round(baseline, 1))

    def _arrow(self, x: float, y: float, length: float, *, down: bool) -> None:
        turned = f"translate({x} {y}) rotate({90 * down})"
        _add(self._svg, "path", d=f"M0 0H{length - 1}l-8 -3.5v7l8 -3.5", stroke=_INK, transform=turned)

    def _label(self, text: str, x: float, y: float, **attributes: object) -> None:
        baseline = round(y + _SIZE * 0.35, 1)
        _add(self._svg, "text", text, x=x, y=baseline, text_anchor="middle", font_weight="bold", **attributes)

    def heading(self) -> None:
        width = _WIDTH - _MARGIN - _LEFT
        _add(self._svg, "rect", x=_LEFT, y=self._top, width=width, height=_BAND, rx=8, fill=_GOLD)
        title = self._translate(Message("Identification of studies via databases and registers"))
        self._label(title, _LEFT + width / 2, self._top + _BAND / 2)
        self._top += _BAND + _PADDING

    def _band(self, phase: str, top: float, height: float) -> None:
        _add(self._svg, "rect", x=_MARGIN, y=top, width=_BAND, height=height, rx=8, fill=_BLUE)
        name, x, y = self._translate(phase), _MARGIN + _BAND / 2, top + height / 2
        if HAN_RUN.fullmatch(name):  # Chinese runs down a page upright
            for place, character in enumerate(name):
                self._label(character, x, y + (place - (len(name) - 1) / 2) * _LEADING)
        else:
            self._label(name, x, y, transform=f"rotate(-90 {x} {y})")

    def flow(self, all_steps: list[Step]) -> None:
        last_bottom = None
        for phase, grouped in groupby(all_steps, lambda step: step.phase):
            top, own = self._top, list(grouped)
            for step in own:
                reaching, *leaving = (_SetBox(list(self._lines(box))) for box in step[1:] if box)
                height = max(_LEAST_BAND // len(own), *(box.height for box in (reaching, *leaving)))
                middle = self._top + height / 2
                if last_bottom:
                    length = middle - reaching.height / 2 - last_bottom
                    self._arrow(_LEFT + _BOX_WIDTH / 2, last_bottom, length, down=True)
                self._box(reaching, _LEFT, middle)
                for box in leaving:
                    self._arrow(_LEFT + _BOX_WIDTH, middle, _GAP, down=False)
                    self._box(box, _RIGHT, middle)
                last_bottom, self._top = middle + reaching.height / 2, self._top + height + _GAP
            self._band(phase, top, self._top - _GAP - top)

    def footnotes(self) -> None:
        credit = Message("Adapted under CC BY 4.0 from: %(source)s", source=_SOURCE)
        for note in (*self._footnotes, self._translate(credit)):
            for line in wrapped(note, (_WIDTH - 2 * _MARGIN) / _NOTE_SIZE):
                _add(self._svg, "text", line, x=_MARGIN, y=self._top, font_size=_NOTE_SIZE, fill="#555")
                self._top += _NOTE_LEADING

    def finished(self) -> str:
        self._svg.attrib |= {
            "width": str(_WIDTH),
            "height": str(self._top),
            "viewBox": f"0 0 {_WIDTH} {self._top}",
        }
        return tostring(self._svg, "unicode")


def diagram(prisma: Prisma, translate: Callable[[str], str]) -> str:
    drawing = _Drawing(translate)
    drawing.heading()
    drawing.flow(steps(prisma))
    drawing.footnotes()
    return drawing.finished()
