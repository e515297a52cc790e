"""The text in a picture of a page. RapidOCR reads Chinese and English with models from its own package."""

import math
from functools import cache
from importlib.util import find_spec
from typing import Any

from searchapp.formats.layout import Line, Page, by_column, largest_heading, mended

LONGEST_SIDE = 2000
"""In pixels. The library shrinks a larger picture."""
_SIZE_TOLERANCE = 0.2  # a box is as high as its letters happen to be


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error"})


def recognise(picture: Any) -> Page:
    """Of a Pillow image."""
    found = _engine()(picture.convert("RGB"))
    if not getattr(found, "txts", None):
        return Page("")
    # A box's corners run clockwise from the top left.
    lines = [Line(text, math.dist(box[0], box[3])) for text, box in zip(found.txts, found.boxes, strict=True)]
    lines = by_column(lines, [(box[0][0], box[1][0]) for box in found.boxes])
    return Page(mended("\n".join(line.text for line in lines)), largest_heading(lines, _SIZE_TOLERANCE))
