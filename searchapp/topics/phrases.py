"""A term is two words at most, so a keyword such as “large language” is completed from the texts."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from searchapp.text.analyzer import STOP_WORDS, is_chinese

USUAL = 2 / 3  # of a word's uses
_FEWEST_USES = 3
_CONTEXT = 30
_JOINABLE = 15  # of the best keywords
_NEGATIONS = "不非无無未"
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
    """Or the commonest rest of a hyphenated word, if it usually has one, as “multi” does."""
    matches = Counter(match[0] for match in map(_NEIGHBOUR.match, contexts) if match)
    rests = Counter({rest: uses for rest, uses in matches.items() if rest.startswith("-")})
    if rests.total() >= max(1, USUAL * len(contexts)):
        return rests.most_common(1)[0][0]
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


def _whole(word: str, holders: Mapping[str, int]) -> str:
    """The longest keyword that it is usually a part of: 机动车 for 机动. The index counts both."""
    return max(
        (other for other in holders if word in other and holders[other] >= USUAL * holders[word]), key=len
    )


def _joined(word: str, others: Sequence[str], text: str) -> str:
    """With another keyword, if the two seldom come apart."""
    uses = text.count(word)
    for other in others if uses >= _FEWEST_USES else ():
        for phrase in (word + other, other + word):
            if phrase in text and _is_usual(text.count(phrase), max(uses, text.count(other))):
                return phrase
    return word


def _negated(word: str, text: str) -> str:
    """The segmenter cuts the first character off 不正当竞争, which reverses its sense."""
    least = max(2, USUAL * text.count(word))
    return next((sign + word for sign in _NEGATIONS if text.count(sign + word) >= least), word)


def completed(holders: Mapping[str, int], text: str) -> Iterator[str]:
    """`holders` counts the documents that have each keyword, the best first."""
    lowered, chinese = _lowered(text), list(filter(is_chinese, holders))
    for word in holders:
        if word in chinese:
            yield _negated(_joined(_whole(word, holders), chinese[:_JOINABLE], text), text)
        else:
            yield _spaced(word, text, lowered)
