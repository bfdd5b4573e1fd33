import json
import re
import shutil
from itertools import groupby
from pathlib import Path

import pytest

import lipsync_addon
from lipsync_addon.cli.rhubarb import main


@pytest.fixture
def rhubarb(here, demo_line, capfd):
    shutil.copy(demo_line, "line.ogg")
    return lambda *words: (main(words), *capfd.readouterr())


@pytest.fixture(scope="module")
def track(demo_line):
    return lipsync_addon.analyze(demo_line)


def test_the_default_is_tsv_on_standard_output(rhubarb, track):
    status, out, err = rhubarb("line.ogg")
    lipsync_addon.write(track, "expected.tsv")
    assert (status, out) == (0, Path("expected.tsv").read_text())
    assert err == "Generating lip sync data for line.ogg.\nDone.\n"


def test_a_call_as_web_servers_make_it(rhubarb, track, here):
    assert rhubarb("-f", "json", "-o", "out.txt", "line.ogg", "-r", "phonetic", "--threads", "4", "-q") == (
        0,
        "",
        "",
    )
    result = json.loads(Path("out.txt").read_text())
    assert result["metadata"]["soundFile"] == str(here / "line.ogg")
    assert [cue["value"] for cue in result["mouthCues"]] == [cue.shape for cue in track.cues]


def test_long_flags_any_letter_case_and_a_name_after_two_dashes(rhubarb, demo_line):
    Path("line.ogg").rename("-line.ogg")
    text = str(demo_line.with_suffix(".txt"))
    flags = (
        "--exportFormat",
        "XML",
        "--recognizer",
        "pocketSphinx",
        "--dialogFile",
        text,
        "--output",
        "a.xml",
    )
    assert rhubarb(*flags, "--", "-line.ogg")[0] == 0
    assert len(lipsync_addon.read("a.xml").cues) > 10


@pytest.mark.parametrize(("shapes", "replaced"), [("", "AAC"), ("X", "XAC"), ("gh", "AGH")])
def test_extended_shapes_give_way_to_basic_ones(rhubarb, track, shapes, replaced):
    *rows, last = rhubarb("--extendedShapes", shapes, "line.ogg")[1].splitlines()
    heard = "".join(cue.shape for cue in track.cues)
    assert {"X", "G"} <= set(heard)
    expected = heard.translate(str.maketrans("XGH", replaced))
    assert [row[-1] for row in rows] == [shape for shape, _ in groupby(expected)]
    assert last[-1] == replaced[0]


def test_dat_options(rhubarb, track):
    lines = rhubarb("-f", "dat", "--datFrameRate", "50", "--datUsePrestonBlair", "line.ogg")[1].splitlines()
    assert lines[0] == "MohoSwitch1"
    assert lines[-1] == f"{1 + round(track.duration * 100) // 2} rest"


def test_machine_readable_events(rhubarb):
    status, out, err = rhubarb("--machineReadable", "line.ogg")
    first, *progress, last = map(json.loads, err.splitlines())
    assert (status, out[:4]) == (0, "0.00")
    assert (first["type"], first["file"], last["type"]) == ("start", "line.ogg", "success")
    values = [event["value"] for event in progress]
    assert (values[0], values[-1], values) == (0, 1, sorted(set(values)))


def test_events_are_spelled_as_rhubarb_spells_them(rhubarb, shared):
    Path("line.ogg").rename("line.wav")
    ours = rhubarb("--machineReadable", "line.wav")[2].splitlines()
    theirs = (shared / "samples/rhubarb/machine-readable.jsonl").read_text().splitlines()
    assert ours[:2] + ours[-2:] == theirs[:2] + theirs[-2:]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (['a "b"\n.wav'], "cannot be read"),
        ([], "required"),
        (["line.ogg", "--nonsense"], "unrecognized"),
        (["line.ogg", "-f", "adxlip"], "invalid choice"),
        (["line.ogg", "-r", "whisper"], "invalid choice"),
        (["line.ogg", "-d", "gone.txt"], "gone.txt"),
        (["line.ogg", "--threads", "0"], "--threads"),
        (["line.ogg", "--extendedShapes", "Z"], "--extendedShapes"),
        (["line.ogg", "-f", "dat", "--datFrameRate", "101"], "--datFrameRate"),
        (["line.ogg", "-o", "line.ogg"], "is an input"),
        (["line.ogg", "-o", "."], "cannot be written"),
    ],
)
def test_every_failure_is_status_1_with_a_reason(rhubarb, words, reason):
    status, out, err = rhubarb("--machineReadable", *words)
    last = [json.loads(line) for line in err.splitlines()][-1]
    assert (status, out, last["type"], last["log"]["level"]) == (1, "", "failure", "Fatal")
    assert reason in last["reason"]
    status, out, err = rhubarb("-q", *words)
    assert (status, out, list(Path().iterdir())) == (1, "", [Path("line.ogg")])
    assert reason in err


def test_log_levels(rhubarb):
    err = rhubarb("-q", "--consoleLevel", "info", "--logFile", "a.log", "--logLevel", "Trace", "line.ogg")[2]
    assert "[Info] Application startup" in err
    assert "Trace" not in err
    assert "[Trace] Progress: 100%" in Path("a.log").read_text()
    rhubarb("--logFile", "a.log", "--logLevel", "Error", "line.ogg")
    assert Path("a.log").read_text() == ""


def test_the_version_has_rhubarbs_line_first_and_then_the_truth(rhubarb):
    status, out, _ = rhubarb("--version")
    assert (status, re.search(r"version\s+(\S+)", out)[1]) == (0, "1.14.0")
    assert "Rhubarb Lip Sync version 1.14.0" in out.splitlines()
    assert "This is not Rhubarb" in out
    assert rhubarb("-h")[0] == 0
