"""The rules of an .adxlip's five vowel columns."""

from __future__ import annotations

import numpy as np

STEPS = 10_000  # the file has four decimals


def lawful_vowels(frames: np.ndarray) -> np.ndarray:
    """The frames to four decimals, with at most two vowels above 0 and a sum of at most 1."""
    steps = np.rint(np.clip(frames, 0, 1).astype(np.float64) * STEPS)
    crowded = np.flatnonzero(np.count_nonzero(steps, axis=1) > 2)
    steps[crowded[:, None], np.argsort(steps[crowded], axis=1, kind="stable")[:, :-2]] = 0
    over = steps.sum(axis=1) > STEPS
    steps[over] = np.floor(steps[over] * STEPS / steps[over].sum(axis=1, keepdims=True))
    steps /= STEPS
    return np.abs(steps, out=steps)  # or a negative zero would be written with its sign
