"""Word's DOCX, with its tables, text boxes, tracked insertions and footnotes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from searchapp.errors import SearchAppError
from searchapp.formats.limits import check_package
from searchapp.formats.readers.text import guess_title
from searchapp.records import Document

_TEXT, _PARAGRAPH = qn("w:t"), qn("w:p")
_BREAKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# A second copy of a text box for older programs, and text that was moved elsewhere.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", qn("w:moveFrom"))


def _pieces(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == _TEXT:
            yield child.text or ""
        elif child.tag in _BREAKS:
            yield _BREAKS[child.tag]
        elif child.tag not in _COPIES:
            edge = "\n" if child.tag == _PARAGRAPH else ""
            yield from (edge, *_pieces(child), edge)


def read_docx(path: Path, stem: str) -> Document:
    check_package(path)
    try:
        with path.open("rb") as file:
            document = docx.Document(file)
        relations = document.part.rels.values()
        notes = [
            parse_xml(r.target_part.blob)
            for r in relations
            if r.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        styled = (p.text for p in document.paragraphs[:5] if p.style is not None and p.style.name == "Title")
        title = next(filter(None, map(str.strip, styled)), "")
    except (OpcError, KeyError, ValueError, SyntaxError, AttributeError, TypeError):
        raise SearchAppError("The Word file is damaged.") from None
    whole = "".join(piece for part in (document.element.body, *notes) for piece in _pieces(part))
    text = "\n".join(filter(None, map(str.strip, whole.split("\n"))))
    # The title among the file's properties is too often that of the template it was made from.
    return Document("", title or guess_title(text, stem), text)
