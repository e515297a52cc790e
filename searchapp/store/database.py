"""The SQLite file: connections, transactions and the format version."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any
from weakref import WeakSet

from searchapp.errors import DamagedError, SearchAppError, StorageError

FORMAT_VERSION = 1
APPLICATION_ID = 0x53524348  # "SRCH"
BUSY_SECONDS = 30


class _Connection(sqlite3.Connection):
    """Weakly referenced, and locked while in use: closing one in mid-statement would crash Python."""

    in_use: "threading.RLock"


class Database:
    """Safe to share between threads: each has its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: WeakSet[_Connection] = WeakSet()
        # SQLite's own waiting is by polling, under which a mark could starve behind an import.
        self._writing = threading.RLock()
        self._closed = False
        try:
            self._check_format()
        except SearchAppError:
            self.close()
            raise

    def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the outermost block ends."""
        with self._writing, self._connected() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def copy_to(self, path: Path) -> None:
        """Write a consistent, compact copy, without stopping other readers or writers."""
        self.read("VACUUM INTO ?", [str(path)])

    def replace_with(self, other: "Database") -> None:
        """Take on the contents of `other` in one transaction, which is safe while others have this open."""
        with self._writing, self._connected() as connection, other._connected() as source:
            source.backup(connection)

    def close(self) -> None:
        self._closed = True
        for connection in list(self._connections):
            with connection.in_use:
                connection.close()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """This thread's connection."""
        with self._explained():
            if not hasattr(self._local, "connection"):
                self._local.connection = self._connect()
            with self._local.connection.in_use:
                if self._closed:
                    raise SearchAppError("The collection is closed.")
                yield self._local.connection

    def _connect(self) -> _Connection:
        connection = sqlite3.connect(
            self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=_Connection
        )
        connection.in_use = threading.RLock()
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        self._connections.add(connection)
        return connection

    def _check_format(self) -> None:
        if not self.read("SELECT 1 FROM sqlite_schema LIMIT 1"):
            self._create_tables()
        if self.read("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise DamagedError("%(path)s is not a searchapp collection.", path=self.path)
        if (version := self.read("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise StorageError(
                "%(path)s has format %(version)d, from a newer searchapp. Upgrade searchapp to open it.",
                path=self.path,
                version=version,
            )
        self.read("PRAGMA journal_mode = WAL")

    def _create_tables(self) -> None:
        with self.transaction() as connection:
            if self.read("SELECT 1 FROM sqlite_schema LIMIT 1"):  # another process was first
                return
            for script in sorted((files(__package__) / "schema").iterdir(), key=str):
                statement = ""  # `executescript` would commit, and a kill could then leave half a schema
                for line in script.read_text("utf-8").splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        connection.execute(statement)
                        statement = ""
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise SearchAppError("The text holds half of a character pair, which cannot be stored.") from None
        except sqlite3.DatabaseError as error:
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    raise StorageError("The disk is full. Free some space and try again.") from error
                case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                    raise StorageError("Another program is holding the collection. Try again.") from error
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    raise DamagedError("%(path)s is damaged. Restore a backup.", path=self.path) from error
                case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                    raise StorageError(
                        "Cannot use %(path)s: %(cause)s.", path=self.path, cause=error
                    ) from error
            raise
