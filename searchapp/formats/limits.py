"""How much one file may hold. Each limit is checked before the work that it bounds."""

import zipfile
from pathlib import Path

from searchapp.errors import SearchAppError

MEGABYTE = 1_000_000

FILE_BYTES = 8_000 * MEGABYTE
# Formats whose libraries take the file in one piece.
WHOLE_FILE_BYTES = 500 * MEGABYTE
DOCUMENT_CHARACTERS = 5_000_000
# JSON spends six characters on an escaped Chinese one.
LINE_CHARACTERS = 8 * DOCUMENT_CHARACTERS
SHEET_CELLS = 50_000_000
ARCHIVE_FILES = 200_000
ARCHIVE_DEPTH = 3
# Text packs some 5 to 1, and a spreadsheet 30 to 1. Small archives may pack as they like.
UNPACKED_RATIO = 100
UNPACKED_ALLOWANCE = 100 * MEGABYTE


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SearchAppError(
            "The file is larger than the limit of %(limit)s MB for its kind. Split it.",
            limit=limit // MEGABYTE,
        )


def check_length(characters: int) -> None:
    if characters > DOCUMENT_CHARACTERS:
        raise SearchAppError(
            "The document is longer than the limit of %(limit)s characters. Split it.",
            limit=f"{DOCUMENT_CHARACTERS:,}",
        )


def unpacked_limit(packed: int) -> int:
    return min(FILE_BYTES, max(UNPACKED_ALLOWANCE, UNPACKED_RATIO * packed))


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise SearchAppError(
            "The file unpacks to more than its limit of %(limit)s MB.", limit=limit // MEGABYTE
        )


def check_package(path: Path) -> None:
    """Word and Excel files are zip files, whose XML is read in one piece."""
    with zipfile.ZipFile(path) as package:
        size = sum(member.file_size for member in package.infolist())
    check_unpacked(size, min(unpacked_limit(path.stat().st_size), 4 * WHOLE_FILE_BYTES))
