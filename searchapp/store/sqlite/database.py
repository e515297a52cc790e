"""The SQLite file: its connections, transactions and settings."""

import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakSet

from searchapp import errors
from searchapp.errors import DamagedError, SearchAppError, StorageError
from searchapp.store.moving import move

_SMALLEST_PAGE = 512
_MOST_COMMITS = 1 << 32
_RESTORE_LEAP = 1 << 20
_LEAST_ROOM = 1 << 16  # about what a journal and its index take
_CANNOT_USE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)

BUSY_SECONDS = 30
LISTED = "IN (SELECT value FROM json_each(?))"
"""A condition whose parameter is `listed`, and may hold any number of values."""

_BULK_CACHE_KIB = 200_000

OPENSEARCH = "opensearch"
"""A setting that says where the documents are, if they are not in the file."""


def stamp(connection: sqlite3.Connection) -> None:
    sql = """INSERT INTO settings VALUES ('stamp', abs(random() / 2))
             ON CONFLICT DO UPDATE SET value = value + 1"""
    connection.execute(sql)


def stamp_of(connection: sqlite3.Connection) -> int | None:
    rows = connection.execute("SELECT value FROM settings WHERE name = 'stamp'").fetchall()
    return int(rows[0][0]) if rows else None


def set_stamp(connection: sqlite3.Connection, value: int | None) -> None:
    connection.execute("DELETE FROM settings WHERE name = 'stamp'")
    if value is not None:
        connection.execute("INSERT INTO settings VALUES ('stamp', ?)", [value])


def _as_it_lies(path: Path) -> str:
    """A URI for reading the file alone, with no journal and no locks."""
    return f"{path.absolute().as_uri()}?immutable=1"


