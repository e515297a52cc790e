"""When two records are the same work."""

import re
from hashlib import blake2b

from searchapp.formats.fields import as_text, find_doi, plain
from searchapp.records import Document
from searchapp.store.imports import Fingerprint
from searchapp.text.folding import HAN, HAN_RUN, fold

# `C++` is not `C`. Other punctuation varies from one database to the next.
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:\+\+|#)?")
_COMPARED_CHARACTERS = 20_000
# In UTF-8 bytes without spaces: three short words, or five Chinese characters.
_DISTINCTIVE_BYTES = 14

_GENERIC = """
editorial, guest editorial, editorial comment, editorial board, editorial introduction, editor's note,
editors' introduction, from the editor, from the editors, letter from the editor, letter to the editor,
letters to the editor, letter, letters, correspondence, reply, in reply, author's reply, authors' response,
the authors reply, response, comment, commentary, invited commentary, discussion, introduction,
introduction to the special issue, preface, foreword, conclusion, conclusions, erratum, errata, correction,
corrigendum, retraction, retraction notice, publisher correction, author correction, book review,
book reviews, books received, abstract, abstracts, poster abstracts, poster presentations,
oral presentations, contents, table of contents, index, author index, subject index, front matter,
back matter, issue information, title page, copyright page, acknowledgements, acknowledgments,
announcement, announcements, call for papers, instructions for authors, news, news in brief, in this issue,
obituary, in memoriam, case report, annual report, meeting minutes, untitled, untitled document, no title,
not available, title not available, unknown, notice, home, home page, 通知, 公告, 通告, 声明, 启事, 更正,
更正声明, 更正启事, 前言, 序, 序言, 引言, 后记, 目录, 总目录, 目次, 社论, 编者按, 编者的话, 卷首语,
主编寄语, 主持人语, 稿约, 本刊稿约, 征稿启事, 征稿简则, 征订启事, 投稿须知, 会议通知, 会议纪要, 简讯, 书评,
读者来信, 读者作者编者, 本期导读, 致谢, 无标题, 工作总结, 年度工作总结, 政府工作报告
"""


def words(text: str) -> list[str]:
    """Folded words, and Chinese characters one by one."""
    return _WORD.findall(text.lower() if text.isascii() else fold(text))


_GENERIC_TITLES = frozenset(["", *("".join(words(title)) for title in _GENERIC.split(","))])


def normal_title(title: str) -> str:
    """Only the letters and digits of a title. Empty if it is generic."""
    letters = "".join(words(plain(title)))
    return "" if letters in _GENERIC_TITLES else letters


def normal_doi(document: Document) -> str:
    return find_doi(as_text(document.metadata.get("doi"))).lower()


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def fingerprint(line: int | None, document: Document) -> Fingerprint:
    title, doi, own_id = normal_title(document.title), normal_doi(document), document.metadata.get("id")
    text = digest(document.text) if document.text else None
    wording = digest(f"{text} {document.title}")
    return Fingerprint(
        line,
        digest(repr((wording, document.label, document.metadata, document.fields))),
        wording,
        digest(title) if title else None,
        text,
        digest(doi) if doi else None,
        digest(str(own_id)) if own_id else None,
    )


def overlap(first: str, second: str) -> tuple[float, float]:
    """The share of the shorter text's word pairs that the longer has too, and the reverse."""
    pairs = [
        set(zip(["", *w], w, strict=False))
        for w in (words(t[:_COMPARED_CHARACTERS]) for t in (first, second))
    ]
    shared, sizes = len(pairs[0] & pairs[1]), [max(len(found), 1) for found in pairs]
    return shared / min(sizes), shared / max(sizes)


def _same_words(first: str, second: str) -> bool:
    """Their openings and lengths settle nearly every case, without reading them through."""
    if first == second:
        return True
    alike = abs(len(first) - len(second)) <= 10 + len(first) / 10
    return alike and words(first[:200])[:5] == words(second[:200])[:5] and words(first) == words(second)


def _same_script(first: str, second: str) -> bool:
    return bool(HAN_RUN.search(first)) == bool(HAN_RUN.search(second))


def _authors_agree(first: Document, second: Document) -> bool | None:
    """Whether they share a name, however it is abbreviated. None if that cannot be told."""
    texts = [fold(as_text(record.metadata.get("authors")).replace("\n", ";")) for record in (first, second)]
    names = [set(re.findall(r"[^\W\d_]{2,}", text)) - {"et", "al", "anonymous", "佚名"} for text in texts]
    return bool(names[0] & names[1]) if all(names) and _same_script(*texts) else None


def _gap(first: Document, second: Document, name: str) -> int | None:
    """How far apart a number is in the two, if both have it."""
    found = [re.search(r"\d{1,9}", as_text(record.metadata.get(name))) for record in (first, second)]
    return abs(int(found[0][0]) - int(found[1][0])) if found[0] and found[1] else None


def contradict(first: Document, second: Document) -> bool:
    """Whether their DOIs, authors, years or volumes show them to be different works."""
    dois = normal_doi(first), normal_doi(second)
    differing = all(dois) and dois[0] != dois[1]
    apart = (_gap(first, second, "year") or 0) > 1 or bool(_gap(first, second, "volume"))
    return differing or apart or _authors_agree(first, second) is False


def are_duplicates(first: Document, second: Document, *, whole_files: bool = False) -> bool:
    """`whole_files` says that one is a file's full text, whose title is only a guess."""
    authors = _authors_agree(first, second)
    if (doi := normal_doi(first)) and doi == normal_doi(second):
        # The abstracts of a conference often share the DOI of their supplement.
        unlike = _same_script(first.title, second.title) and overlap(first.title, second.title)[0] < 0.3
        return not (unlike and authors is False)
    if contradict(first, second) or (first.label and second.label and first.label != second.label):
        return False

    title, both_texts = normal_title(first.title), bool(first.text and second.text)
    same_text = both_texts and _same_words(first.text, second.text)
    # A paper may be dated a year apart online and in print, but so is next year's edition of a report.
    moved = any(_gap(first, second, name) for name in ("year", "issue", "pages"))
    if not title:
        return same_text and first.title == second.title and not moved
    if title != normal_title(second.title):
        return False
    if not both_texts:
        return not moved and (len(title.encode()) >= _DISTINCTIVE_BYTES or bool(authors))
    if same_text or whole_files:
        return same_text
    if authors and not _same_script(first.text, second.text):
        return not moved
    if authors:
        return overlap(first.text, second.text)[0] >= (0.8 if moved else 0.5)
    # Within one file, near copies under one title are replies or versions, and their differences matter.
    if moved or first.metadata.get("source") == second.metadata.get("source"):
        return False
    of_shorter, of_longer = overlap(first.text, second.text)
    return of_longer >= 0.6 or of_shorter >= 0.9
