"""Regular expressions that find a query's words and phrases in folded text."""

import re
from functools import lru_cache
from itertools import pairwise

from searchapp.text.analyzer import is_chinese, runs, stem
from searchapp.text.folding import HAN
from searchapp.text.stopwords import STOP_WORDS

LETTER = rf"[^\W_{HAN}]"
FIELD_SEPARATOR = "\x1f"  # folding turns control characters into spaces, so no text holds it


def inflections(word: str) -> str:
    """A pattern for `word` and its other forms. It can also match longer words with another stem."""
    if is_chinese(word):
        return word
    if word in STOP_WORDS or len(word) < 3 or not word.isalpha():
        root, ending = re.escape(word), f"(?!{LETTER})"
    else:
        shared = next((n for n, (a, b) in enumerate(zip(word, stem(word), strict=False)) if a != b), None)
        # A stem's last `i` or `e` may be spelled otherwise: study, studies; dying, die.
        root, ending = re.sub("(?<=.)(?:ie|[iey])$", "", stem(word)[:shared]), f"{LETTER}*"
    # Looking behind from after the root, and not before it, lets the search skip ahead to the root.
    return f"{root}(?<!{LETTER}{root}){ending}"


@lru_cache(maxsize=256)
def phrase_pattern(folded: str) -> re.Pattern[str]:
    """The words of a phrase in order, with only spaces and punctuation between."""
    words = [run.word for run in runs(folded)]
    pattern = inflections(words[0])
    for before, word in pairwise(words):
        gap = "*" if is_chinese(before) or is_chinese(word) else "+"
        pattern += rf"(?:'s)?(?:[^\w{FIELD_SEPARATOR}]|_){gap}{inflections(word)}"
    return re.compile(pattern)


def wildcard_pattern(pattern: str) -> re.Pattern[str]:
    if is_chinese(pattern):
        return re.compile(pattern.strip("*").replace("*", f"[{HAN}]{{0,4}}?").replace("?", "."))
    body = re.sub(r"\*+", lambda _: f"{LETTER}*", pattern.replace("?", LETTER))
    return re.compile(f"(?<!{LETTER}){body}(?!{LETTER})")
