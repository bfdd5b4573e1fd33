"""A capture on a rig: its mouth as visemes, which any rig can play, and its weights on ARKit's shape keys."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from .. import motion
from ..capture import ARKIT, Capture
from ..motion import Performance
from ..track import RATE, VISEMES, Track
from .arkit import MIXES
from .bindings import Weights
from .names import plain

_RESTING_JAW = 0.03  # ARKit never reads a shut mouth as exactly 0
_RESTING_LIPS = 0.15  # nor relaxed lips
_FULL_LIPS = 0.6  # people seldom take a pucker, a stretch or a roll beyond this


def with_capture(track: Track, capture: Capture | None) -> Track:
    """The line with a capture, which takes over its mouth for as long as it lasts if it is `with_mouth`."""
    if not (capture and capture.with_mouth):
        return replace(track, capture=capture)
    seconds = np.arange(len(track.visemes)) / RATE
    visemes, jaw = _visemes(dict(zip(ARKIT, capture.at(seconds, capture.weights).T, strict=True)))
    presence = capture.presence(seconds)
    visemes = track.visemes + (visemes - track.visemes) * presence[:, None]
    jaw = jaw * presence + (0 if track.jaw is None else track.jaw * (1 - presence))
    shown = motion.from_visemes(visemes.astype(np.float32), track, "natural")
    return replace(shown, jaw=jaw.astype(np.float32), analysis=track.analysis, capture=capture)


def captured_weights(weights: Weights, played: Performance) -> Weights:
    """A layer's weights, with those of ARKit's shape keys as a capture has them."""
    if "captured" not in played.curves:
        return weights
    changed = {}
    for control, values in weights.items():
        if (column := _arkit_column(control)) is not None:
            changed[control] = values + (played["arkit"][:, column] - values) * played["captured"][:, column]
    return weights | changed


def _arkit_column(control: str) -> int | None:
    name = plain(re.sub("_L$", "Left", re.sub("_R$", "Right", control)))
    return next((column for column, each in enumerate(ARKIT) if name.endswith(plain(each))), None)


def _visemes(weights: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The frames of visemes, and how far the jaw opens beyond them as a weight of `aa`."""

    def lips(*names: str) -> np.ndarray:
        level = np.mean([weights[name] for name in names], axis=0)
        return np.clip((level - _RESTING_LIPS) / (_FULL_LIPS - _RESTING_LIPS), 0, 1)

    # mouthClose shuts the lips over an open jaw.
    gap = np.maximum(weights["jawOpen"] - weights["mouthClose"] - _RESTING_JAW, 0) / MIXES["aa"]["jawOpen"]
    opening, shut = np.minimum(gap, 1), np.clip(1 - 8 * gap, 0, 1)
    rounded = np.maximum(lips("mouthFunnel"), lips("mouthPucker"))
    spread = lips("mouthStretchLeft", "mouthStretchRight") * (1 - rounded)
    press = np.maximum(lips("mouthPressLeft", "mouthPressRight"), lips("mouthRollLower", "mouthRollUpper"))
    shown = {
        "PP": shut * press,
        "aa": opening * (1 - rounded - spread),
        "E": opening * spread,
        "O": opening * rounded,
        "U": (1 - opening) * rounded * (1 - shut * press),
    }
    return np.column_stack([shown.get(name, np.zeros(len(gap))) for name in VISEMES]), gap - opening
