"""How a batch of short lines compares with one long take, how it uses a second core, and whether it leaks.

    python scripts/benchmarks/batches.py [--sound FILE] [--lines 1000] [--bake-format glb] [--no-bake]
    python scripts/benchmarks/batches.py --clips [AVATAR ...] [--lines 500] [--bake-format fbx]

Each command is timed as a whole process, best of three, in turns. Run it on Linux or macOS with two idle
cores. The baked lines need bpy.

--clips measures clips alone, with the face, on the demo head or on each avatar. Their cost is the processor
time of `bake`, with its start and the avatar's import, less that of `analyze` on the same lines.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo/line/hello.ogg"
RATE, LINE_S, ROUNDS = 48_000, 4, 3


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    processor_s: float


def lipsync(*words: object) -> Cost:
    command = [sys.executable, "-m", "lipsync_addon", *map(str, words)]
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - began, peak_mb, usage.ru_utime + usage.ru_stime)


def write_sounds(source: Path, folder: Path, count: int) -> None:
    """`count` different lines, and the same sound joined into one take."""
    speech, rate = soundfile.read(source, frames=10**6, always_2d=True)
    times = np.arange(len(speech) * RATE // rate) * rate / RATE
    speech = np.interp(times, np.arange(len(speech)), speech[:, 0])
    (folder / "lines").mkdir()
    with soundfile.SoundFile(folder / "take.wav", "w", RATE, 1) as take:
        for number in range(count):
            line = speech.take(np.arange(LINE_S * RATE) + number * LINE_S * RATE, mode="wrap")
            soundfile.write(folder / f"lines/{number:04}.wav", line, RATE)
            take.write(line)


def analysis_figures(folder: Path, count: int) -> dict[str, float]:
    commands = (["take.wav"], ["lines"], ["lines", "--jobs", "2"])
    rounds = [
        [
            lipsync("analyze", folder / name, *options, "-q", "-o", folder / f"out-{turn}-{index}").seconds
            for index, (name, *options) in enumerate(commands)
        ]
        for turn in range(ROUNDS)
    ]
    take, one_job, two_jobs = np.min(rounds, axis=0)
    return {
        "take_times_real_time": count * LINE_S / take,
        "lines_times_real_time": count * LINE_S / one_job,
        "lines_over_take": take / one_job,
        "two_jobs_over_one": one_job / two_jobs,
    }


def bake_figures(folder: Path, file_format: str) -> dict[str, float]:
    lipsync("demo", "-o", folder / "head.blend")
    bake = ("bake", "--avatar", folder / "head.blend", "--input", folder / "lines", "-f", file_format, "-q")
    tenth = lipsync(*bake, "--output", folder / "tenth", "--shard", "1/10")
    whole = lipsync(*bake, "--output", folder / "whole")
    return {
        "bake_tenth_mb": tenth.peak_mb,
        "bake_all_mb": whole.peak_mb,
        "bake_memory_all_over_tenth": whole.peak_mb / tenth.peak_mb,
    }


def clip_figures(folder: Path, count: int, avatars: list[Path], file_format: str) -> dict[str, float]:
    if not avatars:
        lipsync("demo", "-o", folder / "head.blend")
    shared = ("--quality", "fast", "-q")
    analysis = lipsync("analyze", folder / "lines", "-o", folder / "cues", *shared)
    figures: dict[str, float] = {}
    for avatar in avatars or [folder / "head.blend"]:
        bake = ["bake", "--avatar", avatar.absolute(), "--input", folder / "lines", "-f", file_format]
        bake += ["--animation-only", "--face", "--fps", "30", *shared]
        tenth = lipsync(*bake, "--output", folder / "tenth" / avatar.name / "clips", "--shard", "1/10")
        whole = lipsync(*bake, "--output", (clips := folder / "whole" / avatar.name / "clips"))
        own = {
            "time_over_playing_time": (whole.processor_s - analysis.processor_s) / (count * LINE_S),
            "largest_kb": max(clip.stat().st_size for clip in clips.glob(f"*.{file_format}")) / 1000,
            "tenth_mb": tenth.peak_mb,
            "all_mb": whole.peak_mb,
        }
        figures |= {f"{avatar.name} {name}": value for name, value in own.items()}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sound", type=Path, default=DEMO_LINE, help="speech to cut the lines from")
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--bake-format", choices=("blend", "glb", "fbx"), default="glb")
    parser.add_argument("--no-bake", action="store_true")
    parser.add_argument("--clips", type=Path, nargs="*", metavar="AVATAR", help="measure only clips alone")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_sounds(args.sound, Path(name), args.lines)
        if args.clips is not None:
            figures = clip_figures(Path(name), args.lines, args.clips, args.bake_format)
        else:
            figures = analysis_figures(Path(name), args.lines)
            figures |= {} if args.no_bake else bake_figures(Path(name), args.bake_format)
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
