"""Chinese and Roman numerals, and references such as 第1254条, which is also written 第一千二百五十四条."""

import re
from collections.abc import Callable

_DIGITS = "零一二三四五六七八九"
_VALUES = {digit: n for n, digit in enumerate(_DIGITS)} | {"〇": 0, "○": 0, "两": 2, "兩": 2}
_UNITS = {"千": 1000, "百": 100, "十": 10}
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}

CHINESE_NUMBER = rf"(?:\d{{1,4}}|[{''.join([*_VALUES, *_UNITS])}]{{1,7}})"
"""A number in Chinese text, in either kind of digits."""

# After the name of a law, people leave out the 第.
_REFERENCE = re.compile(
    rf"(?:第 ?|(?<=[法典例定则释])(?=\d+条))({CHINESE_NUMBER}) ?(条(?:之[一二三四五六七八九十])?|[款章节编])"
)
_SPACED_REFERENCE = re.compile(r"第\s*(\d{1,4})\s*(?=[条條款章节節编編])")


def read_chinese(numeral: str) -> int:
    """Of a `CHINESE_NUMBER`. One without units, such as 一二五四, is read digit by digit."""
    if numeral.isdecimal():
        return int(numeral)
    total = digits = 0
    for character in numeral:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = 10 * digits + _VALUES[character]
    return total + digits


def write_chinese(number: int) -> str:
    """As statutes do. Those have no number over 9,999, which is left in digits."""
    if not 0 < number < 10_000:
        return str(number)
    places = zip(f"{number:04}", (*_UNITS, ""), strict=True)
    written = "".join(_DIGITS[int(digit)] + unit * (digit != "0") for digit, unit in places)
    return re.sub("^一十", "十", re.sub("零+", "零", written).strip("零"))


def read_roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.upper()]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )


def write_roman(number: int) -> str:
    units = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
    tens = units[number // 10 % 10].translate(str.maketrans("IVX", "XLC"))
    return "C" * (number // 100) + tens + units[number % 10]


def _as_in_taiwan(number: int) -> str:
    """一百十 for 一百一十."""
    return write_chinese(number).replace("百一十", "百十")


def closed_up(typed: str) -> str:
    """With `第 12 条` as one word."""
    return _SPACED_REFERENCE.sub(r"第\1", typed)


def spellings(folded: str) -> list[str]:
    """The text, and then the same with its references in each other kind of numerals."""

    def written(write: Callable[[int], str]) -> str:
        return _REFERENCE.sub(lambda found: f"第{write(read_chinese(found[1]))}{found[2]}", folded)

    return list(dict.fromkeys([folded, written(write_chinese), written(str), written(_as_in_taiwan)]))


def without_references(folded: str) -> tuple[str, list[str]]:
    """The rest of the text, and the references in it."""
    return _REFERENCE.sub(" ", folded), [f"第{number}{unit}" for number, unit in _REFERENCE.findall(folded)]
