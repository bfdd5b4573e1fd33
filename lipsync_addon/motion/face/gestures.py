"""Laying short movements on a curve."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..signals import ease
from ..signals import softened as softened

Gesture = Sequence[tuple[float, float]]  # poses, as (seconds from its moment, value), from and to 0


def lay(curve: np.ndarray, seconds: np.ndarray, gesture: Gesture, at: float, size: float = 1) -> None:
    """Add the gesture to a curve that has a value for each of `seconds`, easing from pose to pose."""
    times, values = np.transpose(gesture)
    rows = slice(*np.searchsorted(seconds, [at + times[0], at + times[-1]]))
    place = np.interp(seconds[rows] - at, times, np.arange(len(times)))
    eased = np.floor(place) + ease(place % 1)
    curve[rows] += size * np.interp(eased, np.arange(len(times)), values)
