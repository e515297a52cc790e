import io
import json
import tarfile

import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

from searchapp.cli import main


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def row(output, name):
    [line] = [line for line in output.splitlines() if line.startswith(f"| {name} ")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_classifiers_are_compared_on_the_collection(labelled):
    output = run("evaluate", "classifiers", "--index", labelled.folder).stdout
    assert row(output, "chi-tf, average") == ["1.000"] * 3
    assert row(output, "df, from 3 to 10%") == ["–"] * 3
    assert row(output, "pflmnn") == ["1.000"]
    assert "calibration error" in output


def test_only_the_training_split_is_learned_from(tmp_path):
    lines = [
        {"text": f"{word} {split} {n}", "label": label if split == "train" else other, "split": split}
        for word, label, other in [("goal", "a", "b"), ("bank", "b", "a")]
        for split in ("train", "test")
        for n in range(4)
    ]
    (tmp_path / "docs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    output = run("evaluate", "classifiers", tmp_path, "--table", "classifiers").stdout
    assert row(output, "svm-bayes") == ["0.000"]


def test_structure_weights_are_tested_on_a_site_left_out(tmp_path):
    with tarfile.open(tmp_path / "pages.tar.gz", "w:gz") as archive:
        for site in ("north", "south", "west"):
            for label, other in [("course", "student"), ("student", "course")]:
                page = f"<h1>{label}</h1><p>and the {other}</p>".encode()  # only the heading tells them apart
                page = b"<title>Home</title>" + page
                member = tarfile.TarInfo(f"{label}/{site}/1.html")
                member.size = len(page)
                archive.addfile(member, io.BytesIO(page))
    output = run("evaluate", "classifiers", tmp_path).stdout
    assert row(output, "structure weights") == ["north", "south", "west", "mean"]
    assert row(output, "linear, on") == ["1.000"] * 4


def test_clustering_reports_means_and_deviations(tmp_path):
    lines = [
        ",".join(map(str, [*point, label])) for point, label in zip(*load_iris(return_X_y=True), strict=True)
    ]
    (tmp_path / "iris.csv").write_text("\n".join(["a,b,c,d,class", *lines]))
    output = run("evaluate", "clustering", tmp_path / "iris.csv", "--folds", 3, "--steps", 60).stdout
    by_centroid = output[output.index("Nearest-centroid") :]
    means = dict(
        zip(row(by_centroid, "set"), (float(c.split("±")[0]) for c in row(by_centroid, "iris")), strict=True)
    )
    assert means["(C, 1)"] > means["equal, C"] > 70
    assert {"(C, 25)", "(5C, 50)"} < means.keys()


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("clustering", "t.csv", ""),
        ("clustering", "t.csv", "a,class\n" + "1,x\nred,y\n" * 3),
        ("clustering", "t.csv", "a,class\n" + "1,x\nnan,y\n" * 3),
        ("clustering", "t.csv", "a,class\n" + "1,x\n1,2,y\n" * 3),
        ("classifiers", "d.jsonl", "{"),
        ("classifiers", "d.jsonl", "[1]"),
        ("classifiers", "d.jsonl.gz", "plain"),
        ("classifiers", "p.tar.gz", "plain"),
    ],
)
def test_a_bad_data_file_gets_one_line(command, name, content, tmp_path):
    (tmp_path / name).write_text(content)
    result = run("evaluate", command, tmp_path / name)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
