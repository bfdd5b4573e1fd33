"""No command destroys a file that it did not write."""

import json
import os
import shutil
from pathlib import Path

import pytest

from lipsync_addon import files
from lipsync_addon.cli import rhubarb

OO = "0.00\tX\n0.25\tF\n2.00\tX\n"


def backups():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*.bak")}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("analyze in/a.tsv", "in/a.json"),
        ("analyze in/a.tsv -o b.xml -q", "b.xml"),
        ("analyze in -o out", "out/a.json"),
        ("analyze in/a.tsv in/b.tsv -o out --jobs 2", "out/a.json"),
        ("analyze in -o out --report r.csv", "r.csv"),
        ("convert in/a.tsv b.dat", "b.dat"),
    ],
)
def test_a_users_file_is_kept_and_our_own_is_replaced(lipsync, save, words, name):
    save("in/a.tsv"), save("in/b.tsv"), save(name, "mine")
    status, _, err = lipsync(*words.split())
    assert (status, backups()) == (0, {f"{name}.bak": b"mine"})
    assert f"{Path(name)} was not written by Lip Sync" in err and f"kept as {Path(name).name}.bak" in err
    first = Path(name).read_bytes()

    save("in/a.tsv", OO)
    status, _, err = lipsync(*words.split())
    assert (status, backups(), "warning" in err) == (0, {f"{name}.bak": b"mine"}, False)
    assert Path(name).read_bytes() not in (first, b"mine")


@pytest.mark.parametrize("source", ["in", "in/a.tsv"])
def test_an_output_that_was_edited_is_kept_and_no_backup_replaces_another(lipsync, save, source):
    save("in/a.tsv")
    lipsync("analyze", source)
    ours, times = Path("in/a.json").read_bytes(), Path("in/a.json").stat()
    edits = [ours.replace(b'"D"', shape) for shape in (b'"C"', b'"E"', b'"C"')]
    for edited in edits:
        os.utime(save("in/a.json", edited), ns=(times.st_atime_ns, times.st_mtime_ns))
        assert lipsync("analyze", source).status == 0
    assert backups() == {"in/a.json.bak": edits[0], "in/a.json.2.bak": edits[1]}
    assert Path("in/a.json").read_bytes() == ours


def test_an_empty_or_identical_file_needs_no_backup(lipsync, save):
    lipsync("convert", save("a.tsv"), save("a.xml", ""))
    lipsync("convert", "a.tsv", shutil.copy("a.xml", "b.xml"))
    assert backups() == {}


def test_a_batchs_outputs_are_known_after_a_copy_to_another_computer(lipsync, save, monkeypatch, here):
    lipsync("analyze", save("in/a.tsv").parent, "-o", "out")
    shutil.copytree("out", "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("XDG_STATE_HOME", str(here / "elsewhere"))
    save("in/a.tsv", OO)
    assert (lipsync("analyze", "in", "-o", "copy", "--resume").status, backups()) == (0, {})


def test_with_nowhere_to_keep_records_the_work_is_done_and_nothing_is_lost(lipsync, save, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(save("a file").absolute()))
    assert lipsync("analyze", save("a.tsv"), "-o", save("a.xml", "mine")).status == 0
    assert backups() == {"a.xml.bak": b"mine"}


def test_if_the_last_move_fails_the_users_file_is_back_in_its_place(lipsync, save, listing, monkeypatch):
    replace = Path.replace

    def fail_for_the_output(path, target):
        if path.name.startswith(".lipsync-part"):
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_for_the_output)
    assert lipsync("convert", save("a.tsv"), save("a.xml", "mine")).status == 130
    assert (listing("."), Path("a.xml").read_text()) == (["a.tsv", "a.xml"], "mine")


def test_the_report_names_the_backup(lipsync, save):
    lipsync("analyze", save("a.tsv"), "-o", save("a.xml", "mine"), "--report", "r.json")
    assert "a.xml.bak" in json.loads(Path("r.json").read_bytes())[0]["warnings"][0]


def test_rhubarbs_stand_in_keeps_a_users_output_and_log(save, demo_line, capfd):
    words = [str(demo_line), "-o", str(save("a.tsv", "mine")), "--logFile", str(save("a.log", "my log"))]
    assert rhubarb.main(words) == rhubarb.main([*words, "-f", "xml"]) == 0
    assert backups() == {"a.tsv.bak": b"mine", "a.log.bak": b"my log"}
    assert capfd.readouterr().err.count("A backup is kept") == 2


def test_outside_a_command_a_file_is_simply_replaced(lipsync, save):
    lipsync("analyze", save("a.tsv"))
    files.write_bytes(save("b.json", "mine"), [b"new"])
    assert backups() == {}
