"""The Cues tab: the current line's mouth shapes around the playhead."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, UILayout

from .. import cue_list
from ..avatars import Avatar
from ..cue_list import CueList
from ..messages import wording
from ..sequencer import stretching
from ..storage import analysis_cache
from . import cue_names, words_panel
from .current import current_line
from .widgets import Scrolling, paragraph

_scrolling = Scrolling(7)
_STEPS: dict[int, Any] = {-1: "TRIA_LEFT", 1: "TRIA_RIGHT"}


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    line = current_line(context, avatar)
    cues = cue_list.of_line(line) if line else None
    if not cues:
        paragraph(layout, context, wording("Bake or import a line to see its cues"), "INFO")
        return
    playhead = stretching.playhead(context.scene)
    playing = cues.index_at(playhead)
    choice = cue_names.choice_for(context, avatar, cues.record.mouth_settings.style)
    column = layout.column(align=True)
    for index in _scrolling.rows(line.number, len(cues.cues), playhead, playing):
        _cue(column, cues, index, choice, index == playing)
    phones, amount = analysis_cache.analysis(line).phones, column.row(align=True)
    amount.enabled = cue_list.has_size(cues.cues[playing])
    sound = cue_names.of_cue(cues.cues[playing], phones).sound
    text = wording("Amount of {sound}", sound=sound) if amount.enabled else wording("Amount")
    amount.prop(context.scene.lipsync_fields, "cue_amount", text=text, translate=False, slider=True)  # type: ignore[attr-defined]
    row = layout.row(align=True)
    row.operator_menu_enum("lipsync.add_cue", choice, icon="ADD").line = line.number
    reset = row.row(align=True)
    reset.enabled = bool(line.cues)
    reset.operator("lipsync.reset_cues").line = line.number
    words_panel.draw_timing(layout, context, line)


def _cue(layout: UILayout, cues: CueList, index: int, choice: str, is_playing: bool) -> None:
    split, frame = layout.split(factor=0.2, align=True), round(cues.frame(index))
    split.operator("lipsync.jump", text=str(frame), depress=is_playing).frame = frame
    row, label = (
        split.row(align=True),
        cue_names.label(cue_names.of_cue(cues.cues[index], analysis_cache.analysis(cues.line).phones)),
    )
    buttons: list[Any] = [row.operator_menu_enum("lipsync.change_cue", choice, text=label)]
    for frames, icon in _STEPS.items():
        buttons.append(row.operator("lipsync.move_cue", text="", icon=icon))
        buttons[-1].frames = frames
    buttons.append(row.operator("lipsync.delete_cue", text="", icon="X"))
    for button in buttons:
        button.line, button.index = cues.line.number, index
