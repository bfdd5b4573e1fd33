"""Hand edits belong to a moment of the sound, and follow it when a line is moved, cut, split or retimed.

An edit is lifted off the F-curve into the seconds of its sound, and put down where those now play. One
whose moment is not heard is parked in the ledger, and comes back when its moment does.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...animation import keyframes
from ...spans import merged, within
from ...storage.entries import LIFTED, NOTHING_PARKED, Lifted
from ...storage.timeline import Timeline
from . import edits, gaps
from .edits import ANIMATOR, HISTORY, History
from .gaps import Gap

# The columns of a lifted edit's times.
_KEYFRAME, _LEFT_HANDLE, _RIGHT_HANDLE, _WRITTEN, _GAP_AFTER, _GAP_BEFORE, _WAY_END = range(7)
_POINTS = ("co", "handle_left", "handle_right", "written")
_HANDLES, _SIDES = slice(_LEFT_HANDLE, _RIGHT_HANDLE + 1), slice(_GAP_AFTER, _GAP_BEFORE + 1)
_ROUNDING_S = 1e-4
NO_LINE = 0


class Slide(NamedTuple):
    """A line plays its sound on other frames than before. The hand edits that are kept go with the sound."""

    author: int
    source: int  # whose edits it gets: its own, or at first those of the line that it was split from
    to: Timeline | None  # None if it is no longer heard


class HandEdits(NamedTuple):
    """What was done by hand to an F-curve. Each array has a row for each row of its history."""

    old: History
    lines: np.ndarray  # the line that the edit belongs to
    sides: np.ndarray  # see `gaps.around_vacated`
    way_ends: np.ndarray  # see `gaps.next_hand_made`


class Followed(NamedTuple):
    taken: np.ndarray  # the rows of the history that leave their place
    placed: History
    gaps: list[Gap]
    parked: Lifted


def lines_of(old: History, edited: np.ndarray, timelines: dict[int, Timeline]) -> np.ndarray:
    """An edit belongs to the line around it. Where two overlap, an inserted one goes with the one heard."""
    lines, rows = np.full(len(old), NO_LINE), np.flatnonzero(edited)
    frames, authors = keyframes.frames(old)[rows], old["author"][rows]
    for number, timeline in sorted(timelines.items(), key=lambda item: item[1].span) if len(rows) else ():
        has_begun = frames >= timeline.placement.first - timeline.lead * timeline.fps
        takes_over = (authors == ANIMATOR) & ((lines[rows] == NO_LINE) | has_begun)
        is_inside = (frames >= timeline.span[0]) & (frames <= timeline.span[1])
        lines[rows[is_inside & ((authors == number) | takes_over)]] = number
    return lines


def follow(
    hand: HandEdits, parked: Lifted, slides: list[Slide], timelines: dict[int, Timeline], rest: float
) -> Followed:
    """A piece of a split strip gets its edits from the line that it was split from."""
    movers = [slide.author for slide in slides if slide.author == slide.source]
    placed, left_open = [hand.old[:0]], []
    still_parked = [parked[~np.isin(parked["line"], movers)]]
    with_edits = {*np.unique(hand.lines).tolist(), *parked["line"].tolist()}
    for slide in (slide for slide in slides if slide.source in with_edits):
        on_curve = _lifted(hand, slide.source, timelines[slide.source]) if slide.source in timelines else None
        own = np.concatenate(
            [NOTHING_PARKED if on_curve is None else on_curve, parked[parked["line"] == slide.source]]
        )
        own["line"], own["author"][own["author"] > 0] = slide.author, slide.author
        is_heard = _is_heard(own, slide.to) if slide.to else np.zeros(len(own), bool)
        still_parked.append(own[~is_heard])
        if slide.to and is_heard.any():
            rows, their_gaps = _put_down(own[is_heard], slide.to, rest)
            placed.append(rows)
            left_open += their_gaps
    return Followed(
        np.isin(hand.lines, movers), edits.joined(placed), left_open, np.concatenate(still_parked)
    )


def returning(parked: Lifted, slide: Slide) -> list[tuple[float, float]]:
    """The frames that parked edits take up, where a slide brings them back."""
    own = parked[parked["line"] == slide.source]
    if not (slide.to and len(own)):
        return []
    frames = np.round(slide.to.frames(own["seconds"][_is_heard(own, slide.to)]), 3)
    firsts = frames[:, _KEYFRAME]
    return merged(zip(firsts.tolist(), np.fmax(firsts, frames[:, _WAY_END]).tolist(), strict=True))


def _lifted(hand: HandEdits, line: int, timeline: Timeline) -> Lifted:
    own = hand.lines == line
    rows, sides = hand.old[own], hand.sides[own]
    sides[sides < timeline.span[0]], sides[sides > timeline.span[1]] = -np.inf, np.inf  # a neighbour's
    frames = np.column_stack([*(rows[name][:, 0] for name in _POINTS), sides, hand.way_ends[own]])
    lifted = np.zeros(len(rows), LIFTED)
    for name in HISTORY.names or ():
        lifted[name] = rows[name]
    lifted["seconds"], lifted["on_frame"] = timeline.seconds(frames), frames == np.rint(frames)
    first, last = timeline.heard_seconds()
    lifted["moment"] = np.clip(lifted["seconds"][:, _KEYFRAME], first, last - 2 * _ROUNDING_S)
    return lifted


def _is_heard(lifted: Lifted, timeline: Timeline) -> np.ndarray:
    """A new take may also be shorter than its strip."""
    first, last = timeline.heard_seconds()
    moments = lifted["moment"] + _ROUNDING_S
    reach = (timeline.span[0] - 1, timeline.span[1] + 1)
    return (moments >= first) & (moments < last) & within(timeline.frames(moments), [reach])


def _put_down(lifted: Lifted, timeline: Timeline, rest: float) -> tuple[History, list[Gap]]:
    frames = _on_whole_frames(lifted, timeline.frames(lifted["seconds"]))
    frames = _within_span(frames, timeline, is_open=np.abs(keyframes.values(lifted) - rest) > 1e-6)
    rows = np.zeros(len(lifted), HISTORY)
    for name in HISTORY.names or ():
        rows[name] = lifted[name]
    for column, name in enumerate(_POINTS):
        rows[name][:, 0] = frames[:, column]
    return rows, gaps.of_rows(rows, frames[:, _SIDES], frames[:, _WAY_END])


def _on_whole_frames(lifted: Lifted, exact: np.ndarray) -> np.ndarray:
    """What was on a frame is so again, or it would not be seen, unless two keyframes would then be one."""
    rounded = np.where(lifted["on_frame"], np.floor(exact + 0.5 + 1e-6), exact)
    nudge = rounded[:, _KEYFRAME] - exact[:, _KEYFRAME]
    rounded[:, _HANDLES] = exact[:, _HANDLES] + nudge[:, None]
    present = np.flatnonzero(~lifted["deleted"])
    nearest_first = present[np.argsort(np.abs(nudge[present]), kind="stable")]
    _, winners = np.unique(rounded[nearest_first, _KEYFRAME], return_index=True)
    crowded = np.delete(nearest_first, winners)
    rounded[crowded] = exact[crowded]
    return rounded


def _within_span(frames: np.ndarray, timeline: Timeline, is_open: np.ndarray) -> np.ndarray:
    """The line's first and last keyframe stay ours and at rest, so that the mouth shuts in silence."""
    first, last = timeline.span
    margin = np.where(is_open, 1, 0)
    nudge = np.clip(frames[:, _KEYFRAME], first + margin, last - margin) - frames[:, _KEYFRAME]
    frames[:, : _WRITTEN + 1] += nudge[:, None]
    ends = frames[:, _GAP_AFTER:]
    frames[:, _GAP_AFTER:] = np.where(np.isfinite(ends), np.clip(ends, first, last), ends)
    return frames
