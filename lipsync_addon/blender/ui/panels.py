"""The sidebar: the current line and its Bake button, and the tabs below them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from bpy.props import EnumProperty
from bpy.types import Context, Panel, UILayout

from ...errors import LipSyncError
from .. import make_mouth
from ..avatars import Avatar
from ..messages import shown
from ..storage import lines, settings
from . import (
    advanced_panel,
    cue_panel,
    current,
    direction_panel,
    face_panel,
    lines_panel,
    main_panel,
    make_mouth_operators,
    mouth_panel,
    overview,
    redrawing,
    rig_panel,
    transcript_panel,
)
from .translations import CONTEXT
from .widgets import cells, paragraph


class Tab(NamedTuple):
    draw: Callable[[UILayout, Context, Avatar], None]
    description: str


def _draw_rig(layout: UILayout, context: Context, avatar: Avatar) -> None:
    rig_panel.draw(layout, context, avatar)
    if overview.remembered(context, avatar, _may_change_mouth):
        make_mouth_operators.draw_buttons(layout, context)


def _may_change_mouth(avatar: Avatar) -> bool:
    """A character without lips is offered a mouth further up."""
    try:
        make_mouth.speechless_meshes(avatar.root)
    except LipSyncError:
        return make_mouth.has_made_mouth(avatar.root)
    return bool((mapping := settings.mapping(avatar)) and mapping.has_lips)


# One is shown at a time, so that the sidebar fits a low window.
TABS = {
    "Lines": Tab(lines_panel.draw, "All that this character says"),
    "Directions": Tab(direction_panel.draw, "Nods, smiles, moods and looks on the words of this line"),
    "Face": Tab(face_panel.draw, "The mood, the gaze, and each part of the face"),
    "Mouth": Tab(mouth_panel.draw, "The style and the size of the mouth's motion"),
    "Cues": Tab(cue_panel.draw, "Correct a mouth shape, or the start of a word"),
    "Transcript": Tab(transcript_panel.draw, "A script or subtitles, the language and the speaker"),
    "Rig": Tab(_draw_rig, "Which shape keys, poses or drawings show each viseme"),
    "Advanced": Tab(advanced_panel.draw, "The quality of the analysis"),
}
_TAB_WIDTHS = ((8, 13, 8, 9), (8, 13, 6, 13))  # two rows, with room for the longer names


def tab_property() -> Any:
    items = [(name, name, tab.description) for name, tab in TABS.items()]
    return EnumProperty(name="Tab", items=items, default="Directions", translation_context=CONTEXT)


def draw(layout: UILayout, context: Context) -> None:
    try:
        avatar = redrawing.avatar(context)
        lines.require_known_version(context.scene, avatar)
        overview.of(context, avatar)
    except LipSyncError as error:
        layout.menu("LIPSYNC_MT_avatars", text="Choose Character", icon="OUTLINER_OB_ARMATURE")
        paragraph(layout, context, shown(error.notice), "INFO")
        make_mouth_operators.draw_buttons(layout, context)
        return
    current.follow(context, avatar)
    main_panel.draw(layout, context, avatar)
    manager: Any = context.window_manager
    layout.separator(type="LINE")
    column, names = layout.column(align=True), iter(TABS)
    for widths in _TAB_WIDTHS:
        for cell in cells(column.row(align=True), widths):
            cell.prop_enum(manager, "lipsync_tab", next(names))
    TABS[manager.lipsync_tab].draw(layout, context, avatar)


def _panel(space: str) -> type[Panel]:
    """A panel class belongs to one editor, so each editor gets its own."""
    members = {
        "bl_label": "Lip Sync",
        "bl_space_type": space,
        "bl_region_type": "UI",
        "bl_category": redrawing.CATEGORY,
        "bl_translation_context": CONTEXT,
        "draw": lambda panel, context: draw(panel.layout, context),
    }
    return type(f"LIPSYNC_PT_{space.lower()}", (Panel,), members)


PANELS = (_panel("VIEW_3D"), _panel("SEQUENCE_EDITOR"))
