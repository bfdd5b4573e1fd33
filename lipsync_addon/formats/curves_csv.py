"""Viseme or ARKit curves as CSV, for engines and spreadsheets. Written only."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..track import RATE, VISEMES, Track
from .number_rows import encode_rows
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    if options.arkit:
        curves = _arkit(track, options)
    else:
        curves = {f"viseme_{name}": track.visemes[:, index] for index, name in enumerate(VISEMES)}
    yield (",".join(["time", *curves]) + "\n").encode()
    times = np.arange(len(track.visemes)) / RATE
    yield from encode_rows([times, *curves.values()], [2] + [4] * len(curves))


def _arkit(track: Track, options: FileOptions) -> dict[str, np.ndarray]:
    from ..motion.face import Acting, act_alone
    from ..rigs import arkit_curves
    from ..rigs.face import arkit_face_curves

    visemes = track.visemes.copy()
    visemes[:, VISEMES.index("aa")] += 0 if track.jaw is None else track.jaw
    curves = arkit_curves(visemes)
    if options.face:
        mood, seed = options.face
        curves |= arkit_face_curves(act_alone(track, Acting(mood, seed=seed)))
    return curves
