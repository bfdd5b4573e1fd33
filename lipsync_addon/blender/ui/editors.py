"""What Lip Sync adds to Blender's own editors: the band and its switch, the shortcuts, and the chosen tab."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy

from . import direction_panel, framing, panels, playback_operators
from .band import drawing, making_room, operators

CLASSES: tuple[Any, ...] = (
    *operators.CLASSES,
    making_room.LIPSYNC_OT_show_band,
    *playback_operators.CLASSES,
    *framing.CLASSES,
    *direction_panel.CLASSES,
)

_BAND_KEYMAPS = {"Dopesheet": "DOPESHEET_EDITOR", "Graph Editor": "GRAPH_EDITOR"}
_BAND_KEYS = (
    ("lipsync.band_drag", "LEFTMOUSE"),
    ("lipsync.band_menu", "RIGHTMOUSE"),
    ("lipsync.band_delete", "X"),
    ("lipsync.band_delete", "DEL"),
)
# With Shift and Alt, in every editor in which the arrow keys change the frame.
_SHORTCUTS: tuple[tuple[str, str, dict[str, bool]], ...] = (
    ("lipsync.next_word", "RIGHT_ARROW", {}),
    ("lipsync.next_word", "LEFT_ARROW", {"backwards": True}),
    ("lipsync.loop_line", "L", {}),
)


def register(undo: ExitStack) -> None:
    """Each addition leaves its inverse on `undo`."""
    for cls in CLASSES:
        bpy.utils.register_class(cls)
        undo.callback(bpy.utils.unregister_class, cls)
    bpy.types.WindowManager.lipsync_tab = panels.tab_property()  # type: ignore[attr-defined]
    undo.callback(delattr, bpy.types.WindowManager, "lipsync_tab")
    header: Any
    for space, header in (
        (bpy.types.SpaceDopeSheetEditor, bpy.types.DOPESHEET_HT_header),
        (bpy.types.SpaceGraphEditor, bpy.types.GRAPH_HT_header),
    ):
        handler = space.draw_handler_add(drawing.draw, (), "WINDOW", "POST_PIXEL")
        undo.callback(space.draw_handler_remove, handler, "WINDOW")
        header.append(making_room.draw_switch)
        undo.callback(header.remove, making_room.draw_switch)
    if configuration := bpy.context.window_manager.keyconfigs.addon:  # none without a window
        _add_keys(configuration.keymaps, undo)


def _add_keys(keymaps: Any, undo: ExitStack) -> None:
    for name, space in _BAND_KEYMAPS.items():
        items = keymaps.new(name=name, space_type=space).keymap_items
        for operator, key in _BAND_KEYS:
            undo.callback(items.remove, items.new(operator, key, "PRESS"))
    items = keymaps.new(name="Frames").keymap_items
    for operator, key, values in _SHORTCUTS:
        item = items.new(operator, key, "PRESS", shift=True, alt=True)
        for name, value in values.items():
            setattr(item.properties, name, value)
        undo.callback(items.remove, item)
