"""The sidebar: one Bake button, with the rest in closed sub-panels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from bpy.types import Context, Panel, UILayout

from ...errors import LipSyncError
from ...motion import PRESETS
from ...notices import few
from .. import cue_list
from ..avatars import Avatar
from ..baking import ownership, status
from ..messages import shown, translated, wording
from ..sequencer import choice, strips
from ..storage import analysis_cache, lines, settings
from . import rig_panel
from .base import CATEGORY, JobOperator, active_avatar, progress_text
from .translations import CONTEXT
from .widgets import paragraph, state_icon, statuses

Section = Callable[[UILayout, Context, Avatar], None]

_CUES_SHOWN = 7


def _main(layout: UILayout, context: Context) -> None:
    try:
        avatar = active_avatar(context)
        lines.require_known_version(context.scene, avatar)
    except LipSyncError as error:
        layout.menu("LIPSYNC_MT_avatars", text="Choose Avatar", icon="OUTLINER_OB_ARMATURE")
        paragraph(layout, context, shown(error.notice), "INFO")
        return
    statuses.clear()
    statuses.update(status.of_lines(context.scene, avatar))
    layout.menu("LIPSYNC_MT_avatars", text=avatar.name, icon="OUTLINER_OB_ARMATURE", translate=False)
    row = layout.row(align=True)
    row.prop(avatar.settings, "strip", text="", icon="SOUND", placeholder=_implied_strip(context))
    row.operator("lipsync.add_sound", text="", icon="FILE_FOLDER")
    layout.row().prop(avatar.settings, "style", expand=True)
    layout.prop(avatar.settings, "strength", slider=True)
    button = layout.row(align=True)
    button.scale_y = 1.6
    if JobOperator.progress:
        button.progress(text=progress_text(), factor=JobOperator.progress[0], translate=False)
        return
    button.operator("lipsync.bake", text="Bake", icon="PLAY_SOUND")
    if due := sum(line.needs_baking for line in statuses.values()):
        button.operator(
            "lipsync.bake_all", text=wording("Bake All ({count})", count=due), icon="ERROR", translate=False
        )
    elif ownership.inherited_lines(context.scene, avatar):
        button.operator("lipsync.bake_all", text="Bake All", icon="ERROR")
    for warning in ownership.warn_of_others(context.scene, avatar):
        paragraph(layout, context, shown(warning), "INFO")


def _implied_strip(context: Context) -> str:
    try:
        return few(strip.name for strip in choice.chosen(strips.edit_scene(context), ""))
    except LipSyncError:
        return wording("Choose a sound")


def _lines(layout: UILayout, context: Context, avatar: Avatar) -> None:
    stored, line = lines.store(context.scene), lines.chosen(context.scene, avatar)
    row = layout.row()
    row.template_list("LIPSYNC_UL_lines", "", stored, "lines", stored, "line_index", rows=6)
    side = row.column(align=True)
    side.menu("LIPSYNC_MT_add_lines", text="", icon="ADD")
    side.operator("lipsync.remove_line", text="", icon="REMOVE")
    side.separator()
    side.operator("lipsync.remove_all", text="", icon="TRASH")
    if line and (found := statuses.get(line.number)):
        paragraph(layout, context, f"{found.name}: {translated(found.state.value)}", state_icon(found.state))
        if found.edited or line.cues:
            paragraph(layout, context, wording("Edited by hand"), "GREASEPENCIL")
        if found.can_improve:
            paragraph(layout, context, wording("This version of Lip Sync can improve it"), "SHADERFX")
        if not line.strip_id:
            layout.prop(line, "frame")
    if any(each.can_improve for each in statuses.values()):
        layout.operator("lipsync.improve", icon="SHADERFX")
    buttons = layout.column(align=True)
    row = buttons.row(align=True)
    row.enabled = bool(line)
    row.operator("lipsync.bake_line")
    row.operator("lipsync.bake_all", text="Bake All")
    row = buttons.row(align=True)
    row.operator("lipsync.import_file", text="Import", icon="IMPORT")
    export = row.row(align=True)
    export.enabled = bool(line and line.analysis)
    export.operator("lipsync.export_file", text="Export", icon="EXPORT")


def _transcript(layout: UILayout, context: Context, avatar: Avatar) -> None:
    line = lines.chosen(context.scene, avatar)
    if not line or not line.strip_id:
        paragraph(
            layout, context, wording("Bake a strip, or choose one in Lines, to give it a transcript"), "INFO"
        )
        return
    layout.label(text=line.name, icon="SOUND", translate=False)
    layout.prop(line, "text", text="")
    row = layout.row()
    row.active = not line.text
    row.prop(line, "text_file", text="", placeholder="or a text file")
    for warning in analysis_cache.analysis(line).warnings if line.analysis else ():
        paragraph(layout, context, shown(warning), "ERROR")
    layout.operator("lipsync.bake_line")


def _direction(layout: UILayout, context: Context, avatar: Avatar) -> None:
    presets = layout.grid_flow(row_major=True, columns=2, align=True)
    for name in PRESETS:
        presets.operator("lipsync.preset", text=name.title(), text_ctxt=CONTEXT).preset = name
    column = layout.column(align=True)
    for name in ("smoothness", "lead", "loudness", "teeth"):
        row = column.row(align=True)
        row.active = avatar.settings.style == "natural" or name in ("lead", "teeth")
        row.prop(avatar.settings, name, text=name.title(), text_ctxt=CONTEXT, slider=name != "lead")
    layout.prop(avatar.settings, "stepped")


def _cues(layout: UILayout, context: Context, avatar: Avatar) -> None:
    cues = cue_list.at_playhead(context.scene, avatar)
    if not cues:
        paragraph(layout, context, wording("Bake or import a line to see its cues"), "INFO")
        return
    layout.label(text=cues.line.name, icon="SOUND", translate=False)
    current = cues.index_at(context.scene.frame_current)
    first = max(min(current - _CUES_SHOWN // 2, len(cues.cues) - _CUES_SHOWN), 0)
    column = layout.column(align=True)
    for index in range(first, min(first + _CUES_SHOWN, len(cues.cues))):
        split, frame = column.split(factor=0.2, align=True), round(cues.frame(index))
        split.operator("lipsync.jump", text=str(frame), depress=index == current).frame = frame
        row, label = split.row(align=True), settings.SHAPE_LABELS[cues.cues[index].shape]
        row.operator_menu_enum("lipsync.change_cue", "shape", text=label).index = index
        for frames in (-1, 1):
            move = row.operator("lipsync.move_cue", text="", icon="TRIA_LEFT" if frames < 0 else "TRIA_RIGHT")
            move.index, move.frames = index, frames
        row.operator("lipsync.delete_cue", text="", icon="X").index = index
    row = layout.row(align=True)
    row.operator_menu_enum("lipsync.add_cue", "shape", icon="ADD")
    reset = row.row(align=True)
    reset.enabled = bool(cues.line.cues)
    reset.operator("lipsync.reset_cues")


def _has_avatar(cls: type, context: Context) -> bool:
    try:
        lines.require_known_version(context.scene, active_avatar(context))
    except LipSyncError:
        return False
    return True


def _drawing(section: Section) -> Callable[[Any, Context], None]:
    return lambda panel, context: section(panel.layout, context, active_avatar(context))


def _panels(space: str) -> Iterator[type[Panel]]:
    """A panel class belongs to one editor, so each editor gets its own set."""
    parent = f"LIPSYNC_PT_{space.lower()}"
    place = {"bl_space_type": space, "bl_region_type": "UI", "bl_category": CATEGORY}
    place["bl_translation_context"] = CONTEXT
    main = {"bl_label": "Lip Sync", "draw": lambda panel, context: _main(panel.layout, context)}
    yield type(parent, (Panel,), place | main)
    for label, section in SECTIONS.items():
        own = {"bl_label": label, "draw": _drawing(section), "poll": classmethod(_has_avatar)}
        closed = {"bl_parent_id": parent, "bl_options": {"DEFAULT_CLOSED"}}
        yield type(f"{parent}_{label.lower()}", (Panel,), {**place, **own, **closed})


SECTIONS = {
    "Lines": _lines,
    "Transcript": _transcript,
    "Direction": _direction,
    "Cues": _cues,
    "Rig": rig_panel.draw,
}
PANELS = (*_panels("VIEW_3D"), *_panels("SEQUENCE_EDITOR"))
