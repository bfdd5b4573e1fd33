"""A line as it now stands in the scene, edits included."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from .. import motion, rigs
from ..track import RATE, Track
from .avatars import Avatar
from .baking import stretches
from .keying import jaw
from .keying.curves import face_channels
from .keying.sampling import sample
from .lines import baked, settings, status, store, takes
from .messages import refusal

_JAW_EDIT = 0.012  # radians; thinning alone moves a jaw less than this from its dense curve


def chosen_track(scene: Scene, avatar: Avatar) -> Track:
    """The chosen line's stored track or, if its curves were edited by hand, what they show."""
    store.require_known_version(scene, avatar)
    line = store.active(scene, avatar)
    if not line or not line.take:
        raise refusal("{} has nothing to export. Bake or import a line, and choose it in Lines", avatar.name)
    track, record = takes.track(line), baked.read(line)
    if not record or not status.of_lines(scene, avatar)[line.number].edited:
        return track
    mapping = settings.usable_mapping(avatar)
    frames = record.placement.frames(np.arange(len(track.visemes)) / RATE, record.fps)
    heard = (frames >= record.timing.first) & (frames < record.timing.last)
    frames = frames[heard] - record.direction.lead * record.fps
    rows = track.visemes.copy()
    if channels := face_channels(avatar, mapping):
        values = sample(scene, list(channels.values()), frames)
        rows[heard] = rigs.visemes_of(mapping, dict(zip(channels, values, strict=True)), near=rows[heard])
    if mapping.jaw_bone in avatar.bone_names() and mapping.jaw_degrees:
        played = stretches.play(scene, line.number, record)
        rows[heard] = _with_jaw_edits(scene, avatar, played, rows[heard], frames)
    edited = motion.from_visemes(rows, track, record.direction.style)
    return replace(edited, cues=track.cues) if line.cues else edited


def _with_jaw_edits(
    scene: Scene, avatar: Avatar, played: stretches.Played, rows: np.ndarray, frames: np.ndarray
) -> np.ndarray:
    """Rows of visemes that follow the jaw bone wherever it has left its baked curve."""
    mapping, poses = settings.usable_mapping(avatar), played.poses
    angles = jaw.played_angles(scene, avatar, mapping.jaw_bone, poses.frames)
    moved = np.abs(angles - rigs.jaw_curve(mapping, poses, played.record.direction)) > _JAW_EDIT
    opened = rigs.opened_to(rows, np.interp(frames, poses.frames, angles) / math.radians(mapping.jaw_degrees))
    return rows + (opened - rows) * np.interp(frames, poses.frames, moved)[:, None]
