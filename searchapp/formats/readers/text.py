"""Plain text and Markdown, and a title for any file that states none."""

import re
from dataclasses import replace
from typing import Any

from searchapp.formats.fields import make_document
from searchapp.records import Document
from searchapp.text.folding import HAN

_TITLE_BYTES = 200
_FRONT_MATTER = re.compile(r"\A--- *\n(.*?)\n--- *\n", re.DOTALL)
_WORDS = re.compile(rf"[{HAN}]{{4}}|[A-Za-z]{{2}}[ _-][A-Za-z]{{2}}")


def guess_title(text: str, stem: str) -> str:
    """A first line that reads like a heading, else a file name made of words, else the opening words."""
    first, _, rest = text.strip().partition("\n")
    first = " ".join(first[:1000].split())
    short = len(first.encode()) <= _TITLE_BYTES
    if rest and short and not re.search(r"[。，；,;.]$|。", first):
        return first
    if _WORDS.search(stem):
        return stem
    sentence = re.split(r"(?<=[。！？])|(?<=[a-z]{2}[.!?]) ", first, maxsplit=1)[0]
    opening = sentence.encode()[: _TITLE_BYTES // 2].decode(errors="ignore")
    return opening if opening == sentence else re.sub(r" [A-Za-z]*$", "", opening) + "…"


def read_text(text: str, stem: str) -> Document:
    text = text.replace("&nbsp;", " ").strip()  # left behind in text that was copied from pages
    return Document("", guess_title(text, stem), text)


def read_markdown(text: str, stem: str) -> Document:
    from markdown_it import MarkdownIt

    from searchapp.formats.readers.html import read_html

    stated: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"(?m)^(title|author|date|tags|keywords|category): *(\S.*)$", front[1])
        roles = {"author": "authors", "date": "year", "tags": "keywords", "category": "label"}
        stated = {roles.get(key, key): [value.strip("\"'[] ")] for key, value in pairs}
    # Raw HTML stays as text: in notes, `<name>` is more often a placeholder than a tag.
    markup = MarkdownIt("js-default").render(text[front.end() :] if front and stated else text)
    page, document = read_html(markup), make_document(stated, {}, cited=False)
    return replace(
        document, title=document.title or page.title or guess_title(page.text, stem), text=page.text
    )
