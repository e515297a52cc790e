"""Importing adds, updates only on proof, and can be undone, on either back end."""

import shutil
import zipfile

import openpyxl
import pytest

from searchapp import Collection, SearchAppError
from searchapp.errors import NotFoundError
from searchapp.store.sqlite.imports import COUNTS
from searchapp.works import Deletion

OWLS = "Owls at night,Barn owls hunt mice over open fields between dusk and dawn"
BATS = "Bats in caves,Horseshoe bats find their way in the dark by echoes"
CATS = "Cats at home,House cats sleep for most of the day in warm places"
CROPS = ["Rice yields,Rain matters", "Tea prices,Frost matters", "Silk roads,Camels matter"]
ESSAY = "Lease\n" + " ".join(f"clause{n} applies" for n in range(80))


@pytest.fixture
def write(tmp_path):
    """Writes a text, or a list of rows as a table that numbers them."""

    def write(name, content, encoding="utf-8"):
        if isinstance(content, list):
            content = "id,title,abstract\n" + "".join(f"{n},{row}\n" for n, row in enumerate(content, 1))
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding)
        return path

    return write


def counts(report):
    return {name: count for name in COUNTS if (count := getattr(report, name))}


def ids(collection):
    return {document.title: document.id for document in collection.documents()}


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


# Adding and updating


def test_the_same_file_from_anywhere_doubles_nothing(collection, write):
    paths = [write(f"{folder}/refs.csv", [OWLS, BATS]) for folder in "abc"]
    assert counts(collection.add_files(paths[:2])) == {"added": 2, "unchanged": 2}
    assert counts(collection.add_files(paths[2], uploaded=True)) == {"unchanged": 2}


@pytest.mark.parametrize("second", ["a/refs.csv", "b/refs.csv"])
def test_two_files_of_one_name_are_two_sources(collection, write, second):
    collection.add_files(write("a/refs.csv", [OWLS, BATS, CATS]))
    assert collection.add_files(write(second, [OWLS, *CROPS])).added == 4
    assert collection.status().sources == {"refs.csv": 3, "refs.csv (2)": 4}
    assert collection.delete_source("refs.csv (2)") == Deletion(deleted=4, kept=0)
    assert list(ids(collection)) == ["Owls at night", "Bats in caves", "Cats at home"]


def test_edited_sorted_and_renumbered_rows_keep_their_ids(collection, write):
    collection.add_files(write("refs.csv", [OWLS, BATS, CATS]))
    before = ids(collection)
    report = collection.add_files(write("refs.csv", [CROPS[0], CATS, OWLS.replace("mice", "voles"), BATS]))
    assert counts(report) == {"added": 1, "updated": 3}
    assert collection.matching_ids("voles") == [before["Owls at night"]]
    assert before.items() <= ids(collection).items()


def test_a_row_that_keeps_only_its_title_is_offered_as_a_possible_duplicate(collection, write):
    collection.add_files(write("refs.csv", [OWLS, BATS, CATS]))
    owls = ids(collection)["Owls at night"]
    report = collection.add_files(write("refs.csv", ["Owls at night,A novel about insomnia", BATS, CATS]))
    assert counts(report) == {"added": 1, "unchanged": 2, "missing": 1}
    assert collection.duplicates.possible() == [(owls, *collection.matching_ids("insomnia"))]


def test_a_document_is_updated_only_by_an_edit_in_its_own_place(collection, write):
    collection.add_files(write("a/lease.txt", ESSAY))
    assert counts(collection.add_files(write("a/lease.txt", f"{ESSAY} Northwind"))) == {"updated": 1}
    assert counts(collection.add_files(write("b/lease.txt", f"{ESSAY} Southgate"))) == {"added": 1}
    uploaded = write("a/lease.txt", f"{ESSAY} Eastfield")
    assert counts(collection.add_files(uploaded, uploaded=True)) == {"added": 1}
    assert counts(collection.add_files(write("a/lease.txt", "Shopping\nMilk and eggs"))) == {"added": 1}
    assert [collection.search(w).total for w in ("Northwind", "Southgate", "Eastfield", "eggs")] == [1] * 4


def test_reading_again_in_the_right_encoding_mends_records_in_place(collection, write):
    path = write("a.csv", "title\n针灸治疗\n失眠研究\n", "gbk")
    collection.add_files(path, encoding="latin-1")
    assert counts(collection.add_files(path, encoding="gbk")) == {"updated": 2}
    assert list(ids(collection)) == ["针灸治疗", "失眠研究"]
    with pytest.raises(SearchAppError, match="no encoding called"):
        collection.add_files(path, encoding="base64")


# Folders


@pytest.fixture
def folder(collection, write):
    """Indexed, with ten notes in each of two subfolders."""
    for subject in ("birds", "bats"):
        for n in range(10):
            path = write(f"notes/{subject}/{n}.txt", f"{subject} {n}\nSeen on day {n}")
    collection.add_files(path.parents[1])
    return path.parents[1]


