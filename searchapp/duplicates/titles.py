"""Titles, without what databases add to them, and how alike two are."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum

from rapidfuzz.distance import OSA, Indel

from searchapp.duplicates.texts import differences, same_script, words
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
editor's comments, editorial note, editorial notes, highlights, in brief, the author replies,
not available, title not available, unknown, notice, home, home page, 通知, 公告, 通告, 声明, 启事, 更正,
更正声明, 更正启事, 前言, 序, 序言, 引言, 后记, 目录, 总目录, 目次, 社论, 编者按, 编者的话, 卷首语,
主编寄语, 主持人语, 稿约, 本刊稿约, 征稿启事, 征稿简则, 征订启事, 投稿须知, 会议通知, 会议纪要, 简讯, 书评,
读者来信, 读者作者编者, 本期导读, 致谢, 无标题, 工作总结, 年度工作总结, 政府工作报告
"""

_LANGUAGES = (
    "arabic|bulgarian|chinese|croatian|czech|danish|dutch|english|finnish|french|german|greek|hebrew|"
    "hungarian|italian|japanese|korean|norwegian|persian|polish|portuguese|romanian|russian|serbian|slovak|"
    "slovene|spanish|swedish|turkish|ukrainian"
)
_REMARK = re.compile(
    rf"""
      (?: \[ | [\[(] (?:article\ )? in\  ) (?:{_LANGUAGES}) (?:,\ \w+)* [\])]
    | [\[(] (?: review | letter | editorial | comment | corrected | see\ comments? | \d+\ refs
              | (?:structured\ |provisional\ |meeting\ )? abstract (?:\ no\b[^\])]{{0,20}})?
              | in\ process\ citation | epub\ ahead\ of\ print | with\ consumer\ summary
              | author'?s\ transl | 英文 ) [\])]
    | [\[(] (?: (?:published\ )? (?:erratum|correction|retraction|comment)s?\ (?:appears?\ )?in\b
              | retracted\ article | reprinted\ from ) .*
    | ^ (?:retracted|withdrawn) (?:\ article)? :
    | (?-i: \((?:R|TM|su[bp])\) | \[su[bp]\  )  # marks and raised type, in plain text
    | (?<=\s) \[\d\d?\] \.? $                   # Embase numbers the letters of an issue
    # CENTRAL gives the original title, or its language.
    | <original> .* | (?-i: (?<=[.\]])\ (?:TO|OT):\ .* | \bLA:\ \w{{3}}$ )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Web of Science and Embase end an erratum's title by citing the work that it corrects.
_CORRECTED_WORK = re.compile(r"(?i)\(vol\.? \d+, pg.*|\([^()]{3,150}\((?:19|20)\d\d\),? \d+.*")
_NOTICE = re.compile(
    r"""
      \b (?: errat(?:um|a) | corrigend(?:um|a) | repl(?:y|ies) | rejoinder | addendum | correction\ to
           | authors?\W{0,2}\ respon\w+ | comment(?:s|ary)?\ on | retraction\ not\w+ | expression\ of\ concern
         ) \b
    | ^\W* (?: re | (?:author\ |publisher\ )?correction | retraction | comment(?:ary)? | response ) \s*:
    | ^\W* (?:in\ )? response\ to\ (?:letter|comment|["“'‘])
    | [-:.]\ (?:response|comment(?:ary)?|discussion|correction) \W{0,3}$
    | \.\.\. .* (?:19|20)\d\d .{0,12} ;\ ?\d+  # CINAHL ends a letter's title by citing the work
    | 更正 | 勘误 | 商榷
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FOREIGN = re.compile(
    rf"(?i)^\W*\[|<original>|\[(?:{_LANGUAGES})\]|(?-i:[À-ÖØ-öø-žА-яぁ-ヿ가-힣])"
    r"|\b(?:und|der|die|bei|von|de|des|du|la|le|les|el|en|del|di|da|em|och|og|van)\b"
)
_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
_NUMERALS = "i ii iii iv v vi vii viii ix", "one two three four five six seven eight nine ten eleven twelve"
_SYNONYMS = {"vs": "versus", "first": "1st", "second": "2nd", "third": "3rd"} | {
    numeral: str(n) for numerals in _NUMERALS for n, numeral in enumerate(numerals.split(), 1)
}
# Web of Science writes `F-18` for what others write as `18F` or `(18)F`.
_ISOTOPE = re.compile(
    r"\b(?:(h|c|n|o|f|p|y|i|ga|tc) (1|3|11|1[3-58]|3[12]|6[78]|90|99m|12[35]|131)\b|(1[23]\d) i\b)"
)
_SPELLINGS = (("ae", "e"), ("oe", "e"), ("our", "or"), ("iz", "is"), ("yz", "ys"))
_SMALL_WORDS = frozenset(["a", "an", "the", "and", "of", "in", "on", "for", "to", "s", "amp", "的"])
_NUMBERING = re.compile(r"\d+(?:st|nd|rd|th)?|[a-z]|[一二三四五六七八九十上中下续]")
# `1.2` is not `12`, but `1,000` is `1000`.
_BETWEEN_NUMBERS = re.compile(r"(?<=\d) (?=\d)(?!\d{3}\b)")
_SIGNED = re.compile(r"(\w{1,20})\(?([-+])\)?(?![\w+-])")


class TitleMatch(IntEnum):
    """How alike two titles are."""

    RENUMBERED = 0  # alike but for a number, a letter or a sign, as two parts or editions are
    UNLIKE = 1
    SIMILAR = 2  # a few words are added within, or stand in place of others
    EXTENDED = 3  # one has more at its start or its end, such as a subtitle
    RESPELLED = 4
    EQUAL = 5


def _without_remarks(title: str) -> str:
    title = plain(title)
    return _REMARK.sub(" ", title) if any(sign in title for sign in "[(:<") else title


def title_words(title: str) -> list[str]:
    """With Greek letters spelled out, Roman numerals in digits, and one spelling for British and American."""
    text = " ".join(words(_CORRECTED_WORK.sub("", _without_remarks(title))))
    if not text.isascii():
        text = text.translate(_GREEK)
    text = _ISOTOPE.sub(lambda found: f"{found[3]}i" if found[3] else found[2] + found[1], text)
    for variant, usual in _SPELLINGS:
        text = text.replace(variant, usual)
    return [_SYNONYMS.get(word, word) for word in text.split()]


def _letters(found: Iterable[str]) -> str:
    return _BETWEEN_NUMBERS.sub(".", " ".join(found)).replace(" ", "")


_GENERIC_TITLES = frozenset(_letters(title_words(title)) for title in _GENERIC.split(","))


def normal_title(title: str) -> str:
    """Only the letters and digits of a title. Empty if it is generic."""
    letters = _letters(title_words(title))
    return "" if letters in _GENERIC_TITLES else letters


def is_notice(title: str) -> bool:
    """Whether this is an erratum, a comment or a reply, which repeats the title of another work."""
    title = _without_remarks(title)
    return bool(_NOTICE.search(title) or _CORRECTED_WORK.search(title))


def opposite_signs(first: str, second: str) -> bool:
    """As `HER2+` and `HER2-` have. A sign that is only missing may have been dropped by a database."""
    if "+" not in first + second:
        return False
    one, other = (set(_SIGNED.findall(title.lower().replace("−", "-"))) for title in (first, second))
    return bool({word for word, _ in one - other} & {word for word, _ in other - one})


def is_foreign(title: str) -> bool:
    """Whether it is in another European language or in Japanese or Korean, or is marked as translated."""
    return bool(_FOREIGN.search(title))


def may_be_translations(first: str, second: str) -> bool:
    """Whether one is not in English, or both put one title into English."""
    marked = not same_script(first, second) or is_foreign(first) or is_foreign(second)
    one, other = ({word[:5] for word in title_words(title) if len(word) > 3} for title in (first, second))
    return marked or 2 * len(one & other) >= min(len(one), len(other)) > 0


def _is_slip(first: list[str], second: list[str]) -> bool:
    """A letter or two is wrong. Words that differ early, as `hyper` and `hypo` do, are two words."""
    one, other = (_letters(word for word in side if word not in _SMALL_WORDS) for side in (first, second))
    if one == other or _letters(first) == _letters(second):
        return True
    if not ((one + other).isalpha() and (one + other).isascii()):
        return False
    slips = OSA.distance(one, other, score_cutoff=2)
    opening = 1 if slips == 1 and len(one) != len(other) else 2 * slips
    return slips <= 2 and min(len(one), len(other)) >= 4 * slips and one[:opening] == other[:opening]


def _is_renumbering(first: list[str], second: list[str]) -> bool:
    one, other = (set(filter(_NUMBERING.fullmatch, side)) for side in (first, second))
    return bool(one - other and other - one) and max(len(first), len(second)) <= 4


def match_titles(first: str, second: str) -> TitleMatch | None:
    """None if they are in different scripts, so that one may be a translation."""
    if not same_script(first, second):
        return None
    one, other = sorted(map(title_words, (first, second)), key=lambda found: (len(_letters(found)), found))
    shorter, longer = _letters(one), _letters(other)
    changes = [change for change in differences(one, other) if not _is_slip(*change)]
    if not changes:
        return TitleMatch.RESPELLED
    similar = Indel.normalized_similarity(shorter, longer) >= 0.8
    if similar and any(_is_renumbering(*change) for change in changes):
        return TitleMatch.RENUMBERED
    only_added = not any(lost for lost, _ in changes)
    at_the_ends = all(added in (other[: len(added)], other[-len(added) :]) for _, added in changes)
    if shorter in longer or (only_added and at_the_ends):
        return TitleMatch.EXTENDED
    return TitleMatch.SIMILAR if similar or only_added else TitleMatch.UNLIKE
