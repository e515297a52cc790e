import csv
import json
from itertools import pairwise

import ir_measures
import pytest
from click.testing import CliRunner

from searchapp import Collection
from searchapp.cli import main
from searchapp.evaluation import trec
from searchapp.evaluation.corpus import Corpus
from searchapp.records import no_progress
from searchapp.sample import sample_documents

QUERIES = {"q1": "virus infection 病毒", "q2": "python code"}
SUBJECTS = {"q1": ("virus", "病毒"), "q2": ("python",)}


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def tables(output):
    """Each table's rows, by its title, with the cells by their column."""
    parts, found = output.split("\n\n"), {}
    for title, table in pairwise(parts):
        if table.startswith("|"):
            header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
            found[title] = [dict(zip(header, row, strict=True)) for row in rows]
    return found


def write_csv(path, header, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="module")
def beir(tmp_path_factory):
    folder, documents = tmp_path_factory.mktemp("beir"), list(sample_documents())[:150]
    corpus = [{"_id": d["id"], "title": d["title"], "text": d["text"], "metadata": {}} for d in documents]
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    (folder / "queries.jsonl").write_text(
        "\n".join(json.dumps({"_id": k, "text": q}) for k, q in QUERIES.items())
    )
    judged = [
        f"{query}\t{d['id']}\t{int(any(word in d['text'].lower() for word in words) or n % 20 == 0)}\n"
        for query, words in SUBJECTS.items()
        for n, d in enumerate(documents)
    ]
    (folder / "qrels").mkdir()
    (folder / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(judged))
    return folder


def test_recall_and_precision_agree_with_ir_measures(beir, tmp_path):
    result = evaluate("feedback", beir, "--rounds", 3, "--page-size", 7, "--output", tmp_path)
    printed = tables(result.stdout)
    lines = (beir / "qrels/test.tsv").read_text().splitlines()[1:]
    qrels = [ir_measures.Qrel(query, doc, int(grade)) for query, doc, grade in map(str.split, lines)]
    for method, file in (("searchapp", "searchapp"), ("Rocchio", "rocchio"), ("no feedback", "no-feedback")):
        run = list(ir_measures.read_trec_run(str(tmp_path / f"{file}.run")))
        assert len({(line.query_id, line.doc_id) for line in run}) == 42
        for title, measure in (("Recall", ir_measures.R), ("Precision", ir_measures.P)):
            for row in printed[title]:
                expected = (measure @ int(row["read"])).calc_aggregate(qrels, run)
                assert float(row[method]) == pytest.approx(expected, abs=0.00051)
    assert [0 <= float(row["searchapp"]) <= 1 for row in printed["Cluster error rate"]] == [True] * 3
    assert (tmp_path / "recall.png").read_bytes().startswith(b"\x89PNG")


def test_class_labels_in_a_collection_which_is_left_as_it_was(sample, tmp_path):
    revision = sample._store.revisions.current()
    result = evaluate(
        "feedback", "--index", sample.folder, "--starts", 1, "--rounds", 3, "--output", tmp_path
    )
    recall = tables(result.stdout)["Recall"][-1]
    assert "Searches: 7" in result.stdout
    assert min(float(recall["searchapp"]), float(recall["Rocchio"])) > float(recall["no feedback"])
    assert (sample.sessions(), sample._store.revisions.current()) == ([], revision)


def test_qrels_name_imported_records_by_their_own_ids_even_as_duplicates(tmp_path):
    rows = [[f"D{n}", f"Study {n} of sleep in wards", f"Findings {n}", f"10.1000/{n}"] for n in range(6)]
    header = ["id", "title", "abstract", "doi"]
    with Collection.open(tmp_path / "index", create=True) as collection:
        collection.add_files(write_csv(tmp_path / "a.csv", header, rows))
        collection.add_files(
            write_csv(tmp_path / "b.csv", header, [["E0", *rows[0][1:]], ["E1", *rows[1][1:]]])
        )
    (tmp_path / "queries").write_text("7\tsleep\n8\tunjudged\n")
    (tmp_path / "qrels").write_text("7 0 E0 1\n7 0 D1 1\n7 0 E1 2\n7 0 D2 0\n7 0 gone 1\n9 0 D3 1\n")
    files = ["--queries", tmp_path / "queries", "--qrels", tmp_path / "qrels", "--output", tmp_path / "out"]
    result = evaluate("feedback", "--index", tmp_path / "index", *files)
    assert tables(result.stdout)["Recall"][-1]["searchapp"] == "1.000"
    assert tables(result.stdout)["Precision"][-1]["searchapp"] == "0.200"
    assert "not in the collection: 1." in result.stderr
    named = {line.split()[2] for line in (tmp_path / "out/searchapp.run").read_text().splitlines()}
    assert named == {"E0", "E1", "D2", "D3", "D4", "D5"}


