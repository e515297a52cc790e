"""Turn terms back into words and phrases as their authors wrote them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

from searchapp.text.analyzer import Analyzer, Token
from searchapp.text.folding import OffsetMap, fold
from searchapp.text.stopwords import STOP_WORDS
from searchapp.text.terms import compounds, pair_key, word_key


def _is_readable(token: Token) -> bool:
    return len(token.word) > 1 and not token.word.isdigit() and token.word not in STOP_WORDS


@lru_cache(maxsize=4096)
def written_forms(analyzer: Analyzer, text: str) -> Mapping[int, str]:
    """The words and two-word phrases of `text` that are fit to show, by term key."""
    folded, offsets = fold(text), OffsetMap(text)
    tokens = analyzer.tokens(folded)
    spans = [
        (word_key(t.word), t.start, t.end) for t in (*tokens, *compounds(folded, tokens)) if _is_readable(t)
    ]
    spans += [
        (pair_key(word_key(first.word), word_key(second.word)), first.start, second.end)
        for first, second in pairwise(tokens)
        if _is_readable(first) and _is_readable(second) and folded[first.end : second.start] in (" ", "-")
    ]
    # A word's last use is the least likely to be capitalised for a title's sake.
    return {key: " ".join(text[slice(*offsets.original(start, end))].split()) for key, start, end in spans}


def spellings(analyzer: Analyzer, texts: Iterable[str], keys: Iterable[int]) -> dict[int, str]:
    """The commonest written form of each key. Stop words, numbers and stray characters have none."""
    wanted = set(keys)
    forms: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for text in texts:
        written = written_forms(analyzer, text)
        for key in wanted & written.keys():
            forms[key][written[key]] += 1
    return {key: max(count, key=lambda form: (count[form], form.islower())) for key, count in forms.items()}
