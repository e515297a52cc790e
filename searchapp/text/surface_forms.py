"""Turn terms back into words and phrases as their authors wrote them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

from searchapp.records import Span
from searchapp.text.analyzer import STOP_WORDS, Analyzer
from searchapp.text.folding import OffsetMap
from searchapp.text.terms import compounds, pair_key, word_key


def _is_readable(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in STOP_WORDS


@lru_cache(maxsize=4096)
def _places(analyzer: Analyzer, text: str) -> Mapping[int, Span]:
    """Where the words and two-word phrases of `text` that are fit to show lie in it, by term key."""
    offsets = OffsetMap(text)
    folded, tokens = offsets.folded, analyzer.tokens(offsets.folded)
    readable = [token for token in tokens if _is_readable(token.word)]
    # A word's last use is the least likely to be capitalised for a title's sake.
    places = {word_key(word): (start, end) for word, start, end in (*readable, *compounds(folded, tokens))}
    places |= {
        pair_key(word_key(first.word), word_key(second.word)): (first.start, second.end)
        for first, second in pairwise(readable)
        if folded[first.end : second.start] in (" ", "-")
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
