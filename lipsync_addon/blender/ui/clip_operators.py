"""Exporting a character's lines as clips for a game."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ... import formats
from ...errors import LipSyncError
from ...notices import Notice
from ..avatars import Avatar
from .base import HIDDEN, file_path
from .file_operators import FileOperator, with_suffix_of_format

_SUFFIXES = (".glb", ".fbx")


class LIPSYNC_OT_export_clips(FileOperator):
    bl_idname = "lipsync.export_clips"
    bl_label = "Export Clips"
    bl_description = "Write each of the character's lines as a clip for a game, in GLB or FBX"
    bl_options = set()

    filepath: file_path()
    filter_glob: StringProperty(default="*.glb;*.fbx", options=HIDDEN)
    check_existing: BoolProperty(default=True, options=HIDDEN)
    format: EnumProperty(
        name="Format",
        description="The kind of file to write",
        items=[
            (".glb", "glTF (.glb)", "For the web and Godot"),
            (".fbx", "FBX (.fbx)", "For Unity and Unreal"),
        ],
    )
    one_file: BoolProperty(
        name="One File",
        description="Put all clips into this file. Otherwise each gets its own file in this folder",
        default=True,
    )
    animation_only: BoolProperty(
        name="Animation Only",
        description="Write only what moves, to play on the character's own file",
        default=True,
    )
    loops: BoolProperty(name="Loops", description="Add the clips idle and listen for each mood")

    def suggest(self, context: Context, avatar: Avatar) -> None:
        self._shown = self.format
        name = f"{bpy.path.clean_name(avatar.name)}_clips{self.format}"
        self.filepath = self.filepath or str(Path(bpy.data.filepath).parent / name)

    def draw(self, context: Context) -> None:
        self.layout.column().prop(self, "format", expand=True)
        for name in ("one_file", "animation_only", "loops"):
            self.layout.prop(self, name)

    def check(self, context: Context) -> bool:
        return with_suffix_of_format(self, _SUFFIXES)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        from ..clips import scene_clips

        path, one_file = self.path, self.one_file
        if self.filepath and (path.is_dir() or self.filepath.endswith(("/", "\\"))):
            path, one_file = path / f"clips{self.format}", False
        if path.suffix.lower() not in _SUFFIXES:
            raise LipSyncError(formats.unknown_format(path, _SUFFIXES))
        return scene_clips.export(context.scene, avatar, path, one_file, self.animation_only, self.loops)


CLASSES = (LIPSYNC_OT_export_clips,)
