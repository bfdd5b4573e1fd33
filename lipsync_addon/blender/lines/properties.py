"""A scene's lines, as Blender saves them. Raise `VERSION` when the meaning of anything stored changes."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup, Text

VERSION = 1

# From Blender 4.5, a path that may start with // has to say so.
RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

Line = Any  # a LipSyncLine; a type checker cannot see through Blender's properties


class LipSyncTake(PropertyGroup):
    """A `Track`, named by its checksum. The pieces of a split strip share one."""

    data: StringProperty()


class LipSyncLine(PropertyGroup):
    """One thing that an avatar says: a sound strip, or an imported file."""

    avatar: PointerProperty(type=Object)
    number: IntProperty()  # stamped on its keys
    strip_id: StringProperty()  # empty for an imported file
    frame: IntProperty(name="Start Frame", description="The frame on which the file starts", options=set())
    text: PointerProperty(
        name="Text", description="A text block with the words that are spoken, in English or kana", type=Text
    )
    text_file: StringProperty(
        name="Text File",
        description="A file with the words that are spoken. Used if no text block is chosen",
        subtype="FILE_PATH",
        options=RELATIVE,
    )
    take: StringProperty()
    sound_name: StringProperty()  # these three say what the take was made from
    sound_print: StringProperty()
    text_print: StringProperty()
    notes: StringProperty()  # the take's warnings
    cues: StringProperty()  # JSON, once they have been edited
    baked: StringProperty()  # JSON of a `Baked`, while it has keys
    key_count: IntProperty()  # by which deleted keys are noticed


class LipSyncScene(PropertyGroup):
    version: IntProperty()
    lines: CollectionProperty(type=LipSyncLine)
    line_index: IntProperty(name="Line", description="The chosen line", options=set())
    takes: CollectionProperty(type=LipSyncTake)
