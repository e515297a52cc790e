"""Fold width, case, accents and Traditional characters, so that variants match."""

import re
import sys
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import opencc

from searchapp.records import Span

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
HAN_RUN = re.compile(f"[{HAN}]+")

_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
# Variants that Unicode does not decompose.
_LOOK_ALIKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‐": "-", "–": "-", "−": "-"}
)

_RADICAL_FORMS = (
    "⺁厂⺇几⺎兀⺐尢⺒巳⺓幺⺛旡⺜日⺝月⺠民⺩王⺶羊⺽臼⻁虎⻄西⻅见⻆角⻉贝⻊足⻋车⻑長⻓长⻔门⻗雨⻘青⻙韦⻚页⻛风⻜飞"
    "⻝食⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⼾户⾭青"
)
RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2E80, 0x2FD6)} | {
    ord(radical): character
    for radical, character in zip(_RADICAL_FORMS[::2], _RADICAL_FORMS[1::2], strict=True)
}
"""A PDF may give a radical for the character that is drawn alike. Unicode decomposes only some."""


@cache
def _simplifier() -> Any:
    return opencc.OpenCC("t2s")


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # soft hyphens and zero-width marks, which hide inside words
        return ""
    if category in ("Cc", "Cs") or character.isspace() or character in "™℠":
        return " "
    decomposed = unicodedata.normalize(
        "NFKD", unicodedata.normalize("NFKD", character.translate(RADICALS)).casefold()
    )
    folded = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)).translate(_LOOK_ALIKES)
    # Twice, because a few simplified forms are themselves the Traditional form of another character.
    return _simplifier().convert(_simplifier().convert(folded)) if HAN_RUN.search(folded) else folded


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        _CODES[code] = ord(folded) if len(folded) == 1 else 0
        return folded


_FOLDS = _Folds()
# The same table as an array, for the characters met so far that fold to exactly one. The others have 0.
_CODES = np.zeros(sys.maxunicode + 1, np.uint32)
_SHORT = 40  # up to this length, the dictionary is quicker


def _fold_in_place(text: str) -> str | None:
    """None unless every character is known to keep its place."""
    if text.isascii():
        return text.translate(_FOLDS)
    codes = _CODES.take(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32))
    return codes.tobytes().decode("utf-32-le") if np.count_nonzero(codes) == len(codes) else None


def fold(text: str) -> str:
    """Each character folds alone, so a query folds exactly as it does inside any document."""
    return (len(text) > _SHORT and _fold_in_place(text)) or text.translate(_FOLDS)


class OffsetMap:
    """Leads from spans of `folded` back to spans of `text`."""

    def __init__(self, text: str) -> None:
        folded = _fold_in_place(text)
        self.is_aligned = folded is not None
        self.folded = text.translate(_FOLDS) if folded is None else folded
        self._ends = None if self.is_aligned else list(accumulate(len(_FOLDS[ord(c)]) for c in text))

    def original(self, start: int, end: int) -> Span:
        if self._ends is None:
            return start, end
        last = bisect_left(self._ends, end)
        # A combining accent folds to nothing, and belongs to the letter before it.
        return bisect_right(self._ends, start), bisect_right(self._ends, self._ends[last])


def letters(text: str) -> str:
    """What texts share if they differ only in case, spacing and punctuation. Digits are kept."""
    return re.sub(r"[\W_]+", "", fold(text))
