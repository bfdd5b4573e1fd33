import json
import shutil
import subprocess
from pathlib import Path

import pytest

from lipsync_addon import cli

CLIENTS = Path(__file__).parent / "clients"


@pytest.fixture
def clients():
    """What Khronos's validator and three.js make of a file, whose clips may play `on` another."""
    if not (shutil.which("node") and (CLIENTS / "node_modules").is_dir()):
        pytest.skip("needs Node.js, and the packages that scripts/dev.py test installs with it")

    def inspect(path, fps=24, on=None):
        command = ["node", CLIENTS / "inspect.js", path, str(fps), *filter(None, [on])]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    return inspect


@pytest.fixture
def baked(tmp_path):
    """Bake inputs onto an avatar, and give the output's path."""

    def baked(avatar, line, name, *more):
        words = ["bake", "--avatar", avatar, "--input", line, "--output", tmp_path / name, *more]
        assert cli.main(list(map(str, words))) == 0
        return tmp_path / name

    return baked
