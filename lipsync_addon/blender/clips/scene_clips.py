"""A character's baked lines as clips: one for each audio file, with the animator's edits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
from bpy.types import Scene

from ... import backups
from ...errors import refusal
from ...formats.clips.clip import LOOPS, Clip, loop_name
from ...motion.face import Acting
from ...notices import Notice
from ..animation import actions
from ..avatars import Avatar, shape_keys
from ..keying.hand_edits import edits
from ..storage import (
    analysis_cache,
    bake_record,
    face_properties,
    line_directions,
    lines,
    mouth_properties,
    settings,
)
from ..storage.schema import Line
from ..targets import kinds
from ..targets.bones import additive_rotation
from ..targets.target import Target
from .models import Models
from .performing import Performed, Performer, Script
from .posing import rest_of

_UNSEEN = 1e-3  # a smaller difference from what we keyed is rounding, and no edit


def export(
    scene: Scene, avatar: Avatar, path: Path, one_file: bool, animation_only: bool, loops: bool
) -> list[Notice]:
    """Write `path`, or else a file of its format for each clip beside it. Returns warnings."""
    lines.require_known_version(scene, avatar)
    if not (baked := [line for line in lines.of_avatar(scene, avatar) if line.baked]):
        raise refusal("no-lines-to-export", "{avatar} has no baked lines to export", avatar=avatar.name)
    performer, file_format = Performer(settings.rig(avatar)), path.suffix.lower()[1:]
    usual = face_properties.of_avatar(avatar)
    clips = list(_loops(performer, usual, baked)) if loops else []
    clips[:0] = _lines(performer, usual if avatar.settings.face or loops else None, baked, clips)
    models = Models(avatar, animation_only)
    for clip in clips:
        models.require_room(clip, file_format)
    files = {path: clips} if one_file else {path.with_name(clip.name + path.suffix): [clip] for clip in clips}
    warnings = performer.take_warnings()
    for file, own in files.items():  # a game's folder may have an idle.glb of its own
        models.write(own, file, file_format, backups.keeping(warnings.append))
    return warnings


def _lines(
    performer: Performer, usual: Acting | None, baked: list[Line], loops: list[Clip]
) -> Iterator[Clip]:
    """The pieces of a split strip are one clip, since a game plays the whole audio file."""
    pieces: dict[tuple[object, ...], list[Line]] = {}
    for line in baked:
        pieces.setdefault((_name(line), line.analysis, line.seed, face_properties.of_line(line)), []).append(
            line
        )
    taken, edited = {loop.name.lower() for loop in loops}, _edited_targets(performer.rig.avatar)
    for first, *others in pieces.values():
        script = _script(first, usual, performer.rig.avatar)
        performed = _with_edits(performer.line(script), [first, *others], edited, performer.fps)
        yield performer.clip(_free_name(_name(first), taken), performed, script.track)


def _loops(performer: Performer, usual: Acting, baked: list[Line]) -> Iterator[Clip]:
    by_mood = {(each.mood, each.mood_strength): each for each in (usual, *(_acting(b, usual) for b in baked))}
    for mood, acting in by_mood.items():
        for loop in LOOPS:
            name = loop_name(loop, *(() if acting == usual else mood))
            yield performer.clip(name, performer.loop(acting, listening=loop == "listen"))


def _script(line: Line, usual: Acting | None, avatar: Avatar) -> Script:
    mouth_settings = mouth_properties.of_line(line, settings.mouth_settings(avatar))
    acting = usual and _acting(line, usual)
    return Script(
        analysis_cache.track(line), mouth_settings, acting, line_directions.of_line(line), line.seed
    )


def _acting(line: Line, usual: Acting) -> Acting:
    """A clip has its line's mood from end to end, so that it joins that mood's loops."""
    mood, strength = face_properties.of_line(line)
    return replace(usual, mood=mood, mood_strength=strength) if mood else usual


def _edited_targets(avatar: Avatar) -> dict[Target, np.ndarray]:
    """Each target with keyframes of the animator's, and the frames and values of those that we wrote."""
    listed = edits.listings(kinds.owners_of(avatar))
    edited = {
        target: listing.entries["written"]
        for target, listing in listed.items()
        if target.fcurve() and not edits.untouched(edits.brief_history(target, listing)).all()
    }
    for keys in map(shape_keys, avatar.meshes):
        own = (kinds.target_at(keys, each.data_path, 0) for each in actions.fcurves(keys.animation_data))
        edited |= {target: np.zeros((0, 2)) for target in own if target not in listed and target.exists()}
    return {target: written for target, written in edited.items() if not target.fcurve().mute}


def _with_edits(
    performed: Performed, pieces: list[Line], edited: dict[Target, np.ndarray], fps: float
) -> Performed:
    """What the animator has added to our keyframes in the scene is added to the clip."""
    curves, turns = dict(performed.curves), {bone: each.copy() for bone, each in performed.turns.items()}
    frames = np.full(performed.frames, np.nan)  # of the scene, on which each of the clip's is heard
    for record in filter(None, map(bake_record.read, pieces)):
        own = record.placement.frames(np.arange(performed.frames) / fps, record.fps)
        frames = np.where((own >= record.timing.first) & (own <= record.timing.last), own, frames)
    is_heard, bones = ~np.isnan(frames), {additive_rotation.empty_of(bone): bone for bone in turns}
    for target, written in edited.items():
        fcurve, change = target.fcurve(), np.zeros(performed.frames)
        change[is_heard] = [fcurve.evaluate(frame) for frame in frames[is_heard].tolist()]
        change[is_heard] -= np.interp(frames[is_heard], *written.T) if len(written) else 0
        if np.abs(change).max() < _UNSEEN:
            continue
        if target.owner not in bones:
            curves[target] = curves.get(target, rest_of(target)) + change
        elif target.data_path == "rotation_euler":  # small angles about the axes add up as a vector does
            turns[bones[target.owner]][:, target.array_index] += change
        elif target.data_path == "location" and additive_rotation.shifts(turns[bones[target.owner]]):
            turns[bones[target.owner]][:, 3 + target.array_index] += change
    return Performed(performed.frames, curves, turns)


def _name(line: Line) -> str:
    return PurePath(line.sound_name or line.name).stem


def _free_name(name: str, taken: set[str]) -> str:
    """It is added to those that are taken. Some file systems do not tell cases apart."""
    names = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    free = next(each for each in names if each.lower() not in taken)
    taken.add(free.lower())
    return free
