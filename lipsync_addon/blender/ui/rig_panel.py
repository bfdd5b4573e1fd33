"""The Rig sub-panel: what was detected, and the mapping editor."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ..avatars import Avatar
from ..messages import wording
from ..storage import settings
from .widgets import paragraph


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    rig, own = settings.rig(avatar), avatar.settings
    mapping, absent = rig.mapping, rig.mapping.absent_from(rig.controls)
    if own.own_mapping:
        row = layout.row()
        row.template_list("LIPSYNC_UL_mapping", "", own, "rows", own, "row_index", rows=6)
        side = row.column(align=True)
        side.operator("lipsync.add_mapping_row", text="", icon="ADD")
        side.operator("lipsync.remove_mapping_row", text="", icon="REMOVE")
        for chosen in own.rows[own.row_index : own.row_index + 1]:
            fields = layout.split(factor=0.27, align=True)
            fields.prop(chosen, "target", text="")
            fields.prop(chosen, "key", text="", icon="SHAPEKEY_DATA")
        if avatar.armature:
            layout.prop(own, "jaw_bone", text="", icon="BONE_DATA", placeholder="Jaw Bone")
        if own.jaw_bone:
            layout.prop(own, "jaw_degrees")
    elif mapping:
        layout.label(text=mapping.rig, icon="CHECKMARK")
        paragraph(
            layout,
            context,
            wording("Matched: {names}", names=", ".join(filter(None, (*mapping.matched, mapping.jaw_bone)))),
        )
    else:
        paragraph(layout, context, wording("No known mouth keys. Map yours with Edit Mapping"), "ERROR")
    if missing := (*mapping.missing, *absent):
        paragraph(layout, context, wording("Missing: {names}", names=", ".join(missing)), "ERROR")
    buttons = layout.column(align=True)
    buttons.operator("lipsync.reset_mapping" if own.own_mapping else "lipsync.edit_mapping")
    row = buttons.row(align=True)
    row.operator("lipsync.load_mapping", text="Load", icon="FILE_FOLDER")
    row.operator("lipsync.save_mapping", text="Save", icon="FILE_TICK")
