"""Rendering with subtitles."""

from __future__ import annotations

from typing import Literal

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ..words import subtitled_scene
from .base import HIDDEN, AvatarOperator, Outcome


class LIPSYNC_OT_render_subtitles(AvatarOperator):
    bl_idname = "lipsync.render_subtitles"
    bl_label = "Render with Subtitles"
    bl_description = "Render the scene with its subtitles over the picture, using its output settings"

    animation: BoolProperty(default=True, options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self._render(context))

    def _render(self, context: Context) -> Outcome:
        scene = subtitled_scene.to_render(context.scene)
        has_window = self.options.is_invoke and not bpy.app.background
        mode: Literal["INVOKE_DEFAULT", "EXEC_DEFAULT"] = "INVOKE_DEFAULT" if has_window else "EXEC_DEFAULT"
        bpy.ops.render.render(mode, animation=self.animation, scene=scene.name)
        return self.succeed([])


CLASSES = (LIPSYNC_OT_render_subtitles,)
