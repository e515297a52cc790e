"""macOS lets a process open only 256 files, and Windows neither moves nor deletes one that is open."""

import errno
import gc
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from searchapp import Collection, StorageError
from searchapp.cli import main
from searchapp.retrieval.local import writer

from ..formats.test_registry import SAMPLES


def test_many_small_imports_fit_in_the_limit_of_macos(python):
    pytest.importorskip("resource")
    script = """
        import resource
        from searchapp import Collection
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        with Collection.open("index", create=True) as collection:
            for n, size in enumerate([100] + 7 * [10] + 6 * [1]):
                collection.add({"text": f"owl flock{n} bird{m}"} for m in range(size))
                collection.start_session("owl").next_round()
            print(len(collection), collection.search("owl").total)"""
    assert python(script) == "176 176\n"


def test_a_server_raises_its_limit_and_answers_beyond_descriptor_1024(tmp_path):
    pytest.importorskip("resource")
    script = """if True:
        import os, resource
        from searchapp.cli import main, serve
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 2048))
        listen = serve._listen
        serve._listen = lambda *address: [os.dup(1) for _ in range(1100)] and listen(*address)
        main(["serve", "--port", "0"])"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=tmp_path) as server:
        try:
            [address] = (word for word in server.stdout.readline().decode().split() if "://" in word)
            with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
                connection.request("GET", "/api/search?q=owl")
                assert connection.getresponse().status == 200
        finally:
            server.kill()


def test_an_index_that_cannot_catch_up_says_so_and_why(labelled, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    session = labelled.start_session("比赛")
    with monkeypatch.context() as patch:
        patch.setattr(writer, "write_shard", refuse)
        with pytest.raises(StorageError):
            labelled.add([{"text": "An owl"}])
        for page in (labelled.search("比赛"), session.next_round()):
            assert page.hits
            assert "not indexed yet" in page.hints[0]
            assert "Too many open files" in page.hints[1]
        session.mark_many(dict.fromkeys(labelled.matching_ids(), "relevant"))
        stopping = labelled.review(session).stopping()
        assert (stopping.can_stop, "not indexed yet" in stopping.statement) == (False, True)
        export = ["export", "--query", "", "--output", str(labelled.folder / "all.csv")]
        for command in (["status"], export):
            result = CliRunner().invoke(main, [*command, "--index", str(labelled.folder)])
            assert "not indexed yet" in result.stderr
    page = labelled.search("owl")
    assert (page.total, page.hints) == (1, [])


def work_with(collection):
    """Everything that opens or replaces a file of the collection. Returns a session that is still in use."""
    collection.train()
    session = collection.start_session("比赛", relevant=["体育0"])
    session.next_round()
    collection.add([{"text": "An owl"}])
    assert collection.search("title:owl OR ow*").total == 1
    assert collection.classify(["足球比赛"])[0].label == "体育"
    collection.rebuild()
    collection.train()
    assert session.next_round().hits
    assert collection.review(session.id).report()
    return session


@contextmanager
def no_collector():
    """Or files might be closed by luck."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def test_closing_releases_every_file(held, labelled):
    with no_collector():
        session = work_with(labelled)
        assert held()
        labelled.close()
        assert held() == [], session


def test_no_reader_leaves_a_file_open(held, collection, write):
    """Or Windows could not remove an upload, or what was unpacked from an archive."""
    for kind, (name, content) in SAMPLES.items():
        if kind != "scans":  # they need an extra
            folder = write(f"{kind}/{name}", content).parents[1]
            write(f"{kind}/cut-short-{name}", content[: len(content) // 2])
    with no_collector():
        assert collection.add_files(folder).added >= len(SAMPLES)
        assert held(folder) == []


@pytest.fixture
def windows(held, monkeypatch):
    """Refuses to move or delete what is open. A virus scanner also has each new file open at first."""
    scanned = set()

    def strict(call, *, moves):
        def refusing(*paths, dir_fd=None):
            folder = Path(f"/proc/self/fd/{dir_fd}").resolve() if dir_fd else Path.cwd()
            first, *others = (folder / path for path in paths)
            by_whoosh = first.parent.name.startswith("whoosh")  # which does not try again
            is_new = moves and first not in scanned and not by_whoosh
            scanned.add(first)
            if is_new or any(map(held, (first, *others))):
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(first))
            return call(first, *others)

        return refusing

    for name in ("replace", "rename", "unlink", "remove"):
        monkeypatch.setattr(os, name, strict(getattr(os, name), moves=name in ("replace", "rename")))


@pytest.mark.usefixtures("windows")
def test_a_collection_lives_and_is_deleted_under_the_rules_of_windows(labelled, write, tmp_path):
    work_with(labelled)
    assert labelled.add_files(write("birds.csv", "title\nA wren\nA heron"), uploaded=True).added == 2
    labelled.backup(tmp_path / "saved")
    labelled.close()
    with Collection.restore(tmp_path / "saved", labelled.folder, overwrite=True) as restored:
        assert restored.search("wren").total == 1
    shutil.rmtree(labelled.folder)
