"""The lists, menus and paragraphs that the panels are made of."""

from __future__ import annotations

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from .. import avatars
from ..baking.status import State
from ..sequencer import strips
from ..storage.mouth_properties import LIVE
from . import current, overview, redrawing

_STATE_ICONS = {
    State.CURRENT: "CHECKMARK",
    State.NEW: "RADIOBUT_OFF",
    State.MUTED: "MUTE_IPO_OFF",
    State.GONE: "X",
}
_LETTER_WIDTH, _MARGIN, _ICON_WIDTH = 6.2, 62, 30  # in pixels, at an interface scale of 1


def state_icon(state: State) -> Any:
    return _STATE_ICONS.get(state, "ERROR")


def letters_across(context: Context) -> int:
    """How many fit into the sidebar beside an icon."""
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN - _ICON_WIDTH
    return max(int(pixels / _LETTER_WIDTH), 8)


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    """Translated text, wrapped to the sidebar."""
    margin = _MARGIN if icon == "NONE" else _MARGIN + _ICON_WIDTH
    pixels = context.region.width / context.preferences.system.ui_scale - margin
    columns = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    letters = max(int(pixels / _LETTER_WIDTH * len(text) / max(columns, 1)), 8)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row in textwrap.wrap(text, letters):
        column.label(text=row, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def live(layout: UILayout, context: Context) -> UILayout:
    """A column whose settings are shown in the scene as they change. It must hold no operator's button."""
    column = layout.column(align=True)
    column.context_pointer_set(LIVE, context.scene)
    return column


def cells(row: UILayout, widths: Sequence[float]) -> Iterator[UILayout]:
    """A row, shared out in proportion to these widths. Fill each cell before taking the next."""
    for place, width in enumerate(widths):
        row = row.split(factor=width / sum(widths[place:]), align=True)
        yield row.row(align=True)


class Scrolling:
    """Which rows of a line's list are shown.

    It scrolls only when the playhead moves out of them, so a row stays under the mouse through an edit.
    """

    def __init__(self, height: int) -> None:
        self._height = height
        self._seen: dict[int, tuple[int, object]] = {}  # by the line's number: the top row, and the playhead

    def rows(self, line: int, count: int, playhead: int, playing: int) -> range:
        top, before = self._seen.get(line, (0, None))
        if (playhead, count) != before and not top <= playing < top + self._height:
            top = playing - 1
        top = max(min(top, count - self._height), 0)
        self._seen[line] = top, (playhead, count)
        return range(top, min(top + self._height, count))

    def scroll(self, line: int, rows: int) -> None:
        top, before = self._seen.get(line, (0, None))
        self._seen[line] = top + rows, before


class LIPSYNC_UL_lines(UIList):
    """The active avatar's lines, in the order of time."""

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        known, wanted = overview.of(context, redrawing.avatar(context)), self.filter_name.casefold()
        shown = {number for number, line in known.statuses.items() if wanted in line.name.casefold()}
        others = (number for number in known.rows if number not in known.statuses)
        places = {number: place for place, number in enumerate((*known.numbers, *others))}
        flag = self.bitflag_filter_item
        return [flag if number in shown else 0 for number in known.rows], [places[n] for n in known.rows]

    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        line = overview.of(context, redrawing.avatar(context)).statuses[item.number]
        layout.label(text=line.name, icon=state_icon(line.state), translate=False)
        right = layout.row(align=True)
        right.alignment = "RIGHT"
        if line.edited or item.cues:
            right.label(icon="GREASEPENCIL")
        right.label(text=f"{line.frame:.0f}", translate=False)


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
    bl_label = "Character"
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
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("lipsync.add_mouths", icon="RENDERLAYERS")


class LIPSYNC_MT_sounds(Menu):
    bl_label = "Audio"
    bl_description = "The audio that the panel works on. Clicking a strip in the Sequencer chooses it too"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        avatar = redrawing.avatar(context)
        known = overview.of(context, avatar)
        for strip in filter(strips.is_audible, strips.sounds(strips.edit_scene(context))):
            speakers = ", ".join(known.speakers.get(strip.name, ()))
            text = f"{strip.name} ({speakers})" if speakers else strip.name
            self.layout.operator(
                "lipsync.choose_sound", text=text, icon="SOUND", translate=False
            ).name = strip.name
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("lipsync.add_sound", icon="FILE_FOLDER")


class LIPSYNC_MT_more(Menu):
    bl_label = "More"
    bl_description = "Import, export, and what works on all of the character's lines"

    def draw(self, context: Context) -> None:
        layout, line = self.layout, current.current_line(context, redrawing.avatar(context))
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("lipsync.import_file", icon="IMPORT")
        export = layout.row()
        export.enabled = bool(line and line.analysis)
        export.operator("lipsync.export_file", icon="EXPORT")
        layout.separator()
        layout.operator("lipsync.bake_all", text="Bake All Lines Again", icon="FILE_REFRESH")
        layout.operator("lipsync.remove_all", icon="TRASH")


class LIPSYNC_MT_add_lines(Menu):
    bl_label = "Add Lines"
    bl_description = "Give the character a whole channel, the selected strips, or a file to speak"

    def draw(self, context: Context) -> None:
        scene = strips.edit_scene(context)
        heard = Counter(
            strips.channel_of(strip) for strip in strips.sounds(scene) if strips.is_audible(strip)
        )
        self.layout.label(text="Whole Channel")
        del heard[0]  # Speakers
        for channel, count in sorted(heard.items()):
            text = f"{strips.channel_name(scene, channel)} ({count})"
            self.layout.operator(
                "lipsync.add_lines", text=text, icon="SEQUENCE", translate=False
            ).channel = channel
        self.layout.separator()
        self.layout.operator("lipsync.add_lines", text="Selected Strips", icon="RESTRICT_SELECT_OFF")
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("lipsync.import_file", icon="IMPORT")


CLASSES = (
    LIPSYNC_UL_lines,
    LIPSYNC_UL_mapping,
    LIPSYNC_MT_avatars,
    LIPSYNC_MT_sounds,
    LIPSYNC_MT_add_lines,
    LIPSYNC_MT_more,
)
