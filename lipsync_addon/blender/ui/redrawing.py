"""Keeping the sidebar in step with the scene. Blender does not redraw it for playback or for a strip."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context

from .. import avatars
from ..avatars import Avatar
from . import current, overview

CATEGORY = "Lip Sync"
BAND_EDITORS = ("TIMELINE", "FCURVES")
_WATCH_S = 0.15

_found: dict[int, Avatar] = {}  # by the active object, until the scene changes


def avatar(context: Context) -> Avatar:
    """The active avatar, without searching the scene again on each redraw."""
    active = context.view_layer.objects.active
    identity = active.session_uid if active else 0
    if identity not in _found:
        _found[identity] = avatars.find(active)
    return _found[identity]


def redraw_sidebars() -> None:
    for _, region in _sidebars():
        region.tag_redraw()


def redraw_bands() -> None:
    for window in _windows():
        for area in (area for area in window.screen.areas if area.ui_type in BAND_EDITORS):
            area.tag_redraw()


@persistent
def after_frame_change(*_: object) -> None:
    if not bpy.app.is_job_running("RENDER"):  # a render has its own thread
        redraw_sidebars()


@persistent
def after_edit(*_: object) -> None:
    _found.clear()
    overview.note_change()
    if not bpy.app.is_job_running("RENDER"):
        redraw_sidebars()
        redraw_bands()


@persistent
def after_undo_or_load(*_: object) -> None:
    _found.clear()
    overview.forget()
    redraw_sidebars()


def watch() -> float:
    """A timer, since no handler tells of a click on a strip."""
    for window in [window for window, _ in _sidebars()][:1]:
        with bpy.context.temp_override(window=window):
            context = bpy.context
            if not overview.is_playing(context):  # a change to the scene would make it stutter
                current.store(context)
            if overview.is_stale() or current.has_unnoticed_click(context):
                redraw_sidebars()
    return _WATCH_S


def _windows() -> Iterator[Any]:
    return (window for manager in bpy.data.window_managers for window in manager.windows)


def _sidebars() -> Iterator[tuple[Any, Any]]:
    """The regions that show our tab, with their windows."""
    for window in _windows():
        for area in (area for area in window.screen.areas if area.type in ("VIEW_3D", "SEQUENCE_EDITOR")):
            for region in area.regions:
                if region.type == "UI" and region.width > 1 and region.active_panel_category == CATEGORY:
                    yield window, region
