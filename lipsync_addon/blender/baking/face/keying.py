"""Keying faces: cast, sight, performance, and then layer by layer, with the eyes after the head."""

from __future__ import annotations

from collections.abc import Collection, Generator
from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Scene

from ....errors import LipSyncError
from ....motion import FACE_LAYERS, Layer, Performance, Span
from ....motion.face import Conversation, act
from ....notices import Notice
from ... import avatars
from ...avatars import Avatar
from ...sequencer import stretching
from ...spans import touches
from ...storage import face_properties, lines, settings
from ...targets.bones import additive_rotation
from ...targets.measuring.head_bones import HeadRig
from ...targets.target import Curve, Target
from ...transaction import assign
from .. import preflight
from . import characters, controls, look_targets, reports, world_transforms
from .layers import Writer, author

FaceSteps = Generator[float, None, list[Notice]]

_ORDER = (Layer.HEAD, Layer.GAZE, Layer.BLINKS, Layer.BROWS, Layer.MOOD)
_FOLLOWERS = {Layer.HEAD: Layer.GAZE, Layer.MOOD: Layer.BROWS}  # what has to change with each
_RUN_UP_S = 3  # that a window needs on each side, for the motion in it to be that of a whole bake


def follow(scene: Scene, speaker: Avatar, undo: ExitStack, is_removal: bool = False) -> FaceSteps:
    """After an avatar's lines have changed, key its face and its listeners'."""
    has_lines = any(line.baked for line in lines.of_avatar(scene, speaker))
    writers = []
    if speaker.settings.face or speaker.settings.face_baked:
        acts = speaker.settings.face and (has_lines or not is_removal)
        writers.append((yield from _key(scene, speaker, undo, FACE_LAYERS, acts)))
    for listener in _listeners(scene, speaker):
        writers.append((yield from _key(scene, listener, undo, FACE_LAYERS, acts=True)))
    return [] if is_removal else [warning for writer in writers for warning in writer.warnings]


def bake(
    scene: Scene,
    avatar: Avatar,
    undo: ExitStack,
    layers: Collection[Layer] = FACE_LAYERS,
    window: Span | None = None,
    replaces_hand_work: bool = False,
) -> FaceSteps:
    """Key some layers as they are set, which takes away those that are off."""
    layers = {*layers, *(_FOLLOWERS[layer] for layer in layers if layer in _FOLLOWERS)}
    writer = yield from _key(scene, avatar, undo, layers, avatar.settings.face, window, replaces_hand_work)
    return writer.warnings


def _listeners(scene: Scene, speaker: Avatar) -> list[Avatar]:
    found = []
    for avatar in avatars.in_scene(scene):
        if avatar.root != speaker.root and avatar.settings.face and characters.is_out_of_date(scene, avatar):
            try:
                preflight.require_editable(avatar)
                lines.require_known_version(scene, avatar)
            except LipSyncError:
                continue  # its own bake will say why
            found.append(avatar)
    return found


def _key(
    scene: Scene,
    avatar: Avatar,
    undo: ExitStack,
    layers: Collection[Layer],
    acts: bool,
    window: Span | None = None,
    replaces_hand_work: bool = False,
) -> Generator[float, None, Writer]:
    if not acts:
        writer = Writer(avatar, undo, np.arange(2), replaces_hand_work=replaces_hand_work)
        for layer in layers:
            yield from writer.write(layer, {})
        assign(avatar.settings, "face_baked", "", undo)
        return writer

    stage = _Stage(scene, avatar, window)
    if window and not touches(window, [(stage.frames[0], stage.frames[-1])]):
        return Writer(avatar, undo, stage.frames)
    anchors = [frame for span in stage.cast.spans for frame in span]
    writer = Writer(avatar, undo, stage.frames, anchors, window, replaces_hand_work)
    yield 0
    played = yield from stage.perform()
    yield 0
    wanted = [layer for layer in _ORDER if layer in layers and stage.acting.amounts[layer]]
    left = [layer for layer in wanted if stage.is_left_alone(layer)]
    for layer in (layer for layer in _ORDER if layer in layers):
        if layer in wanted and layer not in left:
            yield from stage.write(writer, played[layer])
        else:
            yield from writer.write(layer, {})
    absent = [layer for layer in controls.lacking(avatar) if layer in wanted]
    writer.warnings += reports.of_parts(avatar, absent, left)

    is_whole = not window and set(layers) >= set(FACE_LAYERS)
    made_from = characters.fingerprint(scene, avatar)
    if is_whole or made_from != avatar.settings.face_baked:  # so that undoing a setting leaves it out of date
        assign(avatar.settings, "face_baked", made_from if is_whole else "in part", undo)
    return writer


