"""What the product says when something is wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self


class Message(str):
    """An English sentence that keeps its template and values, so that a page can translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template % values if values else template)
        message.template, message.values = template, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (str(self),), self.__dict__


class SearchAppError(Exception):
    """Any error that input or the state of a collection can cause. Its text is fit to show a user."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message)


class NotFoundError(SearchAppError):
    """No such collection, document, session, round or cluster."""


class StorageError(SearchAppError):
    """The collection cannot be read or written just now: a full disk, say, or another writer."""


class DamagedError(StorageError):
    """A file that is not a collection, or no longer a whole one."""


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def cannot_use(path: object, error: Exception) -> StorageError:
    return StorageError("Cannot use %(path)s: %(cause)s.", path=path, cause=_cause(error))


def read_only(folder: object) -> StorageError:
    return StorageError(
        "%(path)s is read-only. Allow writing to it and its files, or open a copy that you can write to.",
        path=folder,
    )


def cannot_write(path: object, error: Exception) -> StorageError:
    return StorageError("Cannot write to %(path)s: %(cause)s.", path=path, cause=_cause(error))


@contextmanager
def using(path: object, failure: Callable[[object, Exception], StorageError] = cannot_use) -> Iterator[None]:
    """Word any `OSError` for the user."""
    try:
        yield
    except OSError as error:
        raise failure(path, error) from error


writing_to = partial(using, failure=cannot_write)


def unstorable() -> SearchAppError:
    return SearchAppError("The text holds half of a character pair, which cannot be stored.")


def another_writer() -> StorageError:
    return StorageError("Another import or rebuild is running. Try again when it has finished.")
