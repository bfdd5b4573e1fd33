"""A line as it now stands in the scene, edits included."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Scene

from .. import motion, rigs
from ..errors import refusal
from ..motion import Performance
from ..track import RATE, Track
from .avatars import Avatar
from .baking import opening, overlap, status, switched_cues
from .storage import analysis_cache, bake_record, lines, settings
from .targets.target import Part

_JAW_EDIT = 0.012  # radians; thinning alone moves a jaw less than this from its dense curve


def chosen_track(scene: Scene, avatar: Avatar) -> Track:
    """The chosen line's own track or, if its F-curves were edited by hand, what they show."""
    lines.require_known_version(scene, avatar)
    line = lines.chosen(scene, avatar)
    if not line or not line.analysis:
        raise refusal(
            "nothing-to-export",
            "{avatar} has nothing to export. Bake or import a line, and choose it in Lines",
            avatar=avatar.name,
        )
    track, record = analysis_cache.track(line), bake_record.read(line)
    if not record or not status.of_lines(scene, avatar)[line.number].edited:
        return track
    rig = settings.rig(avatar)
    rig.require_mouth()
    if rig.face and rig.is_switched:
        return motion.with_cues(
            track, switched_cues.as_played(scene, rig, rig.face, line.number, record, track)
        )
    frames = record.placement.frames(np.arange(len(track.visemes)) / RATE, record.fps)
    heard = (frames >= record.timing.first) & (frames < record.timing.last)
    frames = frames[heard] - record.mouth_settings.lead * record.fps
    rows = track.visemes.copy()
    if rig.face:
        weights = rig.face.played(scene, rig.face_controls, frames)
        gains = (
            1
            if record.mouth_settings.style == "classic" or track.origin == "vowels"
            else opening.gains(rig, record.mouth_settings).visemes
        )
        rows[heard] = rigs.visemes_of(rig.mapping, weights, near=rows[heard] * gains) / gains
    if rig.jaw and rig.mapping.jaw_degrees:
        mouth = opening.fitted(rig, overlap.perform(scene, line.number, record).mouth, record.mouth_settings)
        rows[heard] = _with_jaw_edits(scene, rig.jaw, rig.mapping, mouth, rows[heard], frames)
    edited = motion.from_visemes(rows, track, record.mouth_settings.style)
    return replace(edited, cues=track.cues) if line.cues else edited


def _with_jaw_edits(
    scene: Scene, jaw: Part, mapping: rigs.Mapping, mouth: Performance, rows: np.ndarray, frames: np.ndarray
) -> np.ndarray:
    """Rows of visemes that follow the jaw bone wherever it has left its baked curve."""
    angles = jaw.played(scene, [mapping.jaw_bone], mouth.frames)[mapping.jaw_bone]
    moved = np.abs(angles - rigs.jaw_angles(mapping, mouth)) > _JAW_EDIT
    widest = math.radians(mapping.jaw_degrees) * (mouth["jaw_bone_gain"][0] or 1)
    opened = rigs.opened_to(rows, np.interp(frames, mouth.frames, angles) / widest)
    return rows + (opened - rows) * np.interp(frames, mouth.frames, moved)[:, None]
