"""The band's switch in an editor's header, and the button that makes a low editor tall enough for it."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ...messages import wording
from ..base import Outcome
from . import drawing
from .layout import LEAST_HEIGHT, USUAL_HEIGHT

_MOST_TICKS = 20  # of the timer, in which the mouse has to arrive


class LIPSYNC_OT_show_band(Operator):
    """Blender moves an editor's edge only while the mouse is on it, so the mouse goes there and back."""

    bl_idname = "lipsync.show_band"
    bl_label = "Show Words"
    bl_description = "Make this editor tall enough for the waveform, words, mouth shapes and beats"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        area, scale = context.area, context.preferences.system.ui_scale
        self._edge = area.x + area.width // 2, area.y + area.height + 1
        self._rise = round((USUAL_HEIGHT - drawing.free_height(context)) * scale)
        self._mouse, self._ticks = (event.mouse_x, event.mouse_y), 0
        context.window.cursor_warp(*self._edge)
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if bpy.ops.screen.area_move.poll():  # type: ignore[call-arg]
            bpy.ops.screen.area_move(x=self._edge[0], y=self._edge[1], delta=self._rise)
        elif self._ticks < _MOST_TICKS:
            self._ticks += event.type == "TIMER"
            return {"PASS_THROUGH"}
        else:  # a desktop may not let programs move the mouse
            self.report({"INFO"}, wording("Drag the edge up to see the words"))
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.window.cursor_warp(*self._mouse)


def draw_switch(header: Any, context: Context) -> None:
    if drawing.has_band(context):
        fields, row = context.scene.lipsync_fields, header.layout.row(align=True)  # type: ignore[attr-defined]
        if fields.show_band and drawing.free_height(context) < LEAST_HEIGHT:
            row.operator("lipsync.show_band", icon="SORT_DESC")
        row.prop(fields, "show_band", text="", icon="PLAY_SOUND")
