"""PowerPoint's slides, with their tables, diagrams and speaker's notes."""

from collections.abc import Iterator
from typing import Any

from searchapp.errors import SearchAppError
from searchapp.formats.base import OpenFile, ReadRecord
from searchapp.formats.fields import guess_title
from searchapp.formats.limits import check_package
from searchapp.records import Document

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def _lines(element: Any) -> Iterator[str]:
    """Without the fields that give a slide's number or the date."""
    for paragraph in element.iter(f"{_A}p"):
        runs = (run for run in paragraph if run.tag in (f"{_A}r", f"{_A}br"))
        if line := "".join(run.findtext(f"{_A}t", "\n") for run in runs).strip():
            yield line


def _text(slide: Any) -> str:
    from pptx.oxml import parse_xml

    relations = slide.part.rels.values()
    parts = [r.target_part for r in relations if r.reltype.endswith(("/diagramData", "/notesSlide"))]
    elements = (slide.element, *(parse_xml(part.blob) for part in parts))
    return "\n".join(line for element in elements for line in _lines(element))


def read(file: OpenFile) -> list[ReadRecord]:
    from pptx.exc import PythonPptxError
    from pptx.package import Package

    if file.is_old_office:
        raise SearchAppError("The PowerPoint file is locked with a password, or is an older .ppt file.")
    check_package(file.path)
    try:
        package: Any = Package.open(file.stream)  # `Presentation` refuses a file that was saved as a show
        slides = list(package.presentation_part.presentation.slides)
        text = "\n\n".join(filter(None, map(_text, slides)))
        heading = slides[0].shapes.title if slides else None
        title = "" if heading is None else " ".join(heading.text.split())
    except (PythonPptxError, KeyError, ValueError, SyntaxError, AttributeError, TypeError):
        raise SearchAppError("The PowerPoint file is damaged.") from None
    return [ReadRecord(None, Document("", title or (text and guess_title(text, file.stem)), text))]
