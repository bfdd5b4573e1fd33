"""Editing the cue list. The curves follow each edit, around any keyframes made by hand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Operator, Scene

from ... import steps
from ...edited_cues import LARGEST_AMOUNT, EditedCue
from ...errors import LipSyncError, refusal
from ...notices import Notice
from .. import baking, cue_list
from ..avatars import Avatar
from ..baking import status
from ..cue_list import CueList
from ..sequencer import stretching
from ..storage import analysis_cache, lines
from . import cue_names
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome, active_avatar

Edit = Callable[[CueList, int], Sequence[EditedCue]]  # of the cue with this index

_SHAPE_ITEMS = [(shape, cue_names.label(name), "") for shape, name in cue_names.SHAPE_NAMES.items()]
# Blender does not copy the texts of items that a function gives it, so they are kept here.
_VISEME_ITEMS = {
    viseme: (viseme, cue_names.label(name), "", number)
    for number, (viseme, name) in enumerate(cue_names.VISEME_NAMES.items())
}


def edit_cues(scene: Scene, avatar: Avatar, number: int, index: int, edit: Edit) -> list[Notice]:
    """Edit a cue and bake its line. The number 0 and the index -1 stand for those at the playhead."""
    with baking.changing(scene, avatar) as undo:
        cues = _cues(scene, avatar, number)
        if not cues or index >= len(cues.cues):
            raise refusal(
                "no-such-cue", "{avatar} has no such cue. Bake or import a line first", avatar=avatar.name
            )
        number, warnings = cues.line.number, []
        index = cues.index_at(stretching.playhead(scene)) if index < 0 else index
        if status.has_new_source(scene, cues.line):
            # The list showed what is no longer heard. The edit is to what is, at the same moment.
            frame = cues.frame(index)
            warnings = steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))
            cues = cue_list.of_line(lines.numbered(scene, number))
            index = max(cues.index_at(frame), min(index, 1, len(cues.cues) - 1))
        analysis_cache.set_cues(cues.line, edit(cues, index))
        lines.choose(scene, number)
        return warnings + steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))


def _cues(scene: Scene, avatar: Avatar, number: int) -> CueList | None:
    for line in lines.of_avatar(scene, avatar):
        if line.number == number:
            return cue_list.of_line(line)
    return cue_list.at_playhead(scene, avatar)


def _viseme_items(operator: Any, context: Context | None) -> list[tuple[str, str, str, int]]:
    visemes: list[str] = []
    with suppress(LipSyncError):  # the operator will say that no avatar is selected
        visemes = cue_names.mapped_visemes(active_avatar(context)) if context else []
    return [_VISEME_ITEMS[viseme] for viseme in visemes or _VISEME_ITEMS]


def _index() -> Any:
    return IntProperty(description="The cue; by default the one at the playhead", default=-1, options=HIDDEN)


class _OfLine:
    """Blender takes properties from a base class only if that is no operator."""

    line: IntProperty(description="The line's number; by default the one at the playhead", options=HIDDEN)


class _Shaping:
    shape: EnumProperty(
        name="Mouth Shape",
        description="One of Rhubarb's nine mouth shapes",
        items=_SHAPE_ITEMS,
        options=UNREMEMBERED,
    )
    viseme: EnumProperty(
        name="Viseme", description="One of the rig's visemes", items=_viseme_items, options=UNREMEMBERED
    )
    amount: FloatProperty(default=1, min=0, max=LARGEST_AMOUNT, options=HIDDEN)

    def given(self: Any) -> dict[str, Any]:
        """What is not given stays as it is."""
        names = filter(self.properties.is_property_set, ("shape", "viseme", "amount"))
        return {name: getattr(self, name) for name in names} or {"shape": self.shape}


class _CueOperator(_OfLine, AvatarOperator):
    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
        raise NotImplementedError

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        return edit_cues(context.scene, avatar, self.line, getattr(self, "index", -1), self.edit)


class LIPSYNC_OT_change_cue(_Shaping, _CueOperator):
    bl_idname = "lipsync.change_cue"
    bl_label = "Change Cue"
    bl_description = "Give this cue another mouth shape"

    index: _index()

    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
        return cues.changed(index, **self.given())


class LIPSYNC_OT_move_cue(_CueOperator):
    bl_idname = "lipsync.move_cue"
    bl_label = "Move Cue"
    bl_description = "Start this cue a frame earlier or later"

    index: _index()
    frames: FloatProperty(default=1, options=HIDDEN)

    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
        return cues.moved(index, self.frames)


class LIPSYNC_OT_add_cue(_Shaping, _CueOperator):
    bl_idname = "lipsync.add_cue"
    bl_label = "Add Cue"
    bl_description = "Start a new cue at the playhead"

    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
        return cues.added(stretching.playhead(cues.line.id_data), **self.given())


class LIPSYNC_OT_delete_cue(_CueOperator):
    bl_idname = "lipsync.delete_cue"
    bl_label = "Delete Cue"
    bl_description = "Delete this cue, so that the one before it lasts longer"

    index: _index()

    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
        return cues.deleted(index)


class LIPSYNC_OT_reset_cues(_CueOperator):
    bl_idname = "lipsync.reset_cues"
    bl_label = "Reset Cues"
    bl_description = "Discard all edits to this line's cues"

    def edit(self, cues: CueList, index: int) -> Sequence[EditedCue]:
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
