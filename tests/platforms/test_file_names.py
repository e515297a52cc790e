"""Backslashes and reserved names on Windows; accents and case on macOS."""

import mimetypes
import os
import shutil
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

import pytest

from searchapp import Collection
from searchapp.web import create_app
from searchapp.web.transfers import save_uploads

OWLS = "Owls hunt at night, and swallow mice and voles whole before they sleep through the day."


def test_backslashes_do_not_double_a_subfolder(collection, write, monkeypatch):
    path = write("birds/owls.txt", OWLS)
    monkeypatch.setattr(Path, "resolve", lambda path: PureWindowsPath(path.absolute()))
    collection.add_files(path.parents[1])
    write("birds/owls.txt", f"{OWLS} Indeed.")
    report = collection.add_files(path.parent)
    assert (report.added, report.updated, len(collection)) == (0, 1, 1)


def test_what_an_earlier_version_stored_on_windows_gets_slashes(tmp_path):
    stored = Path(__file__).parents[1] / "reliability/stored/format-1-0.2.0/collection"
    folder = shutil.copytree(stored, tmp_path / "old")
    with closing(sqlite3.connect(folder / "collection.sqlite3")) as connection, connection:
        connection.execute(r"UPDATE imported_files SET location = 'C:\Users\张三/' || name")
    with Collection.open(folder) as collection:
        files = collection._store.register.files_under("C:/Users/张三")
        assert {file.source for file in files} >= {"first.ris", "second.csv"}


def test_a_folder_typed_in_another_case_is_the_same_folder(collection, write, monkeypatch):
    folder = write("Études/owls.txt", OWLS).parent
    collection.add_files(folder)
    # macOS opens it by this spelling too, but neither lists it nor resolves it to the true one.
    (typed := folder.with_name(normalize("NFD", "études"))).symlink_to(folder)
    monkeypatch.setattr(Path, "resolve", Path.absolute)
    monkeypatch.setattr(os, "listdir", lambda at, usual=os.listdir: [n for n in usual(at) if n != typed.name])
    write("Études/owls.txt", f"{OWLS} Indeed.")
    report = collection.add_files(typed)
    assert (report.added, report.updated, len(collection)) == (0, 1, 1)


def test_names_with_separate_accents_are_those_that_people_type(collection, write):
    write("Sport/owls.txt", OWLS)
    collection.add_files(write(normalize("NFD", "Économie/résumé.txt"), "Banks").parents[1])
    assert set(collection.search().facets["category"]) == {"Économie", "Sport"}
    assert len(collection.ids_from("Économie/résumé.txt")) == 1


@pytest.mark.parametrize(
    ("sent", "saved"),
    [
        (
            ["aux.ris", "Con/NUL", "com1 .tar.gz", "contents.ris"],
            ["Con_/NUL_", "aux_.ris", "com1_ .tar.gz", "contents.ris"],
        ),
        (["a/why?.txt", "a/why*.txt"], ["a/why_.txt", "a/why_.txt"]),
    ],
)
def test_each_upload_is_saved_under_a_name_that_windows_allows(collection, tmp_path, sent, saved):
    files = [(BytesIO(b"text"), name) for name in sent]
    with create_app(collection).test_request_context(method="POST", data={"files": files}):
        save_uploads(folder := tmp_path / "uploads")
    found = (path.relative_to(folder).parts[1:] for path in folder.rglob("*") if path.is_file())
    assert sorted(map("/".join, found)) == saved


@pytest.mark.parametrize(
    ("name", "kind"),
    [("js/main.js", "text/javascript"), ("css/base.css", "text/css"), ("logo.svg", "image/svg+xml")],
)
def test_the_registry_of_windows_does_not_decide_what_a_file_is(collection, name, kind):
    mimetypes.add_type("text/plain", Path(name).suffix)
    with create_app(collection).test_client().get(f"/static/{name}") as answer:
        assert answer.mimetype == kind
