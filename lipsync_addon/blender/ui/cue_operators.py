"""Editing the cue list. The curves follow each edit, around any keys made by hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Operator, Scene

from ... import steps
from ...errors import refusal
from ...notices import Notice
from ...track import Cue
from .. import baking, cue_list
from ..avatars import Avatar
from ..baking import status
from ..baking.status import State
from ..cue_list import CueList
from ..sequencer import stretching
from ..storage import analysis_cache, lines
from ..storage.settings import SHAPE_LABELS
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome


def _shape() -> Any:
    items = [(shape, label, "") for shape, label in SHAPE_LABELS.items()]
    return EnumProperty(
        name="Mouth Shape",
        description="One of Rhubarb's nine mouth shapes",
        items=items,
        options=UNREMEMBERED,
    )


def _index() -> Any:
    return IntProperty(description="The cue; by default the one at the playhead", default=-1, options=HIDDEN)


class _OfLine:
    """Blender takes properties from a base class only if that is no operator."""

    line: IntProperty(description="The line's number; by default the one at the playhead", options=HIDDEN)


class _CueOperator(_OfLine, AvatarOperator):
    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        raise NotImplementedError

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            cues, index = self._cues(scene, avatar), getattr(self, "index", -1)
            if not cues or index >= len(cues.cues):
                raise refusal(
                    "no-such-cue", "{avatar} has no such cue. Bake or import a line first", avatar=avatar.name
                )
            playhead, number = stretching.playhead(scene), cues.line.number
            index, warnings = cues.index_at(playhead) if index < 0 else index, []
            if status.of_lines(scene, avatar)[number].state in (State.REPLACED, State.TRANSCRIPT):
                # The list showed what is no longer heard. The edit is to what is, at the same moment.
                frame = cues.frame(index)
                warnings = steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))
                cues = cue_list.of_line(lines.numbered(scene, number))
                index = max(cues.index_at(frame), min(index, 1, len(cues.cues) - 1))
            analysis_cache.set_cues(cues.line, self.edit(cues, index, playhead))
            lines.choose(scene, number)
            return warnings + steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))

    def _cues(self, scene: Scene, avatar: Avatar) -> CueList | None:
        for line in lines.of_avatar(scene, avatar):
            if line.number == self.line:
                return cue_list.of_line(line)
        return cue_list.at_playhead(scene, avatar)


class LIPSYNC_OT_change_cue(_CueOperator):
    bl_idname = "lipsync.change_cue"
    bl_label = "Change Cue"
    bl_description = "Give this cue another mouth shape"

    index: _index()
    shape: _shape()

    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        return cues.changed(index, self.shape)


class LIPSYNC_OT_move_cue(_CueOperator):
    bl_idname = "lipsync.move_cue"
    bl_label = "Move Cue"
    bl_description = "Start this cue a frame earlier or later"

    index: _index()
    frames: FloatProperty(default=1, options=HIDDEN)

    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        return cues.moved(index, self.frames)


class LIPSYNC_OT_add_cue(_CueOperator):
    bl_idname = "lipsync.add_cue"
    bl_label = "Add Cue"
    bl_description = "Start a new cue at the playhead"

    shape: _shape()

    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        return cues.added(frame, self.shape)


class LIPSYNC_OT_delete_cue(_CueOperator):
    bl_idname = "lipsync.delete_cue"
    bl_label = "Delete Cue"
    bl_description = "Delete this cue, so that the one before it lasts longer"

    index: _index()

    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        return cues.deleted(index)


class LIPSYNC_OT_reset_cues(_CueOperator):
    bl_idname = "lipsync.reset_cues"
    bl_label = "Reset Cues"
    bl_description = "Discard all edits to this line's cues"

    def edit(self, cues: CueList, index: int, frame: int) -> Sequence[Cue]:
        cues.line.cues = ""
        return analysis_cache.cues(cues.line)


class LIPSYNC_OT_jump(Operator):
    bl_idname = "lipsync.jump"
    bl_label = "Jump"
    bl_description = "Move the playhead to this frame"
    bl_options = {"INTERNAL"}

    frame: IntProperty(options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        context.scene.frame_current = stretching.scene_frame(context.scene, self.frame)
        return {"FINISHED"}


CLASSES = (
    LIPSYNC_OT_change_cue,
    LIPSYNC_OT_move_cue,
    LIPSYNC_OT_add_cue,
    LIPSYNC_OT_delete_cue,
    LIPSYNC_OT_reset_cues,
    LIPSYNC_OT_jump,
)