class _Stage:
    """One avatar in its scene, over the frames that are to be keyed."""

    def __init__(self, scene: Scene, avatar: Avatar, window: Span | None) -> None:
        self.scene, self.avatar, self.fps = scene, avatar, stretching.keyed_rate(scene)
        self.rig, self.cast = settings.rig(avatar), characters.of(scene, avatar)
        self.head_rig, self.acting = HeadRig.of(self.rig), face_properties.of_avatar(avatar)
        first, last = characters.frame_range(avatar, self.cast)
        if window:
            run_up = round(_RUN_UP_S * self.fps)
            first, last = max(first, window[0] - run_up), min(last, window[1] + run_up)
        self.frames = np.arange(first, max(last, first + 2) + 1)

    def perform(self) -> Generator[float, None, dict[Layer, Performance]]:
        talk = Conversation.of(self.cast.said, self.cast.heard, self.frames, self.fps)
        self.sight = yield from look_targets.find(self.scene, self.avatar, self.head_rig, self.cast, talk)
        moods, strengths = face_properties.keyed_moods(self.avatar, self.frames)
        return act(talk, self.acting, self.sight.aim, moods, strengths, characters.ends(self.scene))

    def is_left_alone(self, layer: Layer) -> bool:
        is_pushed_down = author(layer) in preflight.pushed_down(self.avatar)
        return is_pushed_down or controls.is_the_animators(self.rig, self.head_rig, layer)

    def write(self, writer: Writer, played: Performance) -> Generator[float, None, None]:
        turns: dict[Target, Curve] = {}
        if played.layer is Layer.HEAD and self.head_rig.head:
            up, left, tilt = np.radians(played["turn"]).T
            turns = self._turned(self.head_rig.head, np.column_stack([tilt, -up, left]), writer.undo)
        elif played.layer is Layer.GAZE:
            played = played.with_curves(gaze=self.sight.from_turned_head(self._head_turns(), played["gaze"]))
            inward = np.degrees(np.arctan((self.head_rig.eye_distance or 0) / 2 * self.sight.nearness))
            for eye, side in zip(self.head_rig.eyes, (-1, 1), strict=False):
                degrees = played["gaze"] + np.outer(side * np.minimum(inward, 6), (0, 1))
                turns |= self._turned(eye, look_targets.eye_turns(degrees), writer.undo)
        yield from writer.write(played.layer, controls.curves(self.rig, self.head_rig, played), turns)

    def _head_turns(self) -> np.ndarray:
        """As the keyframes now play, with any edits, so that the eyes hold against just that."""
        if not (turner := self.head_rig.head and world_transforms.keyed_turner(self.head_rig.head)):
            return np.zeros((len(self.frames), 3))
        to_bone = self.head_rig.turns_of(self.head_rig.head, np.eye(3))
        return additive_rotation.keyed_turns(turner, self.frames) @ to_bone.T

    def _turned(self, bone: Any, turns: np.ndarray, undo: ExitStack) -> dict[Target, Curve]:
        return additive_rotation.curves(_turner(bone, undo), self.head_rig.turns_of(bone, turns))


def _turner(bone: Any, undo: ExitStack) -> additive_rotation.Turner:
    if empty := additive_rotation.empty_of(bone):
        return empty
    if world_transforms.keyed_turner(bone) == bone:
        is_free = not any(target.nla_fcurves() for target in additive_rotation.channels(bone))
    else:
        is_free = additive_rotation.is_at_rest(bone) and not world_transforms.has_other_animation(
            bone.id_data
        )
    return bone if is_free and not bone.constraints else additive_rotation.add_empty(bone, undo)
