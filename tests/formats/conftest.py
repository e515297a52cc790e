import os
import sys
from types import SimpleNamespace

import pytest

from searchapp.formats import ocr
from searchapp.formats.base import Fault, ReadRecord
from searchapp.formats.columns import Columns
from searchapp.formats.registry import FileReader
from searchapp.importing import Imports
from searchapp.importing.files import ImportOptions
from searchapp.records import no_progress
from searchapp.store import Store
from searchapp.works import Deleter


@pytest.fixture
def read(write):
    """Reads content as a file of this name."""

    def read(name, content, *, encoding=None, **columns):
        items = list(FileReader(write(name, content), name, encoding, Columns(columns)))
        documents = [item.document for item in items if isinstance(item, ReadRecord)]
        return SimpleNamespace(
            documents=documents,
            lines=[item.line for item in items if isinstance(item, ReadRecord)],
            pairs=[(document.title, document.text) for document in documents],
            faults=[item for item in items if isinstance(item, Fault)],
        )

    return read


@pytest.fixture
def _with_ocr():
    if not ocr.is_installed():
        reason = "This test needs the `ocr` extra: run `make test EXTRAS=dev,ocr`."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def _without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)  # which is how Python marks a module as absent


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "store.sqlite3")
    yield store
    store.database.close()


@pytest.fixture
def load(store):
    """Imports paths into the store, with no index to keep up."""
    imports = Imports(store, Deleter(store, set), lambda _: store.writer.holding())
    return lambda *paths, **options: imports.add(paths, ImportOptions(**options), no_progress)
