"""A line's turns on the scene's frames, where its last bake put them."""

from __future__ import annotations

from bisect import bisect_right

import numpy as np
from bpy.types import Scene

from ..sequencer import stretching
from ..storage import bake_record
from ..storage.analysis_settings import sharing, turns_of
from ..storage.bake_record import BakeRecord
from ..storage.schema import Line

SAMPLE_S = 4.0


def playhead_second(line: Line, scene: Scene) -> float:
    """Of the line's audio."""
    record = _record(line)
    return (
        float(record.placement.seconds(np.array([stretching.playhead(scene)]), record.fps)[0])
        if record
        else 0
    )


def at_playhead(line: Line, scene: Scene) -> int:
    """The index of the turn there, or else of the one before it."""
    half_frame = 0.5 / stretching.keyed_rate(scene)
    return max(
        0,
        bisect_right(turns_of(line), playhead_second(line, scene) + half_frame, key=lambda turn: turn.start)
        - 1,
    )


def frames(line: Line, start: float, end: float) -> range:
    """Those on which some seconds of the audio are heard."""
    if not (record := _record(line)):
        return range(0)
    first, stop = np.rint(record.placement.frames(np.array([start, end]), record.fps))
    return range(int(max(first, record.timing.first)), int(min(stop, record.timing.last)))


def sample(line: Line, speaker: str) -> range:
    """The start of the speaker's longest turn."""
    heard = (frames(line, start, end) for start, end, name in turns_of(line) if name == speaker)
    return max(heard, key=len, default=range(0))[: round(SAMPLE_S * stretching.keyed_rate(line.id_data))]


def _record(line: Line) -> BakeRecord | None:
    """A line that has just been cast has none, but lies where the others on its strip do."""
    others = () if line.baked else (each for each in sharing(line) if each.strip_id == line.strip_id)
    return next(filter(None, map(bake_record.read, (line, *others))), None)
