"""Folders, archives, and importing again."""

import gzip
import io
import shutil
import tarfile
import zipfile

import pytest

from searchapp import SearchAppError
from searchapp.formats import limits
from searchapp.importing.report import COUNTS
from searchapp.store.sessions import StoredEvent

ROWS = ["Owls at night,They hunt mice", "Bats in caves,They use echoes", "Cats at home,They sleep all day"]
ESSAY = "Owls\n" + " ".join(f"word{n}" for n in range(50))


def table(rows):
    return "id,title,abstract\n" + "".join(f"{number},{row}\n" for number, row in enumerate(rows, 1))


def counts(report):
    return {name: count for name in COUNTS if (count := getattr(report, name))}


def ids(store):
    return {document.title: document.id for document in store.documents}


def mark(store, document_id):
    store.sessions.create("review", [StoredEvent("mark", {"document": document_id, "mark": "relevant"})])


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def test_the_same_file_from_anywhere_doubles_nothing(write, load, store):
    assert counts(load(write("a/refs.csv", table(ROWS)), write("b/refs.csv", table(ROWS)))) == {
        "added": 3,
        "unchanged": 3,
    }
    assert counts(load(write("c/refs.csv", table(ROWS), "utf-16"))) == {"unchanged": 3}
    assert next(iter(store.documents)).metadata == {"id": "1", "source": "refs.csv"}


@pytest.mark.parametrize("second", ["b/refs.csv", "a/refs.csv", "a/other.csv"])
def test_different_files_with_the_same_row_numbers_overwrite_nothing(write, load, store, second):
    load(write("a/refs.csv", table(ROWS)))
    others = ["Rice yields,Rain matters", "Tea prices,Frost matters", "Silk roads,Camels matter"]
    assert counts(load(write(second, table(others)))) == {"added": 3}
    assert len(ids(store)) == 6


@pytest.mark.parametrize("second", ["a/refs.csv", "b/refs.csv"])
def test_edited_and_renumbered_rows_keep_their_ids(write, load, store, second):
    load(write("a/refs.csv", table(ROWS)))
    before = ids(store)
    report = load(write(second, table(["Dogs,They bark", ROWS[2], "Owls at night,They hunt voles", ROWS[1]])))
    assert counts(report) == {"added": 1, "updated": 3}
    assert before.items() <= ids(store).items()
    assert store.documents.get(before["Owls at night"]).text == "They hunt voles"


def test_a_new_record_under_an_old_number_does_not_inherit_a_mark(write, load, store):
    folder = write("a/refs.csv", table(ROWS)).parent
    load(folder)
    mark(store, cats := ids(store)["Cats at home"])
    write("a/refs.csv", table([*ROWS[:2], "Rice yields,Rain matters"]))
    report = load(folder)
    assert counts(report) == {"added": 1, "unchanged": 2}
    assert store.documents.get(cats).title == "Cats at home"
    assert "kept" in report.problems[0].message


def test_an_uploaded_document_is_updated_by_its_edit_but_not_by_a_namesake(write, load, store):
    for number, (text, expected) in enumerate(
        [(ESSAY, "added"), (ESSAY + " more", "updated"), ("Owls\nElse", "added")]
    ):
        path = write(f"{number}/notes.txt", text)
        assert counts(load(path)) == {expected: 1}
        shutil.rmtree(path.parent)
    assert len(store.documents) == 2


def test_another_paper_saved_under_an_old_name_is_another_document(write, load, store):
    load(write("download.txt", ESSAY))
    assert counts(load(write("download.txt", ESSAY.replace("word", "term")))) == {"added": 1}
    assert counts(load(write("download.txt", ESSAY.replace("word", "term") + " more"))) == {"updated": 1}
    assert next(iter(store.documents)).text == ESSAY


def test_two_near_copies_that_both_exist_are_two_documents(write, load):
    assert counts(load(write("a/lease.txt", ESSAY), write("b/lease.txt", ESSAY + " Chen"))) == {"added": 2}


