import argparse
import csv
import json
import os
import pty
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from lipsync_addon import LipSyncError, cli
from lipsync_addon.cli import batch, face_flags
from lipsync_addon.cli.batch import report
from lipsync_addon.cli.batch.job import Result
from lipsync_addon.speech import cache


@pytest.fixture
def mixed(save):
    save("in/a.tsv"), save("in/b.tsv", "0\tQ\n"), save("in/c.tsv", "title\n0\tX\n2\tX\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_is_reported_and_the_others_go_on(lipsync, mixed, listing, jobs):
    status, out, err = lipsync("analyze", "in", "-o", "out", "--report", "r.json", "--jobs", jobs)
    assert (status, out, listing("out")) == (1, "", ["a.json", "c.json"])
    assert "error: in/b.tsv: line 1: unknown shape 'Q'" in err
    assert "warning: in/c.tsv: line 1" in err
    assert "\r" not in err
    assert err.endswith("2 done, 0 up to date, 1 failed\n")
    rows = json.loads(Path("r.json").read_text())
    assert [(row["input"], row["status"], row["duration"]) for row in rows] == [
        ("in/b.tsv", "failed", None),
        ("in/a.tsv", "ok", 1),
        ("in/c.tsv", "ok", 2),
    ]
    assert "unknown shape" in rows[0]["cause"]


def test_a_terminal_gets_a_bar_and_the_errors(start, mixed):
    ours, theirs = pty.openpty()
    start("analyze", "in", "-o", "out", stderr=theirs).wait()
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # which is how Linux ends a terminal's output
        while chunk := os.read(ours, 9999):
            shown += chunk
    os.close(ours)
    assert b"\r[------------------------]   0%  0/3\r" in shown
    assert b"error: in/b.tsv" in shown
    assert b"->" not in shown


def test_the_report_puts_failures_first_then_the_least_confident(here):
    def result(name, status, confidence):
        return Result(batch.BatchJob(Path(name), Path("out"), "json", name), status, confidence=confidence)

    results = [
        result("a", "ok", 0.9),
        result("b", "skipped", 0.2),
        result("c", "ok", None),
        result("d", "failed", None),
    ]
    report.write(results, Path("r.json"))
    assert [row["input"] for row in json.loads(Path("r.json").read_text())] == ["d", "b", "a", "c"]


def test_awkward_names_stay_text_in_a_csv_report_and_in_the_log(lipsync, save):
    names = ["=1+1.tsv", '声 "b",\n<&>.tsv', "@c.tsv"]
    err = lipsync("analyze", *map(save, names), "--report", "r.csv").err
    assert len(err.splitlines()) == 4
    with Path("r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["input"] for row in rows] == ["'=1+1.tsv", "'@c.tsv", names[1]]
    assert {(row["status"], row["duration"]) for row in rows} == {("ok", "1.0")}


def test_a_name_that_is_not_utf8_works(start, save, listing):
    name = os.fsdecode(b"caf\xe9")
    save(f"in/{name}.tsv"), save("in/b.tsv")
    process = start("analyze", "in", "-o", "out", "--report", "r.csv", "--jobs", 2)
    assert (process.wait(), listing("out")) == (0, ["b.json", f"{name}.json"])


def test_workers_write_what_one_process_writes(lipsync, save, demo_line, listing):
    for number in range(3):
        save(f"in/{number}.ogg", demo_line.read_bytes())
    assert (
        lipsync("analyze", "in", "-o", "one").status
        == lipsync("analyze", "in", "-o", "two", "-j2").status
        == 0
    )
    assert len(listing("two")) == 3
    assert all(Path("one", name).read_text() == Path("two", name).read_text() for name in listing("two"))


CRASHES_ON_B = """
import os, sys
from lipsync_addon import cli, formats
read = formats.read
def read_or_crash(path, options):
    print("noise, as Blender makes", end="", flush=True)
    if path.stem == "b" or os.environ["OPENBLAS_NUM_THREADS"] != "1":
        os._exit(9)
    return read(path, options)
formats.read = read_or_crash
cli.main(sys.argv[1:])
"""


def test_a_worker_that_crashes_costs_one_job(save, listing, capfd, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    for name in "abcde":
        save(f"in/{name}.tsv")
    words = ["analyze", "in", "-o", "out", "--jobs", "2"]
    assert cli.main(words, relaunch=[sys.executable, "-c", CRASHES_ON_B, *words]) == 1
    assert listing("out") == ["a.json", "c.json", "d.json", "e.json"]
    assert "in/b.tsv: its worker process ended with status 9" in capfd.readouterr().err


def test_evidence_is_kept_only_if_a_batch_has_some_audio_twice(lipsync, save, demo_line):
    save("a.ogg", demo_line.read_bytes()), save("b.ogg", demo_line.read_bytes())
    for second, is_kept in (("b.ogg", False), ("a.ogg", True)):
        save("jobs.csv", f"file,id\na.ogg,one\n{second},two\n")
        assert lipsync("analyze", "--list", "jobs.csv", "-o", "out", "--quality", "fast").status == 0
        assert bool(cache.held_bytes()) is is_kept


def run_task(task, *options):
    parser = argparse.ArgumentParser()
    batch.add_arguments(parser)
    face_flags.add_arguments(parser, "")
    output = "all.txt" if task.write_gathered else "out"
    given = argparse.Namespace(input=[Path("in")], output=output, format=None)
    return batch.run(parser.parse_args(options, given), task)


def test_an_unforeseen_error_costs_one_job(save, capfd):
    save("in/a.tsv"), save("in/b.tsv")
    assert run_task(batch.Task(lambda job, *_: batch.Outcome() if job.name == "b" else 1 / 0, ["txt"])) == 1
    err = capfd.readouterr().err
    assert "in/a.tsv: unexpected ZeroDivisionError" in err
    assert "1 done" in err


def test_jobs_that_share_one_output_are_resumed_all_or_none(save):
    save("in/a.tsv"), save("in/x/a.tsv")
    names = []
    task = batch.Task(
        lambda job, *_: names.append(job.name) or batch.Outcome(),
        ["txt"],
        write_gathered=lambda job, _: save(job.output, str(names)),
    )
    assert run_task(task) == run_task(task, "--resume") == 0
    assert Path("all.txt").read_text() == "['a', 'x/a']"
    save("in/b.tsv")
    assert run_task(task, "--resume") == 0
    assert names[2:] == ["a", "b", "x/a"]


def test_if_the_shared_output_cannot_be_written_every_job_has_failed(save):
    def fail(*_):
        raise LipSyncError("no room")

    save("in/a.tsv"), save("in/b.tsv")
    task = batch.Task(lambda *_: batch.Outcome(), ["txt"], write_gathered=fail)
    assert run_task(task, "--report", "r.json") == 1
    assert [row["status"] for row in json.loads(Path("r.json").read_text())] == ["failed", "failed"]


def test_a_report_that_cannot_have_its_name_takes_another_and_is_no_input(lipsync, save):
    save("in/a.tsv"), Path("in/r.json").mkdir()
    for _ in range(2):
        status, _, err = lipsync("analyze", "in", "-o", "out", "--report", "in/r.json")
        assert status == 0 and f"The report is in {Path('in/r.2.json')}" in err
    assert [row["status"] for row in json.loads(Path("in/r.2.json").read_bytes())] == ["ok"]
