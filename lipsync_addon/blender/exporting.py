"""A line as it now stands in the scene, edits included."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Scene

from .. import motion, rigs
from ..track import RATE, Track
from .avatars import Avatar, shape_keys
from .keying.curves import shape_key
from .keying.sampling import sample
from .lines import baked, settings, status, store, takes
from .messages import refusal, say


def chosen_track(scene: Scene, avatar: Avatar) -> tuple[Track, list[str]]:
    """The chosen line's stored track or, if its curves were edited by hand, what they show. And warnings."""
    store.require_known_version(scene, avatar)
    line = store.active(scene, avatar)
    if not line or not line.take:
        raise refusal("{} has nothing to export. Bake or import a line, and choose it in Lines", avatar.name)
    track, record = takes.track(line), baked.read(line)
    if not record or not status.of_lines(scene, avatar)[line.number].edited:
        return track, []
    mapping = settings.usable_mapping(avatar)
    face = avatar.face(mapping)
    if not face:
        return track, [say("Hand edits to a jaw bone cannot be exported, so the line is as it was baked")]

    frames = record.placement.frames(np.arange(len(track.visemes)) / RATE, record.fps)
    heard = (frames >= record.timing.first) & (frames < record.timing.last)
    names = [name for name in mapping.matched if name in shape_keys(face).key_blocks]
    frames = frames[heard] - record.direction.lead * record.fps
    values = sample(scene, [shape_key(face, name) for name in names], frames)
    rows = track.visemes.copy()
    rows[heard] = rigs.visemes_of(mapping, dict(zip(names, values, strict=True)), near=rows[heard])
    edited = motion.from_visemes(rows, track, record.direction.style)
    return replace(edited, cues=track.cues) if line.cues else edited, []
