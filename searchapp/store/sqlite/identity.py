"""Whether the file at a path is still the database that was opened there.

SQLite goes on writing to a file that has been moved, where nobody will look, and to one that has been copied
over, which it ruins. A move shows in the inode, and a copy in the stamp: a count of commits that begins at a
random number. Another collection's is far from it, an older copy's is behind it, and a backup has none.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from searchapp.errors import DamagedError, StorageError, cannot_use

_SMALLEST_PAGE = 512
_MOST_COMMITS = 1 << 32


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


class Identity:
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
        try:
            status = self._path.stat()
        except OSError as error:
            raise cannot_use(self._path, error) from error
        if status.st_size < _SMALLEST_PAGE:  # SQLite would take it for a new database, and drop its journal
            raise DamagedError("%(path)s is damaged. Restore a backup.", path=self._path)
        return status

    def _stamp_on_disk(self) -> int | None:
        """Past the journal and every cache. Closing the file outside SQLite would drop SQLite's locks."""
        try:
            with closing(sqlite3.connect(f"{self._path.absolute().as_uri()}?immutable=1", uri=True)) as file:
                return stamp_of(file)
        except sqlite3.Error as error:
            # A file looks malformed while another process is in the middle of extending it.
            return self._stamp if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT else None
