"""Break Chinese and English into lines for a drawing, whose font can only be guessed at."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

# In ems, a little above Arial's. Any other narrow letter counts as a capital.
_WIDTHS = {
    character: width
    for characters, width in {
        " .,:;'!|/()[]ijlftrI-": 0.34,
        "abcdeghknopqsuvxyz0123456789_=*?": 0.58,
        "mwMW@%": 1.0,
    }.items()
    for character in characters
}
# No line ends within a count or a word, after a bracket that opens, or before a mark that closes.
_UNBROKEN = re.compile(
    r"\(n = [\d,]*\)\** ?|[（“《「]*(?:[!-\u024f]+?(?:[-_/]|(?![!-\u024f]))|\S)[，。、；：！？）”》」]* ?"
)


def width(text: str) -> float:
    return sum(_WIDTHS.get(c) or (0.78 if east_asian_width(c) in ("Na", "N") else 1.0) for c in text)


def _pieces(text: str, ems: float) -> Iterator[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    for piece in _UNBROKEN.findall(" ".join(printable.split())):
        yield from [piece] if width(piece) <= ems else piece


def wrapped(text: str, ems: float) -> list[str]:
    lines = [""]
    for piece in _pieces(text, ems):
        if width((lines[-1] + piece).rstrip()) > ems:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]
