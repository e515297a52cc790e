"""The processes that share out indexing."""

import os
import subprocess
import sys

import pytest

from searchapp.processes import in_parallel


def test_a_temporary_folder_may_have_a_chinese_name(python, tmp_path, monkeypatch):
    (folder := tmp_path / "张三").mkdir()
    for name in ("JOBLIB_TEMP_FOLDER", "TMPDIR", "TEMP"):
        monkeypatch.setenv(name, str(folder))
    script = """
        from searchapp import Collection
        from searchapp.retrieval import analysis
        analysis.BATCH_CHARACTERS = 50
        with Collection.open("张三/index", create=True) as collection:
            collection.add({"text": f"An owl, the one that is number {n}"} for n in range(7))
            print(collection.search("owl").total)"""
    assert python(script) == "7\n"


def test_workers_end_with_a_parent_that_is_killed():
    script = """if True:
        import time
        from searchapp.processes import in_parallel
        for _ in in_parallel(time.sleep, iter([(0,), (60,), (60,)])):
            print(flush=True)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        parent.kill()
        # The output ends only when every process that inherited it has.
        assert parent.communicate(timeout=30) == (b"", None)


def test_results_keep_their_order_and_a_failure_leaves_the_next_run_unharmed():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(divmod, ((1, n) for n in range(9))))
    assert list(in_parallel(pow, ((n, 2) for n in range(40)))) == [n**2 for n in range(40)]


def test_a_single_job_starts_no_process():
    assert list(in_parallel(os.getpid, iter([()]))) == [os.getpid()]
