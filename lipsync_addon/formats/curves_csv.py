"""Viseme or ARKit curves as CSV, for engines and spreadsheets. Written only."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..track import RATE, VISEMES, Track
from .number_rows import encode_rows
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    if options.live_link:
        from . import live_link

        return live_link.encode(track, options)
    visemes = {f"viseme_{name}": track.visemes[:, index] for index, name in enumerate(VISEMES)}
    return _rows(_arkit(track, options) if options.arkit else visemes, len(track.visemes))


def _rows(curves: dict[str, np.ndarray], frames: int) -> Iterator[bytes]:
    yield (",".join(["time", *curves]) + "\n").encode()
    yield from encode_rows([np.arange(frames) / RATE, *curves.values()], [2] + [4] * len(curves))


def _arkit(track: Track, options: FileOptions) -> dict[str, np.ndarray]:
    from . import acted

    mouth = acted.directed(track, options.face)
    layers = acted.face(track, options.face, RATE, len(mouth.visemes))
    return acted.as_arkit(mouth.visemes, mouth.jaw, layers)
