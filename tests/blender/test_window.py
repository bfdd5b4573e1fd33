"""What needs a window: drawing, the band, shortcuts, progress, Esc and Japanese.

$BLENDER names a real Blender executable.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.shipping
@pytest.mark.skipif(
    not (os.environ.get("BLENDER") and shutil.which("xvfb-run")), reason="needs $BLENDER and Xvfb"
)
def test_a_session_in_a_real_window(zips, tmp_path):
    def run(*command):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    (tmp_path / "profile").mkdir()
    blender, session = os.environ["BLENDER"], Path(__file__).with_name("window_session.py")
    run(blender, "-c", "extension", "install-file", "--repo", "user_default", "--enable", zips["linux-x64"])
    window = (
        "xvfb-run",
        "--auto-servernum",
        "--server-args=-screen 0 1600x900x24",
        "timeout",
        "600",
        blender,
        "-noaudio",
        "--enable-event-simulate",
    )
    said = run(*window, "--python", session, "--", tmp_path)
    assert "PASSED" in said and "Traceback" not in said, said
    assert said.index("Rig: Oculus visemes") < said.index("Baked long for")  # the status bar shows the last
