"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from searchapp.web.context import whole_number

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    """`parameter` is the one that holds the page's `number` in an address."""

    items: Sequence[T]
    number: int
    pages: int
    total: int
    parameter: str


def paged(items: Sequence[T], size: int, parameter: str = "page") -> Paged[T]:
    """The page that the request asks for, or the last if the list has become shorter."""
    pages = -(-len(items) // size)
    number = min(whole_number(parameter, 1), max(pages, 1))
    return Paged(items[(number - 1) * size : number * size], number, pages, len(items), parameter)
