"""Bake a sound onto pictures of Rhubarb's shapes at 24 fps, and write what each frame shows as its JSON.

python scripts/benchmarks/exposure_sheet.py PICTURES SOUND OUTPUT.json
"""

from __future__ import annotations

import json
import math
import os
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy
import soundfile

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import lipsync_addon

FPS = 24


def shape_on(frame: int) -> str:
    bpy.data.scenes[0].frame_set(frame)
    (shown,) = (picture for picture in bpy.data.objects["Mouth"].children if not picture.hide_render)
    return shown.name[-1]


def main() -> None:
    pictures, sound, output = (str(Path(word).absolute()) for word in sys.argv[1:])
    lipsync_addon.register()
    lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]
    bpy.data.scenes[0].render.fps = FPS
    lipsync.add_mouths(directory=pictures)
    lipsync.bake(filepath=sound)
    frames, cues = range(1, math.ceil(soundfile.info(sound).duration * FPS) + 1), []
    for shape, hold in groupby(frames, shape_on):
        held = list(hold)
        cues.append({"start": (held[0] - 1) / FPS, "end": held[-1] / FPS, "value": shape})
    Path(output).write_text(json.dumps({"metadata": {"duration": len(frames) / FPS}, "mouthCues": cues}))
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
