"""Plain text, which is what a file is if no other format claims it."""

import re
from collections import Counter
from collections.abc import Iterator

from searchapp.errors import Message, SearchAppError
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import guess_title, role_of
from searchapp.records import Document

SUFFIXES = (".txt", ".text", ".rst")
# Mail and news are saved under numbers, or under names with dots in them. Those are no suffixes.
_REAL_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,5}")
# PubMed's abstracts and Scopus's plain text, which do not name their fields.
_PRINTOUT = re.compile(r"\s*(?:1[.:] .*\bPMID: .*^2[.:] |Scopus\s+EXPORT DATE)", re.DOTALL | re.MULTILINE)
_FIELD_NAME = re.compile(r"(?m)^ *(?:\d+[.、] *)?[【\[{<]?(\w[\w ]{0,24}?) *(?:[:：=】\]}>]|- )")


def sniff(file: OpenFile) -> Claim:
    return Claim.LAST_RESORT


def as_one_record(file: OpenFile) -> list[ReadRecord]:
    text = file.prose().replace("&nbsp;", " ").strip()  # left behind in text that was copied from pages
    return [ReadRecord(None, Document("", guess_title(text, file.stem), text))]


def _titles(text: str) -> int:
    """How many records it seems to hold: the lines that name a title, if other fields recur too."""
    roles = Counter(role for role, _ in filter(None, map(role_of, _FIELD_NAME.findall(text))))
    return roles["title"] if sum(count > 1 for count in roles.values()) > 1 else 0


def read(file: OpenFile) -> Iterator[Item]:
    if _PRINTOUT.match(file.start):
        raise SearchAppError("This export is laid out for reading. Export RIS, CSV or PubMed format instead.")
    if file.suffix not in SUFFIXES and _REAL_SUFFIX.fullmatch(file.suffix):
        raise SearchAppError("Files of the kind %(suffix)s cannot be read.", suffix=file.suffix)
    [record] = as_one_record(file)
    yield record
    if (titles := _titles(record.document.text)) > 1:
        message = Message(
            "The file was read as one document, but it has %(count)s titles. If it is a list of records, "
            "undo the import, and export them as RIS or CSV.",
            count=titles,
        )
        yield Fault(None, message, lost=False)
