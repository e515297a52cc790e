"""Copy a local collection to OpenSearch and a new folder. Documents keep their numbers."""

import shutil
from contextlib import closing
from pathlib import Path

from searchapp.errors import SearchAppError
from searchapp.opensearch.client import Address
from searchapp.opensearch.index.index import OpenSearchIndex
from searchapp.opensearch.store import OpenSearchStore, attach
from searchapp.opensearch.store.documents import row_for
from searchapp.records import Progress
from searchapp.store import STORE_FILE, Store
from searchapp.store.base import refusal
from searchapp.store.sqlite.database import Database
from searchapp.store.sqlite.documents import whole_records

# The new folder is no collection until this file takes the store's name.
_DRAFT = "moving.sqlite3"
_CHECKPOINT = "moved"
# What OpenSearch holds instead, or what is copied in another way.
_NOT_COPIED = ("documents", "contents", "deletions", "revision", "settings")
_HIGHEST_NUMBER_EVER = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'"


def move(source: Store, folder: Path, address: Address, progress: Progress) -> None:
    """It carries on where it was stopped. The source is only read."""
    if (folder / STORE_FILE).exists():
        raise SearchAppError("%(path)s already holds a collection. Choose a new folder.", path=folder)
    attach(folder / _DRAFT, address)
    with closing(OpenSearchStore(folder / _DRAFT)) as target, target.writer.holding():
        _copy_records(source, target, progress)
        # The stamp tells one file from another.
        settings = source.database.read("SELECT * FROM settings WHERE name != 'stamp'")
        target.database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings)
        _copy_tables(source.database, target.database)  # so that the documents are indexed in their topics
        OpenSearchIndex(folder / "derived", target).update(progress)
        for name in ("classifier", "tables"):
            if (kept := source.database.path.with_name(name)).is_dir():
                shutil.copytree(kept, folder / name, dirs_exist_ok=True)
        _copy_tables(source.database, target.database)  # again, to have the latest marks
    (folder / _DRAFT).replace(folder / STORE_FILE)


def _copy_records(source: Store, target: OpenSearchStore, progress: Progress) -> None:
    identity = {"origin": source.settings.get("origin"), "revision": source.revisions.current()}
    checkpoint = target.settings.get(_CHECKPOINT, identity | {"number": 0, "done": 0})
    if checkpoint["origin"] != identity["origin"]:
        folder = target.database.path.parent
        raise SearchAppError("%(path)s already holds a collection. Choose a new folder.", path=folder)
    if checkpoint["revision"] != identity["revision"]:  # what was copied may have changed since
        checkpoint = identity | {"number": 0, "done": 0}
        with target.ledger.revising() as state:
            target.records.tombstone(source.revisions.deleted_since(0), state.revision)
    target.settings.set(_CHECKPOINT, checkpoint)
    with target.ledger.changing() as state:
        state.last_number = source.database.integer(_HIGHEST_NUMBER_EVER)
    total = len(source.documents)
    for batch in whole_records(source.database, after=checkpoint["number"]):
        progress("Moving", checkpoint["done"], total)
        with target.ledger.revising() as state:
            rows = [row_for(document) | rest for document, rest in batch]
            refused = target.records.put(rows, state.revision)
        if refused:
            raise refusal(refused)
        checkpoint |= {"number": batch[-1][1]["number"], "done": checkpoint["done"] + len(batch)}
        target.settings.set(_CHECKPOINT, checkpoint)


def _copy_tables(source: Database, target: Database) -> None:
    """All that stays in the file when the documents are on OpenSearch."""
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
    with source.transaction() as reader, target.transaction() as writer:
        for table in [name for name in target.column(sql) if name not in _NOT_COPIED]:
            rows = reader.execute(f"SELECT * FROM {table}")
            writer.execute(f"DELETE FROM {table}")
            writer.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
