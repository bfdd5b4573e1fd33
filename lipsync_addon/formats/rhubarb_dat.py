"""Rhubarb Lip Sync's DAT, the switch data of Moho and OpenToonz: a frame and a shape on each row."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..errors import refusal
from ..notices import Notice
from ..track import LONGEST_S, SHAPES, Track
from . import cue_list, table
from .options import USUAL_FPS, FileOptions

_HEADING = "MohoSwitch1"
_PRESTON_BLAIR = dict(zip(SHAPES, ("rest", "MBP", "etc", "E", "AI", "O", "U", "FV", "L"), strict=True))
_SHAPE_NAMED = {name.upper(): shape for shape, name in _PRESTON_BLAIR.items()} | {"WQ": "F"}
_SLACK = 1e-6  # 25 * 1.16 is 29, though floating point makes it a little less


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    fps = options.dat_fps or USUAL_FPS
    cues = cue_list.rounded(track)
    shape_on: dict[int, str] = {}
    for start, end, shape in cues:
        if start < end:
            shape_on.setdefault(_frame(start, fps), shape)
    last = _frame(cues[-1][1], fps)
    shape_on[last + 1 if last in shape_on else last] = options.rest
    names = _PRESTON_BLAIR if options.preston_blair else {}
    rows = "".join(f"{frame} {names.get(shape, shape)}\n" for frame, shape in shape_on.items())
    yield f"{_HEADING}\n{rows}".encode()


def parse(text: str, options: FileOptions) -> Track:
    fps = options.dat_fps or USUAL_FPS
    warnings: list[Notice] = []
    if not options.dat_fps:
        warnings.append(
            Notice(
                "dat-fps-assumed", "a .dat does not hold its frame rate, so {fps:g} fps was assumed", fps=fps
            )
        )
    rows = cue_list.two_columns(text, warnings, _HEADING)
    # "E" is in both sets of names, for different shapes, and Papagayo-NG writes "rest" with either set.
    names = {name.upper() for _, _, name in rows}
    telling = names - {"E", "REST"}
    preston_blair = not telling.isdisjoint(_SHAPE_NAMED) if telling else "REST" in names
    changes = [
        cue_list.ShapeChange(place, _start(frame, fps, place), _shape(name, preston_blair, place))
        for place, frame, name in rows
    ]
    return cue_list.track_of_changes(_without_late_rests(changes), warnings)


def _without_late_rests(changes: list[cue_list.ShapeChange]) -> list[cue_list.ShapeChange]:
    """Papagayo repeats "rest" where a pause ends, and may then start the next shape before that row."""
    late = {
        index
        for index, (before, this, after) in enumerate(zip(changes, changes[1:], changes[2:], strict=False), 1)
        if before.shape == this.shape == cue_list.REST and before.start <= after.start <= this.start
    }
    return [change for index, change in enumerate(changes) if index not in late]


def _frame(time: float, fps: float) -> int:
    return 1 + math.floor(fps * time + _SLACK)


def _start(cell: str, fps: float, place: Notice) -> float:
    """The first hundredth of a second that lies on a frame. Papagayo starts a shape just before frame 1."""
    frame = table.number(cell, Notice("field-frame", "the frame").about(place))
    if not frame.is_integer() or not -fps <= frame <= _frame(LONGEST_S, fps) + 1:
        raise refusal(
            "frame-range",
            "{place}: the frame is {frame:g}; it must be a whole number, from 1 to the limit of "
            "{hours} hours",
            place=place,
            frame=frame,
            hours=LONGEST_S // 3600,
        )
    return min(math.ceil(max(frame - 1, 0) / fps * 100 - _SLACK) / 100, LONGEST_S)


def _shape(name: str, preston_blair: bool, place: Notice) -> str:
    if not preston_blair and name.upper() != "REST":
        return cue_list.shape(name, place)
    if name.upper() not in _SHAPE_NAMED:
        raise refusal(
            "shape-unknown-preston-blair",
            "{place}: unknown shape {shape}; this file uses Preston Blair's names, which are {names}",
            place=place,
            shape=table.shown(name),
            names=", ".join(_PRESTON_BLAIR.values()),
        )
    return _SHAPE_NAMED[name.upper()]
