"""The sidebar: the main panel, and the sub-panels below it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from bpy.types import Context, Panel, UILayout

from ...errors import LipSyncError
from ..avatars import Avatar
from ..messages import shown
from ..storage import lines
from . import (
    advanced_panel,
    cue_panel,
    current,
    face_panel,
    lines_panel,
    main_panel,
    mouth_panel,
    overview,
    redrawing,
    rig_panel,
    transcript_panel,
)
from .translations import CONTEXT
from .widgets import paragraph

Section = Callable[[UILayout, Context, Avatar], None]

SECTIONS: dict[str, Section] = {
    "Lines": lines_panel.draw,
    "Face": face_panel.draw,
    "Mouth": mouth_panel.draw,
    "Transcript": transcript_panel.draw,
    "Cues": cue_panel.draw,
    "Rig": rig_panel.draw,
    "Advanced": advanced_panel.draw,
}
_OPEN = ("Lines",)


def draw_main(layout: UILayout, context: Context) -> None:
    try:
        avatar = redrawing.avatar(context)
        lines.require_known_version(context.scene, avatar)
        overview.of(context, avatar)
    except LipSyncError as error:
        layout.menu("LIPSYNC_MT_avatars", text="Choose Avatar", icon="OUTLINER_OB_ARMATURE")
        paragraph(layout, context, shown(error.notice), "INFO")
        return
    current.follow(context, avatar)
    main_panel.draw(layout, context, avatar)


def _has_avatar(cls: type, context: Context) -> bool:
    try:
        avatar = redrawing.avatar(context)
        lines.require_known_version(context.scene, avatar)
        overview.of(context, avatar)
    except LipSyncError:
        return False
    return True


def _drawing(section: Section) -> Callable[[Any, Context], None]:
    return lambda panel, context: section(panel.layout, context, redrawing.avatar(context))


def _panels(space: str) -> Iterator[type[Panel]]:
    """A panel class belongs to one editor, so each editor gets its own set."""
    parent = f"LIPSYNC_PT_{space.lower()}"
    place = {"bl_space_type": space, "bl_region_type": "UI", "bl_category": redrawing.CATEGORY}
    place["bl_translation_context"] = CONTEXT
    main = {"bl_label": "Lip Sync", "draw": lambda panel, context: draw_main(panel.layout, context)}
    yield type(parent, (Panel,), place | main)
    for label, section in SECTIONS.items():
        own = {"bl_label": label, "draw": _drawing(section), "poll": classmethod(_has_avatar)}
        below = {"bl_parent_id": parent, "bl_options": set() if label in _OPEN else {"DEFAULT_CLOSED"}}
        yield type(f"{parent}_{label.lower()}", (Panel,), {**place, **own, **below})


PANELS = (*_panels("VIEW_3D"), *_panels("SEQUENCE_EDITOR"))
