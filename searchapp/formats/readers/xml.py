"""The XML of EndNote, of PubMed, and of NoteFirst, which the Chinese databases export."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from xml.etree import ElementTree
from xml.parsers import expat

from searchapp.errors import Message, SearchAppError
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.fields import make_document, unescaped
from searchapp.formats.readers.html import is_html

_PUBMED = {
    "title": ".//ArticleTitle .//BookTitle .//VernacularTitle",
    "abstract": ".//Abstract/AbstractText",
    "text": ".//OtherAbstract/AbstractText",
    "authors": ".//AuthorList/Author",
    "year": ".//PubDate/Year .//PubDate/MedlineDate",
    "journal": ".//Journal/Title",
    "keywords": ".//Keyword .//DescriptorName",
    "doi": "*/ArticleIdList/ArticleId[@IdType='doi'] .//ELocationID[@EIdType='doi']",
    "id": "*/PMID",
    "pmid": "*/PMID",
    "volume": ".//JournalIssue/Volume",
    "issue": ".//JournalIssue/Issue",
    "pages": ".//MedlinePgn",
    "type": ".//PublicationType",
    "translated_title": ".//VernacularTitle",
}
_ENDNOTE = {
    "title": "titles/title",
    "abstract": "abstract",
    "authors": "contributors/authors/author",
    "year": "dates/year dates/pub-dates/date",
    "journal": "periodical/full-title titles/secondary-title",
    "keywords": "keywords/keyword",
    "doi": "electronic-resource-num",
    "url": "urls/related-urls/url urls/web-urls/url",
    "id": "rec-number",
    "volume": "volume",
    "issue": "number",
    "pages": "pages",
    "notes": "notes",
    "type": "ref-type",
}
_NOTEFIRST = {
    "title": "PrimaryTitle/Title",
    "abstract": "Abstracts/Abstract",
    "authors": "Authors/Author/Info/FullName",
    "year": "Year",
    "journal": "Medium/Media",
    "keywords": "Keywords/Keyword",
    "doi": "DOI",
    "url": "Url",
    "volume": "Volume",
    "issue": "Issue",
    "pages": "PageScope",
    "type": "Type",
}
_RECORDS = {
    "PubmedArticle": _PUBMED,
    "PubmedBookArticle": _PUBMED,
    "record": _ENDNOTE,
    "Bibliography": _NOTEFIRST,
}
_LISTS = ("abstract", "text", "authors", "keywords", "notes")
_EDGE = re.compile(rf"<(/?)(?:{'|'.join(_RECORDS)})(?:\s[^<>]*)?(?<!/)>")
# Exports pass on what was pasted into them, although XML forbids it.
_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*1?[\da-fA-F]|0*(?:[12]?\d|3[01]));")
_BARE = re.compile(r"(<!\[CDATA\[.*?\]\]>)|&(?!(?:amp|lt|gt|quot|apos);)|<(?![A-Za-z/!?])", re.DOTALL)


def _markups(lines: Iterable[str]) -> Iterator[str]:
    """Each record's, to be parsed alone, so that a flaw in one costs no other."""
    pieces: list[str] = []
    for line in lines:
        start = 0
        for edge in _EDGE.finditer(line):
            if pieces:
                yield "".join([*pieces, line[start : edge.end() if edge[1] else edge.start()]])
            pieces, start = [] if edge[1] else [edge[0]], edge.end()
        if pieces:
            pieces.append(line[start:])
    if pieces:
        yield "".join(pieces)


def _parsed(markup: str) -> ElementTree.Element:
    """Without namespaces, whose prefixes may be declared outside the record. `_text` reads the entities."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(_BARE.sub(lambda bare: bare[1] or html.escape(bare[0]), _CONTROLS.sub(" ", markup)), True)
    return builder.close()


def _text(element: ElementTree.Element) -> str:
    if element.tag == "Author":
        parts = (element.find(part) for part in ("LastName", "ForeName", "CollectiveName"))
        return ", ".join(_text(part) for part in parts if part is not None)
    if element.tag == "ref-type":
        return element.get("name", "")
    text = " ".join(unescaped("".join(element.itertext())).split())
    return f"{element.get('Label')}: {text}" if element.get("Label") else text


def _record(number: int, record: ElementTree.Element) -> ReadRecord:
    for editors in record.findall(".//AuthorList[@Type='editors']"):
        editors.clear()
    values = {}
    for role, paths in _RECORDS[record.tag].items():
        lists = [list(filter(None, map(_text, record.iterfind(path)))) for path in paths.split()]
        texts = map("\n".join, lists) if role in _LISTS else chain(*lists)
        if found := list(filter(None, texts)):
            values[role] = found
    return ReadRecord(number, make_document(values, {}, cited=True))


def sniff(file: OpenFile) -> Claim:
    """A web page may be called `.xml`, or be declared as XML."""
    if is_html(file):
        return Claim.NONE
    if file.suffix in (".xml", ".rdf"):
        return Claim.CERTAIN
    return Claim.SIGNATURE if file.start.startswith("<?xml") else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    """A record's `line` is its place in the file, since these files are often one long line."""
    number = 0
    for number, markup in enumerate(_markups(file.lines()), 1):
        try:
            yield _record(number, _parsed(markup))
        except expat.ExpatError as error:
            yield Fault(
                number, Message("The XML cannot be read: %(cause)s.", cause=expat.ErrorString(error.code))
            )
    if not number:
        raise SearchAppError("The XML is not EndNote's, PubMed's or NoteFirst's. Export RIS or CSV instead.")
