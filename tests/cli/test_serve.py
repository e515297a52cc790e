"""The commands, as real processes behind waitress."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from click.testing import CliRunner

from searchapp.cli import main


@contextmanager
def running(*arguments, cwd=None):
    """Yields a function that makes requests. The server is killed at the end, with no time to tidy up."""
    command = [sys.executable, "-m", "searchapp", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as server:

        def call(path, method="GET", body=None):
            request = Request(
                address + quote(path, "/?=%"), body and json.dumps(body).encode(), method=method
            )
            with build_opener(ProxyHandler({})).open(request) as answer:
                return json.load(answer) if path.startswith("/api") else answer.read().decode()

        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            yield call
        finally:
            server.kill()


def test_the_demo_leaves_the_users_folder_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running("demo", "--index", "mine", cwd=tmp_path) as call:
        assert "jaguar" in call("/")
        assert call("/api/search?q=苹果")["total"] > 10
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith("searchapp-demo")] == []


def test_serving_a_new_folder_invites_files(tmp_path):
    with running("serve", "--index", tmp_path / "new") as call:
        assert "Drop files" in call("/")


def test_marks_survive_a_kill_a_deletion_and_a_rebuild(sample):
    sample.add([{"id": "甲/乙 ?#", "text": "苹果 苹果"}])
    with running("serve", "--index", sample.folder) as call:
        session = call("/api/sessions", "POST", {"query": "苹果"})["id"]
        hits = call(f"/api/sessions/{session}/rounds", "POST", {"limit": 20})["hits"]
        marks = {hit["id"]: ("relevant", "irrelevant")[place % 2] for place, hit in enumerate(hits)}
        for id_, mark in marks.items():
            call(f"/api/sessions/{session}/marks/{quote(id_, safe='')}", "PUT", {"mark": mark})
    sample.delete(["s001"])
    sample.rebuild()
    assert "甲/乙 ?#" in marks
    assert sample.session(session).marks == marks
    assert [hit.title for hit in sample.session(session).hits(list(marks))] == [hit["title"] for hit in hits]


def test_sharing_needs_a_password(sample):
    def run(*arguments, typed=None):
        return CliRunner().invoke(main, [*arguments, "--index", str(sample.folder)], input=typed)

    refused = run("serve", "--host", "0.0.0.0")
    assert (refused.exit_code, "searchapp password" in refused.stderr) == (1, True)
    assert "8 characters" in run("password", typed="short\nshort\n").stderr
    token = run("password", typed="long enough\nlong enough\n").stdout.strip()
    assert sample.access().accepts_token(token)
    run("password", "--remove")
    assert not sample.access().has_password


def test_a_port_in_use_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--port", port, "--index", str(tmp_path)])
    assert (result.exit_code, len(result.stderr.splitlines()), port in result.stderr) == (1, 1, True)
