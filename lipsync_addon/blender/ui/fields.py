"""Fields that stand for the current line, and store nothing themselves. And the switch of the band."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...directions import MOST_AMOUNT
from ...edited_cues import LARGEST_AMOUNT, in_full
from ...errors import LipSyncError
from .. import baking, cue_list
from ..sequencer import choice, stretching, strips
from ..storage import lines
from ..storage.schema import Line
from . import cue_operators, current, direction_edits, direction_panel, overview, redrawing
from .base import active_avatar


def _line() -> Line | None:
    try:
        return current.current_line(bpy.context, redrawing.avatar(bpy.context))
    except LipSyncError:
        return None


def _get_row(self: Any) -> int:
    line = _line()
    return lines.index_of(bpy.context.scene, line.number) if line else -1


def _set_row(self: Any, row: int) -> None:
    context, stored = bpy.context, lines.store(bpy.context.scene).lines
    avatar = active_avatar(context)
    if 0 <= row < len(stored) and stored[row].avatar == avatar.root:
        current.choose_line(context, avatar, stored[row].number)


def _get_transcript(self: Any) -> str:
    line = _line()
    return line.transcript if line else ""


def _set_transcript(self: Any, text: str) -> None:
    """Typing the words of a strip makes it a line."""
    context, avatar = bpy.context, active_avatar(bpy.context)
    if (name := current.new_strip(context, avatar)) and text:
        with baking.changing(context.scene, avatar) as undo:
            lines.for_strips(context.scene, avatar, choice.chosen(strips.edit_scene(context), name), undo)
        current.note_lines_added()
    if line := current.current_line(context, avatar):
        line.transcript = text
    overview.forget()


def _get_cue_amount(self: Any) -> float:
    line = _line()
    cues = cue_list.of_line(line) if line else None
    return in_full(cues.cues[cues.index_at(stretching.playhead(self.id_data))]).amount if cues else 1.0


def _set_cue_amount(self: Any, amount: float) -> None:
    if line := _line():
        with suppress(LipSyncError):  # a slider cannot report. Baking the line says what is wrong
            scene, avatar = self.id_data, active_avatar(bpy.context)
            cue_operators.edit_cues(
                scene, avatar, line.number, -1, lambda cues, index: cues.changed(index, amount=amount)
            )


def _direction_column(field: str, **details: Any) -> Any:
    """A number for each row that the list of directions shows."""

    def get(self: Any) -> list[float]:
        line = _line()
        values = [getattr(each, field) for _, each, _ in direction_panel.rows_shown(line)] if line else []
        return values + [0.0] * (direction_panel.ROWS - len(values))

    def set_(self: Any, values: Sequence[Any]) -> None:
        line = _line()
        rows = zip(direction_panel.rows_shown(line) if line else [], values, strict=False)
        changes = [
            (old, old._replace(**{field: round(value, 3)}))
            for (_, old, _), value in rows
            if round(value, 3) != round(getattr(old, field), 3)
        ]

        def edit(line: Line) -> None:
            for old, new in changes:
                direction_edits.replace(line, old, new)

        if changes:
            with suppress(LipSyncError):
                direction_edits.with_bake(self.id_data, active_avatar(bpy.context), line.number, edit)

    return FloatVectorProperty(size=direction_panel.ROWS, get=get, set=set_, options=set(), **details)


class LipSyncFields(PropertyGroup):
    row: IntProperty(name="Line", description="The current line", get=_get_row, set=_set_row, options=set())
    transcript: StringProperty(
        name="Transcript",
        description="Type or paste the words that are spoken. They make the lips more exact",
        get=_get_transcript,
        set=_set_transcript,
    )
    cue_amount: FloatProperty(
        name="Amount",
        description="How far the mouth takes the shape of the cue at the playhead. 1 is ordinary speech",
        default=1,
        min=0,
        max=LARGEST_AMOUNT,
        get=_get_cue_amount,
        set=_set_cue_amount,
        options=set(),
    )
    direction_amounts: _direction_column(
        "amount",
        name="Amount",
        description="How strongly the direction is acted",
        default=[1] * direction_panel.ROWS,
        min=0,
        max=MOST_AMOUNT,
    )
    direction_offsets: _direction_column(
        "offset",
        name="Offset",
        description="Seconds after the start of its word, or of the line if it has no words",
        step=2,
    )
    show_band: BoolProperty(
        name="Lip Sync Band",
        description="Show the waveform, words, mouth shapes and beats of the lines in view",
        default=True,
        options=set(),
    )
