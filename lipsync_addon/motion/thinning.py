"""From a value on every frame to the few keys that a person can edit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .signals import nearest_before

TOLERANCE = 0.025  # of a shape key, which is 0.4 mm of a wide vowel
EXACT = 0.0005  # without any slack, the tail of each classic lerp would get a key on every frame


def thin(
    values: np.ndarray, exact: np.ndarray, stepped: bool = False, anchors: Sequence[int] = ()
) -> np.ndarray:
    """The indices of the frames that need a key, for linear interpolation, or constant if `stepped`.

    The keyed curve is within 0.025 of `values`, within 0.0005 where `exact` holds, and 0 where they are.
    The keys between two `anchors` depend on the values there alone.
    """
    values = np.asarray(values, float)
    if len(values) < 3:
        return np.arange(len(values))
    slack = np.where(values == 0, 0, np.where(exact, EXACT, TOLERANCE))
    return _held_keys(values, slack) if stepped else _linear_keys(values, slack, anchors)


def _linear_keys(values: np.ndarray, slack: np.ndarray, anchors: Sequence[int]) -> np.ndarray:
    """Start with a key at every bend, and take out every other key that is not missed, until none is."""
    is_anchor, frames = np.zeros(len(values), bool), np.arange(len(values))
    is_anchor[[0, *anchors, -1]] = True
    keys = np.flatnonzero(is_anchor | np.pad(np.diff(values, 2) != 0, 1))
    turn = idle = 0
    while idle < 2:
        since_anchor = np.arange(len(keys)) - nearest_before(is_anchor[keys])
        tried = np.flatnonzero((since_anchor > 0) & (since_anchor % 2 != turn))
        left = np.delete(keys, tried)
        missed = np.abs(np.interp(frames, left, values[left]) - values) > slack
        spoilt = np.logical_or.reduceat(missed, left)[np.searchsorted(left, keys[tried]) - 1]
        keys = np.delete(keys, tried[~spoilt])
        turn, idle = 1 - turn, idle + 1 if spoilt.all() else 0
    return keys


def _held_keys(values: np.ndarray, slack: np.ndarray) -> np.ndarray:
    keys, held = [0], values[0]
    for frame in (np.flatnonzero((np.diff(values) != 0) | (np.diff(slack) != 0)) + 1).tolist():
        if abs(values[frame] - held) > slack[frame]:
            keys.append(frame)
            held = values[frame]
    return np.array(keys)
