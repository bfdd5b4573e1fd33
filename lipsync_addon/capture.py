"""A capture: a real face as ARKit measured it, to be played with a line."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .notices import Notice

_FADE_S = 0.25
_EYE_KEYS = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")


def _both_sides(*names: str) -> list[str]:
    return [name + side for name in names for side in ("Left", "Right")]


# ARKit's 52 shape keys, in the order of Live Link Face's columns.
ARKIT = (
    *(f"eye{name}{side}" for side in ("Left", "Right") for name in _EYE_KEYS),
    *("jawForward", "jawRight", "jawLeft", "jawOpen"),
    *("mouthClose", "mouthFunnel", "mouthPucker", "mouthRight", "mouthLeft"),
    *_both_sides("mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *_both_sides("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    "browInnerUp",
    *_both_sides("browOuterUp"),
    "cheekPuff",
    *_both_sides("cheekSquint", "noseSneer"),
    "tongueOut",
)
UPPER_FACE = tuple(name for name in ARKIT if name.startswith(("eye", "brow", "cheekSquint", "nose")))


class Capture(NamedTuple):
    """Each array has a row for each recorded frame. The frames need not be evenly spaced."""

    seconds: np.ndarray  # from 0
    weights: np.ndarray  # a column for each of ARKIT, 0 to 1
    head: np.ndarray  # degrees up, left and tilted; all 0 if the head was not recorded
    gaze: np.ndarray  # degrees up and left, within the head
    name: str = ""  # of its file
    offset: float = 0.0  # the second of the line on which it starts
    with_mouth: bool = False  # whether it also gives the mouth, in place of the audio

    def at(self, line_seconds: np.ndarray, values: np.ndarray) -> np.ndarray:
        """One of its arrays at these moments of the line."""
        seconds = line_seconds - self.offset
        return np.column_stack([np.interp(seconds, self.seconds, column) for column in values.T])

    def presence(self, line_seconds: np.ndarray, trimmed_s: np.ndarray | float = 0.0) -> np.ndarray:
        """1 while it plays, fading to 0 around that. `trimmed_s` is how far outside the line's strip."""
        seconds = line_seconds - self.offset
        outside_s = np.maximum(np.maximum(-seconds, seconds - self.seconds[-1]), trimmed_s)
        return np.clip(1 - outside_s / _FADE_S, 0, 1)

    def warnings(self, line_duration: float) -> list[Notice]:
        if -self.seconds[-1] < self.offset < line_duration:
            return []
        return [
            Notice(
                "capture-outside-line",
                "with an offset of {offset:g} s, none of {name} falls within the line",
                offset=self.offset,
                name=self.name,
            )
        ]
