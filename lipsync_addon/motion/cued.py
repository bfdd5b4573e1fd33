"""The cues on frames, for mouths that show one shape at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..track import SHAPES, Cue


def shares(cues: Sequence[Cue], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How much of each span of seconds each of `SHAPES` takes. Outside the cues, none does."""
    moments = np.array([*(cue.start for cue in cues), cues[-1].end])
    columns = np.array([SHAPES.index(cue.shape) for cue in cues])
    taken = np.zeros((len(starts), len(SHAPES)), np.float32)
    for column in range(len(SHAPES)):
        so_far = np.concatenate(([0], np.cumsum(np.diff(moments) * (columns == column))))
        taken[:, column] = np.interp(ends, moments, so_far) - np.interp(starts, moments, so_far)
    return taken / np.maximum(ends - starts, 1e-6).astype(np.float32)[:, None]
