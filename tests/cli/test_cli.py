import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from searchapp.cli import main


def run(folder, *arguments):
    return CliRunner().invoke(main, [*arguments, "--index", str(folder)], catch_exceptions=False)


def test_search_prints_text_or_the_same_page_as_json(sample):
    page = json.loads(run(sample.folder, "search", "jaguar", "--limit", "3", "--json").stdout)
    assert [hit["id"] for hit in page["hits"]] == sample.matching_ids("jaguar")[:3]
    assert f"3 of {page['total']} matching" in run(sample.folder, "search", "jaguar", "--limit", "3").stdout


def test_backup_restore_rebuild_and_status(sample, tmp_path):
    run(sample.folder, "backup", str(tmp_path / "saved"))
    assert "Restored 300 documents" in run(tmp_path / "new", "restore", str(tmp_path / "saved")).stdout
    assert "300 documents" in run(tmp_path / "new", "rebuild").stdout
    assert json.loads(run(tmp_path / "new", "status", "--json").stdout)["documents"] == 300


@pytest.mark.parametrize("arguments", [["status"], ["search"], ["search", "x", "--limit", "many"]])
def test_a_mistake_gets_one_line(tmp_path, arguments):
    result = run(tmp_path / "nothing", *arguments)
    assert result.exit_code
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


def test_every_listed_command_exists():
    for name in main.list_commands(None):
        assert CliRunner().invoke(main, [name, "--help"]).exit_code == 0, name


def test_help_loads_no_heavy_library():
    code = "from searchapp.cli import main; main(['--help'], standalone_mode=False)"
    code += "; import sys; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")
