"""Folders and archives."""

import gzip
import io
import tarfile
import zipfile

import pytest

from searchapp.formats import limits
from searchapp.store.sqlite.imports import COUNTS

ROWS = ["Owls at night,They hunt mice", "Bats in caves,They use echoes", "Cats at home,They sleep all day"]


def table(rows):
    return "id,title,abstract\n" + "".join(f"{number},{row}\n" for number, row in enumerate(rows, 1))


def counts(report):
    return {name: count for name in COUNTS if (count := getattr(report, name))}


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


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
