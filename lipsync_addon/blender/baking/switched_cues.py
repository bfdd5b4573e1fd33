"""The cues that a switched mouth plays, once an animator has changed its keyframes."""

from __future__ import annotations

import numpy as np
from bpy.types import Scene

from ...motion.signals import changes
from ...track import SHAPES, Cue, Track
from ..storage.bake_record import BakeRecord
from ..targets.rig import Rig
from ..targets.target import Part
from . import overlap


def as_played(scene: Scene, rig: Rig, face: Part, number: int, record: BakeRecord, track: Track) -> list[Cue]:
    """The track's cues, but for the frames that show another drawing than was baked."""
    mouth, drawings = overlap.perform(scene, number, record).mouth, rig.drawings(face)
    baked = drawings.sheet(mouth, record.fps, record.mouth_settings.stepped)
    played = face.played(scene, rig.face_controls, mouth.frames)
    known = list(dict.fromkeys([*baked.drawings, *map(drawings.of_shape, SHAPES), *drawings.all]))
    distances = [
        sum(np.abs(values - dict(each).get(name, 0)) for name, values in played.items()) for each in known
    ]
    shown = np.argmin(np.array(distances), axis=0)

    edges = np.append(mouth.frames, mouth.frames[-1] + 1) + record.mouth_settings.lead * record.fps
    seconds = np.clip(record.placement.seconds(edges, record.fps), 0, track.duration)
    cue_starts = [cue.start for cue in track.cues]
    starts = np.unique(np.append(seconds[seconds < track.duration], cue_starts))
    shapes = np.array([cue.shape for cue in track.cues])[
        np.searchsorted(cue_starts, starts, side="right") - 1
    ]
    rows = np.searchsorted(seconds, starts, side="right") - 1
    is_edited = np.append(shown != baked.shown, False)[
        rows
    ]  # before and after the frames, a row is that last one
    shapes[is_edited] = np.array([drawings.shape_of(each) or "B" for each in known])[shown[rows[is_edited]]]
    firsts = changes(shapes)
    times = [*starts[firsts].tolist(), track.duration]
    return list(map(Cue, times, times[1:], shapes[firsts].tolist()))
