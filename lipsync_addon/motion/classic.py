"""The classic style: the web player that many Ready Player Me apps use for Rhubarb cues."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..track import SHAPES, VISEMES, VOWELS, Cue

DISPLAY_RATE = 60
FACTOR_PER_SECOND = 5
CLASSIC_VISEMES = dict(zip(SHAPES, ("sil", "PP", "kk", "I", "aa", "O", "U", "FF", "TH"), strict=True))

# The player knows no five-vowel rigs. These are the vowels nearest to its shapes.
_VOWELS = {("B", "I"): 0.6, ("C", "E"): 1, ("D", "aa"): 1, ("E", "O"): 1, ("F", "U"): 1, ("H", "aa"): 0.5}

TO_VISEMES = np.array([[CLASSIC_VISEMES[shape] == name for name in VISEMES] for shape in SHAPES], np.float32)
TO_VOWELS = np.array([[_VOWELS.get((shape, name), 0) for name in VOWELS] for shape in SHAPES], np.float32)

# The share of the way that is left after 0, 1, 2... display frames of one cue. It ends at exactly 0.
_SETTLED = DISPLAY_RATE // FACTOR_PER_SECOND
_LEFT = np.cumprod(1 - np.arange(_SETTLED + 1) / _SETTLED)


def played(cues: Sequence[Cue], seconds: np.ndarray) -> np.ndarray:
    """The weight of each of `SHAPES` on the player's screen at these moments."""
    moments = np.array([*(cue.start for cue in cues), cues[-1].end])
    firsts = np.ceil(np.round(moments * DISPLAY_RATE, 4)).astype(np.intp)
    targets = np.eye(len(SHAPES))[[*(SHAPES.index(cue.shape) for cue in cues), SHAPES.index("X")]]

    begins = np.zeros_like(targets)
    for index, left in enumerate(_LEFT[np.minimum(np.diff(firsts), _SETTLED)].tolist()):
        begins[index + 1] = targets[index] + (begins[index] - targets[index]) * left

    display = np.floor(np.round(seconds * DISPLAY_RATE, 4)).astype(np.intp)
    cue = np.maximum(np.searchsorted(firsts, display, side="right") - 1, 0)
    left = _LEFT[np.clip(display - firsts[cue] + 1, 0, _SETTLED), None]
    return (targets[cue] + (begins[cue] - targets[cue]) * left).astype(np.float32)
