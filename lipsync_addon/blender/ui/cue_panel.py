"""The Cues sub-panel: the current line's mouth shapes around the playhead."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, UILayout

from .. import cue_list
from ..avatars import Avatar
from ..cue_list import CueList
from ..messages import wording
from ..sequencer import stretching
from ..storage import settings
from . import words_panel
from .current import current_line
from .widgets import paragraph

_ROWS = 7

_top_rows: dict[int, int] = {}  # by the number of the line


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    line = current_line(context, avatar)
    cues = cue_list.of_line(line) if line else None
    if not cues:
        paragraph(layout, context, wording("Bake or import a line to see its cues"), "INFO")
        return
    playing = cues.index_at(stretching.playhead(context.scene))
    column = layout.column(align=True)
    for index in rows_shown(cues, playing):
        _cue(column, cues, index, index == playing)
    row = layout.row(align=True)
    row.operator_menu_enum("lipsync.add_cue", "shape", icon="ADD").line = cues.line.number
    reset = row.row(align=True)
    reset.enabled = bool(cues.line.cues)
    reset.operator("lipsync.reset_cues").line = cues.line.number
    words_panel.draw_words(layout, context, cues.line)


def rows_shown(cues: CueList, playing: int) -> range:
    """The list scrolls only when the playhead leaves it, so a row stays under the mouse through an edit."""
    top = _top_rows.get(cues.line.number, 0)
    if not top <= playing < top + _ROWS:
        top = max(min(playing - 1, len(cues.cues) - _ROWS), 0)
    _top_rows[cues.line.number] = top
    return range(top, min(top + _ROWS, len(cues.cues)))


def _cue(layout: UILayout, cues: CueList, index: int, is_playing: bool) -> None:
    split, frame = layout.split(factor=0.2, align=True), round(cues.frame(index))
    split.operator("lipsync.jump", text=str(frame), depress=is_playing).frame = frame
    row, label = split.row(align=True), settings.SHAPE_LABELS[cues.cues[index].shape]
    buttons: list[Any] = [row.operator_menu_enum("lipsync.change_cue", "shape", text=label)]
    for frames in (-1, 1):
        buttons.append(
            row.operator("lipsync.move_cue", text="", icon="TRIA_LEFT" if frames < 0 else "TRIA_RIGHT")
        )
        buttons[-1].frames = frames
    buttons.append(row.operator("lipsync.delete_cue", text="", icon="X"))
    for button in buttons:
        button.line, button.index = cues.line.number, index
