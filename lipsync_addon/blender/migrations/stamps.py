"""Version 1 had no ledger: it stamped each keyframe's history into its easing fields."""

from __future__ import annotations

import numpy as np
from bpy.types import FCurve

from ..animation import keyframes
from ..storage.entries import ENTRY, NO_ENTRIES, Entries

_LINE, _FRAME, _VALUE, _HELD = "amplitude", "period", "back", "easing"


def entries(fcurve: FCurve) -> Entries:
    """The ledger entries that say what the stamps say."""
    if not _may_have_stamps(fcurve):
        return NO_ENTRIES
    found = keyframes.read(fcurve)
    stamped = found[_is_stamped(found)]
    listed = np.zeros(len(stamped), ENTRY)
    listed["written"] = np.column_stack([stamped[_FRAME], stamped[_VALUE]])
    listed["held"], listed["author"] = stamped[_HELD], stamped[_LINE]

    # The stamp of a kept edit is stale once its line has been baked again, so it says only "edited".
    moved = keyframes.frames(stamped) != stamped[_FRAME]
    stale = moved & (
        np.isin(stamped[_FRAME], keyframes.frames(found)) | (keyframes.values(stamped) != stamped[_VALUE])
    )
    listed["written"][stale, 0], listed["written"][stale, 1] = keyframes.frames(stamped)[stale], np.nan
    return listed


def erase(fcurve: FCurve) -> None:
    """Give the easing fields Blender's defaults, except those that shape the curve as it now plays."""
    if not _may_have_stamps(fcurve):
        return
    found = keyframes.read(fcurve)
    stamped, interpolation = _is_stamped(found), found["interpolation"]
    in_use = {
        _HELD: interpolation > keyframes.BEZIER,
        _VALUE: interpolation == keyframes.BACK,
        _LINE: interpolation == keyframes.ELASTIC,
        _FRAME: interpolation == keyframes.ELASTIC,
    }
    points = fcurve.keyframe_points[:]  # one by one, since `foreach_set` leaves a linked action as it is
    for name, default in (keyframes.DEFAULT_EASING | {_HELD: "AUTO"}).items():
        for index in np.flatnonzero(stamped & ~in_use[name]).tolist():
            setattr(points[index], name, default)


def _is_stamped(found: keyframes.Keyframes) -> np.ndarray:
    return (found["type"] == keyframes.GENERATED) & (found[_LINE] >= 1)


def _may_have_stamps(fcurve: FCurve) -> bool:
    """Quick, since most of a body's F-curves have none."""
    numbers = np.empty(len(fcurve.keyframe_points), np.float32)
    fcurve.keyframe_points.foreach_get(_LINE, numbers)
    return bool((numbers >= 1).any())
