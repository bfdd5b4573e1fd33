"""How often Auto shows each mood on short lines of training speech. It is how its thresholds were chosen.

The heads were fitted on these recordings, so each is cut short, played at another speed and given some hiss.
"""

import argparse
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

import lipsync_addon
from lipsync_addon.motion.face import Delivery

from ..training.corpus import read_index
from .recordings import EMOTIONS

PLAIN_CLIPS, LINE_S, PADDING_S = 160, 1.8, 0.3
SPEEDS = (0.85, 1.15, 1.3)


def _clips(speech: Path) -> Iterator[tuple[str, Path]]:
    for row in read_index(speech / "emodb"):
        yield EMOTIONS[row["source"][5]], speech / "emodb" / row["file"]
    rows = sorted(read_index(speech / "common-voice"), key=lambda row: zlib.crc32(row["file"].encode()))
    for row in rows[-PLAIN_CLIPS:]:  # the heads were fitted on the other end of this order
        yield "read", speech / "common-voice" / row["file"]


def _shown(path: Path, rng: np.random.Generator, scratch: Path) -> set[str]:
    samples, rate = soundfile.read(path)
    samples = np.pad(samples[: round(LINE_S * rate)], round(PADDING_S * rate))
    samples = 0.5 * samples / np.abs(samples).max() + rng.normal(0, 10 ** rng.uniform(-4.5, -3), len(samples))
    soundfile.write(scratch, samples, round(rate * rng.choice(SPEEDS)))
    return {beat.kind for beat in Delivery.of(lipsync_addon.analyze(scratch)).heard}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.acting.moods", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of corpora, laid out as docs/training.md says")
    rng, counts = np.random.default_rng(0), defaultdict[str, Counter[str]](Counter)
    with tempfile.TemporaryDirectory() as folder:
        for acted, path in _clips(parser.parse_args().speech):
            counts[acted].update({"lines", *_shown(path, rng, Path(folder) / "line.wav")})
    for acted, shown in counts.items():
        print(f"{acted:8}", ", ".join(f"{count} {name}" for name, count in shown.most_common()))


if __name__ == "__main__":
    main()
