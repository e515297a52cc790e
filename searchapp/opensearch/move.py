"""Copy a local collection to OpenSearch and a new folder. Documents keep their numbers."""

import shutil
from contextlib import closing
from pathlib import Path

from searchapp.errors import SearchAppError
from searchapp.opensearch.address import Address
from searchapp.opensearch.index.index import OpenSearchIndex
from searchapp.opensearch.store.records import row_for
from searchapp.opensearch.store.store import OpenSearchStore, attach
from searchapp.records import Progress
from searchapp.store import STORE_FILE, Store
from searchapp.store.base import refusal
from searchapp.store.sqlite import transfer

# The new folder is no collection until this file takes the store's name.
_DRAFT = "moving.sqlite3"
_CHECKPOINT = "moved"


def move(source: Store, folder: Path, address: Address, progress: Progress) -> None:
    """It carries on where it was stopped. The source is only read."""
    if (folder / STORE_FILE).exists():
        raise SearchAppError("%(path)s already holds a collection. Choose a new folder.", path=folder)
    attach(folder / _DRAFT, address)
    with closing(OpenSearchStore(folder / _DRAFT)) as target, target.writer.holding():
        _copy_records(source, target, progress)
        transfer.copy_settings(source.database, target.database)
        OpenSearchIndex(folder / "derived", target).update(progress)
        for name in ("classifier", "tables"):
            if (kept := source.database.path.with_name(name)).is_dir():
                shutil.copytree(kept, folder / name, dirs_exist_ok=True)
        transfer.copy_tables(source.database, target.database)  # last, to have the latest marks
    (folder / _DRAFT).replace(folder / STORE_FILE)


def _copy_records(source: Store, target: OpenSearchStore, progress: Progress) -> None:
    identity = {"origin": source.settings.get("origin"), "revision": source.revisions.current()}
    checkpoint = target.settings.get(_CHECKPOINT, identity | {"number": 0, "done": 0})
    if checkpoint["origin"] != identity["origin"]:
        raise SearchAppError(
            "%(path)s already holds a collection. Choose a new folder.", path=target.database.path.parent
        )
    if checkpoint["revision"] != identity["revision"]:  # what was copied may have changed since
        checkpoint = identity | {"number": 0, "done": 0}
        with target.ledger.revising() as state:
            target.records.tombstone(source.revisions.deleted_since(0), state.revision)
    target.settings.set(_CHECKPOINT, checkpoint)
    with target.ledger.changing() as state:
        state.last_number = transfer.last_number(source.database)
    total = len(source.documents)
    while batch := transfer.records(source.database, after=checkpoint["number"]):
        progress("Moving", checkpoint["done"], total)
        with target.ledger.revising() as state:
            refused = target.records.put(
                [row_for(document) | rest for document, rest in batch], state.revision
            )
        if refused:
            raise refusal(refused)
        checkpoint |= {"number": batch[-1][1]["number"], "done": checkpoint["done"] + len(batch)}
        target.settings.set(_CHECKPOINT, checkpoint)
