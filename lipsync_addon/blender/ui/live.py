"""Live sliders. Blender records its one undo step after the drag, so that holds the new keyframes too."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Scene

from ...errors import LipSyncError
from ...motion import MouthSettings
from .. import avatars
from ..baking import adjusting
from ..storage import mouth_properties
from .base import JobOperator

_is_showing = False


def show_change(holder: Any, what: str) -> None:
    """`holder` is a line, or an avatar's settings. What we assign meanwhile is not shown again."""
    global _is_showing
    if _is_showing:
        return
    _is_showing = True
    try:
        _show(holder, what)
    finally:
        _is_showing = False


def _show(holder: Any, what: str) -> None:
    line = holder if isinstance(holder.id_data, Scene) else None
    if line and what == "directed" and mouth_properties.of_holder(line) == MouthSettings():
        # A line's own settings start as the avatar's.
        mouth_properties.assign_to(line, mouth_properties.of_holder(line.avatar.lipsync))
    if JobOperator.progress:
        return
    with suppress(LipSyncError):  # the line is then out of date, and its bake will say what is wrong
        scene, avatar = bpy.context.scene, avatars.find(line.avatar if line else holder.id_data)
        line = line or adjusting.line_under_playhead(scene, avatar)
        if what == "face":
            adjusting.adjust_face(scene, avatar, line)
        elif line:
            adjusting.adjust_mouth(scene, avatar, line)
