"""The conditions under which a page or a sample is drawn."""

from typing import NamedTuple

from searchapp.retrieval.base import Scope
from searchapp.text.query import And, hard_constraints, parse


class Constraints(NamedTuple):
    """The queries and filters that decide which documents a session may show."""

    queries: tuple[str, ...]
    filters: tuple[tuple[str, tuple[str, ...]], ...]

    @property
    def scope(self) -> Scope:
        conditions = dict.fromkeys(hard_constraints(parse(text).tree) for text in self.queries)
        return Scope(And(tuple(conditions)), dict(self.filters))


class PageConditions(NamedTuple):
    """The constraints, and the members of the clusters that were muted or in focus."""

    constraints: Constraints
    steered: frozenset[str]


class Occasion(NamedTuple):
    """Where in the log a page was served, and under what conditions."""

    position: int
    conditions: PageConditions


class Draw(NamedTuple):
    """A random sample of the `population` documents that were then unread."""

    position: int
    constraints: Constraints
    documents: list[str]
    population: int
    last_number: int
