"""The usual names of a record's fields, and the tidying of their values."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from searchapp.formats.references import read_reference
from searchapp.records import OUTLINE, Document
from searchapp.text.fields import name_key
from searchapp.text.folding import HAN, HAN_RUN

# Best first. Two-letter names are the tags that head Web of Science's and EBSCO's tables. A name with dots
# is a path into nested JSON, and OpenAlex heads its tables with those too.
_NAMES = {
    "title": """title, document title, article title, primary title, paper title, item title, 题名, 篇名,
        标题, 题目, 文献标题, 论文标题, 文章标题, 论文题目, 文献题名, 中文标题, 中文题名, 来源篇名, 新闻标题,
        专利名称, titles, headline, ti, t1, display name, 书名, book title, study title, brief title,
        public title, official title, scientific title, title primary, 注册题目,
        protocolSection.identificationModule.briefTitle""",
    "abstract": """abstract, abstract note, abstract text, notes abstract, abstracts, 摘要, 文摘, 中文摘要,
        内容摘要, 内容提要, summary, brief summary, ab, n2, description, 简介, 描述,
        protocolSection.descriptionModule.briefSummary""",
    "text": """text, full text, body, body text, content, contents, 正文, 全文, 内容, 文本, 正文内容,
        新闻内容, protocolSection.descriptionModule.detailedDescription""",
    "authors": """authors, author full names, author, author names, 作者, 来源作者, creator, creators, af, au,
        authors primary, author string, authorships.author.display_name, authorships.raw_author_name""",
    "year": """year, publication year, pub year, year published, published year, year of publication, 年,
        年份, 发表年份, 出版年, 年度, py, issued, publication date, date of publication, date published,
        pub date, pub time, published, cover date, 发表时间, 出版时间, 出版日期, 发表日期, 发布时间, 发布日期,
        date, 日期, 年代卷期, 年卷期, protocolSection.statusModule.startDateStruct.date""",
    "journal": """journal, source title, publication title, journal title, journal name, journal book,
        container title, secondary title, periodical full, pub title, 刊名, 期刊, 期刊名称, 文献来源, 出处,
        venue, publication, so, primary_location.source.display_name, journalInfo.journal.title""",
    "keywords": """keywords, keyword, author keywords, 关键词, 关键字, 主题词, manual tags, de,
        index keywords, keywords plus, mesh terms, mesh subject headings, subject headings, subject terms,
        ieee terms, emtree drug index terms major focus, emtree medical index terms major focus,
        emtree drug index terms, emtree medical index terms, keywords.display_name,
        protocolSection.conditionsModule.conditions""",
    "doi": "doi, doi doi, di, item doi, doi link, doi number, digital object identifier, externalIds.DOI",
    "url": """url, link, 链接, 网址, 原文链接, pdf link, full text link, study url, article url, document url,
        external url, source linkout, plink, web address, primary_location.landing_page_url""",
    "label": "label, category, class, 类别, 分类, 标签, 类目",
    "id": "id, doc id, docid, document id, record id, key, ut, ut unique wos id, eid, 编号, 文献号, 序号",
    "pmid": "pmid, pubmed id, medline pmid, pm, ids.pmid, externalIds.PubMed",
    "volume": "volume, 卷, vl, journal volume, biblio.volume",
    "issue": "issue, 期, is, issue number, biblio.issue",
    "pages": "pages, 页码, pagination, page range, page start, start page, first page, bp, biblio.first_page",
}
PATHS = [name.strip() for names in _NAMES.values() for name in names.split(",") if "." in name]
ROLES = tuple(_NAMES)
# Every column with one of these roles counts. For the others, the best that is filled in does.
GATHERED = ("text", "keywords")

_DOI = re.compile(r"10\.\d{4,9}/\S+")
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_MARKUP = re.compile(
    r"<(/?(?:i|b|em|strong|u|sub|sup|inf|scp|sc|italic|bold|span|(?:jats|mml):[\w-]+)|正|(/?(?:p|br|h4)))"
    r"(?:\s+[\w:-]+=\"[^\"<>]*\")*\s*/?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w+;")
_NO_ABSTRACT = re.compile(r"\[?no abstract(?: is)?(?: available)?\.?\]?|n/?a|暂无摘要|无", re.IGNORECASE)
# EBSCO ends each abstract with the same paragraph.
_RIGHTS = re.compile(r"\s*Copyright of .{1,300} is the property of .{1,900}applies to all Abstracts\.\)$")
# CNKI writes subscripts and superscripts as PM_(2.5), CO_2, Ca~(2+) and m~2.
_SCRIPTS = re.compile(
    r"(?:_|(?<!\d)~)\(([^()]{1,12})\)|(?<=[A-Za-z)])_(?=\d)|(?<=[mRIχ])~(?=[23](?![\d.A-Za-z]))"
)
# In a table that was merged from several searches, a record's "source" is where it was found.
_DATABASE = re.compile(
    r"(?i)(?:pubmed|medline|embase|scopus|web of science|wos|cochrane(?: library)?|central|cinahl|psycinfo"
    r"|ebsco|proquest|google scholar|openalex|cnki|wanfang|vip|sinomed|cbm"
    r"|(?:中国)?知网|万方|维普|[\s,;/|+])+"
)
_SEPARATOR = "[;；|\n]"
_AFFILIATION = re.compile(r"\s*\[[\d,，]*\]|(?<=[a-z.]) (?:[\d,]{1,5}|\(\d+\))(?=;|$)", re.MULTILINE)
_ORGANISATION = re.compile(
    r"[^,]*\b(?:Administration|Agency|Association|Cent(?:er|re)s?|College|Committee|Consortium|Council|Department"
    r"|Group|Institutes?|Ministry|Office|Organi[sz]ation|Society)\b[^,]*"
)
_BEFORE_PMID, _NO_PMID = re.compile(r"(?i)^PUBMED |^https?://\S+/(?=\d+$)"), ("0", "NA")
_NOBODY = ("[No author name available]", "others", "et al.", "et al")
_EXCEL_EPOCH, _EXCEL_DAY = date(1899, 12, 30), re.compile(r"([2-5]\d{4})(?:\.\d+)?")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_HALF_PAIR = re.compile(r"\\u[dD][89a-fA-F]")
# NaN, which pandas writes for an empty cell, is no value. Raw tabs in a string do no harm.
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_TITLE_BYTES, _OUTLINED_BYTES = 200, 500
WORDS = re.compile(rf"[{HAN}]{{4}}|[A-Za-z]{{2}}[ _-][A-Za-z]{{2}}")
_WRAPPED = re.compile(f"(?<=[{HAN}，。；：、（）“”《》])\n(?=[{HAN}，。；：、（）“”《》])")


_ROLE_OF_NAME = {
    name_key(name): (role, rank)
    for role, names in _NAMES.items()
    for rank, name in enumerate(names.split(","))
}


def role_of(name: str) -> tuple[str, int] | None:
    """A column's role and its rank within it. CNKI names columns in both languages: `Title-题名`."""
    return _role_of(name) if len(name) <= 60 else None


