"""An F-curve's keyframes as one array, which is far quicker than one by one."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import FCurve, Keyframe

Keyframes = np.ndarray  # with at least the fields of KEYFRAME, which are named as in Blender

_SELECTIONS = ("select_control_point", "select_left_handle", "select_right_handle")
KEYFRAME = np.dtype(
    [(name, np.float32, 2) for name in ("co", "handle_left", "handle_right")]
    + [(name, np.float32) for name in ("amplitude", "period", "back")]
    + [(name, np.int32) for name in ("type", "interpolation", "easing")]
    + [(name, np.int32) for name in ("handle_left_type", "handle_right_type")]
    + [(name, bool) for name in _SELECTIONS]
)
ALL_FIELDS = KEYFRAME.names or ()
MAIN_FIELDS = ("co", "type", "interpolation")

# Blender's numbers for its enums, as stored in its files.
CONSTANT, LINEAR, BEZIER, BACK, ELASTIC = 0, 1, 2, 3, 7
GENERATED = 5
_AUTO_CLAMPED = 4
_OUR_INTERPOLATIONS: Any = ("CONSTANT", "LINEAR")  # by number
DEFAULT_EASING = {"easing": 0, "back": 1.70158, "amplitude": 0.8, "period": 4.1}


def generated(frames: np.ndarray, values: np.ndarray, held: np.ndarray) -> Keyframes:
    """New keyframes. A held one keeps its value up to the next; the others are linear."""
    keyframes = np.zeros(len(frames), KEYFRAME)
    keyframes["co"] = keyframes["handle_left"] = keyframes["handle_right"] = np.column_stack([frames, values])
    keyframes["type"], keyframes["interpolation"] = GENERATED, interpolations(held)
    keyframes["handle_left_type"] = keyframes["handle_right_type"] = _AUTO_CLAMPED
    for name, default in DEFAULT_EASING.items():
        keyframes[name] = default
    return keyframes


def interpolations(held: np.ndarray) -> np.ndarray:
    return np.where(held, CONSTANT, LINEAR)


def read(fcurve: FCurve | None, fields: tuple[str, ...] = ALL_FIELDS) -> Keyframes:
    keyframes = np.zeros(len(fcurve.keyframe_points) if fcurve else 0, KEYFRAME)
    for name in fields if fcurve else ():
        column = np.ascontiguousarray(keyframes[name])
        fcurve.keyframe_points.foreach_get(name, column.ravel())  # type: ignore[union-attr]
        keyframes[name] = column
    return keyframes


def write(fcurve: FCurve, keyframes: Keyframes) -> None:
    """Setting a field is slow, so those that Blender's blank keyframe has right are skipped."""
    fcurve.keyframe_points.clear()
    fcurve.keyframe_points.add(min(1, len(keyframes)))
    blank = read(fcurve)
    fcurve.keyframe_points.add(len(keyframes) - len(blank))
    for name in ALL_FIELDS:
        if (keyframes[name] != blank[name]).any():
            fcurve.keyframe_points.foreach_set(name, np.ascontiguousarray(keyframes[name]).ravel())
    fcurve.update()


def are_generated(fcurve: FCurve, start: int, expected: Keyframes) -> bool:
    """Whether the keyframes from this index on are still those that `generated` gave."""
    points = (fcurve.keyframe_points[index] for index in range(start, start + len(expected)))
    return all(
        _brief_of(point) == wanted and point.type == "GENERATED"
        for point, wanted in zip(points, _brief(expected), strict=True)
    )


def exchange(fcurve: FCurve, new: Keyframes, earlier: int, later: int) -> None:
    """Put generated keyframes in place of all but the first and the last so many, one by one.

    Inserting or removing a keyframe copies the whole curve, so those that are there are used again.
    """
    points = fcurve.keyframe_points
    while len(points) - later > earlier + len(new):
        points.remove(points[earlier + len(new)], fast=True)
    for index, (frame, value, interpolation) in enumerate(_brief(new), earlier):
        if index == len(points) - later:
            points.insert(frame, value, options={"FAST"})
            points[index].type = "GENERATED"  # Blender 4.3 mixes up `options` and the argument for this
            for name in _SELECTIONS:
                setattr(points[index], name, False)
        point = points[index]
        if _brief_of(point) != (frame, value, interpolation):
            point.co, point.interpolation = (frame, value), interpolation
    fcurve.update()


def _brief_of(point: Keyframe) -> tuple[float, float, Any]:
    return point.co.x, point.co.y, point.interpolation


def _brief(keyframes: Keyframes) -> list[tuple[float, float, Any]]:
    names = (_OUR_INTERPOLATIONS[number] for number in keyframes["interpolation"].tolist())
    return list(zip(frames(keyframes).tolist(), values(keyframes).tolist(), names, strict=True))


def frames(keyframes: Keyframes) -> np.ndarray:
    return keyframes["co"][:, 0]


def values(keyframes: Keyframes) -> np.ndarray:
    return keyframes["co"][:, 1]


def are_equal(one: Keyframes, other: Keyframes) -> bool:
    return all(np.array_equal(one[name], other[name]) for name in ALL_FIELDS)


def is_flat(keyframes: Keyframes) -> bool:
    """Whether they only hold one value, as an imported clip's do on each channel that it does not move."""
    return bool(len(keyframes) > 1 and np.ptp(values(keyframes)) < 1e-4)


def is_curved(keyframes: Keyframes) -> bool:
    """An animator's keyframes are, by default. An importer's are not."""
    return bool((keyframes["interpolation"] > LINEAR).any())
