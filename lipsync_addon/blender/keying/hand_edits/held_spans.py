"""The frames that an animator's work holds on the curves of a face.

Every syllable shuts the mouth again, so there a hand edit holds only its own keyframes. A face moves in
longer gestures, on several curves at once. An edit there holds its whole gesture, on all curves of its part,
and the animator's own keyframes hold the frames between them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...animation import keyframes
from ...spans import merged
from . import edits
from .edits import ANIMATOR, History

Frames = tuple[float, float]  # the first and the last, which may be infinite

GESTURE_S = 0.5  # an edit holds what is so near to it, or less where the curve comes to rest
FARTHEST_NEIGHBOUR_S = 2.0  # and the keyframes on either side of it, which shape the way there
ONE_MOVE_S = 1.0  # own keyframes that are so close are one move
LONGEST_MOVE_S = 5.0  # and so are these, if the curve is away from its rest
EASE_S = 0.2  # the way between our curve and the animator's


class Held(NamedTuple):
    frames: Frames  # where it is on the F-curve now
    keeps_ours: bool  # whether our keyframes in it stay, or give way
    line: int  # the line that it moves with, or 0
    left_open: tuple[Frames, ...]  # where the bake puts no keyframes: around where it is to be


def of_own_keyframes(old: History, rest: float, fps: float) -> list[Frames]:
    """The moves that the animator keyed. One that they left away from rest lasts for ever."""
    present = edits.present(old)
    own = np.flatnonzero(_is_own(present, fps))
    if not len(own):
        return []
    frames, values = keyframes.frames(present)[own].astype(float), keyframes.values(present)[own]
    is_away, apart = np.abs(values - rest) > 1e-4, np.diff(frames)
    is_one_hold = (apart <= LONGEST_MOVE_S * fps) | (np.diff(own) == 1) | (np.abs(np.diff(values)) < 1e-4)
    is_joined = (apart <= ONE_MOVE_S * fps) | ((is_away[:-1] | is_away[1:]) & is_one_hold)
    firsts, lasts = frames[np.append(True, ~is_joined)], frames[np.append(~is_joined, True)]
    if is_away[0] and own[0] == 0:
        firsts[0] = -np.inf
    if is_away[-1] and own[-1] == len(present) - 1 and (firsts[-1] < lasts[-1] or own[0] == 0):
        lasts[-1] = np.inf
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def of_edits(old: History, rest: float, fps: float) -> list[Frames]:
    """The gestures of ours in which a keyframe was changed or deleted."""
    ours = old[(old["author"] != ANIMATOR) & ~_is_own(old, fps)]
    ours = ours[np.argsort(ours["written"][:, 0], kind="stable")]
    edited = np.flatnonzero(~edits.untouched(ours))
    written, now = ours["written"][:, 0].astype(float), keyframes.frames(ours)[edited]
    is_at_rest = np.abs(ours["written"][:, 1] - rest) < 1e-6
    rests, at = np.concatenate([[-np.inf], written[is_at_rest], [np.inf]]), written[edited]
    # A deleted keyframe at rest shapes nothing. Any other edit does, up to its neighbours.
    reach = np.where(ours["deleted"][edited] & is_at_rest[edited], 0, FARTHEST_NEIGHBOUR_S * fps)
    firsts = np.minimum(
        np.maximum(rests[np.searchsorted(rests, at, side="right") - 1], at - GESTURE_S * fps),
        np.maximum(written[np.maximum(edited - 1, 0)], at - reach),
    )
    lasts = np.maximum(
        np.minimum(rests[np.searchsorted(rests, at)], at + GESTURE_S * fps),
        np.minimum(written[np.minimum(edited + 1, len(ours) - 1)], at + reach),
    )
    return merged(zip(np.minimum(firsts, now).tolist(), np.maximum(lasts, now).tolist(), strict=True))


def with_ease(frames: Frames, fps: float) -> Frames:
    return float(np.floor(frames[0] - EASE_S * fps)), float(np.ceil(frames[1] + EASE_S * fps))


def index_of(old: History, held: list[Held]) -> np.ndarray:
    """For each row of a history, which of the held spans keeps it, or -1."""
    index, frames, edited = np.full(len(old), -1), keyframes.frames(old), ~edits.untouched(old)
    gives_way = np.zeros(len(old), bool)
    for number, each in sorted(enumerate(held), key=lambda item: not item[1].keeps_ours):
        inside = (frames >= each.frames[0]) & (frames <= each.frames[1])
        index[inside] = number
        gives_way |= inside & ~edited & (not each.keeps_ours)
    return np.where(gives_way, -1, index)


def _is_own(rows: History, fps: float) -> np.ndarray:
    """A keyframe that is inserted on the frame of one of ours looks like an edit, but for its company."""
    inserted = rows["author"] == ANIMATOR
    changed = np.flatnonzero(~edits.untouched(rows) & ~rows["deleted"] & ~inserted) if inserted.any() else ()
    own, frames, values = inserted.copy(), keyframes.frames(rows), keyframes.values(rows)
    for index in (*changed, *changed[::-1]):
        reach = np.where(values[own] == values[index], LONGEST_MOVE_S, ONE_MOVE_S) * fps
        own[index] = (np.abs(frames[own] - frames[index]) <= reach).any()
    return own
