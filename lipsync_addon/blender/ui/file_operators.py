"""Importing and exporting, from the File menu, the panel, or a file dropped on the window."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Scene, UILayout

from ... import formats, steps
from ...capture import Capture
from ...errors import refusal
from ...formats.options import FASTEST_DAT_FPS, SLOWEST_DAT_FPS, FaceOptions
from ...notices import Notice
from ...speech.sound import SUFFIXES
from .. import baking, exporting
from ..avatars import Avatar
from ..baking import status
from ..storage import analysis_cache, captures, face_properties, line_directions, lines
from ..storage.schema import Line
from ..transaction import assign, transaction
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome, active_avatar, file_path, hand_keys
from .widgets import live

_FORMATS: Any = [
    (".adxlip", "CRI ADX LipSync (.adxlip)", "Five vowels, tongue and volume, 100 rows a second"),
    (".json", "Rhubarb JSON (.json)", "Mouth cues"),
    (".tsv", "Rhubarb TSV (.tsv)", "Mouth cues"),
    (".xml", "Rhubarb XML (.xml)", "Mouth cues"),
    (".dat", "Moho Switch (.dat)", "Mouth cues on frames"),
    (".csv", "Viseme Curves (.csv)", "The 15 visemes, 100 rows a second"),
    (".vrma", "VRM Animation (.vrma)", "Vowels and, if it is on, the whole face, for any VRM"),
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


def with_suffix_of_format(operator: Any, suffixes: Collection[str]) -> bool:
    """Keep the name's suffix and the chosen format alike, whichever the user changed. True if one changes."""
    before, typed = (operator.filepath, operator.format), operator.path.suffix.lower()
    if typed not in suffixes:
        operator.filepath += formats.spelt(operator.format) if operator.path.name else ""
    elif operator.format != operator._shown:
        operator.filepath = operator.filepath[: -len(typed)] + formats.spelt(operator.format)
    else:
        operator.format = typed
    operator._shown = operator.format
    return before != (operator.filepath, operator.format)


class LIPSYNC_OT_import_file(FileOperator):
    bl_idname = "lipsync.import_file"
    bl_label = "Import Lip Sync"
    bl_description = "Make the character speak an .adxlip or Rhubarb file"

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
        with transaction() as undo:
            assign(avatar.settings, "face", avatar.settings.face or bool(track.capture), undo)
            warnings = baking.bake_track(
                context.scene,
                avatar.root,
                track,
                frame=self.frame,
                hand_keys=self.hand_keys,
                name=self.path.name,
            )
        self.name_the_rig(avatar)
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
    live_link: BoolProperty(
        name="Live Link Face", description="Write ARKit's shape keys as that app records them, not visemes"
    )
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
        if self.format == ".csv":
            self.layout.prop(self, "live_link")

    def check(self, context: Context) -> bool:
        return with_suffix_of_format(self, formats.WRITABLE)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        track, line = exporting.chosen_track(context.scene, avatar), lines.chosen(context.scene, avatar)
        if track.analysis:  # with those that were given in the panel
            track = replace(track, analysis=replace(track.analysis, directions=line_directions.of_line(line)))
        (mood, strength), usual = face_properties.of_line(line), face_properties.of_avatar(avatar)
        face = FaceOptions(
            avatar.settings.face, mood or usual.mood, strength if mood else usual.mood_strength, usual.seed
        )
        options = formats.FileOptions(
            self.dat_rate,
            face=face,
            live_link=self.live_link,
            line_seed=line.seed,
            is_mouth_final=bool(status.of_lines(context.scene, avatar)[line.number].edited),
        )
        formats.write(track, self.path, options)
        return []


class LIPSYNC_OT_import_capture(FileOperator):
    bl_idname = "lipsync.import_capture"
    bl_label = "Import Face Capture"
    bl_description = "Give the chosen line the upper face and the head of a Live Link Face recording"
    bl_options = {"REGISTER", "UNDO"}

    filepath: file_path()
    filter_glob: StringProperty(default="*.csv", options=HIDDEN)
    offset: FloatProperty(
        name="Offset",
        description="Seconds by which the capture starts after the audio. Below 0 if it starts before it",
        step=1,
        options=UNREMEMBERED,
    )
    whole_face: BoolProperty(
        name="Whole Face",
        description="Take the mouth from the capture too, not from the audio",
        options=UNREMEMBERED,
    )
    hand_keys: hand_keys()

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        from ...formats import live_link

        capture = live_link.read(self.path)._replace(offset=self.offset, with_mouth=self.whole_face)
        return _bake_with(capture, context.scene, avatar, self.hand_keys)


class LIPSYNC_OT_remove_capture(AvatarOperator):
    bl_idname = "lipsync.remove_capture"
    bl_label = "Remove Face Capture"
    bl_description = "Let the chosen line's face act by itself again"

    hand_keys: hand_keys()

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        return _bake_with(None, context.scene, avatar, self.hand_keys)


def _bake_with(
    capture: Capture | None, scene: Scene, avatar: Avatar, answer: baking.HandKeys
) -> list[Notice]:
    with baking.changing(scene, avatar) as undo:
        line = lines.chosen(scene, avatar)
        if not (line and line.analysis):
            raise refusal(
                "capture-needs-line", "Bake the audio first, and choose its line. The capture plays with it"
            )
        captures.keep(line, capture)
        warnings = capture.warnings(analysis_cache.track(line).duration) if capture else []
        assign(avatar.settings, "face", avatar.settings.face or bool(capture), undo)
        return warnings + steps.finish(baking.bake_lines(scene, avatar, [line.number], answer, undo))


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


def draw_capture(layout: UILayout, context: Context, line: Line) -> None:
    """The line's capture, for the Face tab."""
    row = layout.row(align=True)
    if not line.capture:
        row.operator(LIPSYNC_OT_import_capture.bl_idname, icon="IMPORT")
        return
    row.label(text=line.capture_name, icon="CAMERA_DATA", translate=False)
    row.operator(LIPSYNC_OT_remove_capture.bl_idname, text="", icon="X")
    settings = live(layout, context).row(align=True)
    settings.prop(line, "capture_offset")
    settings.prop(line, "capture_mouth", toggle=True)


def draw_import(menu: Any, context: Context) -> None:
    menu.layout.operator(LIPSYNC_OT_import_file.bl_idname, text="Lip Sync (.adxlip, Rhubarb)")
    menu.layout.operator(LIPSYNC_OT_import_capture.bl_idname, text="Live Link Face (.csv)")


def draw_export(menu: Any, context: Context) -> None:
    menu.layout.operator("lipsync.export_clips", text="Lip Sync Clips (.glb, .fbx)")
    menu.layout.operator(LIPSYNC_OT_export_file.bl_idname, text="Lip Sync (.adxlip, Rhubarb)")


CLASSES = (
    LIPSYNC_OT_import_file,
    LIPSYNC_OT_export_file,
    LIPSYNC_OT_import_capture,
    LIPSYNC_OT_remove_capture,
    LIPSYNC_FH_file,
    LIPSYNC_FH_sound,
)
