"""Loud syllables open wider. Only loudness beside the neighbouring syllables counts, never the level."""

from __future__ import annotations

import numpy as np

from .signals import smooth

SYLLABLE, PHRASE = 8, 128  # frames; powers of two
STEP_DB = 4.0  # if one side is louder than the other by more, it is taken for another speaker
RANGE_DB = 14.0  # from the loudest syllable of a phrase to its weakest
USUAL_DB = 4.0  # a syllable this far below the loudest opens as the viseme table says


def emphasis(loudness: np.ndarray, amount: float) -> np.ndarray:
    """A factor for each frame's opening. Amounts add up: applying -x undoes x."""
    peak = np.maximum(*_loudest_each_side(loudness, SYLLABLE // 2))
    before, after = _loudest_each_side(peak, PHRASE)
    phrase = np.minimum(np.maximum(before, after), np.minimum(before, after) + STEP_DB)
    stress = (USUAL_DB - np.minimum(phrase - peak, RANGE_DB)) / RANGE_DB
    return np.exp(amount * smooth(stress.astype(np.float32), SYLLABLE // 2))


def _loudest_each_side(loudness: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray]:
    before, after = loudness.copy(), loudness.copy()
    for shift in 2 ** np.arange(frames.bit_length() - 1):
        before[shift:] = np.maximum(before[shift:], before[:-shift])
        after[:-shift] = np.maximum(after[:-shift], after[shift:])
    return before, after
