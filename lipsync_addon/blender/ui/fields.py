"""Fields that stand for the current line. They store nothing themselves."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...errors import LipSyncError
from .. import baking
from ..sequencer import choice, strips
from ..storage import lines
from ..storage.schema import Line
from . import current, overview, redrawing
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


class LipSyncFields(PropertyGroup):
    row: IntProperty(name="Line", description="The current line", get=_get_row, set=_set_row, options=set())
    transcript: StringProperty(
        name="Transcript",
        description="Type or paste the words that are spoken. They make the lips more exact",
        get=_get_transcript,
        set=_set_transcript,
    )
