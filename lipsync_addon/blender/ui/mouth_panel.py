"""The Direction sub-panel: how the avatar's mouth performs, or the current line's."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...motion import PRESETS
from ..avatars import Avatar
from . import current
from .translations import CONTEXT


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    holder = avatar.settings
    if line := current.current_line(context, avatar):
        layout.prop(line, "directed")
        holder = line if line.directed else holder
    layout.row().prop(holder, "style", expand=True)
    presets = layout.grid_flow(row_major=True, columns=2, align=True)
    for name in PRESETS:
        presets.operator("lipsync.preset", text=name.title(), text_ctxt=CONTEXT).preset = name
    column = layout.column(align=True)
    for name in ("strength", "smoothness", "lead", "loudness", "teeth"):
        row = column.row(align=True)
        row.active = holder.style == "natural" or name in ("strength", "lead", "teeth")
        row.prop(holder, name, text=name.title(), text_ctxt=CONTEXT, slider=name != "lead")
    layout.prop(holder, "stepped")
    layout.prop(avatar.settings, "calibrated")
