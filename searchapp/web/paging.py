"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

from searchapp.web.context import whole_number

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    """The `items` of page `number`, of a `total`. `parameter` holds that number in an address."""

    items: Sequence[T]
    number: int
    size: int
    total: int
    parameter: str = "page"

    @property
    def pages(self) -> int:
        return ceil(self.total / self.size)


def page_of(items: Sequence[T], size: int, number: int, parameter: str = "page") -> Paged[T]:
    """Past the end, it is empty."""
    return Paged(items[(number - 1) * size : number * size], number, size, len(items), parameter)


def paged(items: Sequence[T], size: int, parameter: str = "page") -> Paged[T]:
    """The page that the request asks for, or the last if the list has become shorter."""
    last = max(ceil(len(items) / size), 1)
    return page_of(items, size, min(whole_number(parameter, 1), last), parameter)
