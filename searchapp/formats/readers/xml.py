"""The XML that EndNote and PubMed export."""

from collections.abc import Iterator
from xml.etree import ElementTree

from searchapp.errors import SearchAppError
from searchapp.formats.base import Claim, OpenFile, ReadRecord
from searchapp.formats.fields import make_document
from searchapp.formats.readers.html import is_html

_PUBMED = {
    "title": ".//ArticleTitle .//BookTitle .//VernacularTitle",
    "abstract": ".//Abstract/AbstractText",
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
}
_RECORDS = {"PubmedArticle": _PUBMED, "PubmedBookArticle": _PUBMED, "record": _ENDNOTE}


def _text(element: ElementTree.Element) -> str:
    if element.tag == "Author":
        parts = (element.findtext(part) for part in ("LastName", "ForeName", "CollectiveName"))
        return ", ".join(filter(None, parts))
    text = " ".join("".join(element.itertext()).split())
    return f"{element.get('Label')}: {text}" if element.get("Label") else text


def sniff(file: OpenFile) -> Claim:
    """A web page may be called `.xml`, or be declared as XML."""
    if is_html(file):
        return Claim.NONE
    if file.suffix == ".xml":
        return Claim.CERTAIN
    return Claim.SIGNATURE if file.start.startswith("<?xml") else Claim.NONE


def read(file: OpenFile) -> Iterator[ReadRecord]:
    """A record's `line` is its place in the file, since these files are often one long line."""
    number = 0
    file.stream.seek(0)
    try:
        for _, element in ElementTree.iterparse(file.stream):
            if element.tag not in _RECORDS:
                continue
            values = {}
            for role, paths in _RECORDS[element.tag].items():
                texts = (filter(None, map(_text, element.iterfind(path))) for path in paths.split())
                if found := list(filter(None, map((" " if role == "url" else "\n").join, texts))):
                    values[role] = found[0].split() if role == "url" else found
            element.clear()
            number += 1
            yield ReadRecord(number, make_document(values, {}, cited=True))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise SearchAppError("The XML cannot be read: %(cause)s.", cause=str(error)) from None
    if not number:
        raise SearchAppError("The XML is neither EndNote's nor PubMed's. Export RIS or CSV instead.")
