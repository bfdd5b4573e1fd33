"""Bringing lips together that something holds apart: a smile, or the way that the mouth is modelled."""

from __future__ import annotations

import re

import numpy as np

from ..motion import Performance
from ..motion.viseme_table import BITE, FF, PP, PRESS
from .known import OPENINGS

UNSEEN_MM = 0.5
PRESS_MM = 0.5  # beyond touching, for the error of measuring
_NARROW_SHARE = (
    0.75  # for a sound with no opening of its own; a wide vowel leaves the mouth as it is modelled
)
_BITE_SHARE = 0.8  # of the way to shut that the lower lip goes to reach the upper teeth

_CLOSERS = re.compile(
    "mouth.?(close|shut)|(close|shut).?mouth|mth.?close|lips?.?(close|together)|shrug.?lower", re.I
)


def is_named_to_close(control: str) -> bool:
    return bool(_CLOSERS.search(control))


def shares(mouth: Performance) -> np.ndarray:
    """How much of a gap that is modelled in to take away on each frame, from 0 to 1."""
    visemes = mouth["visemes"]
    pressing = visemes[:, PP] / PRESS + _BITE_SHARE * visemes[:, FF] / BITE
    narrow = mouth["shapes"][:, 1:].sum(axis=1) * (_NARROW_SHARE - visemes @ OPENINGS)  # 0 in a pause
    return np.clip(np.max([pressing, narrow, mouth["closed"]], axis=0), 0, 1)


def pressed(
    weights: np.ndarray, limit: float, closes: float, gap: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A control's weights once it takes away what it can of `gap`, and the rest of that gap.

    At the weight `limit`, it changes the gap by `closes`, which is below 0.
    """
    more = np.clip(gap / -closes, 0, np.maximum(1 - weights / limit, 0))
    return (weights + more * limit).astype(np.float32), gap + more * closes
