"""The Lines tab: the avatar's lines in the order of time."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ..avatars import Avatar
from ..messages import wording
from ..storage import lines
from . import current, overview
from .widgets import paragraph


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    known, line = overview.of(context, avatar), current.current_line(context, avatar)
    fields = context.scene.lipsync_fields  # type: ignore[attr-defined]
    row = layout.row()
    row.template_list("LIPSYNC_UL_lines", "", lines.store(context.scene), "lines", fields, "row", rows=7)
    side = row.column(align=True)
    side.menu("LIPSYNC_MT_add_lines", text="", icon="ADD")
    remove = side.row(align=True)
    remove.enabled = bool(line)
    remove.operator("lipsync.remove_line", text="", icon="REMOVE")
    side.separator()
    side.menu("LIPSYNC_MT_more", text="", icon="DOWNARROW_HLT")
    if line and not line.strip_id:
        layout.prop(line, "frame")
    export = layout.row()
    export.enabled = bool(known.statuses)
    export.operator("lipsync.export_clips", icon="EXPORT")
    if known.can_improve:
        paragraph(layout, context, wording("This version of Lip Sync can improve some lines"), "SHADERFX")
        layout.operator("lipsync.improve")