def test_indexing_a_folder_again_mirrors_it(write, load, store):
    paths = {
        name: write(f"f/birds/{name}.txt", f"{name}\ntext")
        for name in ["same", "edited", "gone", "marked", "moved"]
    }
    folder = write("f/refs.csv", table(ROWS)).parent
    load(folder)
    before = ids(store)
    mark(store, before["marked"])
    paths["edited"].write_text("edited\nall new")
    paths["gone"].unlink()
    paths["marked"].unlink()
    paths["moved"].rename(write("f/bats/new.txt", "new\ntext").with_name("moved.txt"))
    write("f/refs.csv", table(ROWS[:2]))

    assert counts(load(folder)) == {"added": 1, "updated": 2, "unchanged": 3, "removed": 2}
    assert before.items() - ids(store).items() == {
        (title, before[title]) for title in ("gone", "Cats at home")
    }
    assert store.documents.get(before["moved"]).label == "bats"
    assert counts(load(folder, paths["same"])) == {"unchanged": 6}


@pytest.mark.parametrize("name", ["refs.csv", "refs.zip"])
def test_a_file_that_became_unreadable_keeps_its_records(write, load, store, name):
    folder = write(f"f/{name}", zipped({"a.csv": table(ROWS)}) if name == "refs.zip" else table(ROWS)).parent
    load(folder)
    write(f"f/{name}", bytes(range(256)))
    assert counts(load(folder)) == {"rejected": 1}
    assert len(store.documents) == 3


def test_reading_again_in_the_right_encoding_mends_records_in_place(write, load, store):
    path = write("a.csv", "title\n针灸治疗\n失眠研究\n", "gbk")
    load(path, encoding="latin-1")
    assert counts(load(path, encoding="gbk")) == {"updated": 2}
    assert list(ids(store)) == ["针灸治疗", "失眠研究"]
    with pytest.raises(SearchAppError, match="no encoding called"):
        load(path, encoding="base64")


def test_a_deleted_record_comes_back_under_its_id_and_a_users_label_outlives_an_edit(write, load, store):
    load(write("refs.csv", table(ROWS)))
    before = ids(store)
    store.documents.delete([before["Bats in caves"]])
    store.documents.set_label(before["Cats at home"], "pets")
    assert counts(load(write("refs.csv", table(ROWS).replace("all day", "often")))) == {
        "added": 1,
        "updated": 1,
        "unchanged": 1,
    }
    assert (ids(store), store.documents.get(before["Cats at home"]).label) == (before, "pets")


def test_subfolders_label_documents_but_not_exports_and_litter_is_passed_over(write, load, store):
    for name in (
        "all/体育/deep/a.txt",
        "all/law/b.txt",
        "all/law/~$b.docx",
        ".git/c.txt",
        "all/Thumbs.db",
        "all/law/p.html",
        "all/law/p_files/x.js",
    ):
        write(f"f/{name}", name)
    write("f/all/scopus/refs.csv", "title\nOwls\n")
    report = load(write("f/photo.png", b"\x89PNG\r\n\x1a\n\0\0\0").parent)
    assert [document.label for document in store.documents] == ["law", "law", None, "体育"]
    assert [problem.file for problem in report.problems] == ["photo.png"]


def test_a_zip_from_chinese_windows_or_macos(write, load, store):
    name = "资料/体育新闻/足球比赛.txt".encode("gbk")
    members = {"x" * len(name): "足球", "__MACOSX/._a.txt": "\0", "../../out.txt": "inside"}
    report = load(write("a.zip", zipped(members).replace(b"x" * len(name), name)))
    assert [document.metadata["source"] for document in store.documents] == [
        "a.zip/资料/体育新闻/足球比赛.txt",
        "a.zip/../../out.txt",
    ]
    assert not report.problems


def test_gzip_tar_and_nested_archives(write, load):
    inner, output = zipped({"refs.csv.gz": gzip.compress(table(ROWS).encode())}), io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz") as archive:
        archive.add(write("inner.zip", inner), "inner.zip")
    assert counts(load(write("a.tar.gz", output.getvalue()))) == {"added": 3}


@pytest.mark.parametrize(
    "pack", [lambda data: ("a.zip", zipped({"a.txt": data})), lambda data: ("a.txt.gz", gzip.compress(data))]
)
def test_an_archive_that_unpacks_past_the_limit_is_refused(write, load, monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE", 1000)
    report = load(write(*pack(b"a" * 3_000_000)), write("b.txt", "Owls"))
    assert counts(report) == {"added": 1, "rejected": 1}
    assert "unpacks to more" in report.problems[0].message


def test_a_file_past_the_size_limit_is_refused_unread(write, load):
    with (path := write("a.csv", "title\nOwls\n")).open("r+b") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "larger than the limit" in load(path).problems[0].message


def test_a_missing_file_is_reported(tmp_path, load):
    assert str(load(tmp_path / "absent.ris").problems[0]) == "absent.ris: There is no such file or folder."
