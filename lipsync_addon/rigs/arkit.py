"""Visemes as mixes of ARKit's keys."""

from __future__ import annotations

import numpy as np

from ..track import VISEMES
from .mapping import weight_table

# Printed by scripts/fit_arkit.py.
MIXES: dict[str, dict[str, float]] = {
    "PP": {"mouthRollLower": 0.3, "mouthRollUpper": 0.6},
    "FF": {"mouthShrugUpper": 1.0, "mouthRollLower": 0.5},
    "TH": {"jawOpen": 0.1, "mouthShrugUpper": 1.0},
    "DD": {"jawOpen": 0.1, "mouthShrugUpper": 1.0},
    "kk": {"jawOpen": 0.1, "mouthShrugUpper": 1.0},
    "CH": {"mouthFunnel": 0.3, "mouthShrugUpper": 1.0},
    "SS": {"mouthShrugUpper": 1.0, "mouthDimpleLeft": 0.9, "mouthDimpleRight": 0.9},
    "nn": {"jawOpen": 0.1, "mouthShrugUpper": 1.0},
    "RR": {"jawOpen": 0.1, "mouthFunnel": 0.3},
    "aa": {"jawOpen": 0.39},
    "E": {"jawOpen": 0.25, "mouthDimpleLeft": 0.9, "mouthDimpleRight": 0.9},
    "I": {"jawOpen": 0.18, "mouthDimpleLeft": 0.9, "mouthDimpleRight": 0.9},
    "O": {"jawOpen": 0.36, "mouthFunnel": 0.6},
    "U": {"mouthFunnel": 0.42, "mouthPucker": 0.26},
}


def arkit_curves(visemes: np.ndarray) -> dict[str, np.ndarray]:
    """Rows of visemes as a curve for each ARKit key that speech moves."""
    table = weight_table({viseme: tuple(mix.items()) for viseme, mix in MIXES.items()}, VISEMES)
    return {key: np.clip(visemes @ table[key], 0, 1) for key in sorted(table)}
