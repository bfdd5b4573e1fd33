"""Time and peak memory of `lipsync analyze` on 10 and 100 minutes of 48 kHz sound. Needs GNU time."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

RATE = 48_000


def measure(folder: Path, *options: str | Path) -> tuple[float, float]:
    """Seconds and megabytes: the quickest of three runs, and the largest."""
    command = [
        sys.executable,
        "-m",
        "lipsync_addon",
        "analyze",
        folder / "take.wav",
        "-o",
        folder / "take.json",
    ]
    runs = []
    for _ in range(3):
        timed = ["/usr/bin/time", "-f%e %M", "-o", folder / "usage", *command, *options]
        subprocess.run(list(map(str, timed)), check=True, capture_output=True)
        runs.append([float(value) for value in (folder / "usage").read_text().split()])
    return min(seconds for seconds, _ in runs), max(kilobytes for _, kilobytes in runs) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sound", type=Path, help="mono speech to repeat, with its text beside it in NAME.txt")
    sound = parser.parse_args().sound
    samples, rate = soundfile.read(sound)
    samples = np.fft.irfft(np.fft.rfft(samples), len(samples) * RATE // rate) * RATE / rate
    text = sound.with_suffix(".txt").read_text(encoding="utf-8") + "\n"
    with tempfile.TemporaryDirectory() as name:
        folder, figures = Path(name), {}
        for minutes in (10, 100):
            length = minutes * 60 * RATE
            with soundfile.SoundFile(folder / "take.wav", "w", RATE, 1) as take:
                for start in range(0, length, len(samples)):
                    take.write(samples[: length - start])
            figures[f"{minutes} min"] = measure(folder)
            if minutes == 10:
                (folder / "take.txt").write_text(text * -(-length // len(samples)), encoding="utf-8")
                figures["10 min with its text"] = measure(folder, "--dialog-beside")
    for case, (seconds, megabytes) in figures.items():
        print(f"{case:22}{seconds / figures['10 min'][0]:5.1f} times as long {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
