"""The Mouth tab: how the avatar's mouth performs, or the current line's."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...motion import PRESETS
from ..avatars import Avatar
from . import current
from .translations import CONTEXT
from .widgets import live


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    holder = avatar.settings
    if line := current.current_line(context, avatar):
        live(layout, context).prop(line, "directed")
        holder = line if line.directed else holder
    live(layout, context).row().prop(holder, "style", expand=True)
    presets = layout.row(align=True)
    for name in PRESETS:
        presets.operator("lipsync.preset", text=name.title(), text_ctxt=CONTEXT).preset = name
    column = live(layout, context)
    for name in ("strength", "smoothness", "lead", "loudness", "teeth"):
        row = column.row(align=True)
        row.active = holder.style == "natural" or name in ("strength", "lead", "teeth")
        row.prop(holder, name, text=name.title(), text_ctxt=CONTEXT, slider=name != "lead")
    column = live(layout, context)
    column.prop(holder, "stepped")
    column.prop(avatar.settings, "calibrated")
