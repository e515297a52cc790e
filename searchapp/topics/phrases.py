"""A term is two words at most, so a keyword such as “large language” is completed from the texts."""

import re
from collections import Counter
from collections.abc import Sequence

from searchapp.text.analyzer import STOP_WORDS, is_chinese

_FEWEST_USES, _USUAL = 3, 2 / 3
_CONTEXT = 30
_LATIN = re.compile(r"(?:-[a-z]+)+| [a-z]{2,}(?![\w-])")  # the rest of a hyphenated word, or the next word
_CAPITALISED = re.compile(r"\b[A-Z](?=[a-z]+\b)")


def _usual(neighbours: list[str]) -> str:
    """What stands beside most uses, if anything does."""
    for neighbour, count in Counter(neighbours).most_common(1):
        if count >= max(_FEWEST_USES, _USUAL * len(neighbours)) and neighbour.strip() not in STOP_WORDS:
            return neighbour
    return ""


def _leading(context: str, chinese: Sequence[str]) -> str:
    if match := _LATIN.match(context):
        return match[0]
    return next(filter(context.startswith, chinese), "")


def completed(words: Sequence[str], text: str) -> list[str]:
    """Each with what usually follows it, or else precedes it. In Chinese that must be another of `words`."""
    lowered, chinese = (
        "".join(c if len(c.lower()) > 1 else c.lower() for c in text),
        [*filter(is_chinese, words)],
    )
    backwards, phrases = [word[::-1] for word in chinese], []
    for word in words:
        pieces = lowered.split(word.lower())
        after = _usual([_leading(piece[:_CONTEXT], chinese) for piece in pieces[1:]])
        before = "" if after else _usual([_leading(p[:-_CONTEXT:-1], backwards)[::-1] for p in pieces[:-1]])
        phrases.append(_as_in_a_sentence(before + word + after, text, lowered))
    return phrases


def _as_in_a_sentence(phrase: str, text: str, lowered: str) -> str:
    """The spelling with the fewest capitals, since a title has more than the words need."""
    forms, start = [], -1
    while (start := lowered.find(phrase.lower(), start + 1)) >= 0:
        forms.append(text[start : start + len(phrase)])
    return min(forms, key=lambda form: len(_CAPITALISED.findall(form)), default=phrase)
