"""How long ten minutes of speech take to bake in Blender, beside the time that they take to analyse.

    python scripts/benchmarks/baking.py [--sound FILE] [--avatar FILE.glb] [--minutes 10] [--fps 24]

Needs bpy. Times are processor times, best of three. A bake is the Bake button's whole job, its analysis
included, into an avatar that has no keys yet. Baking again follows a move of the strip. The bone face has
100 bones, which every pose moves. The slider rekeys ten seconds of speech, with the whole face on.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import lipsync_addon  # noqa: E402
from lipsync_addon.blender import avatars  # noqa: E402
from lipsync_addon.blender.animation import actions  # noqa: E402
from lipsync_addon.blender.baking import adjusting  # noqa: E402
from lipsync_addon.blender.headless.demo.demo_head import build_head  # noqa: E402
from lipsync_addon.blender.sequencer import strips  # noqa: E402
from lipsync_addon.speech import cache  # noqa: E402

DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo/line/hello.ogg"
ROUNDS = 3
BONES = 100
lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]


def seconds(work: Callable[[], object]) -> float:
    cache.clear()  # or only the first to meet the audio would run the models
    began = time.process_time()
    work()
    return time.process_time() - began


def stage(build: Callable[[], object], sound: Path, fps: int) -> tuple[Any, Any]:
    """A new scene with an avatar and a strip. Returns both."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.data.scenes[0]
    scene.render.fps, scene.frame_end = fps, round(soundfile.info(sound).duration * fps)
    build()
    if not (strip := strips.add(scene, sound)):
        raise SystemExit("This bpy was built without sound")
    return avatars.find(bpy.context.object), strip


def build_bone_face() -> None:
    bpy.ops.object.armature_add()
    armature: Any = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    for number in range(BONES):
        armature.data.edit_bones.new(f"face {number}").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    rng = np.random.default_rng(0)
    for shape in "ABCDEFGH":
        values = {
            (f'pose.bones["face {number}"].{path}', axis): rng.normal(0, size)
            for number in range(BONES)
            for path, axes, size in (("location", (0, 1, 2), 0.004), ("rotation_quaternion", (1, 2, 3), 0.04))
            for axis in axes
        }
        actions.new_pose(f"mouth_{shape}", values)


def one_round(build: Callable[[], object], take: Path, line: Path, fps: int) -> dict[str, float]:
    _, strip = stage(build, take, fps)
    times = {"analysis": seconds(lambda: lipsync_addon.analyze(take)), "bake": seconds(lipsync.bake)}
    strip.sound_offset = 1
    times["again"] = seconds(lipsync.bake)
    stage(build, take, fps)[0].settings.face = True
    times["face"] = seconds(lipsync.bake)
    stage(build_bone_face, take, fps)
    return times | {"bones": seconds(lipsync.bake), "slider": slider_seconds(build, line, fps)}


def slider_seconds(build: Callable[[], object], line: Path, fps: int) -> float:
    """The slower of the mouth's sliders and the face's."""
    avatar, scene = stage(build, line, fps)[0], bpy.data.scenes[0]
    avatar.settings.face = True
    lipsync.bake()
    heard = adjusting.line_under_playhead(scene, avatar)
    assert heard
    avatar.settings.strength = 0.8
    mouth = seconds(lambda: adjusting.adjust_mouth(scene, avatar, heard))
    avatar.settings.mood_strength = 0.8
    return max(mouth, seconds(lambda: adjusting.adjust_face(scene, avatar, heard)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sound", type=Path, default=DEMO_LINE, help="speech, repeated to the length")
    parser.add_argument("--avatar", type=Path, help="default: the demo head")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--fps", type=int, default=24)
    args = parser.parse_args()
    lipsync_addon.register()
    build = partial(bpy.ops.import_scene.gltf, filepath=str(args.avatar)) if args.avatar else build_head
    with tempfile.TemporaryDirectory() as folder:
        speech, rate = soundfile.read(args.sound, always_2d=True)
        take, line = Path(folder, "take.wav"), Path(folder, "line.wav")
        for path, length in ((take, args.minutes * 60), (line, 10)):
            soundfile.write(path, np.resize(speech[:, 0], round(length * rate)), rate)
        rounds = [one_round(build, take, line, args.fps) for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in rounds[0]}
    figures = {
        "analysis_s": best["analysis"],
        "bake_s": best["bake"],
        "bake_over_analysis": best["bake"] / best["analysis"],
        "again_over_analysis": best["again"] / best["analysis"],
        "face_over_mouth": best["face"] / best["bake"],
        "bones_over_shape_keys": best["bones"] / best["bake"],
        "slider_s": best["slider"],
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2), flush=True)
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
