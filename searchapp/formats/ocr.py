"""The text in a picture of a page. RapidOCR reads Chinese and English with models from its own package."""

import math
from functools import cache
from importlib.util import find_spec
from typing import Any

from searchapp.formats.layout import Line, Page, by_column, largest_heading, mended

LONGEST_SIDE = 2000
"""In pixels. The library shrinks a larger picture."""
_SIZE_TOLERANCE = 0.15


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error"})


def _size(text: str, box: Any) -> float:
    """Brackets make a box higher, and gaps make it wider. Its corners run clockwise from the top left."""
    ems = sum(0.5 if character.isascii() else 1 for character in text) or 1
    return min(math.dist(box[0], box[3]), math.dist(box[0], box[1]) / ems)


def recognise(picture: Any) -> Page:
    """Of a Pillow image."""
    found = _engine()(picture.convert("RGB"))
    if not getattr(found, "txts", None):
        return Page("")
    lines = [Line(text, _size(text, box)) for text, box in zip(found.txts, found.boxes, strict=True)]
    lines = by_column(lines, [(box[0][0], box[1][0]) for box in found.boxes])
    return Page(mended("\n".join(line.text for line in lines)), largest_heading(lines, _SIZE_TOLERANCE))
