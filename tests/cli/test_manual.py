"""The examples of the manual's pages on the command line, the formats and Python."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import soundfile

import lipsync_addon

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS = ("analyze", "convert", "bake", "preview", "plot", "demo", "download")
PROGRAMS = {"lipsync": "lipsync_addon.cli", "lipsync-rhubarb": "lipsync_addon.cli.rhubarb"}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def avatar(tmp_path_factory):
    bpy = pytest.importorskip("bpy")
    from lipsync_addon.blender.headless.demo.demo_head import build_head

    path = tmp_path_factory.mktemp("manual") / "avatar.blend"
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build_head()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


@pytest.fixture
def studio(here, save, demo_line, monkeypatch):
    """The files, programs and variables that the examples speak of."""
    soundfile.write("line.wav", *soundfile.read(demo_line))
    lipsync_addon.write(lipsync_addon.analyze("line.wav"), "line.json")
    for name in ("line", "voices/hello", "voices/act 2/bye"):
        save(f"{name}.wav", Path("line.wav").read_bytes())
        save(f"{name}.txt", demo_line.with_suffix(".txt").read_bytes())
    save("ma.json", blocks("formats.md", "json")[0])
    save("jobs.csv", blocks("command-line.md", "csv")[0])
    for program, module in PROGRAMS.items():
        script = f'#!/bin/sh\nexec "{sys.executable}" -c "from {module} import launch; launch()" "$@"\n'
        save(f"bin/{program}", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(here / "bin"), prepend=os.pathsep)
    for name in ("SLURM_ARRAY_TASK_ID", "SLURM_CPUS_PER_TASK", "FRAME"):
        monkeypatch.setenv(name, "2")


@pytest.mark.parametrize(
    "script", blocks("command-line.md", "sh") + blocks("formats.md", "sh"), ids=lambda text: text[:32]
)
def test_each_shell_example_runs_cleanly_and_writes_something(studio, here, request, script):
    if "avatar.blend" in script or "demo" in script:
        shutil.copy(request.getfixturevalue("avatar"), here)
    if script.startswith("parallel") and not shutil.which("parallel"):
        pytest.skip("needs GNU parallel")
    # The tests of the built extension show that the two are one command.
    script = script.replace("blender -c lipsync", "lipsync")
    before = {path: path.stat().st_mtime_ns for path in here.rglob("*")}
    ran = subprocess.run(["sh", "-e", "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    warnings = re.findall("warning: .*", ran.stderr)
    if "bpy" in sys.modules and not sys.modules["bpy"].app.build_options.audaspace:
        warnings = [warning for warning in warnings if "cannot play the audio" not in warning]
    assert not warnings
    assert {path: path.stat().st_mtime_ns for path in here.rglob("*")} != before


@pytest.mark.parametrize("number", range(len(blocks("python.md", "python"))))
def test_each_python_example_runs(studio, number):
    command = [sys.executable, "-c", blocks("python.md", "python")[number]]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith(" s\n")


@pytest.mark.parametrize("suffix", ["json", "xml", "tsv", "dat", "adxlip"])
def test_each_sample_file_is_what_we_write(save, suffix):
    (sample,) = blocks("formats.md", suffix)
    source = "adxlip" if suffix == "adxlip" else "json"
    lipsync_addon.write(
        lipsync_addon.read(save(f"in.{source}", blocks("formats.md", source)[0])), f"out.{suffix}"
    )
    assert Path(f"out.{suffix}").read_text() == sample


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"lipsync_addon.cli.{command}").add_arguments(parser)
    options = re.compile(r"--[a-z][a-z-]+")
    page = (DOCS / "command-line.md").read_text(encoding="utf-8")
    assert set(options.findall(parser.format_help())) <= set(options.findall(page))
