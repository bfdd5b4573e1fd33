"""Viseme or ARKit curves as CSV, for engines and spreadsheets. Written only."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..track import RATE, VISEMES, Track
from . import acted, live_link
from .number_rows import encode_rows
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    if options.live_link:
        return live_link.encode(track, options)
    return _rows(_arkit(track, options) if options.arkit else _visemes(track, options), len(track.visemes))


def _rows(curves: dict[str, np.ndarray], frames: int) -> Iterator[bytes]:
    yield (",".join(["time", *curves]) + "\n").encode()
    yield from encode_rows([np.arange(frames) / RATE, *curves.values()], [2] + [4] * len(curves))


def _visemes(track: Track, options: FileOptions) -> dict[str, np.ndarray]:
    visemes = acted.directed(track, options).visemes
    return {f"viseme_{name}": visemes[:, index] for index, name in enumerate(VISEMES)}


def _arkit(track: Track, options: FileOptions) -> dict[str, np.ndarray]:
    mouth = acted.directed(track, options)
    layers = acted.face(track, options, RATE, len(mouth.visemes))
    return acted.as_arkit(mouth.visemes, mouth.jaw, layers)
