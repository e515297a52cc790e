"""A PDF as it is printed: pictures of its pages, and where their words stand. No script in it is run."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from searchapp.errors import NotFoundError
from searchapp.formats import layout
from searchapp.formats.fields import storable
from searchapp.formats.layout import Line
from searchapp.formats.readers import pdf
from searchapp.records import Span
from searchapp.text.folding import HAN

LONGEST_SIDE = 2000
"""In pixels. Boxes are measured in the same."""

_FRONT_PAGES = 3
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # the last are hyphens that end a line
_WITHIN_WORD = re.compile(rf"[\x02\ufffe](?:\r\n)?|\u2043\r\n|(?<=[{HAN}])\s+(?=[{HAN}])")
_WRAP = re.compile(r"(?<=[^\n]{35}[^\n.:?!。：？！])\n")  # a long line that ends in mid-sentence

Finder = Callable[[str], Mapping[str, Iterable[Span]]]
"""Gives the spans of a text that are to be highlighted, by colour."""


class Front(NamedTuple):
    """The `lines` of the first page that has text, the `text` of the first few, and the file's properties."""

    pages: int
    lines: list[Line]
    text: str
    properties: Mapping[str, str]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class PrintedPage(NamedTuple):
    """Each line and each highlight has its box on the page's picture."""

    number: int
    width: int
    height: int
    lines: list[tuple[str, Box]]
    highlights: list[tuple[str, Box]]
    text: str


def front(content: bytes) -> Front:
    with pdf.opened(content) as document:
        pages = []
        for number in range(min(len(document), _FRONT_PAGES)):
            with closing(document[number]) as page, closing(page.get_textpage()) as layer:
                pages.append(list(pdf.lines(layer)))
        text = layout.mended("\n".join(line.text for lines in pages for line in lines))
        return Front(len(document), next(filter(None, pages), []), text, document.get_metadata_dict())


def _page(document: Any, number: int) -> Any:
    if not 1 <= number <= len(document):
        raise NotFoundError("The PDF has no page %(number)s.", number=number)
    return document[number - 1]


def _scale(page: Any) -> float:
    return float(LONGEST_SIDE / max(*page.get_size(), 1))


def picture(content: bytes, number: int) -> bytes:
    """A page as a JPEG."""
    with (
        pdf.opened(content) as document,
        closing(page := _page(document, number)),
        closing(page.render(scale=_scale(page))) as bitmap,
    ):
        bitmap.to_pil().save(output := io.BytesIO(), "JPEG", quality=85)
    return output.getvalue()


def _boxes(layer: Any, span: Span, place: Callable[[float, float], tuple[int, int]]) -> Iterator[Box]:
    """One for each piece of type."""
    for number in range(layer.count_rects(span[0], span[1] - span[0])):
        left, bottom, right, top = layer.get_rect(number)
        (x, far_x), (y, far_y) = map(sorted, zip(place(left, top), place(right, bottom), strict=True))
        yield Box(x, y, far_x - x, far_y - y)


def _around(boxes: list[Box]) -> Box:
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    return Box(x, y, max(b.x + b.width for b in boxes) - x, max(b.y + b.height for b in boxes) - y)


def _printed(page: Any, number: int, find: Finder) -> PrintedPage:
    from pypdfium2 import PdfPosConv

    width, height = (math.ceil(side * _scale(page)) for side in page.get_size())
    place = PdfPosConv(page, (0, 0, width, height, 0)).to_bitmap
    with closing(page.get_textpage()) as layer:
        characters = pdf.characters(layer)

        def by_line(start: int, end: int) -> Iterator[tuple[str, Box]]:
            for line in _LINE.finditer(characters, start, end):
                if line[0].strip() and (boxes := list(_boxes(layer, line.span(), place))):
                    yield layout.mended(storable(line[0])), _around(boxes)

        # A soft hyphen is passed over in matching, and leaves every character at its place.
        found = find(_WITHIN_WORD.sub(lambda gap: "\xad" * len(gap[0]), characters))
        in_order = sorted((span, colour) for colour, spans in found.items() for span in spans)
        highlights = [(colour, box) for span, colour in in_order for _, box in by_line(*span)]
        lines = list(by_line(0, len(characters)))
    text = layout.mended(storable(characters).replace("\r\n", "\n"))
    if not layout.is_legible(text):
        return PrintedPage(number, width, height, [], [], "")
    return PrintedPage(number, width, height, lines, highlights, _WRAP.sub(" ", layout.running(text)))


def printed(content: bytes, numbers: Iterable[int], find: Finder) -> list[PrintedPage]:
    pages = []
    with pdf.opened(content) as document:
        for number in numbers:
            with closing(_page(document, number)) as page:
                pages.append(_printed(page, number, find))
    return pages
