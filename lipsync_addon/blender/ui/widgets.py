"""The lists, menus and paragraphs that the panels are made of."""

from __future__ import annotations

import textwrap
import unicodedata
from collections import Counter
from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from .. import avatars
from ..baking.status import State, Status
from ..sequencer import strips

_STATE_ICONS = {
    State.CURRENT: "CHECKMARK",
    State.NEW: "RADIOBUT_OFF",
    State.MUTED: "MUTE_IPO_OFF",
    State.GONE: "X",
}
_LETTER_WIDTH, _MARGIN = 6.2, 62  # in pixels, at an interface scale of 1

# The main panel works these out once a redraw, for itself and all that is drawn below it.
statuses: dict[int, Status] = {}


def state_icon(state: State) -> Any:
    return _STATE_ICONS.get(state, "ERROR")


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    """Translated text, wrapped to the sidebar."""
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN
    columns = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    letters = max(int(pixels / _LETTER_WIDTH * len(text) / max(columns, 1)), 8)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row in textwrap.wrap(text, letters):
        column.label(text=row, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


class LIPSYNC_UL_lines(UIList):
    """The active avatar's lines, in the order of time."""

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        found = [statuses.get(line.number) for line in data.lines]
        shown = [line is not None and self.filter_name.casefold() in line.name.casefold() for line in found]
        order = sorted(range(len(found)), key=lambda index: line.frame if (line := found[index]) else 0)
        places = sorted(range(len(order)), key=order.__getitem__)
        return [self.bitflag_filter_item if show else 0 for show in shown], places

    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        line = statuses[item.number]
        layout.label(text=line.name, icon=state_icon(line.state), translate=False)
        right = layout.row(align=True)
        right.alignment = "RIGHT"
        if line.edited or item.cues:
            right.label(icon="GREASEPENCIL")
        right.operator("lipsync.jump", text=f"{line.frame:.0f}", emboss=False).frame = round(line.frame)


class LIPSYNC_UL_mapping(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        target = layout.split(factor=0.2)
        target.label(text=layout.enum_item_name(item, "target", item.target), translate=False)
        key = target.split(factor=0.75)
        key.label(text=item.key, translate=False)
        key.prop(item, "weight", text="", emboss=False)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        """Rows have no names to filter by."""


class LIPSYNC_MT_avatars(Menu):
    bl_label = "Avatar"
    bl_description = "The character that speaks. Clicking any part of one chooses it too"

    def draw(self, context: Context) -> None:
        for avatar in avatars.in_scene(context.scene):
            parts = [
                part for part in (avatar.root, *avatar.meshes) if part.name in context.view_layer.objects
            ]
            for part in parts[:1]:
                self.layout.operator(
                    "lipsync.choose_avatar", text=avatar.name, translate=False
                ).name = part.name


class LIPSYNC_MT_add_lines(Menu):
    bl_label = "Add Lines"
    bl_description = "Give the avatar a whole channel, the selected strips, or a file to speak"

    def draw(self, context: Context) -> None:
        scene = strips.edit_scene(context)
        heard = Counter(
            strips.channel_of(strip) for strip in strips.sounds(scene) if strips.is_audible(strip)
        )
        self.layout.label(text="Whole Channel")
        for channel, count in sorted(heard.items()):
            text = f"{strips.channel_name(scene, channel)} ({count})"
            self.layout.operator(
                "lipsync.add_lines", text=text, icon="SEQUENCE", translate=False
            ).channel = channel
        self.layout.separator()
        self.layout.operator("lipsync.add_lines", text="Selected Strips", icon="RESTRICT_SELECT_OFF")
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("lipsync.import_file", icon="IMPORT")
