import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from lipsync_addon import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def here(tmp_path, monkeypatch, root):
    """An empty working folder, from which other processes can import the checkout too."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(root))
    return tmp_path


@pytest.fixture
def lipsync(here, capfd):
    """Run the command in this process."""

    def run(*words):
        return Outcome(cli.main(list(map(str, words))), *capfd.readouterr())

    return run


@pytest.fixture
def start(here):
    """Start the command as a process, in a group of its own as a shell would."""
    started = []

    def start(*words, before=(), **options):
        command = [*before, sys.executable, "-m", "lipsync_addon", *map(str, words)]
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True} | options
        options.setdefault("env", dict(os.environ))  # without what our own bpy has set behind Python's back
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, 9)
        with process:  # closes its pipes and waits
            pass


@pytest.fixture
def save(here):
    """Save a file under the working folder. By default it is a Rhubarb TSV of one second."""

    def save(name, content="0.00\tX\n0.25\tD\n1.00\tX\n"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def listing():
    """The files under a folder, but for the records of --resume."""

    def listing(folder):
        paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in paths if ".lipsync" not in path.parts)

    return listing
