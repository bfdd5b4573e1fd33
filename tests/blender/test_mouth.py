"""What the lips of real avatars do with real speech, measured on their vertices."""

import json
import subprocess
import sys

import pytest

RANGES = {
    "lips_close": (0.94, 1),
    "closures_earned": (0.9, 1),
    "lips_open": (0.95, 1),
    "lips_round": (0.9, 1),
    "lips_rest": (0.95, 1),
    "reversals_per_s": (0, 7),
    "fastest_mm_per_s": (0, 260),
    "narrowest_mm": (-3.5, 1),
    "widest_mm": (11, 20),
    "teeth_follow": (0.65, 1),
    "teeth_widest_mm": (3.5, 9),
}


@pytest.mark.parametrize("avatar", ["rpm-full", "rpm-no-mouthopen", "rpm-arkit-only"])
def test_the_mouth_moves_as_speech_does(shared, tmp_path, avatar):
    take, scene = shared / "speech/eval/take/take.flac", tmp_path / "take.blend"
    inputs = ["--avatar", shared / f"avatars/{avatar}.glb", "--input", take, "--fps", "24"]
    subprocess.run([sys.executable, "-m", "lipsync_addon", "bake", *inputs, "--output", scene], check=True)
    command = [sys.executable, shared / "bench/mouth.py", scene, take.with_suffix(".lab"), "--json"]
    said = subprocess.check_output(command, text=True)
    figures = json.loads(said[said.index("{") : said.index("}") + 1])
    assert {n: figures[n] for n, (least, most) in RANGES.items() if not least <= figures[n] <= most} == {}
