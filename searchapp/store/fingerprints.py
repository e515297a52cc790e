"""The hashes by which a record is known when it is read again. They are stored, so they must not change."""

from hashlib import blake2b
from typing import NamedTuple

from searchapp.records import Document

# What a record is called says nothing of what it is.
_NAMES = ("source", "id")


class Fingerprint(NamedTuple):
    """`line` is None for a whole file. `place` stands for that line of one table in exactly these bytes.

    `content` is of the `whole` without its label, source and row number. A missing part has no hash.
    """

    line: int | None
    place: int | None
    whole: int
    content: int
    title: int | None
    text: int | None
    doi: int | None


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def fingerprint(document: Document, checksum: int, table: str, line: int | None) -> Fingerprint:
    text, doi = digest(document.text) if document.text else None, document.metadata.get("doi")
    wording = digest(f"{text} {document.title}")
    described = [item for item in document.metadata.items() if item[0] not in _NAMES]
    return Fingerprint(
        line,
        digest(f"{checksum} {line} {table}"),
        digest(repr((wording, document.label, document.metadata, document.fields))),
        digest(repr((wording, sorted(described), document.fields))),
        digest(" ".join(document.title.casefold().split())) if document.title else None,
        text,
        digest(str(doi).lower()) if doi else None,
    )
