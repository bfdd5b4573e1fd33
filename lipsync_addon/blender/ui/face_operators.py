"""Baking and removing the face, or one part of it."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context

from ... import steps
from ...motion import FACE_LAYERS, Layer
from ...notices import Notice
from .. import baking
from ..avatars import Avatar
from ..baking import BakeSteps, face
from ..messages import wording
from ..storage import face_properties
from ..transaction import assign
from .base import HIDDEN, AvatarOperator, JobOperator, hand_keys


def _part() -> Any:
    items = [("ALL", "All", ""), *((layer.name, layer.title(), "") for layer in FACE_LAYERS)]
    return EnumProperty(name="Part", description="The part of the face", items=items, options=HIDDEN)


class LIPSYNC_OT_bake_face(JobOperator):
    bl_idname = "lipsync.bake_face"
    bl_label = "Bake Face"
    bl_description = "Key it over the whole scene. Do so again after moving a body, or what it looks at"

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
            replaces = self.hand_keys == "REPLACE"
            return (yield from face.bake(context.scene, avatar, undo, _layers(self.part), None, replaces))


class LIPSYNC_OT_remove_face(AvatarOperator):
    bl_idname = "lipsync.remove_face"
    bl_label = "Remove Face"
    bl_description = "Switch it off, and take away the keys that it made. Keys that you edited stay"

    part: _part()
    hand_keys: hand_keys("KEEP")

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        with baking.changing(context.scene, avatar) as undo:
            if self.part == "ALL":
                assign(avatar.settings, "face", False, undo)
            else:
                _switch(avatar, Layer[self.part], False, undo)
            replaces = self.hand_keys == "REPLACE"
            steps.finish(face.bake(context.scene, avatar, undo, _layers(self.part), None, replaces))
        return []


def _layers(part: str) -> tuple[Layer, ...]:
    return FACE_LAYERS if part == "ALL" else (Layer[part],)


def _switch(avatar: Avatar, layer: Layer, is_on: bool, undo: ExitStack) -> None:
    assign(avatar.settings, face_properties.switch_name(layer), is_on, undo)


CLASSES = (LIPSYNC_OT_bake_face, LIPSYNC_OT_remove_face)
