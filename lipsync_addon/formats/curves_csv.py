"""Viseme or ARKit curves as CSV, for engines and spreadsheets. Written only."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..track import RATE, VISEMES, Track
from .number_rows import encode_rows
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    if options.arkit:
        from ..rigs import arkit_curves

        curves = arkit_curves(track.visemes)
    else:
        curves = {f"viseme_{name}": track.visemes[:, index] for index, name in enumerate(VISEMES)}
    yield (",".join(["time", *curves]) + "\n").encode()
    times = np.arange(len(track.visemes)) / RATE
    yield from encode_rows([times, *curves.values()], [2] + [4] * len(curves))
