"""From links between records, and the user's decisions, to works."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations, product

from searchapp.duplicates.citations import Citation
from searchapp.duplicates.rules import Likeness, compare

Pair = tuple[str, str]

# No work is cited in more ways than this. Checking more, each against each, would take too long.
_MOST_VARIANTS = 100


class _Works:
    """Disjoint sets of records, each named by one of them."""

    def __init__(self, citations: Mapping[str, Citation]) -> None:
        self._parent = {id_: id_ for id_ in citations}
        self.variants = {id_: {citation} for id_, citation in citations.items()}
        self._kept_from: defaultdict[str, set[str]] = defaultdict(set)

    def of(self, id_: str) -> str:
        while (parent := self._parent[id_]) != id_:
            self._parent[id_], id_ = self._parent[parent], parent
        return id_

    def keep_apart(self, first: str, second: str) -> None:
        first, second = self.of(first), self.of(second)
        if first != second:
            self._kept_from[first].add(second)
            self._kept_from[second].add(first)

    def kept_apart(self, first: str, second: str) -> bool:
        return self.of(second) in self._kept_from[self.of(first)]

    def join(self, first: str, second: str) -> None:
        """Unless the user keeps them apart."""
        small, large = sorted((self.of(first), self.of(second)), key=lambda work: len(self._kept_from[work]))
        if small == large or self.kept_apart(small, large):
            return
        self._parent[small] = large
        self.variants[large] |= self.variants.pop(small)
        for other in self._kept_from.pop(small):
            self._kept_from[other].remove(small)
            self.keep_apart(large, other)


def _components(among: Iterable[str], neighbours: Mapping[str, set[str]]) -> Iterable[list[str]]:
    left = set(among)
    while left:
        component = [left.pop()]
        for member in component:
            component += (found := neighbours[member] & left)
            left -= found
        yield component


def _join_undisputed(
    works: _Works, links: Iterable[Pair], grade: Likeness, likeness: Callable[[Citation, Citation], Likeness]
) -> None:
    """Follow all the links of one grade at once, so that their order is of no account."""

    @cache
    def rivals(first: str, second: str) -> bool:
        found = [likeness(*pair) for pair in product(works.variants[first], works.variants[second])]
        unproven = grade < Likeness.SAME and max(found) < grade  # a weak link bridges nothing
        return unproven or Likeness.DIFFERENT in found or works.kept_apart(first, second)

    def disputed(group: Collection[str]) -> bool:
        return any(rivals(*pair) for pair in combinations(sorted(group), 2))

    neighbours = defaultdict(set)
    for link in links:
        first, second = map(works.of, link)
        if first != second and not works.kept_apart(first, second):
            neighbours[first].add(second)
            neighbours[second].add(first)
    agreed: list[list[str]] = []
    for component in _components(neighbours, neighbours):
        if sum(len(works.variants[work]) for work in component) <= _MOST_VARIANTS:
            torn = {work for work in component if disputed(neighbours[work])}
            for side in (torn, set(component) - torn):
                agreed += (group for group in _components(side, neighbours) if not disputed(group))
    for first, *others in agreed:
        for other in others:
            works.join(first, other)


def partition(
    citations: Mapping[str, Citation],
    links: Mapping[Pair, Likeness],
    decisions: Sequence[tuple[str, str, bool]],
) -> list[list[str]]:
    """The works among these records, each in the order of `citations`.

    `decisions` are the user's, newest first: True joins two records, and False keeps them apart.
    A record that fits two different works joins neither.
    """
    works, likeness = _Works(citations), cache(compare)
    for first, second, same in decisions:
        (works.join if same else works.keep_apart)(first, second)
    for (first, second), grade in links.items():
        if grade >= Likeness.LIKELY and citations[first] == citations[second]:
            works.join(first, second)
    for least in (Likeness.SAME, Likeness.LIKELY):
        _join_undisputed(works, (link for link, grade in links.items() if grade >= least), least, likeness)
    members = defaultdict(list)
    for id_ in citations:
        members[works.of(id_)].append(id_)
    return list(members.values())
