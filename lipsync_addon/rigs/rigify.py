"""How the controls of a Rigify face make each viseme. Lengths are shares of the mouth's width."""

from __future__ import annotations

from .mapping import Mapping

Shift = tuple[float, float, float]  # outwards, forwards and up

JAW = "Jaw"
JAW_DROP = 0.36  # of the lower lip
WIDEST_TURN = 0.45  # radians

_UPPER, _LOWER = "lip.T.{}.001", "lip.B.{}.001"  # halfway between the middle and each corner
SHIFTS: dict[str, dict[str, Shift]] = {
    "Lips Round": {
        "corner": (-0.22, 0.16, 0),
        _UPPER: (-0.11, 0.14, 0.01),
        _LOWER: (-0.11, 0.14, -0.01),
        "lip.T": (0, 0.13, 0.02),
        "lip.B": (0, 0.13, -0.02),
    },
    "Lips Wide": {"corner": (0.1, -0.05, 0.02), _UPPER: (0.05, -0.02, 0.01), _LOWER: (0.05, -0.02, 0)},
    "Lips Part": {_UPPER: (0, 0, 0.05), _LOWER: (0, 0, -0.06), "lip.T": (0, 0, 0.06), "lip.B": (0, 0, -0.08)},
    "Lips Press": {
        _UPPER: (0, -0.02, -0.02),
        _LOWER: (0, -0.02, 0.02),
        "lip.T": (0, -0.03, -0.025),
        "lip.B": (0, -0.03, 0.025),
    },
    "Lip Bite": {
        _UPPER: (0, 0, 0.04),
        _LOWER: (0, -0.08, 0.04),
        "lip.T": (0, 0.01, 0.05),
        "lip.B": (0, -0.11, 0.05),
    },
    "Tongue Up": {"tongue": (0, 0.08, 0.2)},
    "Tongue Out": {"tongue": (0, 0.35, 0.14)},
}

_MIXES = {
    "PP": {"Lips Press": 1.0},
    "FF": {JAW: 0.2, "Lip Bite": 1.0},
    "TH": {JAW: 0.5, "Lips Part": 0.5, "Tongue Out": 2.0},
    "DD": {JAW: 0.55, "Lips Part": 0.9, "Tongue Up": 1.5},
    "kk": {JAW: 0.75, "Lips Part": 0.7},
    "CH": {JAW: 0.2, "Lips Part": 1.6, "Lips Round": 0.8},
    "SS": {JAW: 0.08, "Lips Part": 0.9, "Lips Wide": 0.6},
    "nn": {JAW: 0.6, "Lips Part": 0.7, "Tongue Up": 2.5},
    "RR": {JAW: 0.5, "Lips Part": 0.6, "Lips Round": 1.0},
    "aa": {JAW: 1.0, "Lips Part": 0.3},
    "E": {JAW: 0.55, "Lips Part": 0.5, "Lips Wide": 0.7},
    "I": {JAW: 0.3, "Lips Part": 0.6, "Lips Wide": 1.1},
    "O": {JAW: 1.2, "Lips Part": 0.3, "Lips Round": 1.4},
    "U": {JAW: 0.25, "Lips Part": 0.2, "Lips Round": 1.25},
}
MAPPING = Mapping("Rigify", {viseme: tuple(mix.items()) for viseme, mix in _MIXES.items()})


def less_what_follows(shifts: dict[str, Shift]) -> dict[str, Shift]:
    """In the upgraded face, the halfway controls go along with the middle and the corner by themselves."""
    return {role: shift for role, shift in shifts.items() if role not in (_UPPER, _LOWER)}
