"""Importing and exporting, from the File menu, the panel, or a file dropped on the window."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, FileHandler

from ... import formats
from ...formats.options import FASTEST_DAT_FPS, SLOWEST_DAT_FPS
from ...notices import Notice
from ...speech.sound import SUFFIXES
from .. import baking, exporting
from ..avatars import Avatar
from ..storage import lines
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome, active_avatar, file_path, hand_keys

_FORMATS: Any = [
    (".adxlip", "CRI ADX LipSync (.adxlip)", "Five vowels, tongue and volume, 100 rows a second"),
    (".json", "Rhubarb JSON (.json)", "Mouth cues"),
    (".tsv", "Rhubarb TSV (.tsv)", "Mouth cues"),
    (".xml", "Rhubarb XML (.xml)", "Mouth cues"),
    (".dat", "Moho Switch (.dat)", "Mouth cues on frames"),
    (".csv", "Viseme Curves (.csv)", "The 15 visemes, 100 rows a second"),
    (".textgrid", "Praat TextGrid (.TextGrid)", "Words and phonemes with their times"),
    (".pgo", "Papagayo (.pgo)", "Words and Preston Blair's shapes on frames"),
    (".srt", "SubRip (.srt)", "Subtitles from the transcript"),
    (".vtt", "WebVTT (.vtt)", "Subtitles from the transcript"),
]
_OTHER_SOUNDS = (".m4a", ".aac", ".mp4", ".mov", ".mkv", ".webm")  # which Blender decodes for us


def _dat_rate() -> Any:
    return FloatProperty(
        name="DAT Frame Rate",
        description="The frame rate of a .dat file, which does not state its own",
        default=24,
        min=SLOWEST_DAT_FPS,
        max=FASTEST_DAT_FPS,
    )


class FileOperator(AvatarOperator):
    """Opens the file browser, unless there is no avatar or a file is already given."""

    filepath: str

    @property
    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def suggest(self, context: Context, avatar: Avatar) -> None:
        """Set what the file browser starts with."""

    def invoke(self, context: Context, event: Event) -> Outcome:
        def browse() -> Outcome:
            is_given = bool(self.filepath)
            self.suggest(context, active_avatar(context))
            if is_given:
                return self.execute(context)
            self.filepath = self.filepath  # once it is set, the browser does not suggest the .blend file
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}

        return self.attempt(browse)


class LIPSYNC_OT_import_file(FileOperator):
    bl_idname = "lipsync.import_file"
    bl_label = "Import Lip Sync"
    bl_description = "Make the avatar speak an .adxlip or Rhubarb file"

    filepath: file_path()
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in formats.READABLE), options=HIDDEN)
    frame: IntProperty(
        name="Start Frame", description="The frame on which the file starts", default=1, options=UNREMEMBERED
    )
    dat_rate: _dat_rate()
    speaker: StringProperty(
        name="Speaker",
        description="Read only this speaker of a TextGrid or a Papagayo file",
        options=UNREMEMBERED,
    )
    hand_keys: hand_keys()

    def suggest(self, context: Context, avatar: Avatar) -> None:
        if not self.properties.is_property_set("frame"):
            self.frame = context.scene.frame_current

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        rate = self.dat_rate if self.properties.is_property_set("dat_rate") else None
        track = formats.read(self.path, formats.FileOptions(dat_fps=rate, speaker=self.speaker))
        warnings = baking.bake_track(
            context.scene, avatar.root, track, frame=self.frame, hand_keys=self.hand_keys, name=self.path.name
        )
        return [*(warning.about(self.path.name) for warning in track.warnings), *warnings]


class LIPSYNC_OT_export_file(FileOperator):
    bl_idname = "lipsync.export_file"
    bl_label = "Export Lip Sync"
    bl_description = "Write the chosen line, with your edits, as an .adxlip or Rhubarb file"
    bl_options = set()

    filepath: file_path()
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in formats.WRITABLE), options=HIDDEN)
    check_existing: BoolProperty(default=True, options=HIDDEN)
    format: EnumProperty(name="Format", description="The kind of file to write", items=_FORMATS)
    dat_rate: _dat_rate()

    def suggest(self, context: Context, avatar: Avatar) -> None:
        self._shown = self.format
        if not self.filepath:
            line = lines.chosen(context.scene, avatar)
            name = Path(line.sound_name or line.name).stem if line else avatar.name
            self.filepath = str(Path(bpy.data.filepath).parent / f"{name}{formats.spelt(self.format)}")

    def draw(self, context: Context) -> None:
        self.layout.column().prop(self, "format", expand=True)
        if self.format in (".dat", ".pgo"):
            self.layout.prop(self, "dat_rate")

    def check(self, context: Context) -> bool:
        """Keep the name's suffix and the chosen format alike, whichever of them the user changed."""
        before, typed = (self.filepath, self.format), self.path.suffix.lower()
        if typed not in formats.WRITABLE:
            self.filepath += formats.spelt(self.format) if self.path.name else ""
        elif self.format != self._shown:
            self.filepath = self.filepath[: -len(typed)] + formats.spelt(self.format)
        else:
            self.format = typed
        self._shown = self.format
        return before != (self.filepath, self.format)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        track = exporting.chosen_track(context.scene, avatar)
        formats.write(track, self.path, formats.FileOptions(dat_fps=self.dat_rate))
        return []


class LIPSYNC_FH_file(FileHandler):
    bl_label = "Lip Sync"
    bl_import_operator = "lipsync.import_file"
    bl_file_extensions = ";".join(formats.READABLE)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area) and context.area.type in ("VIEW_3D", "SEQUENCE_EDITOR", "DOPESHEET_EDITOR")


class LIPSYNC_FH_sound(FileHandler):
    bl_label = "Lip Sync"
    bl_import_operator = "lipsync.bake"
    bl_file_extensions = ";".join(sorted({*SUFFIXES, *_OTHER_SOUNDS}))

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area) and context.area.type == "VIEW_3D"  # the Sequencer makes its own strip


def draw_import(menu: Any, context: Context) -> None:
    menu.layout.operator(LIPSYNC_OT_import_file.bl_idname, text="Lip Sync (.adxlip, Rhubarb)")


def draw_export(menu: Any, context: Context) -> None:
    menu.layout.operator(LIPSYNC_OT_export_file.bl_idname, text="Lip Sync (.adxlip, Rhubarb)")


CLASSES = (LIPSYNC_OT_import_file, LIPSYNC_OT_export_file, LIPSYNC_FH_file, LIPSYNC_FH_sound)
