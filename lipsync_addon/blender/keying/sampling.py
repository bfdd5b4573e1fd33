"""The values that channels really take when the scene plays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Scene

from .actions import Channel


def sample(scene: Scene, channels: Sequence[Channel], frames: np.ndarray) -> list[np.ndarray]:
    """Each channel's values on these frames, which may have fractions."""
    if any(channel.is_driven() or channel.nla_curves() for channel in channels):
        return _play(scene, channels, frames)
    return [
        np.array([curve.evaluate(frame) for frame in frames.tolist()])
        if (curve := channel.curve()) and not curve.mute
        else np.full(len(frames), channel.value())
        for channel in channels
    ]


def _play(scene: Scene, channels: Sequence[Channel], frames: np.ndarray) -> list[np.ndarray]:
    """Far slower, since it evaluates the whole scene."""
    whole, rows = np.union1d(np.floor(frames), np.ceil(frames)), []
    before, subframe = scene.frame_current, scene.frame_subframe
    try:
        for frame in whole:
            scene.frame_set(int(frame))
            rows.append([channel.value() for channel in channels])
    finally:
        scene.frame_set(before, subframe=subframe)
    return [np.interp(frames, whole, values) for values in np.transpose(rows)]
