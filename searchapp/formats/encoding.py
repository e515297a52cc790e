"""From bytes to lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import chardet
from more_itertools import unique_everseen

from searchapp.errors import SearchAppError
from searchapp.formats.limits import LINE_CHARACTERS, MEGABYTE

# A noncharacter stands in for bytes that do not decode, so that the record that has them can be named.
UNREADABLE = "\ufdd0"
codecs.register_error("searchapp", lambda error: (UNREADABLE, getattr(error, "end", 0)))

# Among all the encodings that it knows, chardet takes a few accents for Turkish or Hebrew.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CHINESE = ("gb18030", "big5hkscs")
_LEGACY = ("cp1252", "mac_roman", "cp1251", "cp932", "cp949", *_CHINESE)
# What English has beyond ASCII. Read in a wrong encoding, these mostly turn into other characters.
_USUAL = frozenset("‘’“”–—―…·•°℃±×÷≤≥≦≧≈→‰²½®©™€£\xa0µαβγδκμχΔⅠⅡⅢⅣ①②③，：；（）～áäçéöøüß")
# What the user may choose instead.
_OFFERED = (
    "UTF-8",
    "GB18030",
    "Big5",
    "Shift_JIS",
    "EUC-KR",
    "Windows-1252",
    "MacRoman",
    "Windows-1250",
    "Windows-1251",
)
_SURE_CONFIDENCE, _SURE_LEAD = 0.5, 4
_SAMPLE_BYTES = 100_000
_PREVIEW_BYTES, _PREVIEW_CHARACTERS = 400, 70
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+[^\x80-\xff]{0,12}")
_IDEOGRAPHS = re.compile(rb"[\x80-\xff]{6,}")


class Guess(NamedTuple):
    encoding: str
    is_sure: bool


def not_text() -> SearchAppError:
    return SearchAppError("This is not a text file, nor any other kind that can be read.")


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise SearchAppError("There is no encoding called %(name)s.", name=name) from None


def _codec(encoding: str) -> str:
    """Big5 is saved as Windows defines it. Python's codec of that name has other symbols, and fewer."""
    return "cp950" if codecs.lookup(encoding).name == "big5" else encoding


def _sample(file: BinaryIO) -> bytes:
    """The bytes that tell encodings apart, wherever they lie: plain English would drown them."""
    head = file.read(_SAMPLE_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[:200].count(0) > 1:
        return head
    file.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES) + file.readline(MEGABYTE)):
        end = 0
        for found in () if block.isascii() else _BEYOND_ASCII.finditer(block):
            sample += block[max(end, found.start() - 12) : found.end()]
            end = found.end()
    return bytes(sample[:_SAMPLE_BYTES]).replace(b"\0", b"")


def _usual_share(sample: bytes, encoding: str) -> float:
    """Of the characters beyond ASCII."""
    found = [character for character in sample.decode(encoding, "replace") if not character.isascii()]
    return sum(character in _USUAL for character in found) / max(len(found), 1)


def _is_unrivalled(sample: bytes, encoding: str) -> bool:
    """Whether this reading far outscores every other. A short text scores low even when read rightly."""
    text = sample.decode(encoding, "replace")
    own = rival = 0.0
    for found in chardet.detect_all(sample, ignore_threshold=True):
        if sample.decode(found["encoding"] or "ascii", "replace") == text:
            own = max(own, found["confidence"])
        else:
            rival = max(rival, found["confidence"])
    return own > _SURE_LEAD * rival


def detect(file: BinaryIO) -> Guess:
    sample = _sample(file)
    # chardet knows languages but not symbols, so it would take the ℃ of English in GBK for anything.
    legacy = [name for name in _CHINESE if _usual_share(sample, name) > 1 / 3] or _LEGACY
    found = chardet.detect(sample, include_encodings=[*_UNICODE, *legacy], no_match_encoding=legacy[0])
    if (encoding := found["encoding"]) is None:
        raise not_text()
    # Western encodings accept any bytes, so they are what a damaged Chinese file is taken for.
    western = codecs.lookup(encoding).name in ("cp1251", "cp1252", "mac-roman")
    if western and max(map(len, _IDEOGRAPHS.findall(sample)), default=0) > 30:
        raise SearchAppError(
            "The encoding is unclear, perhaps because some bytes are damaged. "
            "Name the encoding, such as UTF-8 or GB18030."
        )
    is_likely = found["confidence"] > _SURE_CONFIDENCE or encoding.lower().startswith("utf")
    # Mac Roman makes usual symbols of other ones, such as ≤ of the ² of Windows.
    looks_right = encoding != "MacRoman" and _usual_share(sample, encoding) > 0.8
    return Guess(encoding, is_likely or looks_right or _is_unrivalled(sample, encoding))


def previews(file: BinaryIO, current: str | None) -> dict[str, str]:
    """By encoding, the same few words that tell them apart. The `current` one comes first."""
    sample = b" ".join(_sample(file)[:_PREVIEW_BYTES].split())
    names = unique_everseen(filter(None, (current, *_OFFERED)), key=lambda name: codecs.lookup(name).name)
    return {name: sample.decode(_codec(name), "replace")[:_PREVIEW_CHARACTERS] for name in names}


def decode(data: bytes) -> str:
    return data.decode(_codec(detect(io.BytesIO(data)).encoding), "replace")


def text_lines(file: BinaryIO, encoding: str | None) -> Iterator[str]:
    """The file's lines with their endings. Files joined end to end have byte-order marks inside."""
    encoding = encoding or detect(file).encoding
    file.seek(0)
    text = io.TextIOWrapper(file, _codec(encoding), "searchapp", newline="")
    try:
        while line := text.readline(LINE_CHARACTERS):
            if len(line) == LINE_CHARACTERS:
                raise SearchAppError(
                    "A line is longer than the limit of %(limit)s characters.", limit=f"{LINE_CHARACTERS:,}"
                )
            yield line.lstrip("\ufeff")
    except UnicodeError:
        raise SearchAppError("The file is not in the encoding %(name)s.", name=encoding) from None
    finally:
        if not file.closed:
            text.detach()
