"""These tests recreate on Linux what Windows and macOS do differently."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from searchapp.store import array_files


@pytest.fixture
def python(tmp_path):
    """Runs a script in a process and a folder of its own, and returns what it printed."""

    def run(script, *arguments):
        command = [sys.executable, "-c", dedent(script), *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=200)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def held(tmp_path, monkeypatch):
    """Lists the files under a path that this process has open or mapped. Even small arrays are mapped."""
    if not Path("/proc/self/maps").exists():
        pytest.skip("Only Linux lists a process's files in /proc.")
    monkeypatch.setattr(array_files, "SMALLEST_MAPPED", 0)

    def held(path=tmp_path):
        opened = [str(link.readlink()) for link in Path("/proc/self/fd").iterdir() if link.is_symlink()]
        listing = "\n".join([Path("/proc/self/maps").read_text("utf-8"), *opened])
        return sorted(set(re.findall(f"{re.escape(str(path))}(?:/.*)?$", listing, re.MULTILINE)))

    return held
