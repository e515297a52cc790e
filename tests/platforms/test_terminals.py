"""Windows has legacy encodings, and shells that leave patterns to the program."""

import json
import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from searchapp.cli import main
from searchapp.cli.options import quoted


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_redirected_output_is_utf_8(labelled, encoding):
    def run(*arguments):
        command = [sys.executable, "-m", "searchapp", *arguments]
        variables = os.environ | {"PYTHONIOENCODING": encoding, "SEARCHAPP_INDEX": str(labelled.folder)}
        return subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")

    assert "足球" in json.loads(run("search", "足球", "--json").stdout)["hits"][0]["snippet"]
    assert "没有" in run("没有").stderr


def test_no_file_is_read_or_written_in_the_systems_encoding(write, tmp_path):
    script = """if True:
        import warnings
        warnings.filterwarnings("error", category=EncodingWarning, module="searchapp|whoosh|jieba|babel")
        from searchapp import Collection
        from searchapp.cli import main
        from searchapp.web import create_app
        main(["index", "files"], standalone_mode=False)
        for ending in ("csv", "ris", "xlsx", "jsonl"):
            main(["export", "--query", "", "--output", f"all.{ending}"], standalone_mode=False)
        page = create_app(Collection.open("index")).test_client().get("/?q=足球")
        assert page.status_code == 200"""
    write("体育.txt", "足球比赛")
    command = [sys.executable, "-X", "warn_default_encoding", "-c", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


def test_only_paths_are_expanded(write, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["searchapp", *arguments, "--index", "~/index"])
        main(standalone_mode=False)
        return capsys.readouterr().out

    write("exports.txt", "Wrens")
    write("list [1].txt", "Herons")
    folder = write("owls.txt", "An experiment").parent
    monkeypatch.chdir(folder)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder.parent))
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert "3 added" in run("index", "~/files/*s.txt", "list [1].txt")
    page = json.loads(run("search", "exp*", "--json"))
    assert (page["query"], (folder.parent / "index").is_dir()) == ("exp*", True)


def test_a_pattern_that_matches_nothing_is_named(tmp_path):
    result = CliRunner().invoke(main, ["index", str(tmp_path / "*.ris"), "--index", str(tmp_path)])
    assert (result.exit_code, "*.ris' does not exist" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("文献.csv", "文献.csv"),
        ("title=NAME", "title=NAME"),
        (r"C:\My reviews\R&D", r'"C:\My reviews\R&D"'),
        ("it's.csv", '"it\'s.csv"'),
        ("$(ls).csv", "'$(ls).csv'"),
    ],
)
def test_a_suggested_command_suits_the_shells_of_windows_too(word, expected):
    assert (quoted([word]), shlex.split(expected)) == (expected, [word])
