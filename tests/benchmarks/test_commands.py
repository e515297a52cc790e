import csv
import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks import prepare
from benchmarks.quality.__main__ import main
from benchmarks.quality.datasets import DataSet
from benchmarks.quality.ranking import loss
from benchmarks.speed import features
from benchmarks.speed.workload import Workload
from searchapp.sample import sample_documents


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def rows(output, name):
    """The cells after the first, of each row of that name."""
    cells = ([cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines())
    return [row[1:] for row in cells if row[:1] == [name]]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def write_csv(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)


@pytest.mark.parametrize(
    ("relevance", "expected"), [("1100", 0), ("0011", 1), ("1001", 0.5), ("0101", 0.75), ("10", 0.5)]
)
def test_loss_is_the_share_of_pairs_in_the_wrong_order(relevance, expected):
    assert loss((mark == "1" for mark in relevance), wanted=2, total=4) == expected


def test_a_review_is_converted_screened_and_stopped(tmp_path):
    english = [document for document in sample_documents() if document["text"].isascii()]
    records = [[d["title"], d["text"], int(d["label"].startswith("Health"))] for d in english]
    write_csv(tmp_path / "datasets/sim_datasets/virus.csv", [["title", "abstract", "included"], *records])
    converted = run(prepare.main, "sr_kwok_2020", tmp_path, "--data", tmp_path)
    assert f"{len(english)} documents, fingerprint" in converted.stdout

    screened = run(main, "screen", "sr_kwok_2020", "--data", tmp_path).stdout
    ((asreview, ours, _),) = rows(screened, "**mean, not tuned on**")
    assert max(float(asreview), float(ours)) < 0.2
    stopped = run(main, "stop", "sr_kwok_2020", "--data", tmp_path).stdout
    assert [row[0] for row in rows(stopped, "sr_kwok_2020")] == ["3 of 3"] * 3
    foreseen = run(main, "forecast", "sr_kwok_2020", "--data", tmp_path).stdout
    [[made, held, _]] = rows(foreseen, "sr_kwok_2020")
    assert int(made) >= 3
    assert float(held[:-1]) >= 88


def test_cranfield_loses_its_repeated_titles_and_the_papers_that_its_questions_came_from(tmp_path):
    write(
        tmp_path / "cran/cran.all.1400",
        ".I 1\n.T\nlift of\nwings .\n.A\nsomeone\n.W\nlift of wings . it was\n measured .\n"
        ".I 2\n.T\nheat .\n.W\nheat . it flows .\n",
    )
    write(tmp_path / "cran/cran.qry", ".I 001\n.W\nwhat is (heat) ?\n.I 004\n.W\nlift OR drag\n")
    write(tmp_path / "cran/cranqrel", "1 2 3\n1 1 -1\n2 1 1\n")
    run(prepare.main, "cranfield", tmp_path, "--data", tmp_path)
    data = DataSet.read(tmp_path / "cranfield")
    texts = {document.id: document.text for document in data.documents}
    assert {topic.query: [texts[id_] for id_ in topic.wanted] for topic in data.topics} == {
        "what is heat": ["it flows ."],
        "lift or drag": ["it was measured ."],
    }


def test_neither_order_nor_ids_nor_labels_reach_the_product(tmp_path):
    records = [{"id": f"{n < 20}{n}", "text": f"text {n % 40}", "label": str(n % 40 < 20)} for n in range(45)]
    write(tmp_path / "docs.jsonl", "\n".join(map(json.dumps, records)))
    data = DataSet.read(tmp_path)
    labels = [document.label for document in data.documents]
    assert labels not in (sorted(labels), sorted(labels, reverse=True))
    with data.indexed() as collection:
        stored = [(int(d.id), d.label, len(d.metadata)) for d in collection.documents()]
    assert stored == [(place, None, 0) for place in range(40)]


def test_classifying_is_tested_on_the_test_part(tmp_path):
    documents = sample_documents()
    records = [d | {"split": "train"} for d in documents[:200]]
    records += [d | {"split": "test", "label": "unheard of"} for d in documents[200:]]
    write(tmp_path / "own/docs.jsonl", "\n".join(map(json.dumps, records)))
    assert rows(run(main, "classify", "own", "--data", tmp_path).stdout, "own")[0][:2] == ["0.000", "0.000"]


def test_a_few_examples_of_each_class_are_enough(tmp_path):
    write(tmp_path / "own/docs.jsonl", "\n".join(map(json.dumps, sample_documents())))
    few = run(main, "classify-few", "own", "--examples", 3, "--data", tmp_path).stdout
    [[peer, ours, _]] = rows(few, "**mean, not tuned on**")
    assert float(ours) > 0.9 * float(peer)


def test_topics_agree_with_withheld_labels(tmp_path):
    write(tmp_path / "own/docs.jsonl", "\n".join(map(json.dumps, sample_documents())))
    *peers, ours, _ = rows(run(main, "topics", "own", "--data", tmp_path).stdout, "own")[0]
    assert float(ours) > max(0.4, 0.95 * max(map(float, peers)))


def test_duplicates_found_missed_and_wrongly_merged_are_counted(tmp_path):
    sleep, tides = (
        ["Sleep in hospital wards at night", "10.1000/1"],
        ["Tides and the moon's pull", "10.1000/2"],
    )
    records = [[*sleep, "a"], [*sleep, "a"], ["Ward noise", "", "a"], [*tides, "b"], [*tides, "c"]]
    write_csv(tmp_path / "duplicates/own.csv", [["title", "doi", "work"], *records])
    assert rows(run(main, "duplicates", "--data", tmp_path).stdout, "own")[0][:4] == ["5", "2", "1", "1"]


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        (main, ["find", "cisi", "npl"], "lacks these data sets: cisi, npl. benchmarks/README.md"),
        (main, ["duplicates"], "lacks these data sets: duplicates"),
        (prepare.main, ["npl", "."], "is not as benchmarks/README.md describes it"),
    ],
)
def test_missing_data_gets_one_line(tmp_path, monkeypatch, command, arguments, cause):
    monkeypatch.chdir(tmp_path)
    result = run(command, *arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr


def test_every_request_of_the_speed_benchmark_is_answered(tmp_path, monkeypatch):
    """Commands are left out, since each would start another Python."""
    monkeypatch.setenv("PYTHONPATH", str(Path(prepare.__file__).parents[1]))
    (tmp_path / "own").mkdir()
    (tmp_path / "own/docs.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, sample_documents())).encode())
    )
    workload = Workload([tmp_path / "own"], None, tmp_path)
    requests = [each._replace(command="", repeats=min(each.repeats, 2)) for each in features.FEATURES]
    times, _ = features.measure(workload, workload.size, requests)
    assert list(times) == [(f.name, way) for f in requests for way in ("page", "api") if getattr(f, way)]
