"""A backup is a compact copy of the SQLite file, and nothing else."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from searchapp.errors import DamagedError, SearchAppError, using
from searchapp.store import STORE_FILE, Store
from searchapp.store.moving import move
from searchapp.store.sqlite.database import OPENSEARCH, Database
from searchapp.store.sqlite.migrations import migrate


def back_up(store: Store, path: Path) -> None:
    if path.exists():
        raise SearchAppError("%(path)s already exists. Choose a new name for the backup.", path=path)
    store.database.copy_to(path)


@contextmanager
def opened(path: Path, to_replace: Path | None = None) -> Iterator[Store]:
    """A checked copy of a backup, which itself is never changed. `to_replace` is a folder to overwrite."""
    with TemporaryDirectory() as folder:
        with using(path):
            copy = Path(shutil.copyfile(path, Path(folder, STORE_FILE)))
        with closing(_checked(copy, path)) as backup:
            if to_replace:
                _set_aside_if_damaged(to_replace / STORE_FILE)
            yield backup


def _checked(copy: Path, path: Path) -> Store:
    with suppress(DamagedError), closing(Database(copy)) as database:
        # SQLite would read the missing end of a page as zeros, and find nothing wrong.
        [(page,)] = database.read("PRAGMA page_size")
        if copy.stat().st_size % page == 0 and database.read("PRAGMA quick_check") == [("ok",)]:
            migrate(database)
            return Store(copy)
    raise SearchAppError("%(path)s is not a searchapp backup, or is damaged.", path=path)


def restore(backup: Store, store: Store, *, overwrite: bool) -> None:
    if not overwrite and (store.settings.get(OPENSEARCH) or len(store.documents) or store.sessions.ids()):
        raise SearchAppError(
            "%(path)s already holds a collection. Restore to another folder, or ask to overwrite it.",
            path=store.database.path.parent,
        )
    # A new history, so that no index or cache of the old one is taken for its own.
    backup.settings.set("origin", secrets.token_hex(8))
    store.database.replace_with(backup.database)


def _set_aside_if_damaged(path: Path) -> None:
    """SQLite cannot restore into a file that it cannot open. That file is kept for salvage."""
    try:
        if path.is_file():
            Store(path).close()
    except DamagedError:
        for part in path.parent.glob(f"{path.name}*"):  # with its journal
            move(part, part.with_name(f"damaged-{part.name}"))
