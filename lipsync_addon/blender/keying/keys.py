"""An F-curve's keys as one array, and the stamp that tells ours from an animator's.

Our keys have the type Generated. The three numbers that only Back and Elastic easing use hold the line
that made the key and where it was put, and the kind of easing says whether it was held. So a key tells
its own history, whatever is renamed or copied.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from bpy.types import FCurve

Keys = np.ndarray  # of _KEY

_KEY = np.dtype(
    [(name, np.float32, 2) for name in ("co", "handle_left", "handle_right")]
    + [(name, np.float32) for name in ("amplitude", "period", "back")]
    + [(name, np.int32) for name in ("type", "interpolation", "easing")]
    + [(name, np.int32) for name in ("handle_left_type", "handle_right_type")]
    + [(name, bool) for name in ("select_control_point", "select_left_handle", "select_right_handle")]
)
_LINE, _FRAME, _VALUE, _HELD = "amplitude", "period", "back", "easing"
_STAMPS = ("co", "type", "interpolation", _LINE, _FRAME, _VALUE, _HELD)
_GENERATED, _CONSTANT, _LINEAR, _AUTO_CLAMPED = 5, 0, 1, 4  # Blender's numbers, as stored in its files
LARGEST_LINE_NUMBER = 2**24  # the last whole number that a float32 counts to

NONE: Keys = np.zeros(0, _KEY)


def stamped(frames: np.ndarray, values: np.ndarray, lines: np.ndarray, held: np.ndarray) -> Keys:
    """Keys made by the given lines. A held key keeps its value up to the next; the others are linear."""
    keys = np.zeros(len(frames), _KEY)
    keys["co"] = keys["handle_left"] = keys["handle_right"] = np.column_stack([frames, values])
    keys[_LINE], keys[_FRAME], keys[_VALUE], keys[_HELD] = lines, frames, values, held
    keys["type"], keys["interpolation"] = _GENERATED, np.where(held, _CONSTANT, _LINEAR)
    keys["handle_left_type"] = keys["handle_right_type"] = _AUTO_CLAMPED
    return keys


def read(curve: FCurve | None, stamps_only: bool = False) -> Keys:
    if curve is None:
        return NONE
    keys = np.zeros(len(curve.keyframe_points), _KEY)
    for name in _STAMPS if stamps_only else _KEY.names or ():
        column = np.ascontiguousarray(keys[name])
        curve.keyframe_points.foreach_get(name, column.ravel())
        keys[name] = column
    return keys


def has_ours(curve: FCurve) -> bool:
    """Quick, since most of a body's curves have none."""
    numbers = np.empty(len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get(_LINE, numbers)
    return bool((numbers >= 1).any() and lines(read(curve, stamps_only=True)).any())


def write(curve: FCurve, keys: Keys) -> None:
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(keys))
    for name in _KEY.names or ():
        curve.keyframe_points.foreach_set(name, np.ascontiguousarray(keys[name]).ravel())
    curve.update()


def frames(keys: Keys) -> np.ndarray:
    return keys["co"][:, 0]


def values(keys: Keys) -> np.ndarray:
    return keys["co"][:, 1]


def lines(keys: Keys) -> np.ndarray:
    """The number of the line that made each key; 0 for an animator's."""
    return np.where(keys["type"] == _GENERATED, keys[_LINE], 0).astype(int)


def count(curves: Iterable[Keys]) -> Counter[int]:
    """How many of these keys each line made."""
    numbers, counts = np.unique(lines(np.concatenate([NONE, *curves])), return_counts=True)
    return Counter(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))


def slid(keys: Keys, chosen: np.ndarray, by: float) -> np.ndarray:
    """How far to slide each key to follow its line: not at all if the animator has done so."""
    ours = keys[chosen & (lines(keys) > 0)]
    done = frames(ours) - ours[_FRAME]
    return chosen * by * (not (np.abs(done - by) < np.abs(done)).any())


def shifted(keys: Keys, by: np.ndarray) -> Keys:
    keys = keys.copy()
    for name in ("co", "handle_left", "handle_right"):
        keys[name][:, 0] += by
    return keys


def untouched(keys: Keys) -> np.ndarray:
    """Which keys are ours, and still as we made them."""
    in_place = (frames(keys) == keys[_FRAME]) & (values(keys) == keys[_VALUE])
    return (lines(keys) > 0) & in_place & (keys["interpolation"] == np.where(keys[_HELD], _CONSTANT, _LINEAR))


def within(keys: Keys, spans: Sequence[tuple[float, float]]) -> np.ndarray:
    inside = np.zeros(len(keys), bool)
    for first, last in spans:
        inside |= (frames(keys) >= first) & (frames(keys) <= last)
    return inside


def is_flat(keys: Keys) -> bool:
    """Whether the keys only hold one value, as imported clips do for all that they leave alone."""
    return bool(len(keys) > 1 and np.ptp(values(keys)) < 1e-4 and not lines(keys).any())


def is_curved(keys: Keys) -> bool:
    """An animator's keys are, by default. An importer's are not."""
    return bool((keys["interpolation"] > _LINEAR).any())