@lru_cache(maxsize=4096)
def _role_of(name: str) -> tuple[str, int] | None:
    halves = re.split(r"[-/(（]", name) if HAN_RUN.search(name) else []
    return next(filter(None, (_ROLE_OF_NAME.get(name_key(part)) for part in (name, *halves[::-1]))), None)


def cell_finder(cells: Mapping[str, Any]) -> Callable[..., Any]:
    """Gives the first of some names' cells that is filled in, however its name is spelled."""
    filled = {name_key(name): cell for name, cell in cells.items() if cell}

    def cell_named(*names: str) -> Any:
        for name in names:
            if cell := cells.get(name) or filled.get(name_key(name)):
                return cell
        return None

    return cell_named


def storable(text: str) -> str:
    return text if text.isprintable() else _UNSTORABLE.sub("", text)


def parse_json(text: str) -> Any:
    value = _JSON.decode(text)
    if _HALF_PAIR.search(text):  # text cut in the middle of an emoji, which could not be stored
        return _JSON.decode(storable(json.dumps(value, ensure_ascii=False)))
    return value


def unwrap(text: str) -> str:
    """Join lines that were broken to fit a page. Chinese joins with no space."""
    return _WRAPPED.sub("", text).replace("\n", " ")


def unescaped(text: str) -> str:
    """Only entities that end in a semicolon: in a link, `&copy=1` is no sign of copyright."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def plain(text: str) -> str:
    """Without the inline markup that publishers leave in titles and abstracts."""
    if "<" in text:
        text = _MARKUP.sub(lambda tag: " " if tag[2] else "", text)
    return unescaped(text).strip()


def as_text(value: object) -> str:
    if isinstance(value, str):
        return storable(value.strip())
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):  # a CSL name or date, or a name with particulars
        parts = (("non-dropping-particle", "family"), ("given", "dropping-particle"), ("suffix",))
        words = (" ".join(as_text(value[key]) for key in part if value.get(key)) for part in parts)
        name = ", ".join(filter(None, words))
        return name or as_text(value.get("name") or value.get("display_name") or list(value.values()))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def find_doi(text: str) -> str:
    found = _DOI.search(unquote(text) if "%" in text else text)
    return found[0].rstrip(".,;") if found else ""


def _split(values: Iterable[str], separators: str) -> list[str]:
    parts = (part.strip() for value in values for part in re.split(separators, value))
    return list(dict.fromkeys(filter(None, parts)))


def _authors(text: str) -> list[str]:
    text = _AFFILIATION.sub("", text)
    if re.search(_SEPARATOR, text) or _ORGANISATION.fullmatch(text):
        separators = rf"{_SEPARATOR}(?:\s*and )?"
    elif HAN_RUN.match(text):  # but `张, 三` is one person
        separators = rf"[、/]|(?<=[^\s,，]{{2}})\s*[,，]\s*|(?<=[{HAN}]{{2}})\s+(?=[{HAN}]{{2}})"
    elif " and " not in text and all(" " in part.strip() for part in text.split(",")):
        separators = ","  # between whole names: `Li W, Dou Z`, but not `Li, Wei`
    else:
        separators = r",? and |(?<=\.), (?:& )?(?=[^,]+, \w\.)"
    return [name for name in _split([text], separators) if name not in _NOBODY]


def _keywords(texts: list[str]) -> list[str]:
    listed = any(re.search(_SEPARATOR, text) for text in texts)
    return _split(texts, _SEPARATOR if listed else r"[,，、](?![^()]{0,200}\))")


def _published(text: str) -> str:
    """A title or an abstract as its authors wrote it."""
    text = plain(_RIGHTS.sub("", text) if text.endswith("Abstracts.)") else text)
    return _SCRIPTS.sub(r"\1", text) if ("_" in text or "~" in text) and HAN_RUN.search(text) else text


def _date(text: str) -> str:
    """A spreadsheet's date that has lost its format is a count of days."""
    days = _EXCEL_DAY.fullmatch(text)
    return str(_EXCEL_EPOCH + timedelta(int(days[1]))) if days else text.removesuffix(".0")


