"""What the lips of real avatars do: with known sounds, so that no mishearing hides a fault, and as heard."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import motion, rigs
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.track import RATE, Phone

bpy = pytest.importorskip("bpy")

MOUTH_TABLE = {
    "lips_close": (0.99, 1),
    "closures_earned": (0.95, 1),
    "lips_open": (0.95, 1),
    "lips_round": (0.9, 1),
    "lips_rest": (0.95, 1),
    "reversals_per_s": (0, 7),
    "fastest_mm_per_s": (0, 300),
    "narrowest_mm": (-3.5, 0),
    "widest_mm": (11, 22),
    "teeth_follow": (0.65, 1),
    "teeth_widest_mm": (3.5, 11),
}


@pytest.fixture
def measure(shared, scene, monkeypatch):
    """Bakes the labelled take on an avatar, and gives the figures of the shared benchmark."""
    monkeypatch.syspath_prepend(shared / "bench")
    import mouth

    from lipsync_addon.blender.baking import bake_track

    labels = shared / "speech" / "eval" / "take" / "take.lab"
    phones = [
        Phone(phone.start, phone.end, phone.symbol if phone.symbol in PHONES else "ah")
        for phone in mouth.read_labels(labels, "arpabet")
    ]
    track = motion.from_phones(phones, np.zeros(math.ceil(phones[-1].end * RATE)), phones[-1].end)
    lipsync_addon.register()

    def figures(avatar, fps, mapping=None):
        scene.render.fps = fps
        bpy.ops.import_scene.gltf(filepath=str(shared / "avatars" / avatar))
        bake_track(scene, bpy.data.objects["Wolf3D_Head"], track, mapping=mapping)
        return mouth.measure(labels, 1)

    return figures


def outside_the_table(figures, **ranges):
    return {
        name for name, (least, most) in (MOUTH_TABLE | ranges).items() if not least <= figures[name] <= most
    }


@pytest.mark.parametrize(
    ("avatar", "fps"), [("rpm-full.glb", 24), ("rpm-no-mouthopen.glb", 60), ("rpm-arkit-only.glb", 30)]
)
def test_the_mouth_table(measure, avatar, fps):
    figures = measure(avatar, fps)
    assert not outside_the_table(figures), figures


@pytest.mark.parametrize("key", ["mouthOpen", "jawOpen"])
def test_a_jaw_alone_opens_and_closes_in_time(measure, key):
    figures = measure("rpm-arkit-only.glb", 24, rigs.detect({"Wolf3D_Head": [key]}))
    assert outside_the_table(figures) <= {"lips_round", "widest_mm", "teeth_widest_mm"}, figures


@pytest.mark.parametrize(
    ("avatar", "fps"), [("rpm-full.glb", "60"), ("rpm-no-mouthopen.glb", "24"), ("rpm-arkit-only.glb", "24")]
)
def test_the_mouth_table_from_the_sound_alone(shared, tmp_path, avatar, fps):
    take, scene = shared / "speech/eval/take/take.flac", tmp_path / "take.blend"
    inputs = ["--avatar", shared / "avatars" / avatar, "--input", take, "--fps", fps]
    subprocess.run([sys.executable, "-m", "lipsync_addon", "bake", *inputs, "--output", scene], check=True)
    command = [sys.executable, shared / "bench/mouth.py", scene, take.with_suffix(".lab"), "--json"]
    said = subprocess.check_output(command, text=True)
    figures = json.loads(said[said.index("{") : said.index("}") + 1])
    assert not outside_the_table(figures, lips_close=(0.94, 1), closures_earned=(0.9, 1)), figures


@pytest.mark.parametrize("preset", motion.PRESETS)
def test_real_speech_keys_few_frames_of_an_arkit_head(shared, scene, preset):
    from lipsync_addon.blender.animation import actions
    from lipsync_addon.blender.baking import bake_track

    track = lipsync_addon.analyze(shared / "speech/eval/take/take.flac")
    lipsync_addon.register()
    bpy.ops.import_scene.gltf(filepath=str(shared / "avatars/rpm-arkit-only.glb"))
    head = bpy.context.view_layer.objects.active = bpy.data.objects["Wolf3D_Head"]
    bpy.ops.lipsync.preset(preset=preset)
    bake_track(scene, head, track)
    keys = [len(curve.keyframe_points) for curve in actions.fcurves(head.data.shape_keys.animation_data)]
    assert 0.05 < np.mean(keys) / (track.duration * 24) < 1 / 3
