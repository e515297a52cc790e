"""The usual names of a record's fields, and the tidying of their values."""

import html
import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from searchapp.records import Document
from searchapp.text.folding import HAN, HAN_RUN, fold

# Best first. Two-letter names are the tags that head Web of Science's and EBSCO's tables.
_NAMES = {
    "title": "title, document title, article title, primary title, paper title, item title, 题名, 篇名, "
    "标题, 题目, 文献标题, 论文标题, 文章标题, 论文题目, 文献题名, 中文标题, 中文题名, 来源篇名, 新闻标题, "
    "专利名称, titles, headline, ti, t1, display name, 书名, book title, study title",
    "abstract": "abstract, abstract note, abstract text, notes abstract, abstracts, 摘要, 文摘, 中文摘要, "
    "内容摘要, 内容提要, summary, brief summary, ab, n2, description, 简介, 描述",
    "text": "text, full text, body, body text, content, contents, 正文, 全文, 内容, 文本, 正文内容, 新闻内容",
    "authors": "authors, author full names, author, author names, 作者, 来源作者, creator, creators, af, au",
    "year": "year, publication year, pub year, year published, 年, 年份, 发表年份, 出版年, 年度, py, issued, "
    "publication date, date of publication, pub date, pub time, published, 发表时间, 出版时间, 出版日期, "
    "发表日期, 发布时间, 发布日期, date, 日期",
    "journal": "journal, source title, publication title, journal title, journal name, journal book, "
    "container title, secondary title, 刊名, 期刊, 期刊名称, 文献来源, 出处, venue, publication, so",
    "keywords": "keywords, keyword, author keywords, 关键词, 关键字, 主题词, manual tags, de, "
    "index keywords, keywords plus, mesh terms, ieee terms",
    "doi": "doi, doi doi, di, item doi, doi link",
    "url": "url, link, 链接, 网址, 原文链接, pdf link, full text link",
    "label": "label, category, class, 类别, 分类, 标签, 类目",
    "id": "id, doc id, docid, document id, record id, key, ut, ut unique wos id, eid, 编号, 文献号, 序号",
    "pmid": "pmid, pubmed id, medline pmid, pm",
    "volume": "volume, 卷, vl",
    "issue": "issue, 期, is",
    "pages": "pages, 页码, page start, start page, bp",
}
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
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_HALF_PAIR = re.compile(r"\\u[dD][89a-fA-F]")
# NaN, which pandas writes for an empty cell, is no value. Raw tabs in a string do no harm.
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_TITLE_BYTES = 200
_WORDS = re.compile(rf"[{HAN}]{{4}}|[A-Za-z]{{2}}[ _-][A-Za-z]{{2}}")
_WRAPPED = re.compile(f"(?<=[{HAN}，。；：、（）“”《》])\n(?=[{HAN}，。；：、（）“”《》])")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name).replace("(s)", "s"))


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


def plain(text: str) -> str:
    """Without the inline markup that publishers leave in titles and abstracts."""
    if "<" in text:
        text = _MARKUP.sub(lambda tag: " " if tag[2] else "", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()


def as_text(value: object) -> str:
    if isinstance(value, str):
        return storable(value.strip())
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):  # a CSL name or date, or a name with particulars
        name = ", ".join(as_text(value[part]) for part in ("family", "given") if value.get(part))
        return name or as_text(value.get("name") or list(value.values()))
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
    if re.search("[;；\n]", text):
        return _split([text], "[;；\n]")
    if HAN_RUN.match(text):
        return _split([re.sub(r"\[[\d,]*\]", "", text)], rf"[,，、/]|(?<=[{HAN}]{{2}})\s+(?=[{HAN}]{{2}})")
    # A comma parts two people only between whole names: `Li W, Dou Z`, but not `Li, Wei`.
    whole_names = " and " not in text and all(" " in part.strip() for part in text.split(","))
    return _split([text], "," if whole_names else " and ")


def _keywords(texts: list[str]) -> list[str]:
    return _split(texts, "[;；\n]" if any(re.search("[;；\n]", text) for text in texts) else "[,，、]")


def make_document(values: Mapping[str, list[str]], others: Mapping[str, Any], *, cited: bool) -> Document:
    """A document from the non-empty values of each role, best first.

    Only a `cited` record, one from a bibliographic database, has its markup removed.
    """
    first = {role: texts[0] for role, texts in values.items()}
    title, abstract = first.pop("title", ""), first.pop("abstract", "")
    if cited:
        title = " ".join(plain(title).split())
        abstract = "" if _NO_ABSTRACT.fullmatch(abstract) else plain(abstract)
    text = "\n\n".join(dict.fromkeys(filter(None, [abstract, *values.get("text", ())])))
    first.pop("text", None)
    label = first.pop("label", None)

    metadata: dict[str, Any] = {**others, **first}
    if first.get("authors") == "[No author name available]":
        del metadata["authors"]
    elif "authors" in first:
        metadata["authors"] = _authors(first["authors"])
    if "keywords" in first:
        metadata["keywords"] = _keywords(values["keywords"])
    if "journal" in first:
        metadata["journal"] = plain(first["journal"])
    if "year" in first:
        first["year"] = first["year"].removesuffix(".0")
        if not first["year"].isdigit() or len(first["year"]) != 4:
            metadata.setdefault("date", first["year"])
        del metadata["year"]
        if year := next(filter(None, map(_YEAR.search, values["year"])), None):
            metadata["year"] = int(year[1])
    if "doi" in first or "doi.org/" in first.get("url", ""):
        metadata.pop("doi", None)
        links = (url for url in values.get("url", ()) if "doi.org/" in url)
        if doi := next(filter(None, map(find_doi, [*values.get("doi", ()), *links])), None):
            metadata["doi"] = doi
    return Document("", title, text, label, metadata)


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
