"""The package as pip installs it, away from the checkout."""

import os
import shutil
import sys
from importlib.metadata import distribution

import pytest

pytest.importorskip("bpy")
pytestmark = pytest.mark.shipping


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(source, run, root, tmp_path, played):
    folder = tmp_path / "установка 設置"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, root)
        (wanted,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (root / ".git").exists():
        wanted = f"git+{root.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", wanted)
    # The libraries are borrowed, since bpy alone is a gigabyte. An editable install is not found this way.
    libraries = distribution("bpy").locate_file("")

    run(programs / "lipsync", "demo", cwd=tmp_path, PYTHONPATH=libraries)
    assert max(played(tmp_path / "demo.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7
    assert "Rhubarb" in run(programs / "lipsync-rhubarb", "--version", cwd=tmp_path, PYTHONPATH=libraries)