def test_indexing_again_follows_a_few_moves_and_deletions(collection, folder):
    before = ids(collection)
    collection.start_session(relevant=[before["birds 1"]])
    (folder / "birds/0.txt").unlink()
    (folder / "birds/1.txt").unlink()
    (folder / "birds/2.txt").rename(folder / "bats/moved.txt")
    report = collection.add_files(folder)
    assert counts(report) == {"updated": 1, "unchanged": 17, "removed": 1, "missing": 1}
    assert before.items() - ids(collection).items() == {("birds 0", before["birds 0"])}
    assert collection.get(before["birds 2"]).label == "bats"

    assert collection.imports.undo(report.id) == Deletion(0, 0, restored=2)
    assert (ids(collection), collection.get(before["birds 2"]).label) == (before, "birds")


@pytest.mark.parametrize(("lost", "count"), [("*/*", 20), ("bats/*", 10), ("*/[0-4].txt", 10)])
def test_a_folder_that_is_much_smaller_loses_nothing_unasked(collection, folder, lost, count):
    for path in folder.glob(lost):
        path.unlink()
    for _ in range(2):
        report = collection.add_files(folder)
        assert (report.removed, report.missing, len(collection)) == (0, count, 20)
    assert collection.imports.remove_missing(report.id, dry_run=True) == Deletion(count, 0)
    assert collection.imports.remove_missing(report.id) == Deletion(count, 0)
    assert (len(collection), collection.imports.report(report.id).removed) == (20 - count, count)
    collection.imports.undo(report.id)
    assert len(collection) == 20


@pytest.mark.parametrize("places", [(1, 2, 3), (2, 0, 1), (1, 0, 2)])
def test_files_that_take_each_others_names_keep_their_own_records(collection, write, places):
    parties = ["Northwind", "Southgate", "Eastfield"]
    for number, party in enumerate(parties):
        folder = write(f"exhibits/{number}.txt", f"{ESSAY} {party}").parent
    collection.add_files(folder)
    before = [collection.matching_ids(party) for party in parties]
    write("exhibits/0.txt", f"{ESSAY} Westport")
    for number, party in zip(places, parties, strict=True):
        write(f"exhibits/{number}.txt", f"{ESSAY} {party}")
    collection.add_files(folder)
    assert [collection.matching_ids(party) for party in parties] == before
    assert [collection.get(id_).metadata["source"] for [id_] in before] == [f"{n}.txt" for n in places]
    assert collection.status().sources == {path.name: 1 for path in folder.iterdir()}


def test_a_file_that_may_still_be_somewhere_is_only_missing(collection, folder, write):
    collection.add_files(shutil.copytree(folder / "birds", folder.with_name("copies") / "birds").parent)
    (folder / "birds/0.txt").unlink()
    (folder / "bats/0.txt").rename(folder / "bats/.0.txt.icloud")
    assert counts(collection.add_files(folder)) == {"unchanged": 18, "missing": 1}


def test_a_table_that_is_cut_short_or_partly_unread_loses_no_rows(collection, folder, write):
    def save_book(header):
        book = openpyxl.Workbook()
        for sheet, names in ((book.active, ["title", "text"]), (book.create_sheet(), header)):
            sheet.append(names)
            sheet.append([f"Row of {sheet.title}", "Its text"])
        book.save(folder / "book.xlsx")

    save_book(["title", "text"])
    path = write("notes/refs.csv", [*CROPS, OWLS, 'Bats,"In caves, by echoes"', CATS])
    collection.add_files(folder)
    save_book(["case", "reasons"])
    path.write_text(path.read_text().partition(" echoes")[0])
    before = ids(collection)
    assert collection.add_files(folder).removed == 0
    assert before.items() <= ids(collection).items()


def test_a_folder_that_has_moved_is_the_same_folder(collection, folder):
    before = ids(collection)
    assert counts(collection.add_files(folder.rename(folder.with_name("archive")))) == {"unchanged": 20}
    assert ids(collection) == before


@pytest.mark.parametrize("name", ["refs.csv", "refs.zip"])
def test_a_file_that_became_unreadable_keeps_its_records(collection, folder, write, name):
    path = write(f"notes/{name}", [OWLS])
    if name == "refs.zip":
        zipped(path, {"a.csv": path.read_text()})
    collection.add_files(folder)
    path.write_bytes(bytes(range(256)))
    assert counts(collection.add_files(folder)) == {"unchanged": 20, "rejected": 1}


# Reports and undoing


def test_an_import_and_its_report_are_kept(collection, write):
    paths = [write("refs.csv", [OWLS, ","]), write("empty.txt", "")]
    report = collection.add_files(paths, encoding="utf-8")
    with Collection.open(collection.folder) as again:
        [listed] = again.imports.list()
        assert again.imports.report(listed.id) == report
    assert (listed.paths, listed.options) == ([p.as_posix() for p in paths], {"encoding": "utf-8"})
    assert (counts(listed), listed.state) == ({"added": 1, "rejected": 2}, "done")
    assert [(problem.file, problem.line) for problem in report.problems] == [
        ("refs.csv", 3),
        ("empty.txt", None),
    ]


