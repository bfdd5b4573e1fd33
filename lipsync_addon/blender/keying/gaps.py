"""Where an animator took keyframes away. A new bake puts its keyframes on other frames, so the whole gap
between the two that were left is kept free."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..animation import keyframes
from . import edits
from .edits import ANIMATOR, History


class Gap(NamedTuple):
    author: int
    after: float  # the frames of the keyframes on either side, which are infinite where there is none
    before: float


def left_by_hand(old: History, stays: np.ndarray, shifts: np.ndarray) -> list[Gap]:
    """The gaps that kept edits leave, where their lines now lie. Moving a keyframe in time leaves one too."""
    frames, written = keyframes.frames(edits.present(old)), old["written"][:, 0]
    vacated = np.flatnonzero(stays & (old["author"] != ANIMATOR) & ~edits.untouched(old))
    vacated = vacated[~np.isin(written[vacated], frames)]
    edges = np.concatenate([[-np.inf], np.sort(frames), [np.inf]])
    following = np.searchsorted(edges, written[vacated])
    after, before = edges[following - 1] + shifts[vacated], edges[following] + shifts[vacated]
    return list(set(map(Gap, old["author"][vacated].tolist(), after.tolist(), before.tolist())))


def edges(gaps: list[Gap]) -> list[float]:
    return [frame for gap in gaps for frame in (gap.after, gap.before)]


def outside(new: History, gaps: list[Gap]) -> History:
    frames, inside = keyframes.frames(new), np.zeros(len(new), bool)
    for gap in gaps:
        inside |= (new["author"] == gap.author) & (frames > gap.after) & (frames < gap.before)
    return new[~inside]
