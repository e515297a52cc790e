"""Titles, without what databases add to them, and how alike two are."""

import re
import unicodedata
from enum import IntEnum

from rapidfuzz.distance import OSA, Indel

from searchapp.duplicates.texts import same_script, words
from searchapp.formats.fields import plain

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

# Ovid's `[Review] [45 refs]`, Embase's `[French]` and `[3]`, and the original title after a translation.
_REMARKS = re.compile(r"(?<=[^\s\[])\s*(?:(?<![\w-])\[[^\[\]]*\]?[\s.]*)+$")
_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
_ROMAN = {
    numeral: str(n) for n, numeral in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"], 1)
}
_SMALL_WORDS = frozenset(["a", "an", "the", "and", "of", "in", "on", "for", "to"])
_NOTICE = re.compile(
    r"(?i)\b(?:errat(?:um|a)|corrigend(?:um|a)|reply|replies|rejoinder|retraction)\b|^\W*(?:re|correction|comment)\b"
    r"|\(vol\.? \d+, pg"
)


class Wording(IntEnum):
    """How alike two titles are."""

    UNLIKE = 0
    SIMILAR = 1
    EXTENDED = 2  # one has a subtitle, or is cut short
    RESPELLED = 3
    EQUAL = 4


def title_words(title: str) -> list[str]:
    title = plain(title)
    found = words(_REMARKS.sub("", title) if "[" in title else title)
    if not title.isascii():
        found = " ".join(found).translate(_GREEK).split()
    return [_ROMAN.get(word, word) for word in found]


_GENERIC_TITLES = frozenset("".join(title_words(title)) for title in _GENERIC.split(","))


def normal_title(title: str) -> str:
    """Only the letters and digits of a title. Empty if it is generic."""
    letters = "".join(title_words(title))
    return "" if letters in _GENERIC_TITLES else letters


def is_notice(title: str) -> bool:
    """Whether this is an erratum, a comment or a reply, which repeats the title of another work."""
    return bool(_NOTICE.search(title))


def _differences(first: list[str], second: list[str]) -> list[tuple[str, str]]:
    """The stretches in which they differ, each as one says it and as the other does."""
    blocks = Indel.opcodes(first, second).as_matching_blocks()
    found, i, j = [], 0, 0
    for block in blocks:
        pair = [
            "".join(w for w in part if w not in _SMALL_WORDS)
            for part in (first[i : block.a], second[j : block.b])
        ]
        if pair[0] != pair[1]:
            found.append((pair[0], pair[1]))
        i, j = block.a + block.size, block.b + block.size
    return found


def _respelled(first: str, second: str) -> bool:
    short = min(len(first), len(second))
    return short >= 5 and (first + second).isalpha() and OSA.distance(first, second) <= 1 + short // 12


def wording(first: str, second: str) -> Wording | None:
    """None if they are in different scripts."""
    if not same_script(first, second):
        return None
    one, other = sorted((title_words(first), title_words(second)), key=lambda w: (len("".join(w)), w))
    shorter, longer = "".join(one), "".join(other)
    if shorter == longer:
        return Wording.EQUAL
    if all(_respelled(*pair) for pair in _differences(one, other)):
        return Wording.RESPELLED
    if shorter in longer:
        return Wording.EXTENDED
    return Wording.SIMILAR if Indel.normalized_similarity(shorter, longer) >= 0.8 else Wording.UNLIKE
