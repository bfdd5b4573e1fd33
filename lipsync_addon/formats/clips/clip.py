"""A clip: what a face does through one line or loop, by the names of its meshes and bones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...analysis import Word
from . import quaternions

LOOPS = ("idle", "listen")
STILL = 1e-5  # a weight, a length or a quaternion that changes less does not move

# "translation", "rotation" and "scale" in the parent's space, each with a row for each frame or just one row.
Transform = dict[str, np.ndarray]


class Bone(NamedTuple):
    armature: str
    name: str
    has_parent: bool = True


class BoneMotion(NamedTuple):
    posed: Transform  # what is missing stays as the file has it
    turn: np.ndarray | None = None  # quaternions in the bone's own space, on top of that

    def from_rest(self, rest: Transform) -> Transform:
        """The parts of its transform that differ from a file's own."""
        moved = dict(self.posed)
        if self.turn is not None:
            moved["rotation"] = quaternions.product(moved.get("rotation", rest["rotation"]), self.turn)
        if "rotation" in moved:
            moved["rotation"] = quaternions.continuous(moved["rotation"], rest["rotation"])
        return {path: values for path, values in moved.items() if np.abs(values - rest[path]).max() > STILL}


class Clip(NamedTuple):
    name: str
    seconds: np.ndarray  # of each frame, from 0
    weights: dict[str, dict[str, np.ndarray]]  # mesh object: shape key: its value on each frame
    bones: dict[Bone, BoneMotion]
    words: tuple[Word, ...] = ()
    is_loop: bool = False


class Model(Protocol):
    """An avatar's file, to which clips can be added."""

    def clip_names(self) -> set[str]:
        """Those of the clips that it has already."""

    def lacking(self, clip: Clip) -> list[str]:
        """What the clip moves and the file does not have."""

    def encode(self, clips: Sequence[Clip], animation_only: bool) -> list[bytes]:
        """The avatar with these clips, or the clips with no more of it than a player needs to bind them."""


def loop_name(loop: str, mood: str = "", strength: float | None = None) -> str:
    """Such as idle, idle_sad, or idle_sad_50 at half strength. Godot would change a name with a dot."""
    percent = "" if strength in (None, 1) else str(round(100 * (strength or 0)))
    return "_".join(filter(None, (loop, mood, percent)))


def tolerances(tracks: Iterable[tuple[str, np.ndarray]]) -> dict[str, float]:
    """By path: how far a player may be off without it showing. Lengths have no known unit."""
    travel = max(
        (np.ptp(values, axis=0).max() for path, values in tracks if path == "translation"), default=0
    )
    return {"weights": 1e-7, "translation": 0.004 * travel, "rotation": 2e-4, "scale": 2e-3}


def keyframes(values: np.ndarray, tolerance: float) -> np.ndarray:
    """The frames that need a keyframe, so that straight lines between them stay within the tolerance."""
    values, last = values.reshape(len(values), -1), len(values) - 1
    if np.ptp(values, axis=0).max() <= tolerance:
        return np.unique([0, last])
    frames, is_needed = np.arange(len(values)), np.ones(len(values), bool)
    for length in (2, 4, 8, 16, 32):  # of the blocks that may lose all but their ends
        starts = frames - frames % length
        ends = np.minimum(starts + length, last)
        shares = ((frames - starts) / np.maximum(ends - starts, 1))[:, None]
        errors = np.abs(values[starts] + (values[ends] - values[starts]) * shares - values).max(axis=1)
        is_straight = np.maximum.reduceat(errors, frames[::length])[frames // length] <= tolerance
        is_needed &= ~is_straight | (frames == starts) | (frames == last)
    return frames[is_needed]
