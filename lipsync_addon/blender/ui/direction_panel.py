"""The Directions tab: pick a word, press an action, and tune the result in the list."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.props import IntProperty
from bpy.types import Context, Menu, Operator, UILayout

from ...directions import EMOTIONS, GESTURES, LOOKS, MOUTH_SIZES, Direction, tag_of
from ..avatars import Avatar
from ..baking import ownership
from ..messages import wording
from ..sequencer import stretching
from ..storage import analysis_cache, bake_record, line_directions
from ..storage.schema import Line
from ..words import word_list
from . import current, direction_edits, direction_names, redrawing, words_panel
from .base import HIDDEN, Outcome
from .translations import CONTEXT
from .widgets import Scrolling, live, paragraph

ROWS = 5

_PAGES: dict[int, Any] = {-ROWS: "TRIA_UP", ROWS: "TRIA_DOWN"}
_ONE_CLICK = (*GESTURES, "stress", "no blink")
_scrolling = Scrolling(ROWS)


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    line = current.current_line(context, avatar)
    if not line or not line.baked:
        paragraph(layout, context, wording("Bake a line to direct it"), "INFO")
        return
    if words := word_list.of_line(line):
        words_panel.draw_page(layout, context, words)
    else:
        layout.label(text="At the playhead", icon="TIME")
    _actions(layout.column(align=True))
    if rows := rows_shown(line):
        _list(layout.column(align=True), context, line, rows)
    elif words:
        layout.label(text="Click a word, then an action", icon="INFO")
    row = layout.row(align=True)
    live(row, context).prop(line, "seed", text="Take", text_ctxt=CONTEXT)
    row.operator("lipsync.new_take").line = line.number
    reset = row.row(align=True)
    reset.enabled = bool(line_directions.given(line))
    reset.operator("lipsync.reset_directions", text="", icon="LOOP_BACK").line = line.number


def draw_menu(layout: UILayout) -> None:
    """The same actions, one below the other."""
    layout.operator_context = "INVOKE_DEFAULT"
    _buttons(layout, _ONE_CLICK)
    layout.separator()
    for menu in _MENUS:
        layout.menu(menu.__name__)


def rows_shown(line: Line) -> list[tuple[int, Direction, float]]:
    """The directions around the playhead, each with its index in the whole list and its frame."""
    listed, record = direction_edits.listed(line), bake_record.read(line)
    if not listed or not record:
        return []
    words = analysis_cache.analysis(line).words
    frames = record.placement.frames(np.array([each.span(words)[0] for each in listed]), record.fps)
    playhead = stretching.playhead(line.id_data)
    shown = _scrolling.rows(line.number, len(listed), playhead, int(np.abs(frames - playhead).argmin()))
    return [(index, listed[index], float(frames[index])) for index in shown]


def _actions(column: UILayout) -> None:
    _buttons(column.grid_flow(row_major=True, columns=4, even_columns=True, align=True), _ONE_CLICK)
    row = column.row(align=True)
    for menu in _MENUS:
        row.menu(menu.__name__)


def _list(column: UILayout, context: Context, line: Line, rows: list[tuple[int, Direction, float]]) -> None:
    count, words = len(direction_edits.listed(line)), analysis_cache.analysis(line).words
    name, amount, offset, last = _cells(column)
    if count > ROWS:
        first, end = rows[0][0], rows[-1][0] + 1
        name.label(
            text=wording("{first}–{last} of {count}", first=first + 1, last=end, count=count), translate=False
        )
        for by, icon in _PAGES.items():
            button = name.operator("lipsync.scroll_directions", text="", icon=icon, emboss=False)
            button.line, button.rows = line.number, by
    amount.label(text="Amount")
    offset.label(text="Offset", text_ctxt=CONTEXT)
    last.label(icon="BLANK1")
    fields: Any = context.scene.lipsync_fields  # type: ignore[attr-defined]
    for row, (index, direction, frame) in enumerate(rows):
        name, amount, offset, last = _cells(column)
        text = direction_names.of_direction(direction)
        if direction.word is not None and words:
            text += f" · {words[min(direction.word, len(words) - 1)].text}"
        name.operator("lipsync.jump", text=text, translate=False).frame = round(frame)
        amount.prop(fields, "direction_amounts", index=row, text="", slider=True)
        offset.prop(fields, "direction_offsets", index=row, text="")
        remove = last.operator("lipsync.remove_direction", text="", icon="X")
        remove.line, remove.index = line.number, index


def _cells(column: UILayout) -> list[UILayout]:
    row = column.row(align=True)
    split = row.split(factor=0.52, align=True)
    name, numbers = split.row(align=True), split.split(factor=0.52, align=True)
    return [name, numbers.row(align=True), numbers.row(align=True), row.row(align=True)]


def _buttons(
    layout: UILayout, actions: Iterable[str], targets: Iterable[str] = ("",), actor: str = ""
) -> None:
    for direction in (
        Direction(action, target=target, actor=actor) for action in actions for target in targets
    ):
        text = direction_names.of_direction(direction)
        layout.operator("lipsync.direct", text=text, translate=False).tag = tag_of(direction)


def _others(context: Context) -> list[str]:
    own = redrawing.avatar(context).root
    return [each.name for each in ownership.speakers(context.scene) if each.root != own]


class LIPSYNC_MT_moods(Menu):
    bl_label = "Mood"
    bl_description = "A mood from this word on, until the next mood or the end of the line"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        _buttons(self.layout, (*EMOTIONS, "neutral"))


class LIPSYNC_MT_looks(Menu):
    bl_label = "Look"
    bl_description = "Where to look from this word on, until the next look"
    bl_translation_context = CONTEXT

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        _buttons(self.layout, ["look"], (*LOOKS, *_others(context)))


class LIPSYNC_MT_more_directions(Menu):
    bl_label = "More"
    bl_description = "The size of the mouth, a listener's reaction, or any other tag"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        _buttons(layout, (*MOUTH_SIZES, "still"))
        for name in _others(context):
            layout.separator()
            _buttons(layout, ("nod", "shake", "smile"), actor=name)
        layout.separator()
        layout.operator("lipsync.direct", text="Shape Key, Pose or Tag…", icon="SHAPEKEY_DATA")


class LIPSYNC_OT_scroll_directions(Operator):
    bl_idname = "lipsync.scroll_directions"
    bl_label = "Scroll Directions"
    bl_description = "Show the earlier or the later directions"
    bl_options = {"INTERNAL"}

    line: IntProperty(options=HIDDEN)
    rows: IntProperty(options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        _scrolling.scroll(self.line, self.rows)
        return {"FINISHED"}


_MENUS = (LIPSYNC_MT_moods, LIPSYNC_MT_looks, LIPSYNC_MT_more_directions)
CLASSES = (*_MENUS, LIPSYNC_OT_scroll_directions)
