"""Separate teeth. They may have three sets of keys that each drop them, so only one is ever used."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..motion import Direction
from ..motion.looks import VOWEL_COLUMNS
from ..track import VISEMES
from .names import ending_in

# Measured on Ready Player Me: the teeth's mouthOpen that goes with each key of the face, and that
# drops them as far as their own jawOpen.
JAW_KEYS = {"mouthOpen": 1.0, "jawOpen": 2.2}
OWN_JAW = 3.6
_TRAVEL = np.array([{"aa": 0.8, "O": 0.73, "E": 0.43}.get(name, 0) for name in VISEMES], np.float32)


def teeth_curves(
    keys: Sequence[str], face: dict[str, np.ndarray], visemes: np.ndarray, direction: Direction
) -> dict[str, np.ndarray]:
    """The curves of teeth that have these `keys`, where `face` has the curve of every mapped key."""
    drop = _drop(face, visemes, direction.style)
    if key := ending_in("mouthOpen", keys):
        curves = {key: drop}
    elif shared := {key: curve for key, curve in face.items() if key in keys}:
        curves = shared
    elif key := ending_in("jawOpen", keys):
        curves = {key: drop / OWN_JAW}
    else:
        curves = {}
    return {key: np.clip(curve * direction.teeth, 0, 1) for key, curve in curves.items()}


def _drop(face: dict[str, np.ndarray], visemes: np.ndarray, style: str) -> np.ndarray:
    """The teeth's mouthOpen."""
    jaws = [face[key] * travel for name, travel in JAW_KEYS.items() if (key := ending_in(name, face))]
    if jaws:
        return np.sum(jaws, axis=0)
    return visemes[:, VOWEL_COLUMNS].max(axis=1) if style == "classic" else visemes @ _TRAVEL