def test_an_id_that_two_files_use_for_different_records_is_refused(collection, tmp_path):
    for name, title in (("a.csv", "Sleep in wards"), ("b.csv", "Tides and the moon")):
        collection.add_files(write_csv(tmp_path / name, ["id", "title"], [["1", title]]))
    (tmp_path / "queries").write_text("7 sleep")
    (tmp_path / "qrels").write_text("7 0 1 1")
    files = ["--queries", tmp_path / "queries", "--qrels", tmp_path / "qrels"]
    assert "several different documents" in evaluate("feedback", "--index", collection.folder, *files).stderr


def test_neither_labels_nor_their_order_reach_the_ranking(tmp_path):
    records = [{"id": n, "text": "alike", "included": int(n < 20), "source": str(n < 20)} for n in range(200)]
    (tmp_path / "docs.jsonl").write_text("\n".join(json.dumps(r | {"label": r["included"]}) for r in records))
    with Corpus.read(tmp_path, no_progress).blinded(no_progress) as collection:
        assert {(d.label, len(d.metadata)) for d in collection.documents()} == {(None, 0)}
    result = evaluate("feedback", tmp_path, "--query", "alike", "--rounds", 2, "--output", tmp_path / "out")
    recall = tables(result.stdout)["Recall"][-1]
    assert max(float(recall[method]) for method in ("searchapp", "Rocchio", "no feedback")) < 0.4


def test_stopping_on_a_review_saved_as_csv(tmp_path):
    rows = [[d["title"], d["text"], "yes" if "病毒" in d["text"] else "no"] for d in sample_documents()]
    review = write_csv(tmp_path / "review.csv", ["title", "abstract", "included"], rows)
    result = evaluate(
        "stopping", review, "--query", "病毒", "--starts", 2, "--target", 0.8, "--page-size", 100
    )
    (by_rule,) = tables(result.stdout).values()
    assert [row["rule"] for row in by_rule] == ["calibrated", "strict"]
    for row in by_rule:
        assert (row["documents"], row["target met"]) == ("300", "2 of 2")
        assert int(row["relevant"]) == sum(decision == "yes" for *_, decision in rows)
        assert 10 < float(row["work saved"][:-1]) < float(row["with hindsight"][:-1])


@pytest.mark.parametrize(
    "text",
    [
        '{"id": 401, "text": "foreign minorities, Germany"}\r\n',
        "401\tforeign minorities, Germany\n\n",
        "<top>\n<num> Number: 401\n<title> foreign minorities,\n Germany\n<desc> Description:\nWhat?\n</top>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_layouts_of_queries(tmp_path, text, encoding):
    (tmp_path / "queries").write_text(text, encoding)
    assert trec.read_queries(tmp_path / "queries") == {"401": "foreign minorities, Germany"}


@pytest.mark.parametrize(
    ("files", "command", "cause"),
    [
        ({}, "feedback", "holds none of"),
        ({"docs.jsonl": '{"id": 1, "text": "a"}\n[1]'}, "feedback", "line 2"),
        ({"docs.jsonl.gz": "not compressed"}, "feedback", "Cannot read"),
        ({"docs.jsonl": '{"id": 1, "text": "a"}'}, "feedback", "no answers"),
        ({"docs.jsonl": '{"id": 1, "text": "a"}'}, "stopping", "not a labelled review"),
        ({"docs.jsonl": "", "qrels.txt": "1 0 1 1"}, "feedback", "go together"),
        (
            {"docs.jsonl": "\n", "queries.tsv": "1\tx", "qrels.txt": "1 0 1 1\n1 0 2 high"},
            "feedback",
            "line 2",
        ),
        ({"docs.jsonl": "\n", "queries.tsv": "1\tx", "qrels.txt": "1 0 1 1"}, "feedback", "Do the ids"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, files, command, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = evaluate(command, tmp_path)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
