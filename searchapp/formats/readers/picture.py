"""Scans and photographs of pages, which need the `ocr` extra."""

from searchapp.errors import SearchAppError
from searchapp.formats import layout, ocr
from searchapp.formats.base import OpenFile, ReadRecord
from searchapp.formats.fields import guess_title
from searchapp.records import Document

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


def read(file: OpenFile) -> list[ReadRecord]:
    if not ocr.is_installed():
        raise SearchAppError("Pictures can be read only with searchapp's `ocr` extra.")
    from PIL import Image, ImageOps, ImageSequence

    try:
        with Image.open(file.stream, formats=("PNG", "JPEG", "TIFF")) as picture:
            frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
            pages = [ocr.recognise(ImageOps.exif_transpose(frame)) for frame in frames]
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise SearchAppError("The picture is damaged, or too large.") from None
    text = "\n\n".join(page.text for page in pages if page.text)
    title = pages[0].heading or (text and guess_title(text, file.stem))
    return [ReadRecord(None, Document("", title, layout.running(text)))]
