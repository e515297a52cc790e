"""Word's DOCX, with its tables, text boxes, tracked insertions and footnotes."""

from collections.abc import Iterator
from typing import Any

from searchapp.errors import SearchAppError
from searchapp.formats.base import Claim, OpenFile, ReadRecord
from searchapp.formats.fields import guess_title
from searchapp.formats.limits import check_package
from searchapp.records import Document

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TEXT, _PARAGRAPH = f"{_W}t", f"{_W}p"
_BREAKS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# A second copy of a text box for older programs, and text that was moved elsewhere.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_W}moveFrom")


def _pieces(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == _TEXT:
            yield child.text or ""
        elif child.tag in _BREAKS:
            yield _BREAKS[child.tag]
        elif child.tag not in _COPIES:
            edge = "\n" if child.tag == _PARAGRAPH else ""
            yield from (edge, *_pieces(child), edge)


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.suffix == ".doc" and file.magic.startswith(b"PK") else Claim.NONE


def read(file: OpenFile) -> list[ReadRecord]:
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml import parse_xml

    if file.magic.startswith(b"\xd0\xcf"):
        raise SearchAppError("The Word file is locked with a password, or is an older .doc file.")
    check_package(file.path)
    try:
        document = docx.Document(file.stream)
        relations = document.part.rels.values()
        parts = [r.target_part for r in relations if r.reltype.endswith(("/footnotes", "/endnotes"))]
        notes = [parse_xml(part.blob) for part in parts]
        styled = (p.text for p in document.paragraphs[:5] if p.style is not None and p.style.name == "Title")
        title = next(filter(None, map(str.strip, styled)), "")
    except (OpcError, KeyError, ValueError, SyntaxError, AttributeError, TypeError):
        raise SearchAppError("The Word file is damaged.") from None
    whole = "".join(piece for part in (document.element.body, *notes) for piece in _pieces(part))
    text = "\n".join(filter(None, map(str.strip, whole.split("\n"))))
    # The title among the file's properties is too often that of the template it was made from.
    return [ReadRecord(None, Document("", title or guess_title(text, file.stem), text))]
