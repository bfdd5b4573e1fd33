"""`--face`, in each kind of output."""

import csv
import json
import struct
from pathlib import Path

import pytest

LINE = "0.00\tX\n0.25\tD\n0.75\tA\n0.90\tF\n1.50\tX\n12.00\tX\n"


@pytest.fixture
def bake(lipsync, head_files, save):
    inputs = "--avatar", head_files[".blend"], "--input", save("line.tsv", LINE)
    return lambda *words: lipsync("bake", *inputs, *words)


@pytest.mark.parametrize("suffix", [".blend", ".fbx"])
def test_the_face_acts_only_with_the_flag(bake, played, suffix):
    for flags, acts in (((), False), (("--face", "--mood", "Happy"), True)):
        assert bake("-o", f"line{suffix}", *flags).status == 0
        head = played(f"line{suffix}", 288)["Wolf3D_Head"]
        assert (max(head["eyesClosed"]) > 0.9, max(head["mouthSmileLeft"]) > 0.3) == (acts, acts)


def test_a_scene_that_has_a_face_already_takes_another_line(bake, played):
    assert bake("-o", "first.blend", "--face").status == 0
    assert bake("--avatar", "first.blend", "-o", "second.blend").status == 0
    assert max(played("second.blend", 288)["Wolf3D_Head"]["eyesClosed"]) > 0.9


def test_a_glb_has_one_clip_for_the_line_with_the_head_in_it(bake):
    assert bake("-o", "line.glb", "--face").status == 0
    data = Path("line.glb").read_bytes()
    model = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    clips = {clip["name"]: clip for clip in model["animations"]}
    assert set(clips) == {"Nod", "line"}
    targets = [channel["target"] for channel in clips["line"]["channels"]]
    moved = {(model["nodes"][target["node"]]["name"], target["path"]) for target in targets}
    assert {("Head", "rotation"), ("Wolf3D_Head", "weights"), ("EyeLeft", "weights")} <= moved


def test_arkit_curves_hold_the_face_and_a_seed_is_a_take(lipsync, save):
    def blinks(*flags):
        assert lipsync("convert", save("line.tsv", LINE), "face.csv", "--arkit", *flags).status == 0
        with Path("face.csv").open() as file:
            return [float(row.get("eyeBlinkLeft", 0)) for row in csv.DictReader(file)]

    first = blinks("--face")
    assert max(first) == 1 and not any(blinks())
    assert blinks("--face") == first != blinks("--face", "--seed", "2")


def test_a_mood_without_the_face_is_pointed_out(bake):
    assert "do nothing without --face" in bake("--mood", "sad").err


def test_tags_reach_arkit_curves_and_their_faults_are_told(lipsync, save, demo_line):
    text = save(
        "line.txt",
        "Hello! Pop a few words [wink][frog]in my mouth, [angry 0.7]and my lips will move for you.",
    )
    done = lipsync("analyze", demo_line, "--dialog", text, "-o", "face.csv", "--arkit", "--face")
    assert done.status == 0 and '[frog] "in"' in done.err
    with Path("face.csv").open() as file:
        rows = list(csv.DictReader(file))
    left, right, scowl = (
        [float(row[name]) for row in rows] for name in ("eyeBlinkLeft", "eyeBlinkRight", "browDownLeft")
    )
    assert max(one - other for one, other in zip(left, right, strict=True)) > 0.9
    assert max(scowl[: len(rows) // 2]) < 0.1 < 0.5 < scowl[-1]