def _kind(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _disk_full() -> StorageError:
    return StorageError("The disk is full. Free some space and try again.")


class Identity:
    """Whether the file at a path is still the database that was opened there.

    SQLite goes on writing to a file that has been moved, where nobody will look, and to one that has been
    copied over, which it ruins. A move shows in the inode, and a copy in the stamp: a count of commits that
    begins at a random number. Another collection's is far from it, an older copy's is behind it, and a backup
    has none.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._status = self._stat()
        self._stamp: int | None = None
        self._stamp = self._stamp_on_disk()

    def check(self) -> None:
        if not (self._path.exists() and self._is_same(self._stat())):
            raise StorageError(
                "%(path)s has been moved or replaced, so nothing was saved. Start searchapp again.",
                path=self._path,
            )

    def _is_same(self, status: os.stat_result) -> bool:
        if not os.path.samestat(status, self._status):
            return False
        if (status.st_ctime_ns, status.st_mtime_ns) != (self._status.st_ctime_ns, self._status.st_mtime_ns):
            before, found = self._stamp, self._stamp_on_disk()
            if before is not None and (found is None or not 0 <= found - before < _MOST_COMMITS):
                return False
            self._status, self._stamp = status, found
        return True

    def _stat(self) -> os.stat_result:
        with errors.using(self._path):
            status = self._path.stat()
        if status.st_size < _SMALLEST_PAGE:  # SQLite would take it for a new database, and drop its journal
            raise DamagedError("%(path)s is damaged. Restore a backup.", path=self._path)
        return status

    def _stamp_on_disk(self) -> int | None:
        """Past the journal and every cache. Closing the file outside SQLite would drop SQLite's locks."""
        try:
            with closing(sqlite3.connect(_as_it_lies(self._path), uri=True)) as file:
                return stamp_of(file)
        except sqlite3.Error as error:
            # A file looks malformed while another process is in the middle of extending it.
            return self._stamp if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT else None


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class _Connection(sqlite3.Connection):
    """Weakly referenced, and locked while in use: closing one in mid-statement would crash Python."""

    in_use: "threading.RLock"
    refusal: sqlite3.Error | None = None
    """Why it can only read, if that is so."""


class Database:
    """Safe to share between threads: each has its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: WeakSet[_Connection] = WeakSet()
        # SQLite's own waiting is by polling, under which a mark could starve behind an import.
        self._writing = threading.RLock()
        self._closed = False
        self._identity = Identity(path)

    def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [value for (value,) in self.read(sql, parameters)]

    def integer(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        return int(self.read(sql, parameters)[0][0])

    def batches(self, sql: str, parameters: Sequence[Any] = (), after: int = 0) -> Iterator[list[Any]]:
        """For a limited query of the rows `after` a number, which is its first parameter and first column."""
        while rows := self.read(sql, [after, *parameters]):
            yield rows
            after = rows[-1][0]

    def write(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run a statement for each row of parameters."""
        if rows := list(rows):
            with self.transaction() as connection:
                connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the outermost block ends."""
        with self._writing, self._connected() as connection:
            if connection.in_transaction:
                yield connection
                return
            self._check_writable(connection)
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                changes = connection.total_changes
                yield connection
                if connection.total_changes == changes:
                    return
                self._identity.check()
                stamp(connection)
            self._empty_journal(connection)
            self._identity.check()

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """For a long import. Hashes land all over their indexes, which would not fit in the default cache."""
        usual = self.integer("PRAGMA cache_size")
        self.read(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        try:
            yield
        finally:
            self.read(f"PRAGMA cache_size = {usual}")

    def copy_to(self, path: Path) -> None:
        """Write a consistent, compact copy, without stopping other readers or writers."""
        # Beside its place, so that a copy that was interrupted never looks like a whole one.
        with errors.writing_to(path), TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
            self.read("VACUUM INTO ?", [str(draft := Path(folder, self.path.name).absolute())])
            with closing(sqlite3.connect(draft)) as copy, self._explained(), copy:
                set_stamp(copy, None)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            move(draft, path)

    def replace_with(self, other: "Database") -> None:
        """Take on the contents of `other` in one transaction, which is safe while others have this open."""
        with self._writing, self._connected() as connection, other._connected() as source:  # noqa: SLF001
            self._check_writable(connection)
            # Others may commit until the copying begins, and would refuse a stamp that had gone back.
            latest = stamp_of(connection)
            set_stamp(source, None if latest is None else latest + _RESTORE_LEAP)
            source.backup(connection)
            self._empty_journal(connection)

    def close(self) -> None:
        self._closed = True
        for connection in list(self._connections):
            with connection.in_use:
                connection.close()

    @contextmanager
    def _connected(self) -> Iterator[_Connection]:
        """This thread's connection."""
        with self._explained():
            self._check_open()
            connection = getattr(self._local, "connection", None) or self._connect()
            # One that can only read is not kept: it would see neither new room nor another's changes.
            with connection.in_use, closing(connection) if connection.refusal else nullcontext():
                self._check_open()
                yield connection

    def _check_open(self) -> None:
        if self._closed:
            raise SearchAppError("The collection is closed.")

    def _check_writable(self, connection: _Connection) -> None:
        if connection.refusal:
            raise connection.refusal
        self._identity.check()

    def _connect(self) -> _Connection:
        """Even to read, SQLite makes files for its journal. Where it cannot, an empty one is done without."""
        self._identity.check()
        try:
            self._local.connection = connection = self._open(self.path.absolute())
        except sqlite3.OperationalError as error:
            journal = Path(f"{self.path.resolve()}-wal")
            if _kind(error) not in _CANNOT_USE or (journal.exists() and journal.stat().st_size):
                raise
            connection = self._open(_as_it_lies(self.path))
            connection.refusal = error
        return connection

    def _open(self, file: Path | str) -> _Connection:
        connection = sqlite3.connect(
            file,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
            uri=True,
        )
        connection.in_use = threading.RLock()
        try:
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        except sqlite3.Error:
            connection.close()
            raise
        self._connections.add(connection)
        return connection

    def _unusable(self, error: sqlite3.Error) -> StorageError:
        """SQLite's own words for these, such as "disk I/O error", name no cause."""
        folder = self.path.parent
        if self.path.exists():
            if not (os.access(self.path, os.W_OK) and os.access(folder, os.W_OK)):
                return errors.read_only(folder)
            if shutil.disk_usage(folder).free < _LEAST_ROOM:
                return _disk_full()
        return errors.cannot_use(self.path, error)

    def _empty_journal(self, connection: sqlite3.Connection) -> None:
        """So that the file is whole by itself, wherever it is taken. A reader may put this off."""
        connection.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.Error):  # the journal is on disk, and counts
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        connection.execute(f"PRAGMA busy_timeout = {round(BUSY_SECONDS * 1000)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise errors.unstorable() from None
        except sqlite3.DatabaseError as error:
            match _kind(error):
                case sqlite3.SQLITE_FULL:
                    raise _disk_full() from error
                case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                    raise StorageError("Another program is holding the collection. Try again.") from error
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    raise DamagedError("%(path)s is damaged. Restore a backup.", path=self.path) from error
                case kind if kind in _CANNOT_USE:
                    raise self._unusable(error) from error
            raise


class Tables:
    """The queries on some of a database's tables."""

    def __init__(self, database: Database) -> None:
        self._database = database


class Settings(Tables):
    """A collection's recorded choices: names with JSON values."""

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._database.read("SELECT value FROM settings WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else default

    def set(self, name: str, value: Any) -> None:
        self._database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", [(name, json.dumps(value))])
