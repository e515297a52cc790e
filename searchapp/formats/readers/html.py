"""Web pages: the text that a reader sees, and the parts of it that count for more."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from searchapp.formats.base import Claim, OpenFile, ReadRecord
from searchapp.formats.fields import guess_title, with_outline
from searchapp.formats.tables import TABLE_SUFFIXES
from searchapp.records import Document

SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_OPENING = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|table|meta)\b")
# Crawlers save the server's headers above the page.
_HTTP_HEADERS = re.compile(r"\A\s*(?:HTTP/\S+ .*\n)?(?:[A-Za-z][\w-]*:.*\n){2,}")
_UNSEEN = (
    "script, style, noscript, template, svg, iframe, select, nav, [hidden], [role=navigation], "
    "[role=banner], [role=contentinfo], footer:not(article footer, blockquote footer), title"
)
_INLINE = """a abbr b bdi big cite code del dfn em font i ins kbd mark nobr q s small span strong sub sup tt u
var wbr"""
_INLINE_TAGS = frozenset(_INLINE.split())
# Heaviest first: nested text belongs to the heaviest field around it, and to that one alone.
_FIELDS = ("heading", "subheading", "emphasis", "anchor", "")
_FIELD_OF_TAG = {
    **dict.fromkeys(("h1", "h2"), "heading"),
    **dict.fromkeys(("h3", "h4", "h5", "h6"), "subheading"),
    **dict.fromkeys(("b", "strong", "em"), "emphasis"),
    "a": "anchor",
}
_NESTING_BLOCKS = ("div", "section", "article", "blockquote", "center", "ul", "ol", "dl")
_NESTING_TAG = re.compile(
    rf"(?i)<(/?)({'|'.join([*_NESTING_BLOCKS, *sorted(_INLINE_TAGS - {'a', 'wbr'})])})(?:\s[^<>]*)?>"
)
_DEEPEST = 1000


def _flattened(markup: str) -> str:
    """Without the tags that lie too deep, since at each the parser looks through all that are open."""
    depths = Counter[str]()

    def kept(tag: re.Match[str]) -> str:
        # Each inline tag has its own count, so that unclosed fonts take no emphasis away.
        kind = name if (name := tag[2].lower()) in _INLINE_TAGS else "block"
        before = depths[kind]
        depths[kind] = max(before + (-1 if tag[1] else 1), 0)
        return tag[0] if max(before, depths[kind]) <= _DEEPEST else "<br>" if kind == "block" else ""

    return _NESTING_TAG.sub(kept, markup)


def _pieces(root: LexborNode) -> Iterator[tuple[str, str]]:
    """Each run of text with its field. Not recursive, because unclosed tags nest thousands deep."""
    stack: list[tuple[LexborNode | None, str]] = [(root, "")]
    while stack:
        node, field = stack.pop()
        if node is None:
            yield "\n", field
        elif node.is_text_node:
            yield re.sub(r"\s+", " ", node.text_content or ""), field
        elif node.is_element_node:
            tag = node.tag or ""
            own = "" if tag == "a" and "href" not in node.attributes else _FIELD_OF_TAG.get(tag, "")
            field = min(field, own, key=_FIELDS.index)
            if tag not in _INLINE_TAGS:
                yield "\n", field
                stack.append((None, field))
            stack.extend((child, field) for child in reversed(list(node.iter(include_text=True))))


def _lines(pieces: list[str]) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(pieces).split("\n"))))


def read_html(markup: str) -> Document:
    """A page's title, text and fields, with no id. Every field but the meta tags is also in the text."""
    page = LexborHTMLParser(_flattened(_HTTP_HEADERS.sub("", markup)))
    title_tag = page.css_first("title:not(svg title)")
    title = " ".join(title_tag.text().split()) if title_tag else ""

    parts: defaultdict[str, list[str]] = defaultdict(list)
    for meta in page.css("meta[name][content]"):
        if (name := (meta.attributes["name"] or "").lower()) in ("description", "keywords"):
            parts[name] += [meta.attributes["content"] or "", "\n"]
    for node in reversed(page.css(_UNSEEN)):
        node.decompose(recursive=False)

    body, previous = [], ""
    for text, field in _pieces(page.body) if page.body else ():
        body.append(text)
        if field:
            parts[field].append(text if field == previous else "\n" + text)
        previous = field
    fields = {name: text for name, pieces in parts.items() if (text := _lines(pieces))}
    document = Document(
        "", title or fields.get("heading", "").partition("\n")[0], _lines(body), fields=fields
    )
    return with_outline(document, (node.text() for node in page.css("h1, h2, h3")))


def is_html(file: OpenFile) -> bool:
    return bool(_OPENING.match(file.start))


def sniff(file: OpenFile) -> Claim:
    """Under a table's suffix, it is a table."""
    return Claim.SIGNATURE if is_html(file) and file.suffix not in TABLE_SUFFIXES else Claim.NONE


def read(file: OpenFile) -> list[ReadRecord]:
    page = read_html(file.text())
    title = page.title or (page.text and guess_title(page.text, file.stem))
    return [ReadRecord(None, replace(page, title=title))]
