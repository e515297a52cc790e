"""PDF: its text layer, and with the `ocr` extra its scanned pages."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from more_itertools import split_at

from searchapp.errors import Message, SearchAppError
from searchapp.formats import layout, ocr
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import find_doi, guess_title, make_document, storable, with_outline
from searchapp.formats.layout import Line, Page
from searchapp.formats.limits import check_length
from searchapp.records import PAGE_BREAK
from searchapp.text.folding import letters

_PDFIUM_LOCK = threading.Lock()  # the library is not thread-safe
# Programs fill in "untitled" or "Microsoft Word - draft.doc" by themselves.
_INVENTED = re.compile(r"(?i)^untitled|^about:|://|^microsoft |^powerpoint |\.\w{3,4}$|^无标题|^未命名")
_STAMP_CHARACTERS = 150  # a library stamps its name on each page that it scans
_PAGE_CHARACTERS = 20_000
_BOOKMARK_LEVELS = 2


@contextmanager
def opened(source: Path | bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(source)) as pdf:
            yield pdf
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise SearchAppError("The PDF is locked with a password.") from None
        raise SearchAppError("The PDF is damaged.") from None


def characters(layer: Any) -> str:
    """Each at the place by which the library knows it."""
    from pypdfium2 import raw

    codes = (raw.FPDFText_GetUnicode(layer, n) for n in range(min(layer.count_chars(), _PAGE_CHARACTERS)))
    return "".join(chr(code) if code < 0x110000 else " " for code in codes)


def lines(layer: Any) -> Iterator[Line]:
    """Each at the size of most of its characters. Text up the margin has no height, and so no size."""
    from pypdfium2 import raw

    def size(place: int) -> float:
        raw.FPDFText_GetMatrix(layer, place, matrix := raw.FS_MATRIX())
        return math.fabs(raw.FPDFText_GetFontSize(layer, place) * matrix.d)

    for line in split_at(enumerate(characters(layer)), lambda pair: pair[1] == "\n"):
        if sizes := [size(place) for place, character in line if not character.isspace()]:
            yield Line(storable("".join(character for _, character in line)), median(sizes))


def _is_picture(page: Any) -> bool:
    from pypdfium2 import raw

    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return (
        sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        > math.prod(page.get_size()) / 2
    )


def _page(page: Any, *, first: bool) -> Page:
    with closing(page.get_textpage()) as layer:
        coded = layout.mended(storable(layer.get_text_range()).replace("\r\n", "\n"))
        text = coded if layout.is_legible(coded) else ""
        heading = layout.largest_heading(list(lines(layer))) if first and text else ""
    if text and (len(text) > _STAMP_CHARACTERS or not _is_picture(page)):
        return Page(text, heading)
    if next(page.get_objects(), None) is None:
        return Page("")
    if not ocr.is_installed():
        return Page(text, heading, unread=True)
    with closing(page.render(scale=ocr.LONGEST_SIDE / max(*page.get_size(), 1))) as bitmap:
        seen = ocr.recognise(bitmap.to_pil())
    return max(Page(text, heading), seen, key=lambda page: len(page.text))._replace(guessed=coded != text)


def _pages(pdf: Any) -> Iterator[Page]:
    length = 0
    for page in pdf:
        with closing(page):
            read = _page(page, first=not length)
        check_length(length := length + len(read.text))
        yield read


def _title(stated: str, heading: str, text: str) -> str:
    """The one among the file's properties may be a template's, so it gives way unless it is printed."""
    if len(letters(stated)) < 4:
        return heading
    if letters(stated) in letters(heading) and len(stated) < len(heading):  # it was cut short
        return heading
    if letters(stated) in letters(text[:5000]) and layout.may_be_title(stated):
        return stated
    return heading or ("" if _INVENTED.search(stated) else stated)


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.magic.startswith(b"%PDF-") else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    with opened(file.path) as pdf:
        pages, stated = list(_pages(pdf)), pdf.get_metadata_dict()
        bookmarks = [storable(mark.get_title()) for mark in pdf.get_toc() if mark.level < _BOOKMARK_LEVELS]
    texts = layout.unnumbered([page.text.replace(PAGE_BREAK, "\n") for page in pages])
    if not (text := f"\n{PAGE_BREAK}\n".join(texts).rstrip()):
        if ocr.is_installed():
            raise SearchAppError("The PDF has no text, and none was recognised in its scanned pages.")
        raise SearchAppError(
            "The PDF has no readable text: it is probably scanned. "
            "Run it through OCR first, or install searchapp's `ocr` extra."
        )

    heading = next(page.heading for page in pages if page.text)
    title = _title(stated.get("Title", "").strip(), heading, text) or guess_title(text, file.stem)
    values = {"title": [title], "text": [layout.running(text)]}
    for role, name in (("authors", "Author"), ("keywords", "Keywords")):
        if stated.get(name, "").strip().lower() not in ("", "anonymous", "administrator", "admin", "cnki"):
            values[role] = [stated[name]]
    # Only a DOI that the file states as its own: one in the text may be a citation.
    if doi := find_doi(stated.get("Subject", "")):
        values["doi"] = [doi]
    yield ReadRecord(None, with_outline(make_document(values, {}, cited=False), bookmarks))

    if guessed := sum(page.guessed for page in pages):
        message = Message(
            "%(guessed)s of the PDF's pages have a font that cannot be read, and were read by OCR. "
            "Check their text.",
            guessed=guessed,
        )
        yield Fault(None, message, lost=False)
    if unread := sum(page.unread for page in pages):
        message = Message(
            "%(unread)s of the PDF's %(pages)s pages have little or no readable text, and may be scanned. "
            "To read them, install searchapp's `ocr` extra.",
            unread=unread,
            pages=len(pages),
        )
        yield Fault(None, message, lost=False)
