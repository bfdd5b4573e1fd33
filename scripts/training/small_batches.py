"""Batches for the small network, which is cheap enough to hear each example only once."""

from __future__ import annotations

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from lipsync_addon.speech.features import features
from lipsync_addon.speech.spectrum import BANDS, mel_bank

from .examples import Examples

LENGTHS = (640, 480, 480, 320, 320, 160)  # in frames; short lines are common


def batch(examples: Examples, frames: int) -> tuple[Tensor, np.ndarray]:
    """Features and places, for about so many frames."""
    length = examples.rng.choice(LENGTHS)
    powers, places = zip(*(examples.example(length, mel_bank) for _ in range(frames // length)), strict=True)
    inputs = np.stack([_masked(features(example), examples.rng) for example in powers])
    return torch.from_numpy(inputs), np.stack(places)


def _masked(frames: np.ndarray, rng: Generator) -> np.ndarray:
    """Hide some bands and some moments, so that no single cue is leaned on."""
    for _ in range(rng.integers(3)):
        first = rng.integers(BANDS)
        bands = frames[:, first : first + rng.integers(1, 7)]
        bands[:] = bands.mean()
    for first in rng.integers(len(frames), size=rng.integers(1 + len(frames) // 160)):
        frames[first : first + rng.integers(2, 6)] = 0
    return frames
