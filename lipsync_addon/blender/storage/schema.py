"""A scene's lines and an action's ledger, as Blender saves them.

When the meaning of anything stored changes, raise `VERSION` and add a step to `migrations`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup, Scene, Text

from ...errors import refusal
from .captures import LineCapture
from .mouth_properties import LineMouth
from .speech_properties import LineSpeech

VERSION = 3

# From Blender 4.5, a path that may start with // has to say so.
RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

_LANGUAGES = (
    *(("en", "English"), ("es", "Español"), ("fr", "Français"), ("de", "Deutsch"), ("it", "Italiano")),
    *(("pt", "Português"), ("ru", "Русский"), ("pl", "Polski"), ("tr", "Türkçe"), ("nl", "Nederlands")),
    *(("ko", "한국어"), ("zh", "中文"), ("ja", "日本語")),
)


def require_known(version: int) -> None:
    if version > VERSION:
        raise refusal(
            "scene-too-new",
            "This file was saved with a newer Lip Sync. Update the add-on; the keyframes play as they are",
        )


class LipSyncLedgerPage(PropertyGroup):
    """What we wrote into one slot of an action."""

    version: IntProperty()
    slot: IntProperty()
    data: StringProperty()
    revision: StringProperty()  # new with each change of `data`, which need then be decoded only once


class LipSyncAnalysis(PropertyGroup):
    """An `Analysis`, named by its hash. The pieces of a split strip share one."""

    data: StringProperty()


class LipSyncLine(LineMouth, LineSpeech, LineCapture, PropertyGroup):
    """One thing that an avatar says: a sound strip, or an imported file."""

    if TYPE_CHECKING:
        id_data: Scene

    avatar: PointerProperty(type=Object, description="Who says it")
    number: IntProperty()  # the author of its keyframes, in the ledger
    scene_name: StringProperty()  # where it was baked, which tells the original from a copy of the scene
    strip_id: StringProperty()  # empty for an imported file
    frame: IntProperty(name="Start Frame", description="The frame on which the file starts", options=set())
    split_from: IntProperty()  # until its first bake: the line whose hand edits it is to share
    whole_channel: IntProperty()  # the channel with which it was added, or 0
    transcript: StringProperty(
        name="Transcript", description="The words that are spoken. They come before a text block or a file"
    )
    text: PointerProperty(name="Text", description="A text block with the words that are spoken", type=Text)
    text_file: StringProperty(
        name="Text File",
        description="A file with the words that are spoken. Used if no text block is chosen",
        subtype="FILE_PATH",
        options=RELATIVE,
    )
    language: StringProperty(
        name="Language",
        description="The transcript's language, such as es. If empty, the text and the audio decide",
        search=lambda line, context, typed: _LANGUAGES,
    )
    speaker: StringProperty(
        name="Speaker",
        description="Say only the lines that the transcript gives to this name, as in ANNA: Hello",
    )
    channel: StringProperty(
        name="Audio Channel",
        description="Analyse one channel of the audio alone: left, right or its number",
        search=lambda line, context, typed: ("left", "right"),
    )
    word_starts: StringProperty()  # JSON, once words have been retimed
    labelled: StringProperty()  # tells whether its markers and subtitles are up to date
    analysis: StringProperty()
    analyser_version: IntProperty()  # these two repeat the analysis, so that a panel need not unpack it
    quality: StringProperty(description="Which model heard it")
    sound_name: StringProperty()  # these three say what was analysed
    sound_hash: StringProperty()
    text_hash: StringProperty()
    directions: StringProperty()  # JSON, once the panel has given some
    cues: StringProperty()  # JSON, once they have been edited
    baked: StringProperty()  # JSON of a `BakeRecord`, while it has keyframes
    key_count: IntProperty()  # its entries in the ledger, by which a lost action is noticed
    has_unlisted_deletions: BoolProperty()  # keyframes were deleted, but the ledger does not say which


Line = LipSyncLine  # Blender wants a prefix on the classes that it registers


class LipSyncScene(PropertyGroup):
    version: IntProperty()
    lines: CollectionProperty(type=LipSyncLine)
    line_index: IntProperty(name="Line", description="The chosen line", options=set())
    analyses: CollectionProperty(type=LipSyncAnalysis)
    pronunciations: PointerProperty(
        name="Pronunciations", description="A text block with lines such as: Siobhan = shivawn", type=Text
    )
    pronunciations_file: StringProperty(
        name="Pronunciation File",
        description="A file with lines such as: Siobhan = shivawn. Used if no text block is chosen",
        subtype="FILE_PATH",
        options=RELATIVE,
    )
    has_paused_sequencer: BoolProperty()  # for rendering, while our subtitles are its only pictures
    quality: EnumProperty(
        name="Quality",
        description="How new audio is analysed. Lines that are baked keep their analysis",
        items=[
            ("best", "Best", "Finds more phonemes, above all in noise and in languages other than English"),
            ("fast", "Fast", "Several times quicker, for hours of audio or a first pass"),
        ],
        options=set(),
    )
