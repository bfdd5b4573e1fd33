"""The panel's small helps: choosing what to work on, and the fixes that it offers."""

from __future__ import annotations

import math

from bpy.props import StringProperty
from bpy.types import Context, Object, Operator

from .. import avatars
from ..avatars import Avatar
from ..sequencer import choice, strips
from . import current, overview
from .base import HIDDEN, AvatarOperator, Outcome


class LIPSYNC_OT_choose_avatar(Operator):
    bl_idname = "lipsync.choose_avatar"
    bl_label = "Choose Character"
    bl_description = "Select this character"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        objects = context.view_layer.objects
        chosen: Object | None = objects.get(self.name)
        if not chosen and self.name in context.scene.objects:  # an armature in an excluded collection
            meshes = avatars.find(context.scene.objects[self.name]).meshes
            chosen = next((mesh for mesh in meshes if mesh.name in objects), None)
        for part in objects:
            part.select_set(part == chosen)
        objects.active = chosen
        return {"FINISHED"}


class LIPSYNC_OT_choose_sound(AvatarOperator):
    bl_idname = "lipsync.choose_sound"
    bl_label = "Choose Audio"
    bl_description = "Work on this audio, as if you had clicked its strip"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        current.choose_strip(context, avatar, choice.named(strips.edit_scene(context), self.name))


class LIPSYNC_OT_fit_scene(AvatarOperator):
    bl_idname = "lipsync.fit_scene"
    bl_label = "Fit Scene to Speech"
    bl_description = "Speech goes on after the scene ends. Move the scene's end to the end of its last line"

    def run(self, context: Context, avatar: Avatar) -> None:
        overview.forget()
        last = math.ceil(overview.of(context, avatar).last_frame) - 1
        context.scene.frame_end = max(context.scene.frame_end, last)


class LIPSYNC_OT_sync_audio(Operator):
    bl_idname = "lipsync.sync_audio"
    bl_label = "Sync to Audio"
    bl_description = (
        "Playback may drift from the audio. Drop frames where needed, so that the lips stay with it"
    )
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        context.scene.sync_mode = "AUDIO_SYNC"
        return {"FINISHED"}


CLASSES = (LIPSYNC_OT_choose_avatar, LIPSYNC_OT_choose_sound, LIPSYNC_OT_fit_scene, LIPSYNC_OT_sync_audio)
