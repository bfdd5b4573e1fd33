"""Stretches of an F-curve that an animator has shaped, and in which a new bake puts no keyframes.

A new bake puts its keyframes on other frames. So where one was taken away, the whole gap between the two
that were left is kept free. So is the way between two neighbouring hand-made keyframes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...animation import keyframes
from . import edits
from .edits import ANIMATOR, History

ANY_AUTHOR = ANIMATOR


class Gap(NamedTuple):
    author: int
    after: float  # the frames of the keyframes on either side, which are infinite where there is none
    before: float


def around_vacated(old: History, edited: np.ndarray) -> np.ndarray:
    """For each row that was deleted or moved in time, the frames on either side of its place. Else NaN."""
    frames, written = keyframes.frames(old)[~old["deleted"]], old["written"][:, 0]
    vacated = np.flatnonzero(edited & (old["author"] != ANIMATOR))
    vacated = vacated[~np.isin(written[vacated], frames)]
    edges = np.concatenate([[-np.inf], np.sort(frames), [np.inf]])
    following = np.searchsorted(edges, written[vacated])
    sides = np.full((len(old), 2), np.nan)
    sides[vacated] = np.column_stack([edges[following - 1], edges[following]])
    return sides


def next_hand_made(old: History, edited: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """For each edited keyframe, the frame of the next one if that is an edit of the same line. Else NaN."""
    present = np.flatnonzero(~old["deleted"])
    this, following = present[:-1], present[1:]
    joined = edited[this] & edited[following] & (owners[this] == owners[following])
    ends = np.full(len(old), np.nan)
    ends[this[joined]] = keyframes.frames(old)[following[joined]]
    return ends


def of_rows(rows: History, sides: np.ndarray, way_ends: np.ndarray) -> list[Gap]:
    """The gaps of rows, from what the two functions above say of them."""
    vacated, joined = ~np.isnan(sides[:, 0]), ~np.isnan(way_ends)
    holes = map(Gap, rows["author"][vacated].tolist(), *sides[vacated].T.tolist())
    ways = zip(keyframes.frames(rows)[joined].tolist(), way_ends[joined].tolist(), strict=True)
    return [*set(holes), *(Gap(ANY_AUTHOR, start, end) for start, end in ways)]


def edges(gaps: list[Gap]) -> list[float]:
    return [frame for gap in gaps for frame in (gap.after, gap.before)]


def outside(new: History, gaps: list[Gap]) -> History:
    if not gaps:
        return new
    frames, inside = keyframes.frames(new), np.zeros(len(new), bool)
    for gap in gaps:
        is_its = (new["author"] == gap.author) | (gap.author == ANY_AUTHOR)
        inside |= is_its & (frames > gap.after) & (frames < gap.before)
    return edits.picked(new, ~inside)
