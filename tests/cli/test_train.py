import pytest
from click.testing import CliRunner

from searchapp.cli import main


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def test_train_prints_each_categorys_quality(labelled):
    output = run("train", "--index", labelled.folder, "--classifier", "lmnn", "--selector", "chi").stdout
    assert "Trained lmnn on 10 documents in 2 categories." in output
    assert ["体育", "5", "1.000", "1.000", "1.000"] in [line.split()[:5] for line in output.splitlines()]
    assert "Trained svm-bayes" in run("train", "--index", labelled.folder).stdout


def test_a_label_cannot_drive_the_terminal(labelled):
    labelled.set_label("体育0", "bell\a")
    output = run("train", "--index", labelled.folder).stdout
    assert "bell" in output
    assert "\a" not in output


@pytest.mark.parametrize("command", [["train"], ["train", "--features", "0"], ["evaluate", "classifiers"]])
def test_a_mistake_gets_one_line(command, collection):
    result = run(*command, "--index", collection.folder)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)


def test_train_clears_the_classifier(labelled):
    labelled.train()
    assert run("train", "--clear", "--classifier", "knn", "--index", labelled.folder).exit_code == 2
    assert labelled.categories.report()
    assert "cleared" in run("train", "--clear", "--index", labelled.folder).stdout
    assert labelled.categories.report() is None
