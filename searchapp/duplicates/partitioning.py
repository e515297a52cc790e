"""From links between records, and the user's decisions, to works."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product

from more_itertools import map_reduce

from searchapp.duplicates.citations import Citation
from searchapp.duplicates.pairs import CitationPair
from searchapp.duplicates.rules import Likeness, compare

Link = tuple[str, str]

# No work is cited in more ways than this. Checking more, each against each, would take too long.
_MOST_VARIANTS = 100


class _DisjointSets:
    """Disjoint sets of records, each named by one of them."""

    def __init__(self, citations: Mapping[str, Citation]) -> None:
        self._parent = {id_: id_ for id_ in citations}
        # Copies from different files are one variant.
        self.variants = {id_: {replace(citation, source=None)} for id_, citation in citations.items()}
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


def _identifiers_clash(ones: Iterable[Citation], others: Iterable[Citation]) -> bool:
    found = [CitationPair(*pair) for pair in product(ones, others)]
    dois, pmids = {each.doi for each in found}, {each.pmid for each in found}
    return any(False in verdicts and True not in verdicts for verdicts in (dois, pmids))


def _join_undisputed(works: _DisjointSets, links: Iterable[Link]) -> None:
    """Follow these links all at once, so that their order is of no account.

    A link is followed only within a group whose works all agree with each other.
    """

    @cache
    def agree(first: str, second: str) -> bool:
        variants = works.variants[first], works.variants[second]
        if works.kept_apart(first, second) or _identifiers_clash(*variants):
            return False
        found = {compare(*pair) for pair in product(*variants)}
        # One copy's misprint does not outweigh another's proof.
        return Likeness.SAME in found or (Likeness.LIKELY in found and Likeness.DIFFERENT not in found)

    def disputed(group: Collection[str]) -> bool:
        if len(group) == 1:
            return False
        too_many = sum(len(works.variants[work]) for work in group) > _MOST_VARIANTS
        return too_many or not all(agree(*pair) for pair in combinations(sorted(group), 2))

    neighbours = defaultdict(set)
    for link in links:
        first, second = map(works.of, link)
        if first != second and not works.kept_apart(first, second):
            neighbours[first].add(second)
            neighbours[second].add(first)
    torn = {work for work in neighbours if disputed(neighbours[work])}
    sides = torn, neighbours.keys() - torn
    for first, *others in [g for side in sides for g in _components(side, neighbours) if not disputed(g)]:
        for other in others:
            works.join(first, other)


def partition(
    citations: Mapping[str, Citation],
    links: Mapping[Link, Likeness],
    decisions: Sequence[tuple[str, str, bool]],
) -> list[list[str]]:
    """The works among these records, each in the order of `citations`.

    `decisions` are the user's, newest first: True joins two records, and False keeps them apart.
    A record that fits two different works joins neither.
    """
    works = _DisjointSets(citations)
    for first, second, same in decisions:
        (works.join if same else works.keep_apart)(first, second)
    likely = sorted(link for link, likeness in links.items() if likeness >= Likeness.LIKELY)
    for first, second in likely:
        if citations[first] == citations[second]:
            works.join(first, second)
    sure = [link for link in likely if links[link] == Likeness.SAME]
    identified = [(a, b) for a, b in sure if citations[a].doi and citations[a].doi == citations[b].doi]
    for strongest_first in (identified, sure, likely):
        _join_undisputed(works, strongest_first)
    return list(map_reduce(citations, works.of).values())
