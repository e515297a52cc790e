"""A term is two words at most, so a keyword such as “large language” is completed from the texts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from searchapp.text.analyzer import STOP_WORDS, is_chinese

USUAL = 2 / 3  # of a word's uses
_FEWEST_USES = 3
_CONTEXT = 30
_NEIGHBOUR = re.compile(
    r"(?:-[a-z\d]+)+| [a-z]{2,}(?![\w-])"
)  # the rest of a hyphenated word, or the next word
_CAPITALISED = re.compile(r"\b[A-Z](?=[a-z]+\b)")


def _lowered(text: str) -> str:
    """Of the same length, which İ would not keep."""
    return text.replace("İ", "I").lower()


def _places(phrase: str, lowered: str) -> Iterator[tuple[int, int]]:
    """Where it stands, and not within a longer word."""
    phrase, start = _lowered(phrase), -1
    while (start := lowered.find(phrase, start + 1)) >= 0:
        end = start + len(phrase)
        if not (lowered[start - 1 : start].islower() or lowered[end : end + 1].islower()):
            yield start, end


def _usual_neighbour(contexts: list[str]) -> str:
    matches = Counter(match[0] for match in map(_NEIGHBOUR.match, contexts) if match)
    return next((word for word, uses in matches.items() if _is_usual(uses, len(contexts))), "")


def _is_usual(uses: int, total: int) -> bool:
    return uses >= max(_FEWEST_USES, USUAL * total)


def _spaced(word: str, text: str, lowered: str) -> str:
    """With the word that usually follows it, or else precedes it, and with no capitals that a title added."""
    places = list(_places(word, lowered))
    after = _usual_neighbour([lowered[end : end + _CONTEXT] for _, end in places])
    before = _usual_neighbour([lowered[max(start - _CONTEXT, 0) : start][::-1] for start, _ in places])[::-1]
    phrases = [word + after] if after and after.strip() not in STOP_WORDS else []
    phrases += [before + word] if before and before.strip() not in STOP_WORDS else []
    forms = [text[start:end] for start, end in _places([*phrases, word][0], lowered)]
    fewest = min(forms, key=lambda form: len(_CAPITALISED.findall(form)), default=word)
    return fewest if phrases or _CAPITALISED.search(word) else word


def _joined(word: str, others: Sequence[str], text: str) -> str:
    """With another keyword, if the two seldom come apart."""
    for other in others:
        for phrase in (word + other, other + word):
            if _is_usual(text.count(phrase), max(text.count(word), text.count(other))):
                return phrase
    return word


def completed(words: Sequence[str], text: str) -> Iterator[str]:
    lowered, chinese = _lowered(text), list(filter(is_chinese, words))
    return (_joined(w, chinese, text) if w in chinese else _spaced(w, text, lowered) for w in words)
