"""The Direction sub-panel: how the avatar performs."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...motion import PRESETS
from ..avatars import Avatar
from .translations import CONTEXT


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    layout.row().prop(avatar.settings, "style", expand=True)
    presets = layout.grid_flow(row_major=True, columns=2, align=True)
    for name in PRESETS:
        presets.operator("lipsync.preset", text=name.title(), text_ctxt=CONTEXT).preset = name
    column = layout.column(align=True)
    for name in ("strength", "smoothness", "lead", "loudness", "teeth"):
        row = column.row(align=True)
        row.active = avatar.settings.style == "natural" or name in ("strength", "lead", "teeth")
        row.prop(avatar.settings, name, text=name.title(), text_ctxt=CONTEXT, slider=name != "lead")
    layout.prop(avatar.settings, "stepped")
