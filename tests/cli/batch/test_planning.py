import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_folder_keeps_its_structure_and_only_its_inputs_count(lipsync, save, listing):
    for name in (
        "a.tsv",
        "act 1/a.TSV",
        "act 1/сцена/台詞.v2.tsv",
        ".git/a.tsv",
        "._a.tsv",
        "a.txt",
        "jobs.csv",
    ):
        save(f"in/{name}")
    lipsync("convert", "in/a.tsv", "in/cri.adxlip")
    Path("in/cri.adxlip").rename("in/cri.csv")
    Path("in/act 1/loop").symlink_to("..")
    assert lipsync("analyze", "in", "-o", "out").status == 0
    assert listing("out") == ["a.json", "act 1/a.json", "act 1/сцена/台詞.v2.json", "cri.json"]


def test_named_files_go_flat_into_the_folder_and_a_repeat_is_done_once(lipsync, save, listing):
    status, _, err = lipsync("analyze", save("x/a.tsv"), "-o", "out", save("y/b.tsv"), "y/../x/a.tsv")
    assert (status, listing("out")) == (0, ["a.json", "b.json"])
    assert err.endswith("2 done, 0 up to date, 0 failed\n")


@pytest.mark.parametrize("shard", ["1/1", "1/3"])
def test_two_inputs_with_one_output_are_refused_before_any_work(lipsync, save, shard):
    save("in/a.tsv"), save("in/z.tsv"), save("in/z.dat")
    status, _, err = lipsync("analyze", "in", "-o", "out", "--shard", shard)
    assert (status, Path("out").exists()) == (2, False)
    assert "in/z.dat and in/z.tsv would both be written to out/z.json" in err.replace("\\", "/")


@pytest.mark.parametrize(
    "words",
    [
        "in -f tsv",
        pytest.param("in -o link -f tsv", marks=pytest.mark.posix),
        "in/a.tsv -o in -f tsv",
        "in/b.json -o out --report in/b.json",
    ],
)
def test_an_input_is_not_replaced_unless_by_name(lipsync, save, words):
    save("in/a.tsv", "0 x\n1 x"), save("in/b.json", "mine")
    if "link" in words:
        Path("link").symlink_to("in")
    status, _, err = lipsync("analyze", *words.split())
    assert status == 2
    assert "would replace it" in err
    assert (Path("in/a.tsv").read_text(), Path("in/b.json").read_text()) == ("0 x\n1 x", "mine")


@pytest.mark.parametrize("output", [[], ["-o", "in"], ["-o", "in/cues"]])
def test_outputs_and_reports_among_the_inputs_are_not_read_by_the_next_run(lipsync, save, output):
    save("in/a.tsv"), save("in/sub/b.tsv")
    for file_format in ("json", "json", "adxlip"):
        status, _, err = lipsync("analyze", "in", "-f", file_format, "--report", "in/report.json", *output)
        assert (status, err.splitlines()[-1]) == (0, "2 done, 0 up to date, 0 failed")


def test_outputs_beside_their_sources_do_not_block_a_batch_into_another_folder(lipsync, save, listing):
    save("in/a.tsv")
    lipsync("analyze", "in")
    assert (lipsync("analyze", "in", "-o", "out", "-f", "xml").status, listing("out")) == (0, ["a.xml"])


def test_one_batchs_outputs_are_anothers_inputs(lipsync, save, listing):
    save("in/a.tsv")
    lipsync("analyze", "in", "-o", "cues")
    assert lipsync("analyze", "cues", "-o", "curves", "-f", "csv").status == 0
    assert lipsync("analyze", "cues", "-f", "xml").status == 0
    assert (listing("curves"), listing("cues")) == (["a.csv"], ["a.json", "a.xml"])


def test_a_folder_with_no_input_is_a_failure(lipsync, save):
    save("in/notes.txt")
    assert lipsync("analyze", "in")[::2] == (
        1,
        "error: in: no audio, .adxlip or Rhubarb file was found in it\n",
    )


def test_shards_are_even_and_do_each_input_once(lipsync, save, listing):
    for number in range(7):
        save(f"in/{number}.tsv")
    for shard in range(1, 4):
        assert lipsync("analyze", "in", "-o", f"out{shard}", "--shard", f"{shard}/3").status == 0
    parts = [listing(f"out{shard}") for shard in range(1, 4)]
    assert [len(part) for part in parts] == [3, 2, 2]
    assert sorted(sum(parts, [])) == [f"{number}.json" for number in range(7)]
    assert lipsync("analyze", "in", "-o", "none", "--shard", "9/9").status == 0


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_shards_run_side_by_side_under_gnu_parallel_and_resume_as_one(lipsync, save, listing):
    for number in range(12):
        save(f"in/{number}.tsv")
    command = [sys.executable, "-m", "lipsync_addon", "analyze", "in", "-o", "out", "--shard", "{}/3"]
    subprocess.run(["parallel", "-q", "-j3", *command, ":::", "1", "2", "3"], check=True)
    assert len(listing("out")) == 12
    assert lipsync("analyze", "in", "-o", "out", "--resume").err.endswith("0 done, 12 up to date, 0 failed\n")


def test_wildcards_work_in_a_shell_that_does_not_expand_them(lipsync, save, listing):
    for name in ("a1.tsv", "a2.tsv", "b1.dat", ".a3.tsv", "more/c.tsv"):
        save(f"take [2]/{name}")
    patterns = [Path("take [2]", name) for name in ("*.tsv", "m?re", "*.wav")]
    status, _, err = lipsync("analyze", *patterns, "-o", "out")
    assert (status, listing("out")) == (1, ["a1.json", "a2.json", "c.json"])
    assert "*.wav: cannot be read: No such file" in err


@pytest.mark.parametrize("folder", ["file/out", "locked/out"])
def test_an_output_folder_that_cannot_be_written_is_one_refusal(lipsync, save, folder):
    save("in/a.tsv"), save("in/b.tsv"), save("file"), Path("locked").mkdir(0o555)
    if folder == "locked/out" and os.access("locked", os.W_OK):
        pytest.skip("this user may write anywhere")
    status, _, err = lipsync("analyze", "in", "-o", folder)
    assert (status, err.count("\n")) == (1, 1) and f"{Path(folder)}: cannot be written" in err
