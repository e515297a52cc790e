"""What a collection knows of itself. It is in OpenSearch, where an old backup cannot undo it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from searchapp.opensearch.client import Client
from searchapp.opensearch.dsl import Json
from searchapp.store.lock import WriterLock


@dataclass
class Generation:
    """A search index, which shares its name with its statistics, and reflects the records up to a `revision`.

    Those were fitted at `fitted_revision`, when there were `fitted` documents, by this `analysis`.
    """

    name: str
    analysis: str
    fitted: int
    fitted_revision: int
    revision: int = 0
    last_number: int = 0
    passages: int = 0
    is_categorised: bool = False
    columns: list[list[Any]] = field(default_factory=list)
    """Pairs, in order: each column's name, and whether it is suggested as a facet."""


@dataclass
class LedgerState:
    """Searches use the `live` generation. `pending` is what it, or its successor, is becoming.

    That takes in the records changed `since` a revision, and has done so up to the number `done`.
    `unfinished` is the first revision whose writer did not see it through.
    """

    last_number: int = 0
    revision: int = 0
    live: Generation | None = None
    pending: Generation | None = None
    since: int = 0
    done: int = 0
    unfinished: int = 0


def _state(stored: Json) -> LedgerState:
    generations: Json = {name: Generation(**stored[name]) for name in ("live", "pending") if stored[name]}
    return LedgerState(**stored | generations)


class Ledger:
    def __init__(self, client: Client, writer: WriterLock) -> None:
        self._client, self._writer = client, writer
        self.index = f"{client.address.name}-ledger"
        self._path = f"{self.index}/_doc/state"

    def begin(self) -> None:
        self._client.request("PUT", self._path, asdict(LedgerState()))

    def state(self, **params: Any) -> LedgerState:
        return _state(self._client.request("GET", self._path, **params)["_source"])

    @contextmanager
    def changing(self) -> Iterator[LedgerState]:
        """The state, to alter. That fails if another folder's writer has altered it meanwhile."""
        with self._writer.holding():
            stored = self._client.request("GET", self._path, preference="_primary")
            yield (state := _state(stored["_source"]))
            version = {"if_seq_no": stored["_seq_no"], "if_primary_term": stored["_primary_term"]}
            self._client.request("PUT", self._path, asdict(state), **version)

    @contextmanager
    def revising(self, new: int = 0) -> Iterator[LedgerState]:
        """For a block that changes records: a new revision, and `new` numbers that end at `last_number`.

        The lock keeps the index from passing that revision before the records bear it.
        """
        with self._writer.holding():
            with self.changing() as state:
                state.revision += 1
                state.last_number += new
                state.unfinished = state.unfinished or state.revision
            yield state
            if state.unfinished == state.revision:
                with self.changing() as later:
                    later.unfinished = 0

    def reopen(self) -> None:
        """Have an unfinished revision indexed again: its last request may have landed after that was done."""
        with self.changing() as state:
            for generation in filter(None, (state.live, state.pending)):
                generation.revision = min(generation.revision, state.unfinished - 1)
            state.unfinished = 0
