"""The folder of someone who is following the manual, with every file that its examples name."""

import csv
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from searchapp import Collection
from searchapp.sample import sample_documents

CASES = [["案由", "裁判理由", "判决"], ["买卖合同纠纷", "被告未按约定交付货物", "被告返还货款"]]


def write(path: Path, *lines: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")


def write_table(path: Path, rows) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_files_to_import(folder: Path) -> None:
    write_table(folder / "exports/scopus.csv", [["Title", "Abstract"], ["Owls", "They hunt at night."]])
    write(folder / "papers/wrens.txt", "Wrens build several nests each spring.")
    write(folder / "terms.txt", "数据安全")
    with ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("storks.txt", "Storks fly to Africa for the winter.")
    write_table(folder / "rows.csv", [CASES[0], ["租赁合同纠纷", "承租人拖欠租金", "解除合同"]])
    book = Workbook()
    book.active.title = "2023"
    for row in CASES:
        book.active.append(row)
    book.save(folder / "cases.xlsx")


def write_files_with_answers(folder: Path) -> None:
    documents = sample_documents()[:40]
    wanted = [document for document in documents if document["label"].startswith("Health")]
    decisions = [
        ["title", "text", "included"],
        *([d["title"], d["text"], int(d in wanted)] for d in documents),
    ]
    write_table(folder / "screened.csv", decisions)
    write_table(folder / "asreview_export.csv", decisions)
    write(folder / "known.txt", *(document["title"] for document in wanted))

    qrels = [f"1 0 {document['id']} 1" for document in wanted]
    write(folder / "topics.txt", "1 病毒 virus")
    write(folder / "qrels.txt", *qrels)
    write(folder / "scifact/corpus.jsonl", *map(json.dumps, documents))
    write(folder / "scifact/queries.tsv", "1\t病毒 virus")
    write(folder / "scifact/qrels.txt", *qrels)

    flowers = ([n % 5 + 4 * (n % 2), n % 7, "ab"[n % 2]] for n in range(40))
    write_table(folder / "iris.csv", [["length", "width", "class"], *flowers])


@pytest.fixture
def folder(sample_folder, tmp_path, monkeypatch):
    """The current folder. Its `index` has the sample, an unlabelled text and a session named "my review"."""
    write_files_to_import(tmp_path)
    write_files_with_answers(tmp_path)
    with Collection.open(shutil.copytree(sample_folder, tmp_path / "index")) as collection:
        collection.add([{"id": "unlabelled", "text": "Insomnia is a lack of sleep."}])
        collection.start_session("sleep", name="my review")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SEARCHAPP_INDEX", raising=False)
    return tmp_path
