"""Sessions and their logs."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from searchapp.errors import NotFoundError
from searchapp.store.sqlite.database import Tables


class StoredEvent(NamedTuple):
    """A row of a log. `session/stored.py` says what it means."""

    kind: str
    details: Mapping[str, Any]
    time: float = 0.0


class Head(NamedTuple):
    """The position and time of a session's last event. It changes whenever the log does."""

    id: str
    position: int
    time: float


class SessionTable(Tables):
    def create(self, name: str, events: Iterable[StoredEvent]) -> str:
        session_id = secrets.token_hex(4)
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", [session_id, name, time.time()])
            self.append(session_id, 0, events)
        return session_id

    def ids(self, since: float = 0) -> list[str]:
        sql = "SELECT id FROM sessions WHERE created >= ? ORDER BY created"
        return self._database.column(sql, [since])

    def heads(self) -> dict[Head, str]:
        """With each session's name."""
        sql = """SELECT name, id, position, time FROM sessions LEFT JOIN events ON session = id
                 AND position = (SELECT max(position) FROM events WHERE session = id) ORDER BY created"""
        return {Head(*head): name for name, *head in self._database.read(sql)}

    def describe(self, session_id: str) -> tuple[str, float]:
        """Its name and when it began."""
        rows = self._database.read("SELECT name, created FROM sessions WHERE id = ?", [str(session_id)])
        if not rows:
            raise NotFoundError("There is no session with the id %(id)r.", id=session_id)
        return str(rows[0][0]), float(rows[0][1])

    def rename(self, session_id: str, name: str) -> None:
        self.describe(session_id)
        self._database.write("UPDATE sessions SET name = ? WHERE id = ?", [(name, session_id)])

    def delete(self, session_id: str) -> None:
        self.describe(session_id)
        self._database.write("DELETE FROM sessions WHERE id = ?", [[session_id]])

    def append(self, session_id: str, length: int, events: Iterable[StoredEvent]) -> None:
        """`length` is that of the log, as read in the same transaction."""
        rows = (
            (session_id, position, moment or time.time(), kind, json.dumps(details, ensure_ascii=False))
            for position, (kind, details, moment) in enumerate(events, length)
        )
        self._database.write("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)

    def events(self, session_id: str, start: int = 0) -> list[StoredEvent]:
        sql = "SELECT kind, details, time FROM events WHERE session = ? AND position >= ? ORDER BY position"
        rows = self._database.read(sql, [session_id, start])
        return [StoredEvent(kind, json.loads(details), moment) for kind, details, moment in rows]
