import json
import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

import lipsync_addon
from lipsync_addon.cli.batch import BatchJob, Task, resume

LONG = "0.00\tX\n0.25\tD\n600.00\tX\n"  # slow enough as an .adxlip for a run to be caught in the middle


@pytest.fixture
def redone(lipsync):
    """Resume a batch, and give the names of the inputs that were not up to date."""

    def redone(*options):
        lipsync("analyze", "in", "-o", "out", "--resume", "--report", "report.json", *options)
        rows = json.loads(Path("report.json").read_text())
        return sorted(Path(row["input"]).stem for row in rows if row["status"] != "skipped")

    return redone


@pytest.fixture
def finished(lipsync, save):
    for name in "abc":
        save(f"in/{name}.tsv")
    lipsync("analyze", "in", "-o", "out")


def test_only_what_is_missing_new_or_changed_is_redone(finished, redone, save):
    assert redone() == []
    times = Path("in/a.tsv").stat()
    save("in/a.tsv", "0.00\tX\n0.25\tF\n1.00\tX\n")
    os.utime("in/a.tsv", ns=(times.st_atime_ns, times.st_mtime_ns))
    os.utime("in/b.tsv", (0, 0))
    Path("out/c.json").unlink()
    save("in/d.tsv")
    assert redone() == ["a", "c", "d"]
    assert lipsync_addon.read("out/a.json").cues[1].shape == "F"
    assert redone("--jobs", 2) == []


def test_changed_settings_redo_all(finished, redone):
    assert redone("--dat-fps", 30) == ["a", "b", "c"]
    assert redone("--dat-fps", 30, "-q") == []


def test_a_setting_that_a_release_adds_redoes_nothing(save):
    class Before(NamedTuple):
        fps: int = 24

    class After(NamedTuple):
        new: bool = False
        fps: int = 24

    def fingerprint(settings):
        job = BatchJob(save("a.tsv"), Path("a.json"), "json", "a")
        return resume.Records(Task(print, ["json"], settings), None, always=True).fingerprint([job])

    assert fingerprint(Before(30)) == fingerprint(After(fps=30)) != fingerprint(After(True, 30))


def test_the_report_has_the_quality_and_a_change_of_it_is_a_warning(lipsync, save, demo_line, encoder):
    save("in/a.ogg", demo_line.read_bytes()), save("in/b.ogg", demo_line.read_bytes())
    words = "analyze", "in", "-o", "out", "--quiet", "--report", "report.json", "--shard"
    assert lipsync(*words, "1/2", "--quality", "best").err == ""
    assert "has lines of the quality best, and this run has fast" in lipsync(*words, "2/2").err
    assert json.loads(Path("report.json").read_text())[0]["quality"] == "fast"


def test_an_output_that_another_run_replaced_is_redone(finished, redone, lipsync):
    lipsync("analyze", "in/b.tsv", "-o", "out/a.json")
    assert redone() == ["a"]


def test_a_changed_text_redoes_its_line_and_a_skipped_line_keeps_its_figures(redone, save, demo_line):
    for name in "ab":
        save(f"in/{name}.ogg", demo_line.read_bytes()), save(f"in/{name}.txt", "Hello")
    redone("--dialog-beside")
    save("in/b.txt", "Hello!")
    assert redone("--dialog-beside") == ["b"]
    skipped, done = sorted(json.loads(Path("report.json").read_text()), key=lambda row: row["input"])
    assert (skipped["duration"], skipped["confidence"]) == (done["duration"], done["confidence"])


def test_a_failed_input_is_tried_again(finished, redone, save):
    save("in/a.tsv", "broken")
    assert redone() == redone() == ["a"]


def test_a_damaged_record_is_redone_and_a_newer_one_refused(finished, lipsync):
    damaged, newer, _ = Path("out/.lipsync").iterdir()
    damaged.write_text(damaged.read_text()[:30])
    newer.write_text('{"version": 2}')
    err = lipsync("analyze", "in", "-o", "out", "--resume").err
    assert "made by a newer Lip Sync" in err
    assert err.endswith("1 done, 1 up to date, 1 failed\n")


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name
)
def test_a_run_that_is_stopped_leaves_whole_files_and_can_be_resumed(
    start, save, redone, listing, number, jobs
):
    names = [save(f"in/{index:02}.tsv", LONG).stem for index in range(12)]
    process = start("analyze", "in", "-o", "out", "-f", "adxlip", "--jobs", jobs)
    done = Path(process.stderr.readline().split()[-1]).stem
    while not list(Path("out").glob(".lipsync-part*")):
        assert process.poll() is None
    os.killpg(process.pid, number)
    err = process.communicate()[1]
    whole = [name for name in listing("out") if not name.startswith(".")]
    assert all(Path("out", name).read_text().count("\n") == 60_003 for name in whole)
    if number != signal.SIGKILL:
        assert (process.returncode, listing("out")) == (130, whole)
        assert [line for line in err.splitlines() if "->" not in line] == [
            "Stopped. Outputs that were finished are kept."
        ]
    again = redone("-f", "adxlip")
    assert done not in again
    assert names[-1] in again
    assert listing("out") == [f"{name}.adxlip" for name in names]
