"""Markdown, with the title, authors and tags of its front matter."""

import re
from dataclasses import replace

from searchapp.formats.base import OpenFile, ReadRecord
from searchapp.formats.fields import guess_title, make_document, with_outline
from searchapp.formats.readers.html import read_html
from searchapp.records import OUTLINE

_FRONT_MATTER = re.compile(r"\A--- *\n(.*?)\n--- *\n", re.DOTALL)
_ROLES = {"author": "authors", "date": "year", "tags": "keywords", "category": "label"}


def read(file: OpenFile) -> list[ReadRecord]:
    from markdown_it import MarkdownIt

    text, stated = file.prose(), {}
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"(?m)^(title|author|date|tags|keywords|category): *(\S.*)$", front[1])
        stated = {_ROLES.get(key, key): [value.strip("\"'[] ")] for key, value in pairs}
    # Raw HTML stays as text: in notes, `<name>` is more often a placeholder than a tag.
    markup = MarkdownIt("js-default").render(text[front.end() :] if front and stated else text)
    page, document = read_html(markup), make_document(stated, {}, cited=False)
    title = document.title or page.title or guess_title(page.text, file.stem)
    outline = page.fields.get(OUTLINE, "").splitlines()
    return [ReadRecord(None, with_outline(replace(document, title=title, text=page.text), outline))]
