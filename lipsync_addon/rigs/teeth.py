"""Separate teeth. They may have three sets of shape keys that each drop them, so no two do the same work."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..motion import MouthSettings
from ..track import VISEMES, VOWELS
from .names import ending_in

# Measured on Ready Player Me: the teeth's mouthOpen that goes with each key of the face.
TRAVEL = {"viseme_aa": 0.8, "viseme_O": 0.73, "viseme_E": 0.43, "mouthOpen": 1.0, "jawOpen": 2.2}
OWN_JAW = 3.6  # and the one that drops them as far as their own jawOpen
MADE_KEY = "mouthFrown"  # only teeth from Make Mouth have it, and their visemes hold the whole jaw


def teeth_weights(
    keys: Sequence[str],
    face: dict[str, np.ndarray],
    visemes: np.ndarray,
    jaw: np.ndarray,
    mouth_settings: MouthSettings,
) -> dict[str, np.ndarray]:
    """The curves of teeth that have these `keys`, beside a face with these curves and a spare `jaw`."""
    mouth_open, jaw_open = ending_in("mouthOpen", keys), ending_in("jawOpen", keys)
    drop = (_drop(face, visemes, mouth_settings.style) + jaw * OWN_JAW) * mouth_settings.teeth
    if mouth_open and MADE_KEY not in keys:
        curves = {mouth_open: drop}
        if jaw_open and mouth_settings.style == "natural" and drop.max(initial=0) > 1:
            curves[jaw_open] = (drop - 1) / OWN_JAW  # past mouthOpen's reach
    elif curves := {key: curve * mouth_settings.teeth for key, curve in face.items() if key in keys}:
        curves |= {jaw_open: jaw * mouth_settings.teeth} if jaw_open and jaw.any() else {}
    elif jaw_open:
        curves = {jaw_open: drop / OWN_JAW}
    return {key: np.clip(curve, 0, 1) for key, curve in curves.items()}


def _drop(face: dict[str, np.ndarray], visemes: np.ndarray, style: str) -> np.ndarray:
    """The teeth's mouthOpen: from the face's keys where their names tell, else from the visemes."""
    vowels = [f"viseme_{vowel}" for vowel in VOWELS]
    shown = {name: face[key] for name in (*vowels, *TRAVEL) if (key := ending_in(name, face))}
    if not shown.keys() & {"mouthOpen", "jawOpen"}:
        shown = {f"viseme_{name}": curve for name, curve in zip(VISEMES, visemes.T, strict=True)} | shown
        if style == "classic":
            return np.max([shown[name] for name in vowels], axis=0)
    return np.sum([shown[name] * travel for name, travel in TRAVEL.items() if name in shown], axis=0)