def _publication(journal: str, dates: list[str]) -> dict[str, Any]:
    """The journal and the year. Either field may also give the volume, the issue and the pages."""
    parts: dict[str, Any] = {}
    if dates and not re.fullmatch(r"\d{4}", dates[0]) and dates[0] != journal:
        reference = read_reference(dates[0]) | {"journal": ""}
        parts = reference if "issue" in reference else {"date": dates[0]}  # a time of day looks like a page
    parts |= {"database": journal} if _DATABASE.fullmatch(journal) else read_reference(plain(journal))
    year = next(filter(None, map(_YEAR.search, [*dates, parts.pop("year", "")])), None)
    return {"journal": "", **parts, "year": int(year[1]) if year else ""}


def _metadata(values: Mapping[str, list[str]]) -> dict[str, Any]:
    """Each role's tidied value. Their order is part of a record's fingerprint."""
    found: dict[str, Any] = {role: texts[0] for role, texts in values.items() if role not in ("year", "doi")}
    place = {role: found[role] for role in ("volume", "issue", "pages") if role in found}
    found |= _publication(found.get("journal", ""), list(map(_date, values.get("year", ())))) | place
    urls = _split(values.get("url", ()), r"\n|[\s;]+(?=https?://)")
    dois = map(find_doi, [*values.get("doi", ()), *(url for url in urls if "doi.org/" in url)])
    pmid = _BEFORE_PMID.sub("", found.get("pmid", ""))
    found |= {
        "authors": _authors(found.get("authors", "")),
        "keywords": _keywords(values.get("keywords", [])),
        "pmid": "" if pmid in _NO_PMID else pmid,
        "url": next(iter(urls), ""),
        "doi": next(filter(None, dois), ""),
    }
    return {role: value for role, value in found.items() if value}


def make_document(values: Mapping[str, list[str]], others: Mapping[str, Any], *, cited: bool) -> Document:
    """A document from the non-empty values of each role, best first.

    Only a `cited` record, one from a bibliographic database, has its markup removed.
    """
    found = _metadata(values)
    title, abstract, label = found.pop("title", ""), found.pop("abstract", ""), found.pop("label", None)
    found.pop("text", None)
    if title.startswith("[Not Available]"):  # PubMed's, for one that it has not translated
        title = found.get("translated_title", title)
    if found.get("translated_title") == title:
        del found["translated_title"]
    if cited:
        title = " ".join(_published(title).split())
        abstract = "" if _NO_ABSTRACT.fullmatch(abstract) else _published(abstract)
    text = "\n\n".join(dict.fromkeys(filter(None, [abstract, *values.get("text", ())])))
    # A column that is kept under its own name gives way only to one that has that role.
    found = {name: value for name, value in found.items() if name in values or name not in others}
    return Document("", title, text, label, {**others, **found})


def with_outline(document: Document, headings: Iterable[str]) -> Document:
    """Only one that is long enough to be split keeps a list of its headings."""
    lines = [line for heading in headings if (line := " ".join(heading.split()))]
    if len(lines) < 2 or len(document.text.encode(errors="replace")) < _OUTLINED_BYTES:
        return document
    return replace(document, fields={**document.fields, OUTLINE: "\n".join(lines)})


def guess_title(text: str, stem: str) -> str:
    """A first line that reads like a heading, else a file name made of words, else the opening words."""
    first, _, rest = text.strip().partition("\n")
    first = " ".join(first[:1000].split())
    short = len(first.encode()) <= _TITLE_BYTES
    if rest and short and not re.search(r"[。，；,;.]$|。", first):
        return first
    if WORDS.search(stem):
        return stem
    sentence = re.split(r"(?<=[。！？])|(?<=[a-z]{2}[.!?]) ", first, maxsplit=1)[0]
    opening = sentence.encode()[: _TITLE_BYTES // 2].decode(errors="ignore")
    return opening if opening == sentence else re.sub(r" [A-Za-z]*$", "", opening) + "…"
