"""Which of RIS's types a record has, whatever its database called it."""

import re
from pathlib import PurePosixPath

from searchapp.formats.fields import as_text, cell_finder
from searchapp.records import Document
from searchapp.text.fields import name_key

# What EndNote, BibTeX, CSL, Zotero and the databases call each type.
_NAMES = {
    "JOUR": """article, journal article, journal articles, article journal, journal, ieee journals,
        article proceedings paper, 期刊, 期刊论文, 期刊文章, 学术期刊, 辑刊""",
    "CONF": """conference proceedings, conference proceeding, conference, inproceedings, proceedings,
        ieee conferences""",
    "CPAPER": """conference paper, paper conference, proceedings paper, proceedings article,
        speeches/meeting papers, 会议, 会议论文, 中国会议, 国际会议""",
    "THES": """thesis, dissertation, dissertation/thesis, dissertations/theses, academic dissertation,
        phdthesis, mastersthesis, 学位论文, 硕士, 博士, 硕士论文, 博士论文""",
    "CHAP": "book section, book chapter, chapter, incollection, inbook",
    "BOOK": "book, books, book whole, monograph, 图书, 专著",
    "EDBOOK": "edited book",
    "NEWS": "newspaper article, article newspaper, 报纸",
    "MGZN": "magazine article, article magazine, ieee magazines",
    "RPRT": "report, techreport, technical report, 科技报告",
    "PAT": "patent, 专利, 中国专利",
    "STAND": "standard, ieee standards, 标准, 国家标准, 行业标准",
    "ELEC": "web page, online, 网页",
    "BLOG": "blog, blog post, post weblog",
    "DATA": "dataset",
    "COMP": "computer program, software",
    "CASE": "case, legal case, 案例",
    "STAT": "statute, legislation, 法律, 法规, 法律法规",
    # Zotero takes UNPB for a journal article.
    "MANSCPT": "manuscript, unpublished, unpublished work, unpb, preprint, posted content",
}
_OTHER_CODES = """ABST ADVS AGGR ANCIENT ART BILL CHART CLSWK CTLG DBASE DICT EBOOK ECHAP EJOUR ENCYC EQUA
FIGURE GEN GOVDOC GRANT HEAR ICOMM INPR JFULL LEGAL MAP MPCT MULTI MUSIC PAMP PCOMM SER SLIDE SOUND UNBILL
VIDEO WEB"""
_CODES = {*_NAMES, *_OTHER_CODES.split()}
_CODE_OF_NAME = {name_key(name): code for code, names in _NAMES.items() for name in names.split(",")}
_CODE_OF_SUFFIX = {".html": "ELEC", ".htm": "ELEC", ".eml": "ICOMM", ".mbox": "ICOMM", ".pptx": "SLIDE"}
_COLUMNS = (
    "type", "Item Type", "Reference Type", "Document Type", "Publication Type", "Document Identifier",
    "SrcDatabase-来源库", "来源库", "文献类型",
)  # fmt: skip
_ARTICLE_OF_STATUTE = re.compile(r"(?:^|\s)第[\d〇零一二三四五六七八九十百千]+[条條](?:之.{1,3})?$")


def _named(kind: str) -> str | None:
    """Of several, as in `Article; Book Chapter`, the last is the most exact."""
    names = (kind, *reversed(re.split(r"[;\n]| - ", kind)))
    return kind if kind in _CODES else next(filter(None, map(_CODE_OF_NAME.get, map(name_key, names))), None)


def ris_type(document: Document) -> str:
    metadata = document.metadata
    kinds = filter(None, map(cell_finder(metadata), _COLUMNS))
    if code := next(filter(None, (_named(as_text(kind)) for kind in kinds)), None):
        return code
    if metadata.get("journal") or metadata.get("pmid"):
        return "JOUR"
    if _ARTICLE_OF_STATUTE.search(document.title):
        return "STAT"
    return _CODE_OF_SUFFIX.get(PurePosixPath(as_text(metadata.get("source"))).suffix.lower(), "GEN")
