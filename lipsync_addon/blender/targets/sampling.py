"""The values that targets really take when the scene plays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Scene

from ..sequencer import stretching
from .target import Target


def sample(scene: Scene, targets: Sequence[Target], frames: np.ndarray) -> list[np.ndarray]:
    """Each target's values on these frames, which may have fractions."""
    if any(target.is_driven() or target.nla_fcurves() for target in targets):
        return _play(scene, targets, frames)
    return [
        np.array([fcurve.evaluate(frame) for frame in frames.tolist()])
        if (fcurve := target.fcurve()) and not fcurve.mute
        else np.full(len(frames), target.value())
        for target in targets
    ]


def _play(scene: Scene, targets: Sequence[Target], frames: np.ndarray) -> list[np.ndarray]:
    """Far slower, since it evaluates the whole scene."""
    whole, rows = np.union1d(np.floor(frames), np.ceil(frames)), []
    before, subframe = scene.frame_current, scene.frame_subframe
    try:
        for frame in whole:
            stretching.show(scene, frame)
            rows.append([target.value() for target in targets])
    finally:
        scene.frame_set(before, subframe=subframe)
    return [np.interp(frames, whole, values) for values in np.transpose(rows)]
