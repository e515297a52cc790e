"""Whether two lists of authors name the same people, however each database writes them."""

import re

from rapidfuzz.distance import OSA

from searchapp.duplicates.texts import same_script
from searchapp.text.folding import fold

_NAME = re.compile(r"[^\W\d_]{2,}")
_INITIALS = re.compile(r"(?<=[^\W\d_][ ,]) ?[A-Z]{2,3}\b")
_GIVEN_NAMES = re.compile(r",.*")
_NOT_NAME_WORDS = "et al and jr anonymous anon unknown na 佚名 van von de der the"
_NOT_NAMES = frozenset(_NOT_NAME_WORDS.split())
_GROUP = re.compile(
    r"(?i)\b(?:group|investigators|trialists|collaborat\w+|consortium|committee)\b|[协课]\w组"
)
# Databases cut long lists short, each at its own length.
_COMPARED_CHARACTERS = 400


def _names(authors: str) -> list[str]:
    text = fold(_INITIALS.sub("", authors[:_COMPARED_CHARACTERS])).replace("'", "").replace("?", "")
    return [name for name in _NAME.findall(text) if name not in _NOT_NAMES]


def _are_groups(authors: str) -> bool:
    return all(map(_GROUP.search, authors.split("\n")))


def surnames(authors: str) -> list[str]:
    """Of authors on a line each. Without a comma, as in `Wei Li`, either word may be the surname."""
    return _names(_GIVEN_NAMES.sub("", authors))


def is_team(authors: str) -> bool:
    """Several people may be run together on one line, where they have more words than one name has."""
    return "\n" in authors or "et al" in authors or len(surnames(authors)) > 2


def _same_name(first: str, second: str) -> bool:
    """An accented letter may be lost or spelled out: `Müller`, `Mller`, `Mueller`."""
    return first == second or (len(first) + len(second) >= 9 and OSA.distance(first, second) == 1)


def same_authors(first: str, second: str) -> bool | None:
    """True if they share most surnames of the shorter list, and False if they share no name at all."""
    both = set(surnames(first)), set(surnames(second))
    fewer, more = sorted(both, key=lambda names: (len(names), sorted(names)))
    if not (fewer and same_script(first, second)):
        return None
    shared = sum(name in more or any(_same_name(name, other) for other in more) for name in fewer)
    if shared > len(fewer) / 2:
        return True
    if _are_groups(first) != _are_groups(second):  # one database names a study group, another its members
        return None
    return None if shared or fewer & set(_names(first)) & set(_names(second)) else False


def same_first_author(first: str, second: str) -> bool:
    ones, others = (surnames(authors.partition("\n")[0])[:2] for authors in (first, second))
    return any(_same_name(one, other) for one in ones for other in others)
