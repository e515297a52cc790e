"""Collections and backups that earlier releases wrote open whole. `stored/make.py` made them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from searchapp import Collection
from searchapp.store.sqlite.migrations import FORMAT_VERSION

from .stored.make import FILES, PLACE, UPLOADS, replace_in, seen, titled

STORED = Path(__file__).with_name("stored")
VERSIONS = range(1, FORMAT_VERSION + 1)


def fixtures(*, on_opensearch):
    return sorted(p.name for p in STORED.glob("format-*") if p.name.endswith("opensearch") == on_opensearch)


def copy_of(name, tmp_path):
    """As if its files had been imported from where they are now."""
    folder = shutil.copytree(STORED / name, tmp_path / name)
    table = "imported_files" if name.startswith("format-1-") else "files"
    replace_in(folder, table, "location", str(PLACE), str(folder))
    return folder


def within(found, expected):
    """`found` without the fields that later releases have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: within(value, expected[name]) for name, value in found.items() if name in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(within, found, expected))
    return found


def expected_of(stored):
    return json.loads((stored / "expected.json").read_text("utf-8"))


def check_copies(collection, stored):
    """The rules for duplicates may change, but then the user is asked."""
    paired = {*map(tuple, seen(collection)["copies"]), *collection.duplicates.possible()}
    assert paired >= set(map(tuple, expected_of(stored)["copies"]))


def check_whole(collection, stored):
    expected, found = expected_of(stored), json.loads(json.dumps(seen(collection)))
    if stored.name.startswith("format-1-"):
        for session in expected["sessions"]:  # format 1 counted the mark of a deleted document
            session["summary"]["marked"] -= "baking-13" in session["state"]["markings"]
    del expected["copies"]
    assert within(found, expected) == expected


def owls(collection):
    return collection.session(next(each.id for each in collection.sessions() if each.name == "Owls 猫头鹰"))


@pytest.fixture(params=fixtures(on_opensearch=False))
def stored(request, tmp_path):
    return copy_of(request.param, tmp_path)


def test_every_format_is_kept():
    assert {int(name.split("-")[1]) for name in fixtures(on_opensearch=False)} == set(VERSIONS)


@pytest.mark.parametrize("name", ["format-1-0.2.0", "format-2"])
@pytest.mark.parametrize("chose_segmenter", [True, False])
def test_a_stored_classifier_goes_on_without_being_fitted_again(tmp_path, name, chose_segmenter):
    folder = copy_of(name, tmp_path) / "collection"
    if not chose_segmenter:
        with closing(sqlite3.connect(folder / "collection.sqlite3")) as file, file:
            assert file.execute("DELETE FROM settings WHERE name = 'segmenter'").rowcount
    with Collection.open(folder) as old:
        report = old.categories.report()
        old.add([{"id": "new", "text": "heron nest"}])
        assert "new" in [hit.id for hit in old.search("heron", category="birds", limit=100).hits]
        assert old.categories.report() == report
        assert [path.name for path in old.folder.glob("classifier/*")] == [
            path.name for path in STORED.glob(f"{name}/collection/classifier/*")
        ]


class TestOnEitherBackEnd:
    @pytest.fixture
    def old(self, stored):
        with Collection.open(stored / "collection") as collection:
            yield collection

    def test_everything_that_was_stored_is_there(self, old, stored):
        check_whole(old, stored)
        check_copies(old, stored)
        assert old.status().dictionary_words == 1
        assert old.search("type:jour").total == old.search(filters={"type": "JOUR"}).total == 2
        assert old.matching_ids("strike") == titled(old, "Barn")[:1]  # a word of its hidden copy
        assert [guess.label for guess in old.classify(["heron nest", "yeast 发酵"])] == ["birds", "baking"]
        outdated = old.categories.count_outdated()
        old.delete(["birds-0", "birds-1", "birds-2", "birds-3"])
        assert old.categories.count_outdated() > outdated

    def test_its_backup_is_restored_elsewhere_and_over_it(self, old, stored):
        with Collection.restore(stored / "backup", stored / "restored") as restored:
            check_whole(restored, stored)
            assert restored.categories.report()
        owls(old).mark("birds-0", "irrelevant")
        with Collection.restore(stored / "backup", old.folder, overwrite=True) as restored:
            check_whole(restored, stored)
            assert restored.add_files(stored / "files").added == 0
        assert owls(old).marks["birds-0"] == "relevant"

    def test_a_session_goes_on_where_it_stopped(self, old):
        session = owls(old)
        [named] = (cluster for cluster in session.clusters if cluster.label == "Night birds")
        assert (named.boosted, named.focused, "birds-0" in named.members) == (True, True, True)
        assert len(session.page(1).hits) == 4
        assert len(old.review(session.id).report().sample.pending) == 2
        assert len(session.undo()) == 1
        hits = session.next_round(3).hits
        assert len({hit.id for hit in hits} - session.marks.keys()) == 3
        old.add([{"id": "baking-13", "text": "flour"}])
        assert session.hits(["baking-13"])[0].mark == "irrelevant"

    def test_files_that_are_imported_again_keep_what_the_user_did(self, old, stored):
        ids, session = [document.id for document in old.documents()], owls(old)
        marks, notes = session.marks, session.notes
        report = old.add_files(stored / "files")
        assert (report.added, report.updated, report.unchanged) == (0, 0, 12)
        (stored / "results.csv").write_text(UPLOADS[1])
        assert old.add_files(stored / "results.csv", uploaded=True).unchanged == 1

        for name in ("labelled.csv", "second.csv"):
            header, *rows = FILES[name].splitlines()
            edited = "\n".join([header, *reversed(rows)]).replace("houses", "barns").replace("thaw", "spring")
            (stored / "files" / name).write_text(edited.replace("hot oven", "hot stove"), "utf-8")
        report = old.add_files(stored / "files")
        assert (report.added, report.updated, report.removed) == (0, 3, 0)
        assert [document.id for document in old.documents()] == ids
        assert (session.marks, session.notes) == (marks, notes)
        assert [old.get(*titled(old, start)).label for start in ("Geese", "Scones")] == ["birds", None]

    def test_a_table_that_comes_again_offers_its_columns_and_keeps_an_earlier_choice(self, old, stored):
        [file] = (each for each in old.add_files(stored / "files").files if each.file == "labelled.csv")
        [swifts] = titled(old, "Swifts")
        old.imports.choose_columns(file.key, file.tables[0].name, {"title": "abstract", "text": "title"})
        assert titled(old, "They sleep") == [swifts]
        (stored / "odd.csv").write_text("Alpha,Beta\nKestrels hover,Into the wind\n")
        assert old.add_files(stored / "odd.csv", uploaded=True).unchanged == 1

    def test_a_separated_record_stays_apart_until_that_is_undone(self, old):
        first, separated, copy = titled(old, "Rye")
        assert [first, copy] in old.duplicates.groups()
        assert (first, separated) not in old.duplicates.possible()
        old.duplicates.undo(old.duplicates.decisions()[-1].id)
        assert [first, separated, copy] in old.duplicates.groups()

    def test_each_import_is_undone_alone(self, old):
        imports = list(reversed(old.imports.list()))
        birds, _ = (each.id for each in imports if each.paths == ["results.csv"])
        [archive] = (each.id for each in imports if each.paths == ["loaves.zip"])
        before = {document.title for document in old.documents()}
        assert (old.imports.undo(birds).kept, old.imports.undo(archive).deleted) == (1, 2)
        gone = before - {document.title for document in old.documents()}
        assert sorted(title.split()[0].lower() for title in gone) == ["gannets", "oat", "spelt"]
