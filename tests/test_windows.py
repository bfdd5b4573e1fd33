"""What only Windows can get wrong."""

import stat
import subprocess
import sys

import pytest

from lipsync_addon import cli

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture
def voices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "voices").mkdir()
    for name in "ab":
        (tmp_path / f"voices/{name}.tsv").write_text("0\tD\n1\tX\n")
    return tmp_path / "voices"


def test_wildcards_are_expanded_and_the_records_are_hidden(voices, tmp_path):
    assert cli.main(["analyze", "voices\\*.tsv", "-o", "out"]) == 0
    assert sorted(path.name for path in tmp_path.glob("out/*.json")) == ["a.json", "b.json"]
    assert (tmp_path / "out/.lipsync").stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN


def test_a_report_that_is_open_in_a_spreadsheet_is_not_lost(voices, tmp_path):
    with (tmp_path / "report.csv").open("w"):
        assert cli.main(["analyze", "voices", "-o", "out", "--report", "report.csv"]) == 0
    assert "a.tsv" in (tmp_path / "report.2.csv").read_text(encoding="utf-8")


def test_a_command_that_loads_blender_ends_quietly(root, tmp_path):
    pytest.importorskip("bpy")
    command = [sys.executable, "-m", "lipsync_addon", "demo", "-o", tmp_path / "demo.blend"]
    done = subprocess.run(command, cwd=root, capture_output=True, check=True)
    assert b"Not freed" not in done.stdout + done.stderr
