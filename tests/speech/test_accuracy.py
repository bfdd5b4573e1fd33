"""The floors under the figures of docs/accuracy.md, on real speech."""

import json
import subprocess
import sys

import pytest

import lipsync_addon


@pytest.mark.parametrize(
    ("name", "with_text", "floors"),
    [
        ("en", False, {"shapes": 0.89, "closed_f1": 0.91, "bite_f1": 0.87, "parted": 0.94}),
        ("en", True, {"shapes": 0.91, "closed_f1": 0.96, "bite_f1": 0.93}),
        ("en-noisy", False, {"shapes": 0.81, "closed_f1": 0.72}),
        ("ja", False, {"shapes": 0.8, "closed_f1": 0.75, "vowels": 0.72, "vowels_closed": 0.75}),
    ],
)
def test_real_speech_shows_the_right_shapes(shared, tmp_path, name, with_text, floors):
    folder = shared / "speech/eval" / name
    for sound in (path for path in folder.iterdir() if path.suffix in (".flac", ".ogg", ".opus")):
        text = sound.with_suffix(".txt").read_text(encoding="utf-8") if with_text else None
        track = lipsync_addon.analyze(sound, text)
        for suffix in (".json", ".adxlip"):
            lipsync_addon.write(track, tmp_path / (sound.stem + suffix))
    command = [sys.executable, shared / "bench/score.py", folder, tmp_path, "--json"]
    figures = json.loads(subprocess.check_output(command))
    assert {name: figures[name] for name, floor in floors.items() if figures[name] < floor} == {}
    assert figures["cues_per_s"] <= 8
    if name == "ja":
        assert figures["vowels_rest"] >= 0.95
        assert figures["vowels_largest_step"] <= 0.25
        assert figures["rows_breaking_rules"] == 0
