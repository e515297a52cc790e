"""Plain text, which is what a file is if no other format claims it."""

import re

from searchapp.errors import SearchAppError
from searchapp.formats.base import Claim, OpenFile, ReadRecord
from searchapp.formats.fields import guess_title
from searchapp.records import Document

SUFFIXES = (".txt", ".text", ".rst")
# Mail and news are saved under numbers, or under names with dots in them. Those are no suffixes.
_REAL_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,5}")
# PubMed's abstracts and Scopus's plain text, which do not name their fields.
_PRINTOUT = re.compile(r"\s*(?:1[.:] .*\bPMID: .*^2[.:] |Scopus\s+EXPORT DATE)", re.DOTALL | re.MULTILINE)


def sniff(file: OpenFile) -> Claim:
    return Claim.LAST_RESORT


def as_one_record(file: OpenFile) -> list[ReadRecord]:
    text = file.prose().replace("&nbsp;", " ").strip()  # left behind in text that was copied from pages
    return [ReadRecord(None, Document("", guess_title(text, file.stem), text))]


def read(file: OpenFile) -> list[ReadRecord]:
    if _PRINTOUT.match(file.start):
        raise SearchAppError("This export is laid out for reading. Export RIS, CSV or PubMed format instead.")
    if file.suffix not in SUFFIXES and _REAL_SUFFIX.fullmatch(file.suffix):
        raise SearchAppError("Files of the kind %(suffix)s cannot be read.", suffix=file.suffix)
    return as_one_record(file)