def test_an_archive_is_undone_as_a_whole_but_for_what_the_user_has_worked_on(collection, write, tmp_path):
    collection.add_files(write("refs.csv", [OWLS]))
    archive = zipped(tmp_path / "a.zip", {f"{n}.txt": f"Note {n}\ntext" for n in range(7)})
    report, found = collection.add_files(archive, uploaded=True), ids(collection)
    session = collection.start_session(irrelevant=[found["Note 0"]])
    session.note(found["Note 1"], "Ask about this")
    collection.set_label(found["Note 2"], "mine")
    session.mark(found["Note 3"], "relevant")
    session.undo()

    assert (collection.imports.undo(report.id, dry_run=True), len(collection)) == (Deletion(4, 3), 8)
    assert collection.imports.undo(report.id) == Deletion(4, 3)
    assert list(ids(collection)) == ["Owls at night", "Note 0", "Note 1", "Note 2"]
    with pytest.raises(SearchAppError, match="has been undone"):
        collection.imports.undo(report.id)
    with pytest.raises(NotFoundError):
        collection.imports.undo(99)


def test_records_that_two_imports_gave_go_with_the_last_to_be_undone(collection, write):
    first = collection.add_files(write("refs.csv", [OWLS, BATS]))
    second = collection.add_files(write("refs.csv", [OWLS, BATS, CATS]))
    assert collection.imports.undo(first.id) == Deletion(0, 0, shared=2)
    assert (collection.imports.undo(second.id), len(collection)) == (Deletion(3, 0), 0)


@pytest.mark.parametrize("mistake", [{"columns": {"title": "abstract"}}, {"encoding": "latin-1"}])
def test_undoing_an_import_forgets_its_options(collection, write, mistake):
    collection.add_files(path := write("refs.csv", ["针灸治疗,随机对照试验"]))
    report = collection.add_files(path, **mistake)
    assert collection.imports.undo(report.id).restored == 1
    assert (counts(collection.add_files(path)), list(ids(collection))) == ({"unchanged": 1}, ["针灸治疗"])


def test_a_restored_source_does_not_take_the_name_of_a_later_one(collection, folder, write):
    write("notes/refs.csv", [OWLS])
    collection.add_files(folder)
    (folder / "refs.csv").unlink()
    removal = collection.add_files(folder)
    collection.add_files(write("other/refs.csv", CROPS))
    collection.imports.undo(removal.id)
    assert collection.status().sources.items() >= {("refs.csv", 3), ("refs.csv (2)", 1)}


def test_an_interrupted_import_says_so_and_can_be_undone(collection, write):
    def stop(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collection.add_files([write("a.csv", [OWLS]), write("b.csv", [BATS])], progress=stop)
    [report] = collection.imports.list()
    assert report.state == "interrupted"
    collection.imports.undo(report.id)
    assert (len(collection), collection.add_files(report.paths).added) == (0, 2)


# Columns


def test_columns_are_chosen_for_one_table_and_can_be_changed(collection, tmp_path):
    tables = {"a.csv": "case,reasons\nRoof,It leaked\n", "b.csv": "case,reasons\nFence,It fell\n"}
    report = collection.add_files(archive := zipped(tmp_path / "cases.zip", tables), uploaded=True)
    archive.unlink()
    first, second = report.files
    assert [table.needs_choice for file in report.files for table in file.tables] == [True, True]

    def choose(file, **columns):
        return collection.imports.choose_columns(file.key, file.tables[0].name, columns)

    assert counts(choose(first, title="case")) == {"added": 1, "rejected": 1}
    session = collection.start_session(relevant=[ids(collection)["Roof"]])
    assert counts(choose(second, title="reasons")) == {"added": 2}
    assert counts(choose(first, title="case", text="reasons")) == {"added": 2}
    assert list(ids(collection)) == ["Roof", "It fell"]
    assert collection.matching_ids("leaked") == list(session.marks)
    with pytest.raises(SearchAppError, match="does not have"):
        choose(first, title="nowhere")


def test_a_table_with_no_header_keeps_its_first_record(collection, write):
    [file] = collection.add_files(path := write("rows.csv", f"{OWLS}\n{BATS}\n")).files
    collection.imports.choose_columns(
        file.key, file.tables[0].name, {"title": "1", "text": "2"}, header=False
    )
    assert list(ids(collection)) == ["Owls at night", "Bats in caves"]
    write("rows.csv", f"{OWLS}\n{BATS}\n{CATS}\n")
    assert counts(collection.add_files(path)) == {"added": 1, "unchanged": 2}


def test_the_copy_of_an_uploaded_table_goes_with_its_records(collection, write):
    report = collection.add_files(path := write("upload/refs.csv", [OWLS]), uploaded=True)
    shutil.rmtree(path.parent)
    assert len(list((collection.folder / "tables").iterdir())) == 1
    collection.imports.undo(report.id)
    assert list((collection.folder / "tables").iterdir()) == []
