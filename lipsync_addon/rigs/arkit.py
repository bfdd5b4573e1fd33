"""Visemes as mixes of ARKit's keys."""

from __future__ import annotations

import numpy as np

from ..track import VISEMES
from .mapping import weight_table

# Printed by scripts/fit_arkit.py.
MIXES: dict[str, dict[str, float]] = {
    "PP": {"mouthRollLower": 0.58, "mouthRollUpper": 0.46},  # 35%
    "FF": {"mouthShrugUpper": 1.0, "mouthRollLower": 0.54},  # 57%
    "TH": {"jawOpen": 0.09, "mouthShrugUpper": 1.0},  # 25%
    "DD": {"jawOpen": 0.2},  # 55%
    "kk": {"jawOpen": 0.23},  # 54%
    "CH": {"mouthFunnel": 0.31, "mouthShrugUpper": 1.0},  # 31%
    "SS": {"mouthShrugUpper": 0.88, "mouthDimpleLeft": 0.83, "mouthDimpleRight": 0.83},  # 34%
    "nn": {"jawOpen": 0.22},  # 54%
    "RR": {"jawOpen": 0.17, "mouthFunnel": 0.28},  # 24%
    "aa": {"jawOpen": 0.41},  # 8%
    "E": {"jawOpen": 0.21, "mouthDimpleLeft": 1.0, "mouthDimpleRight": 1.0},  # 35%
    "I": {"jawOpen": 0.14, "mouthDimpleLeft": 1.0, "mouthDimpleRight": 1.0},  # 50%
    "O": {"jawOpen": 0.37, "mouthFunnel": 0.58},  # 9%
    "U": {"mouthFunnel": 0.4, "mouthPucker": 0.32},  # 10%
}


def arkit_curves(visemes: np.ndarray) -> dict[str, np.ndarray]:
    """Rows of visemes as a curve for each ARKit key that speech moves."""
    table = weight_table({viseme: tuple(mix.items()) for viseme, mix in MIXES.items()}, VISEMES)
    return {key: np.clip(visemes @ table[key], 0, 1) for key in sorted(table)}
