"""A collection's own columns as fields of the query language, as in `law:民法典`."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from more_itertools import map_reduce

from searchapp.records import COLUMN_SUFFIX
from searchapp.text.analyzer import runs
from searchapp.text.folding import fold, letters
from searchapp.text.patterns import phrase_pattern

# The pages show these columns under other names, which a query can use too.
_SHOWN_AS = {
    "law": ["法规"], "chapter": ["章节"], "document": ["文档"], "language": ["语言"],
    "publisher": ["出版者"], "type": ["document type", "文献类型"],
}  # fmt: skip

name_key = lru_cache(maxsize=4096)(letters)
"""What all the spellings of a name share."""


def _meant(values: frozenset[str], typed: str) -> frozenset[str]:
    """The folded value that is `typed`. If there is none, those that hold its words."""
    if typed in values:
        return frozenset([typed])
    if "*" in typed:
        return frozenset(value for value in values if fnmatchcase(value, typed.replace("[", "[[]")))
    return frozenset(filter(phrase_pattern(typed).search, values) if any(runs(typed)) else ())


class ColumnFields:
    """`values_of` lists a column's values, or of very many the commonest."""

    def __init__(self, names: Iterable[str], values_of: Callable[[str], Iterable[str]]) -> None:
        spellings = {
            (name_key(spelling), name): None
            for name in names
            for spelling in (name, name.removesuffix(COLUMN_SUFFIX), *_SHOWN_AS.get(name, ()))
        }
        # The columns of a table without a header are numbered, and `3:1` is no condition.
        named = (pair for pair in spellings if pair[0] and not pair[0].isdigit())
        self._columns = dict(map_reduce(named, lambda pair: pair[0], lambda pair: pair[1]))
        self.values = values = lru_cache(16)(lambda name: frozenset(values_of(name)))
        folded = lru_cache(16)(lambda name: frozenset(map(fold, values(name))))
        self.meant = lru_cache(256)(lambda column, typed: _meant(folded(column), typed))

    def named(self, typed: str) -> list[str]:
        """The columns of this name. Two files may spell one differently."""
        return self._columns.get(name_key(typed), [])


NO_COLUMNS = ColumnFields((), lambda _: ())
