"""The text layer of a PDF."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from searchapp.errors import Message, SearchAppError
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import find_doi, guess_title, make_document, storable
from searchapp.formats.limits import check_length
from searchapp.text.folding import HAN, fold

_PDFIUM_LOCK = threading.Lock()  # the library is not thread-safe
# PDFium marks the hyphen that breaks a word across lines.
_BROKEN_WORD = re.compile("[\x02\ufffe]\n?")
# A full line of Chinese runs on into the next; a short one is a heading.
_BROKEN_LINE = re.compile(rf"(?<=[^\n]{{19}}[{HAN}，、]) ?\n(?=[{HAN}，。、])")
# Programs fill in "untitled" or "Microsoft Word - draft.doc" by themselves.
_INVENTED = re.compile(r"(?i)^untitled|^about:|://|^microsoft |^powerpoint |\.\w{3,4}$|^无标题|^未命名")


def _pages(pdf: Any) -> Iterator[str]:
    length = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            text = storable(layer.get_text_range()).replace("\r\n", "\n")
        check_length(length := length + len(text))
        yield _BROKEN_WORD.sub("", text).strip()


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", fold(text))


def sniff(file: OpenFile) -> Claim:
    return Claim.SIGNATURE if file.magic.startswith(b"%PDF-") else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    import pypdfium2

    try:
        with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(file.path)) as pdf:
            pages, stated = list(_pages(pdf)), pdf.get_metadata_dict()
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise SearchAppError("The PDF is locked with a password.") from None
        raise SearchAppError("The PDF is damaged.") from None
    if not any(pages):
        raise SearchAppError("The PDF has no text: it is probably scanned. Run it through OCR first.")

    text = "\n\n".join(filter(None, pages))
    title = stated.get("Title", "").strip()
    invented = _INVENTED.search(title)
    if len(_letters(title)) < 4 or (invented and _letters(title) not in _letters(text[:5000])):
        title = guess_title(text, file.stem)
    values = {"title": [title], "text": [_BROKEN_LINE.sub("", text)]}
    for role, name in (("authors", "Author"), ("keywords", "Keywords")):
        if stated.get(name, "").strip().lower() not in ("", "anonymous", "administrator", "admin", "cnki"):
            values[role] = [stated[name]]
    # Only a DOI that the file states as its own: one in the text may be a citation.
    if doi := find_doi(stated.get("Subject", "")):
        values["doi"] = [doi]
    yield ReadRecord(None, make_document(values, {}, cited=False))

    if (blank := pages.count("")) > len(pages) / 4:
        message = Message(
            "%(blank)s of the PDF's %(pages)s pages have no text, and may be scanned.",
            blank=blank,
            pages=len(pages),
        )
        yield Fault(None, message, lost=False)
