"""Visemes as mixes of ARKit's keys."""

from __future__ import annotations

import numpy as np

from ..track import VISEMES
from .mapping import weight_table

# Printed by scripts/fit_arkit.py.
MIXES: dict[str, dict[str, float]] = {
    "PP": {"mouthRollLower": 0.59, "mouthRollUpper": 0.49},
    "FF": {"mouthShrugUpper": 1.0, "mouthRollLower": 1.0},
    "TH": {"jawOpen": 0.16, "mouthShrugUpper": 1.0},
    "DD": {"jawOpen": 0.32},
    "kk": {"jawOpen": 0.36},
    "CH": {"mouthFunnel": 0.42, "mouthShrugUpper": 1.0},
    "SS": {"jawOpen": 0.04, "mouthShrugUpper": 0.85},
    "nn": {"jawOpen": 0.35},
    "RR": {"jawOpen": 0.17, "mouthFunnel": 0.36},
    "aa": {"jawOpen": 0.42},
    "E": {"jawOpen": 0.27, "mouthDimpleLeft": 1.0, "mouthDimpleRight": 1.0},
    "I": {"jawOpen": 0.19, "mouthDimpleLeft": 1.0, "mouthDimpleRight": 1.0},
    "O": {"jawOpen": 0.36, "mouthFunnel": 0.53},
    "U": {"mouthFunnel": 0.42, "mouthPucker": 0.29},
}


def arkit_curves(visemes: np.ndarray) -> dict[str, np.ndarray]:
    """Rows of visemes as a curve for each ARKit key that speech moves."""
    table = weight_table({viseme: tuple(mix.items()) for viseme, mix in MIXES.items()}, VISEMES)
    return {key: np.clip(visemes @ table[key], 0, 1) for key in sorted(table)}
