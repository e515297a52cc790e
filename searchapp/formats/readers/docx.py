"""Word's DOCX, with its numbering, tables, text boxes, tracked insertions and footnotes."""

from collections.abc import Iterator
from typing import Any

from searchapp.errors import SearchAppError
from searchapp.formats.base import Claim, OpenFile, ReadRecord
from searchapp.formats.fields import guess_title, with_outline
from searchapp.formats.limits import check_package
from searchapp.formats.word_styles import Styles, W
from searchapp.records import Document

_TEXT, _PARAGRAPH = f"{W}t", f"{W}p"
_BREAKS = {f"{W}tab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# A second copy of a text box for older programs, and text that was moved elsewhere.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{W}moveFrom")


def _pieces(element: Any, styles: Styles, headings: list[str]) -> Iterator[str]:
    for child in element:
        if child.tag == _TEXT:
            yield child.text or ""
        elif child.tag in _BREAKS:
            yield _BREAKS[child.tag]
        elif child.tag == _PARAGRAPH:
            paragraph = styles.next_label(child) + "".join(_pieces(child, styles, headings))
            if styles.is_heading(child):
                headings.append(paragraph.strip().partition("\n")[0])
            yield f"\n{paragraph}\n"
        elif child.tag not in _COPIES:
            yield from _pieces(child, styles, headings)


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.suffix == ".doc" and file.magic.startswith(b"PK") else Claim.NONE


def read(file: OpenFile) -> list[ReadRecord]:
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml import parse_xml

    if file.is_old_office:
        raise SearchAppError("The Word file is locked with a password, or is an older .doc file.")
    check_package(file.path)
    try:
        document = docx.Document(file.stream)
        relations = document.part.rels.values()
        parts = [r.target_part for r in relations if r.reltype.endswith(("/footnotes", "/endnotes"))]
        notes = [parse_xml(part.blob) for part in parts]
        styled = (p.text for p in document.paragraphs[:5] if p.style is not None and p.style.name == "Title")
        title = next(filter(None, map(str.strip, styled)), "")
        lists = [parse_xml(r.target_part.blob) for r in relations if r.reltype.endswith("/numbering")]
        styles, headings = Styles(document.styles.element, lists), list[str]()
    except (OpcError, KeyError, ValueError, SyntaxError, AttributeError, TypeError):
        raise SearchAppError("The Word file is damaged.") from None
    whole = "".join(
        piece for part in (document.element.body, *notes) for piece in _pieces(part, styles, headings)
    )
    text = "\n".join(filter(None, map(str.strip, whole.split("\n"))))
    # The title among the file's properties is too often that of the template it was made from.
    title = title or guess_title(text, file.stem)
    return [ReadRecord(None, with_outline(Document("", title, text), headings))]
