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
    # "E" is in both sets of names, for different shapes; the other names tell which set this is.
    preston_blair = any(name.upper() in _SHAPE_NAMED and name.upper() != "E" for _, _, name in rows)
    changes = [
        cue_list.ShapeChange(place, _start(frame, fps, place), _shape(name, preston_blair, place))
        for place, frame, name in rows
    ]
    return cue_list.track_of_changes(changes, warnings)


def _frame(time: float, fps: float) -> int:
    return 1 + math.floor(fps * time + _SLACK)


def _start(cell: str, fps: float, place: Notice) -> float:
    """The first hundredth of a second that lies on a frame."""
    frame = table.number(cell, Notice("field-frame", "the frame").about(place))
    if not frame.is_integer() or not 0 <= frame <= _frame(LONGEST_S, fps) + 1:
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
    if not preston_blair:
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
