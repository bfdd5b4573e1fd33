"""Baking and removing the face, or one part of it."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Event

from ... import steps
from ...motion import FACE_LAYERS, Layer
from ...notices import Notice
from .. import baking
from ..avatars import Avatar
from ..baking import BakeSteps
from ..messages import wording
from ..storage import face_properties
from ..transaction import assign
from .base import HIDDEN, AvatarOperator, JobOperator, Outcome, hand_keys


def _part() -> Any:
    items = [("ALL", "All", ""), *((layer.name, layer.title(), "") for layer in FACE_LAYERS)]
    return EnumProperty(name="Part", description="The part of the face", items=items, options=HIDDEN)


class LIPSYNC_OT_bake_face(JobOperator):
    bl_idname = "lipsync.bake_face"
    bl_label = "Bake Face"
    bl_description = "Keyframe the face again over the whole scene"

    part: _part()
    hand_keys: hand_keys("KEEP")

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        with baking.changing(context.scene, avatar) as undo:
            if self.part != "ALL":  # asked for alone, it is the only part of a face that was off
                for layer in FACE_LAYERS if not avatar.settings.face else ():
                    _switch(avatar, layer, False, undo)
                _switch(avatar, Layer[self.part], True, undo)
            assign(avatar.settings, "face", True, undo)
            self.baked = [(wording("Face"), avatar.name)]
            return (
                yield from baking.rekey_face(context.scene, avatar, _layers(self.part), self.hand_keys, undo)
            )


class LIPSYNC_OT_remove_face(AvatarOperator):
    bl_idname = "lipsync.remove_face"
    bl_label = "Remove Face"
    bl_description = "Switch it off, and remove the keyframes that it made. Those that you edited stay"

    part: _part()
    hand_keys: hand_keys("KEEP")

    def invoke(self, context: Context, event: Event) -> Outcome:
        """A script keeps hand-made keyframes unless it says otherwise. A person is asked."""
        if not self.properties.is_property_set("hand_keys"):
            self.hand_keys = "ASK"
        return self.execute(context)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        with baking.changing(context.scene, avatar) as undo:
            if self.part == "ALL":
                assign(avatar.settings, "face", False, undo)
            else:
                _switch(avatar, Layer[self.part], False, undo)
            steps.finish(baking.rekey_face(context.scene, avatar, _layers(self.part), self.hand_keys, undo))
        return []


def _layers(part: str) -> tuple[Layer, ...]:
    return FACE_LAYERS if part == "ALL" else (Layer[part],)


def _switch(avatar: Avatar, layer: Layer, is_on: bool, undo: ExitStack) -> None:
    assign(avatar.settings, face_properties.switch_name(layer), is_on, undo)


CLASSES = (LIPSYNC_OT_bake_face, LIPSYNC_OT_remove_face)
