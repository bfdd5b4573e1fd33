"""A line, or a loop between lines, as an avatar performs it alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector

from ... import motion, rigs
from ...directions import Direction, needing_the_face, unknown_tags
from ...errors import refusal
from ...formats.acted import held_for
from ...formats.clips.clip import Clip
from ...motion import Layer, MouthSettings, Performance, Placement
from ...motion.face import Acting, act_alone, directed_mouth, idle
from ...notices import Notice
from ...track import Track
from .. import avatars
from ..baking import opening, preflight
from ..baking.face.controls import FaceRig
from ..baking.face.layers import LAYERS
from ..baking.face.look_targets import Sight
from ..sequencer import strips
from ..storage import settings
from ..targets.head_bones import HeadRig
from ..targets.kinds.mixing import Mixer
from ..targets.mapping import reporting
from ..targets.rig import Rig
from ..targets.target import Curve
from .posing import Curves, Poser, Turns, has_mechanisms

LOOP_S = 10.0  # long enough for a few blinks and glances, so that the repeat is not noticed


class Script(NamedTuple):
    """What a character is to say, and how."""

    track: Track
    mouth_settings: MouthSettings
    acting: Acting | None  # None if only the mouth moves
    directions: Sequence[Direction] = ()
    seed: int = 0  # the line's own


class Performed(NamedTuple):
    """From the audio's second 0, on the scene's frame rate."""

    frames: int
    curves: Curves
    turns: Turns


class Performer:
    """One avatar, for any number of clips."""

    def __init__(self, rig: Rig) -> None:
        """Raises `LipSyncError` if a model file could not show this mouth."""
        rig.require_mouth()
        numbers_drive_it = rig.face and rig.face.kind == "Integer property" and has_mechanisms(rig.avatar)
        if rig.face and rig.face.switched and not numbers_drive_it:
            raise refusal(
                "drawings-in-model",
                "{avatar} speaks with drawings, which GLB and FBX cannot switch. Write a .blend",
                avatar=rig.avatar.name,
            )
        self.rig, self.fps = rig, strips.frame_rate(bpy.context.scene)
        self._rig_warnings, self._warnings = reporting.warnings(rig), list[Notice]()
        self._face_rig = FaceRig(rig)
        self._poser = Poser(rig.avatar, self._face_rig.head_rig)

    def line(self, script: Script) -> Performed:
        own = [direction for direction in script.directions if not direction.actor]
        acting = script.acting and self._face_rig.fitted(script.acting)
        mood = (acting.mood, acting.mood_strength) if acting and Layer.MOOD in acting.parts else ("", 1.0)
        mouth = self._mouth(directed_mouth(script.track, own, *mood), script.mouth_settings)
        last_moves = [np.flatnonzero(each != each[-1]).max(initial=-1) + 1 for each in mouth.values()]
        frames = 1 + max(math.ceil(script.track.duration * self.fps), 1, *last_moves)
        curves = {target: values.take(np.arange(frames), mode="clip") for target, values in mouth.items()}
        if not acting:
            self._warnings += filter(None, [needing_the_face(own)])
            return Performed(frames, curves, {})
        for values in curves.values():
            values[0] = values[-1]  # at rest, as in the loop that it follows
        resolved, sight = [self._face_rig.resolved(direction) for direction in own], self._sight()
        unknown = [(each, script.track.words) for each, known in zip(own, resolved, strict=True) if not known]
        self._warnings += filter(None, [unknown_tags(unknown)])
        directions = list(filter(None, resolved))
        layers = act_alone(script.track, acting, directions, seed=script.seed, fps=self.fps, aim=sight.aim[0])
        face = self._face(held_for(layers, frames), acting, sight)
        return face._replace(curves=face.curves | curves)

    def loop(self, acting: Acting, listening: bool) -> Performed:
        acting, sight = self._face_rig.fitted(acting), self._sight()
        return self._face(idle(acting, LOOP_S, self.fps, listening, aim=sight.aim[0]), acting, sight)

    def clip(self, name: str, performed: Performed, track: Track | None = None) -> Clip:
        """With no track, it is a loop."""
        weights, bones = self._poser.pose(performed.curves, performed.turns, performed.frames)
        seconds = np.arange(performed.frames) / self.fps
        return Clip(name, seconds, weights, bones, track.words if track else (), is_loop=not track)

    def take_warnings(self) -> list[Notice]:
        """Those of the rig, and of what was performed since the last call."""
        warnings, self._warnings = self._warnings, []
        return list(dict.fromkeys(self._rig_warnings + warnings))

    def _mouth(self, track: Track, mouth_settings: MouthSettings) -> Curves:
        """As a bake from frame 1 keys it. An audio strip is a whole number of frames long."""
        has_strip = track.origin == "sound" and bpy.app.build_options.audaspace  # type: ignore[attr-defined]
        last = 1 + round(track.duration * self.fps) if has_strip else math.inf
        rig, mouth = self.rig, motion.perform(track, Placement(1, 1, last), self.fps, mouth_settings)
        mouth = mouth.starting_on(0) if mouth.first_frame < 0 else mouth
        mouth, by_part, warnings = opening.solved(bpy.context.scene, rig, mouth, mouth_settings, self.fps)
        parts = {target: part for part, each in by_part.items() for target in each}
        blocked = preflight.blocked_targets(parts)
        preflight.require_a_free_target(rig.face or rig.jaw, parts, blocked)
        self._warnings += warnings + preflight.summarised(blocked)
        exact, first = rigs.exact_frames(rig.mapping, mouth), max(1 - mouth.first_frame, 0)
        # Poses move hundreds of channels. Thinning each would take longer than all else, and gain nothing.
        return {
            target: (
                curve.values
                if isinstance(part, Mixer) and not part.is_sculpted
                else _as_keyed(curve, exact, mouth_settings.stepped)
            )[first:]
            for part, each in by_part.items()
            for target, curve in each.items()
            if target not in blocked
        }

    def _face(self, layers: dict[Layer, Performance], acting: Acting, sight: Sight) -> Performed:
        frames, curves, turns = len(layers[Layer.HEAD]), Curves(), Turns()
        held = Sight(*(values.repeat(frames, axis=0) for values in sight))
        for layer in (layer for layer in LAYERS if layer in acting.parts):
            posed = self._face_rig.posed(layer, layers, held, turns)
            curves |= {target: curve.values for own in posed.curves.values() for target, curve in own.items()}
            turns |= posed.turns
        return Performed(frames, curves, turns)

    def _sight(self) -> Sight:
        """From the head at rest, for one frame. Only a camera or an object that was chosen counts."""
        avatar, head_rig = self.rig.avatar, self._face_rig.head_rig
        chosen = {"camera": bpy.context.scene.camera, "object": avatar.settings.look_object}
        if not (target := chosen.get(avatar.settings.look_at)):
            return Sight.ahead(1)
        place = target.matrix_world.translation
        for other in avatars.in_scene(bpy.context.scene):
            if target in (other.root, *other.meshes):  # a character is looked in the eyes
                place = other.root.matrix_world @ Vector(HeadRig.of(settings.rig(other)).middle.tolist())
        way = head_rig.axes @ (np.array(avatar.root.matrix_world.inverted_safe() @ place) - head_rig.middle)
        distance = max(float(np.linalg.norm(way)), 1e-9)
        return Sight(way[None] / distance, np.array([1 / distance]), np.ones(1))


def _as_keyed(curve: Curve, exact: np.ndarray, stepped: bool) -> np.ndarray:
    """What the thinned keyframes of a scene play, so that a game shows what was approved in Blender."""
    values, is_held = curve.values.astype(np.float32), curve.held or stepped
    keyframes = motion.thin((values - curve.rest) * curve.precision, exact | curve.held, is_held)
    frames = np.arange(len(values))
    if is_held:
        return values[keyframes[np.searchsorted(keyframes, frames, side="right") - 1]]
    return np.interp(frames, keyframes, values[keyframes])
