"""Whether two names are of one journal or conference."""

import re
from functools import lru_cache

from searchapp.duplicates.texts import same_script, words

# A subtitle, a place, a medium, a meeting or a volume may follow the name.
_AFTER_NAME = re.compile(r"(?i)[:(\[/]| - |\.\s*(?:conference|\d)")
_TRANSLATION = re.compile(r"=| / |\[(?=[^\]]*[Jj]ournal)")
_FILLER = re.compile(
    r"the|of|and|for|in|on|de[rs]?|d[aiu]?|l[ae]|y|et|fu?r|und|na|proc|proceedings|annual|suppl\w*|\d\w*"
)
_COMPARED_CHARACTERS = 300


def _names(journal: str) -> list[list[str]]:
    """MEDLINE gives a journal's name in each of its languages. A `?` is a letter that was lost."""
    parts = _TRANSLATION.split(journal[:_COMPARED_CHARACTERS].replace("'", "").replace("?", ""))
    names = (
        [word for word in words(name) if not _FILLER.fullmatch(word)]
        for part in parts
        for name in {part, part.replace("-", ""), _AFTER_NAME.split(part)[0]}
    )
    return [name for name in names if name]


def _abbreviates(short: str, word: str) -> bool:
    """By its opening, as `Cardiol` does, or by some of its letters, as `Natl` does."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _is_form_of(short: list[str], full: list[str]) -> bool:
    if "".join(short) in ("".join(full), "".join(word[0] for word in full)):
        return True
    # `J Trauma` may go on, and a conference's name may follow its sponsor's. `Cancer` is a whole name.
    spare = len(full) - len(short)
    if spare < 0 or (spare and len(short) == 1):
        return False
    starts = range(spare + 1 if len(short) > 2 else 1)
    return any(all(map(_abbreviates, short, full[start:])) for start in starts)


@lru_cache(maxsize=4096)
def same_journal(first: str, second: str) -> bool | None:
    ones, others = _names(first), _names(second)
    if not (ones and others and same_script(first, second)):
        return None
    return any(_is_form_of(one, other) or _is_form_of(other, one) for one in ones for other in others)
