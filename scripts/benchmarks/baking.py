"""How long ten minutes of speech take to bake in Blender, beside the time that they take to analyse.

    python scripts/benchmarks/baking.py [--sound FILE] [--avatar FILE.glb] [--minutes 10] [--fps 24]

Needs bpy. Times are processor times, best of three. The bake is the Bake button's whole job, its analysis
included, into an avatar that has no keys yet. Baking again follows a move of the strip.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import lipsync_addon  # noqa: E402
from lipsync_addon.blender.headless.demo_head import build_head  # noqa: E402
from lipsync_addon.blender.sequencer import strips  # noqa: E402

DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo_line/hello.ogg"
ROUNDS = 3


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def one_round(sound: Path, avatar: Path | None, fps: int) -> tuple[float, float, float]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, bake = bpy.data.scenes[0], bpy.ops.lipsync.bake  # type: ignore[attr-defined]
    scene.render.fps = fps
    if avatar:
        bpy.ops.import_scene.gltf(filepath=str(avatar))
    else:
        build_head()
    if not (strip := strips.add(scene, sound)):
        raise SystemExit("This bpy was built without sound")
    analysis, first = seconds(lambda: lipsync_addon.analyze(sound)), seconds(bake)
    strip.sound_offset = 1
    return analysis, first, seconds(bake)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sound", type=Path, default=DEMO_LINE, help="speech, repeated to the length")
    parser.add_argument("--avatar", type=Path, help="default: the demo head")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--fps", type=int, default=24)
    args = parser.parse_args()
    lipsync_addon.register()
    with tempfile.TemporaryDirectory() as folder:
        speech, rate = soundfile.read(args.sound, always_2d=True)
        take = Path(folder, "take.wav")
        soundfile.write(take, np.resize(speech[:, 0], round(args.minutes * 60 * rate)), rate)
        analysis, bake, again = np.min(
            [one_round(take, args.avatar, args.fps) for _ in range(ROUNDS)], axis=0
        )
    figures = {
        "analysis_s": analysis,
        "bake_s": bake,
        "bake_over_analysis": bake / analysis,
        "again_over_analysis": again / analysis,
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2), flush=True)
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
