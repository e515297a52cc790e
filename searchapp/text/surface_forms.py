"""Turn terms back into words and phrases as their authors wrote them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

from searchapp.records import Span
from searchapp.text.analyzer import STOP_WORDS, Analyzer, Token
from searchapp.text.folding import OffsetMap
from searchapp.text.terms import compounds, pair_key, word_key

_NUMERALS = "〇零一二两兩三四五六七八九十百千万萬亿億"
_UNITS = "条條款项項章节節编編年月日天周岁歲元倍个個名次种種人份"
# The segmenter cuts 第一百五十八条 at random, so no word that overlaps one is shown.
_ORDINAL = re.compile(rf"第[{_NUMERALS}\d]+[{_UNITS}]?(?:之[{_NUMERALS}]+)?")
# 12, 10mg, 3rd, 五十, 三年, 百分之五 and the 日起 that ends a date, but not 3d or 三七.
_QUANTITY = re.compile(
    rf"\d+|\d{{2,}}[a-z]{{1,2}}|\d(?:st|nd|rd|th)|[年月日][起内內]"
    rf"|(?=.*[〇零十百千万萬亿億{_UNITS}分])(?:.分之)?[{_NUMERALS}]+[余多]?[{_UNITS}]*(?:以?[内內上下])?"
)
_ROMAN = frozenset(
    tens + ones for tens in ("", "x") for ones in ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
)


@lru_cache(maxsize=100_000)
def _is_readable(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS and not _QUANTITY.fullmatch(word)


def _readable(folded: str, tokens: Iterable[Token]) -> list[Token]:
    numbering = {place for match in _ORDINAL.finditer(folded) for place in range(*match.span())}
    return [
        t for t in tokens if _is_readable(t.word) and t.start not in numbering and t.end - 1 not in numbering
    ]


@lru_cache(maxsize=4096)
def _places(analyzer: Analyzer, text: str) -> Mapping[int, Span]:
    """Where the words and two-word phrases of `text` that are fit to show lie in it, by term key."""
    offsets = OffsetMap(text)
    folded, tokens = offsets.folded, analyzer.tokens(offsets.folded)
    readable = _readable(folded, tokens)
    # A Roman numeral says something only in a phrase, such as “angiotensin II”.
    words = [token for token in readable if token.word not in _ROMAN]
    # A word's last use is the least likely to be capitalised for a title's sake.
    places = {word_key(word): (start, end) for word, start, end in (*words, *compounds(folded, tokens))}
    # A phrase does not begin or end within a hyphenated word, as “like effect” would.
    places |= {
        pair_key(word_key(first.word), word_key(second.word)): (first.start, second.end)
        for first, second in pairwise(readable)
        if second.start - first.end == 1
        and folded[first.end] in " -"
        and "-" not in folded[first.start - 1 : first.start] + folded[second.end : second.end + 1]
    }
    return places if offsets.is_aligned else {key: offsets.original(*span) for key, span in places.items()}


def surface_forms(analyzer: Analyzer, texts: Iterable[str], keys: Iterable[int]) -> dict[int, str]:
    """The commonest written form of each key. Stop words, numbers and stray characters have none."""
    wanted = set(keys)
    forms: defaultdict[int, list[str]] = defaultdict(list)
    for text in texts:
        places = _places(analyzer, text)
        for key in wanted & places.keys():
            forms[key].append(" ".join(text[slice(*places[key])].split()))
    return {key: own[0] if len(own) == 1 else _commonest(own) for key, own in forms.items()}


def _commonest(forms: list[str]) -> str:
    return max(dict.fromkeys(forms), key=lambda form: (forms.count(form), form.islower()))
