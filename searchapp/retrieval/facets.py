"""Which facets a page has, by suggestion and by the user's choice, and the search among their values."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice

from more_itertools import map_reduce

from searchapp.checks import checked_count, checked_filters, checked_text
from searchapp.errors import SearchAppError
from searchapp.records import FACETS, OTHER_TOPIC, Facet, Filters, top_level
from searchapp.retrieval.base import Counted, FacetCounts, Index, Snapshot
from searchapp.retrieval.columns import MOST_VALUES
from searchapp.store import Store
from searchapp.text.folding import fold

_CHOICES = "facets"  # the setting that says, by name, whether the user wants a facet shown


def _shown(store: Store, snapshot: Snapshot) -> dict[str, bool]:
    choices, suggested = store.settings.get(_CHOICES, {}), dict.fromkeys(FACETS, True) | snapshot.columns
    return {name: choices.get(name, is_suggested) for name, is_suggested in suggested.items()}


def on_page(store: Store, snapshot: Snapshot, filters: Filters) -> Counted:
    """The built-in facets, the columns that are shown, and any that is filtered by."""
    shown = (name for name, is_shown in _shown(store, snapshot).items() if is_shown)
    return Counted(tuple(dict.fromkeys((*FACETS, *shown, *filters))))


def by_level(facets: FacetCounts) -> tuple[FacetCounts, dict[str, int]]:
    """The counts with each subtopic's added to its topic's, and the subtopics' own. “Other” comes last."""
    if not (counts := facets.get("topic")):
        return facets, {}
    sizes = Counter[str]()
    for value, count in counts.items():
        sizes[top_level(value)] += count
    topics = dict(sorted(sizes.items(), key=lambda pair: (pair[0] == OTHER_TOPIC, -pair[1], pair[0])))
    return facets | {"topic": topics}, {value: n for value, n in counts.items() if value not in topics}


def _require(index: Index, name: object) -> None:
    if name not in FACETS and checked_text(name, "facet") not in (columns := index.snapshot().columns):
        raise SearchAppError(
            "There is no facet or column called “%(name)s”. These are some: %(facets)s.",
            name=name,
            facets=", ".join(islice((*FACETS, *columns), 20)),
        )


def _as_written(chosen: Sequence[str], values: frozenset[str]) -> list[str]:
    """A value that no document has stands for those that differ from it only in case, width or spacing."""
    if values.issuperset(chosen) or len(values) >= MOST_VALUES:  # it may be among those not listed
        return list(chosen)
    alike = map_reduce(sorted(values), lambda value: " ".join(fold(value).split()))
    meant = ([v] if v in values else alike.get(" ".join(fold(v).split()), [v]) for v in chosen)
    return list(dict.fromkeys(chain(*meant)))


def known_filters(index: Index, filters: object, category: object = None) -> Filters:
    """A misspelled name is refused, since it would silently match nothing."""
    for name in (checked := checked_filters(filters, category)):
        _require(index, name)
    return {
        name: chosen if name in FACETS else _as_written(chosen, index.snapshot().fields.values(name))
        for name, chosen in checked.items()
    }


def require_steady(store: Store, index: Index, topics: Collection[str]) -> None:
    """An import may be dividing the documents afresh, so a topic cannot come into use until it has ended."""
    if topics and index.snapshot().warnings and not store.topics.in_use().issuperset(map(top_level, topics)):
        raise SearchAppError("The topics may be about to change. Try again when the import has ended.")


def session_filters(store: Store, index: Index, filters: object) -> Filters:
    known = known_filters(index, filters)
    require_steady(store, index, known.get("topic", ()))
    return known


def all_values(index: Index, name: str) -> Counted:
    _require(index, name)
    return Counted((name,), MOST_VALUES)


def holding(counts: Mapping[str, int], text: str, limit: int) -> dict[str, int]:
    """The first values that hold every word of `text`. One that is `text` itself leads."""
    words = fold(checked_text(text, "containing")).split()
    folded = {value: fold(value) for value in counts}
    found = [value for value in counts if all(word in folded[value] for word in words)]
    found.sort(key=lambda value: folded[value].split() != words)
    return {value: counts[value] for value in found[: checked_count(limit, "limit", 1, MOST_VALUES)]}


class Facets:
    """A collection's facets. What is hidden can still be filtered by, and named in a query."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index

    def list(self) -> Sequence[Facet]:
        """The built-in ones and every column, those that are suggested first."""
        return [Facet(*pair) for pair in _shown(self._store, self._index.snapshot()).items()]

    def values(
        self,
        name: str,
        containing: str = "",
        *,
        query: str = "",
        filters: Filters | None = None,
        limit: int = 50,
    ) -> dict[str, int]:
        """Search among a facet's values, counted as on the page of this `query` and these `filters`."""
        counted, filters = all_values(self._index, name), known_filters(self._index, filters)
        snapshot = self._index.snapshot()
        facets = snapshot.search(snapshot.parse(query), filters, 0, counted=counted).facets
        return holding(by_level(facets)[0].get(name, {}), containing, limit)

    def show(self, name: str, shown: bool = True) -> None:
        _require(self._index, name)
        with self._store.database.transaction():
            self._store.settings.set(_CHOICES, self._store.settings.get(_CHOICES, {}) | {name: bool(shown)})

    def hidden(self) -> Sequence[str]:
        """Those that the user has hidden."""
        return [name for name, shown in self._store.settings.get(_CHOICES, {}).items() if not shown]

    def hide(self, name: str) -> None:
        self.show(name, False)
