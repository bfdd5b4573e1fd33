"""What one edit costs in a scene of 200 lines, beside the same edit in a scene of 20, with the face on.

    python scripts/benchmarks/editing.py [--avatar FILE.glb] [--lines 20 200]

Needs bpy. Times are processor times, best of ten. Each line is the demo's, as a strip of its own.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import lipsync_addon  # noqa: E402
from lipsync_addon.blender.headless.demo.demo_head import build_head  # noqa: E402
from lipsync_addon.blender.sequencer import strips  # noqa: E402

DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo/line/hello.ogg"
APART = 170  # frames from the start of one line to the next
ROUNDS = 10
lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]


def stage(build: Callable[[], object], count: int) -> strips.Strip:
    """A scene of so many baked lines. Returns the middle one's strip, with the playhead in it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.data.scenes[0]
    scene.frame_end = count * APART
    build()
    armature: Any = next(each for each in scene.objects if each.type == "ARMATURE")
    scene.view_layers[0].objects.active, armature.lipsync.face = armature, True
    scene.sequence_editor_create()
    made = [
        strips.top_level(scene).new_sound("Line", str(DEMO_LINE), 1, 10 + n * APART) for n in range(count)
    ]
    lipsync.add_lines(channel=1)
    lipsync.bake_all()
    scene.lipsync.line_index = count // 2
    scene.frame_set(50 + count // 2 * APART)
    return made[count // 2]


def edits(strip: strips.Strip) -> dict[str, Callable[[int], object]]:
    def move(turn: int) -> None:
        strips.move(strip, 5 if turn % 2 else -5)
        lipsync.bake_line()

    return {"move_line": move, "change_cue": lambda turn: lipsync.change_cue(shape="GF"[turn % 2])}


def seconds(edit: Callable[[int], object], turn: int) -> float:
    began = time.process_time()
    edit(turn)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--avatar", type=Path, help="default: the demo head")
    parser.add_argument("--lines", type=int, nargs=2, default=(20, 200))
    args = parser.parse_args()
    lipsync_addon.register()
    build = partial(bpy.ops.import_scene.gltf, filepath=str(args.avatar)) if args.avatar else build_head
    few, many = (
        {
            name: min(seconds(edit, turn) for turn in range(ROUNDS))
            for name, edit in edits(stage(build, count)).items()
        }
        for count in args.lines
    )
    figures = {
        name: {"few_s": few[name], "many_s": many[name], "ratio": many[name] / few[name]} for name in few
    }
    print(
        json.dumps({name: {k: round(v, 3) for k, v in each.items()} for name, each in figures.items()}),
        flush=True,
    )
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
