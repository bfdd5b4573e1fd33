"""The controls that a face of bones is given in place of poses, and how they make each viseme."""

from __future__ import annotations

from .mapping import Mapping

JAW = "Jaw"
JAW_DROP = 0.36  # of the lower lip, as a share of the mouth's width
WIDEST_TURN = 0.45  # radians

# What moods do to a corner of the mouth, by ARKit's names: its side, and its move outwards, forwards and up
# as shares of the mouth's width. They add to the visemes, and are no part of the mapping.
CORNERS = {
    f"{name}{word}": (side, shift)
    for name, shift in {"mouthSmile": (0.16, -0.13, 0.25), "mouthFrown": (0.02, -0.02, -0.15)}.items()
    for word, side in (("Left", 1), ("Right", -1))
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
MAPPING = Mapping("Face bones", {viseme: tuple(mix.items()) for viseme, mix in _MIXES.items()})
