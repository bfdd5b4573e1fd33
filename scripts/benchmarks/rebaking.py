"""What a bake costs once its audio has been analysed, as a share of the first bake.

    python scripts/benchmarks/rebaking.py [--minutes 2]

Needs bpy. Times are processor times. The audio is the demo's line, said in turn by two speakers of a script.
$LIPSYNC_QUALITY chooses the quality.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import lipsync_addon  # noqa: E402
from lipsync_addon.blender.headless.demo.demo_head import build_head  # noqa: E402
from lipsync_addon.blender.sequencer import strips  # noqa: E402

DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo/line/hello.ogg"
lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]


def seconds(operator: Any, **options: str) -> float:  # noqa: ANN401
    began = time.process_time()
    operator(**options)
    return time.process_time() - began


def shares(folder: Path, minutes: float) -> dict[str, float]:
    speech, rate = soundfile.read(DEMO_LINE)
    text, count = DEMO_LINE.with_suffix(".txt").read_text().strip(), round(minutes * 60 * rate / len(speech))
    soundfile.write(folder / "talk.wav", np.tile(speech, count), rate)
    script = folder / "talk.txt"
    script.write_text("\n".join(f"{('ANNA', 'BEN')[turn % 2]}: {text}" for turn in range(count)))
    lipsync_addon.analyze(DEMO_LINE, text, language="en")  # loading the models would flatter the shares
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.data.scenes[0]
    ben, _ = build_head(), build_head()
    strips.add(scene, folder / "talk.wav")
    first = seconds(lipsync.bake, text_file=str(script))
    pronunciations = bpy.data.texts.new("Pronunciations")
    pronunciations.from_string("mouth = mowth")
    line, times = scene.lipsync.lines[0], {}
    for name, owner, field, value in (
        ("text", line, "transcript", script.read_text().replace("Hello!", "Hello.")),
        ("language", line, "language", "en"),
        ("speaker", line, "speaker", "Anna"),
        ("pronunciations", scene.lipsync, "pronunciations", pronunciations),
    ):
        setattr(owner, field, value)
        times[name] = seconds(lipsync.bake_line)
    scene.view_layers[0].objects.active = ben
    times["second_character"] = seconds(lipsync.bake, text_file=str(script))
    return {"first_bake_s": first} | {name: each / first for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    args = parser.parse_args()
    lipsync_addon.register()
    with tempfile.TemporaryDirectory() as folder:
        figures = shares(Path(folder), args.minutes)
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2), flush=True)
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
