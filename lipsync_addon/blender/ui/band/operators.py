"""The mouse on the band. Each edit is one call of another operator, and so one undo step."""

from __future__ import annotations

import math
from typing import Any

import bpy
from bpy.types import Context, Event, Operator, UILayout

from ... import cue_list
from ...messages import wording
from ...sequencer import stretching
from ...storage import lines
from ...storage.schema import Line
from .. import cue_names, current, direction_panel, redrawing
from ..base import AvatarOperator, Outcome
from . import contents, drawing
from .contents import Item, Lane, Look


class _OnBand(Operator):
    """Away from the band's items, the editor gets the event as if Lip Sync were not there."""

    bl_options = {"INTERNAL"}

    def on_item(self, context: Context, event: Event, item: Item) -> Outcome:
        raise NotImplementedError

    def on_line(self, context: Context, line: Line, frame: float) -> Outcome:
        return {"PASS_THROUGH"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        band, x, y = drawing.band_of(context), event.mouse_region_x, event.mouse_region_y
        if band and (item := band.item_at(x, y)):
            return self.on_item(context, event, item)
        if band and (line := band.line_at(x, y)):
            return self.on_line(context, line, band.view.frame(x))
        return {"PASS_THROUGH"}

    def edit(self, name: str, item: Item, **values: object) -> Outcome:
        AvatarOperator.warned.clear()
        try:
            getattr(bpy.ops.lipsync, name)("EXEC_DEFAULT", True, line=item.line, index=item.place, **values)  # type: ignore[attr-defined]
        except RuntimeError as error:  # how Blender hands on another operator's report
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        for warning in AvatarOperator.warned:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class LIPSYNC_OT_band_drag(_OnBand):
    bl_idname = "lipsync.band_drag"
    bl_label = "Drag on the Lip Sync Band"
    bl_description = "Drag a word, cue or beat to another frame, or click it to go there"

    def on_item(self, context: Context, event: Event, item: Item) -> Outcome:
        self._item, self._frames, self._is_click = item, 0, True
        self._pressed, self._frame_width = event.mouse_x, drawing.band_of(context).view.frame_width
        self._button, self._limits = event.type, _limits(context, item)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def on_line(self, context: Context, line: Line, frame: float) -> Outcome:
        """A click on another character's line selects that character."""
        number, root = line.number, line.avatar
        if root != redrawing.avatar(context).root:
            bpy.ops.lipsync.choose_avatar("EXEC_DEFAULT", True, name=root.name)  # type: ignore[attr-defined]
        if context.view_layer.objects.active:
            _pick(context, number, frame)
        return {"FINISHED"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "MOUSEMOVE":
            self._follow(context, event.mouse_x - self._pressed)
        elif event.type == self._button and event.value == "RELEASE":
            self.cancel(context)
            return self._drop(context)
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        drawing.dragged.clear()
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redrawing.redraw_bands()

    def _follow(self, context: Context, pixels: int) -> None:
        if self._is_click and abs(pixels) <= context.preferences.inputs.drag_threshold_mouse:
            return
        item, (earliest, latest) = self._item, self._limits
        self._is_click, self._frames = False, min(max(round(pixels / self._frame_width), earliest), latest)
        start = item.start + self._frames  # a beat moves whole, while a word or a cue keeps its end
        drawing.dragged[:] = [
            item._replace(start=start, end=item.end + self._frames * (item.lane > Lane.WORDS))
        ]
        frame = stretching.scene_frame(context.scene, start)
        context.workspace.status_text_set(
            wording("{name} starts on frame {frame}. Esc cancels", name=item.label, frame=frame)
        )
        context.window.cursor_modal_set("MOVE_X")
        context.region.tag_redraw()

    def _drop(self, context: Context) -> Outcome:
        if self._is_click:
            _pick(context, self._item.line, self._item.start)
        if not self._frames:
            return {"FINISHED"}
        name = ("move_cue", "move_word", "move_beat")[min(self._item.lane, Lane.BEATS)]
        return self.edit(name, self._item, frames=self._frames)


class LIPSYNC_OT_band_delete(_OnBand):
    bl_idname = "lipsync.band_delete"
    bl_label = "Delete on the Lip Sync Band"
    bl_description = "Delete the cue or the beat under the mouse"

    def on_item(self, context: Context, event: Event, item: Item) -> Outcome:
        if item.lane == Lane.WORDS:  # passed on, X would offer to delete the selected keyframes
            self.report({"INFO"}, wording("To remove a word, edit the transcript"))
            return {"CANCELLED"}
        return self.edit("delete_cue" if item.lane == Lane.CUES else "delete_beat", item)


class LIPSYNC_OT_band_menu(_OnBand):
    bl_idname = "lipsync.band_menu"
    bl_label = "Lip Sync Band Menu"
    bl_description = "Show what can be done with the word, cue or beat under the mouse"

    def on_item(self, context: Context, event: Event, item: Item) -> Outcome:
        _pick(context, item.line, item.start)
        entries = (_cue_entries, _word_entries, _beat_entries)[min(item.lane, Lane.BEATS)]
        context.window_manager.popup_menu(
            lambda menu, context: entries(menu.layout, context, item), title=item.label
        )
        return {"FINISHED"}


def _pick(context: Context, line: int, frame: float) -> None:
    """The panel then shows this line, and works on this word or cue."""
    current.choose_line(context, redrawing.avatar(context), line)
    context.scene.frame_current = stretching.scene_frame(context.scene, frame)
    redrawing.redraw_sidebars()


def _limits(context: Context, item: Item) -> tuple[int, int]:
    """How many frames it can move each way. A word or a cue leaves itself and the one before it a moment."""
    found = contents.latest(lines.numbered(context.scene, item.line))
    first, last = map(float, found.record.span)
    if item.lane <= Lane.WORDS:
        before = [each.start for each in found.items if each.lane == item.lane and each.place < item.place]
        first, last = before[-1] if before else found.record.timing.first - 1, item.end
    return min(math.floor(first - item.start) + 1, 0), max(math.ceil(last - item.start) - 1, 0)


def _entry(layout: UILayout, name: str, item: Item, **look: Any) -> Any:
    entry = layout.operator(f"lipsync.{name}", **look)
    entry.line, entry.index = item.line, item.place
    return entry


def _word_entries(layout: UILayout, context: Context, item: Item) -> None:
    direction_panel.draw_menu(layout)


def _cue_entries(layout: UILayout, context: Context, item: Item) -> None:
    cues = cue_list.of_line(lines.numbered(context.scene, item.line))
    avatar = redrawing.avatar(context)
    choice = cue_names.choice_for(context, avatar, cues.record.mouth_settings.style)
    for value in cue_names.visemes_of_rig(context, avatar) if choice == "viseme" else cue_names.SHAPE_NAMES:
        name = (cue_names.VISEME_NAMES if choice == "viseme" else cue_names.SHAPE_NAMES)[value]
        setattr(_entry(layout, "change_cue", item, text=cue_names.label(name)), choice, value)
    layout.separator()
    _entry(layout, "delete_cue", item, icon="X")


def _beat_entries(layout: UILayout, context: Context, item: Item) -> None:
    if item.look is Look.PROPOSED:
        _entry(layout, "keep_beat", item, icon="PINNED")
    _entry(layout, "delete_beat", item, icon="X")


CLASSES = (LIPSYNC_OT_band_drag, LIPSYNC_OT_band_delete, LIPSYNC_OT_band_menu)
