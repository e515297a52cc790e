"""The versions of the SQLite file, and the steps between them. A new file takes every step."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from searchapp.errors import DamagedError, StorageError, cannot_use
from searchapp.store.lock import WriterLock
from searchapp.store.moving import move
from searchapp.store.sqlite import format_1
from searchapp.store.sqlite.database import Database

FORMAT_VERSION = 2
APPLICATION_ID = 0x53524348  # "SRCH"
_OLDEST_SQLITE = (3, 35)  # for RETURNING

# What a version's scripts in `schema/` leave to do.
_CONVERSIONS: dict[int, Callable[[Database], None]] = {2: format_1.convert}


def opened(path: Path) -> Database:
    """The database in today's format. One that is not there is made, and an older one is migrated."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StorageError(
            "searchapp needs SQLite %(needed)s or newer, and this Python has %(found)s.",
            needed=".".join(map(str, _OLDEST_SQLITE)),
            found=sqlite3.sqlite_version,
        )
    if not path.exists():
        _create(path)
    database = Database(path)
    try:
        version = version_of(database)
        database.read("PRAGMA journal_mode = WAL")
        if version < FORMAT_VERSION:
            _back_up_and_migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def version_of(database: Database) -> int:
    if database.integer("PRAGMA application_id") != APPLICATION_ID:
        raise DamagedError("%(path)s is not a searchapp collection.", path=database.path)
    if (version := database.integer("PRAGMA user_version")) > FORMAT_VERSION:
        raise StorageError(
            "%(path)s has format %(version)d, from a newer searchapp. Upgrade searchapp to open it.",
            path=database.path,
            version=version,
        )
    return version


def migrate(database: Database) -> None:
    with database.transaction() as connection:
        for version in range(version_of(database) + 1, FORMAT_VERSION + 1):
            for script in sorted((files(__package__) / "schema").iterdir(), key=str):
                if script.name.startswith(f"{version}-"):
                    _run(connection, script.read_text("utf-8"))
            if version in _CONVERSIONS:
                _CONVERSIONS[version](database)
            connection.execute(f"PRAGMA user_version = {version}")


def _run(connection: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            connection.execute(statement)
            statement = ""


def _back_up_and_migrate(database: Database) -> None:
    with WriterLock(database.path.parent).holding():
        if (version := version_of(database)) < FORMAT_VERSION:  # or another process was first
            name = f"format-{version}-{time.strftime('%Y%m%d-%H%M%S')}.backup"
            database.copy_to(backup := database.path.with_name(name))
            try:
                migrate(database)
            except Exception:
                backup.unlink()  # the file is as it was, and each try would fill more of the disk
                raise


def _create(path: Path) -> None:
    """Under another name, so that an empty file is always a damaged one."""
    with WriterLock(path.parent).holding():
        if path.exists():  # another process was first
            return
        # A journal without its database would be taken for the new one's.
        for ending in ("wal", "shm", "journal", "new", "new-journal", "new-wal"):
            path.with_name(f"{path.name}-{ending}").unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft := path.with_name(f"{path.name}-new"))) as connection:
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        except sqlite3.Error as error:
            raise cannot_use(path, error) from error
        with closing(Database(draft)) as database:
            migrate(database)
            database.read("PRAGMA journal_mode = WAL")
        move(draft, path)
