"""The mapping editor's buttons."""

from __future__ import annotations

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ... import rigs
from .. import baking
from ..avatars import Avatar
from ..storage import settings
from .base import HIDDEN, AvatarOperator, file_path
from .file_operators import FileOperator


class LIPSYNC_OT_edit_mapping(AvatarOperator):
    bl_idname = "lipsync.edit_mapping"
    bl_label = "Edit Mapping"
    bl_description = (
        "Choose the keys and weights of each mouth shape yourself, starting from what was detected"
    )

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar):
            settings.set_mapping(avatar, settings.mapping(avatar))


class LIPSYNC_OT_reset_mapping(AvatarOperator):
    bl_idname = "lipsync.reset_mapping"
    bl_label = "Detect Again"
    bl_description = "Discard this mapping, and go by the names of the avatar's keys"

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar):
            settings.set_mapping(avatar, None)


class LIPSYNC_OT_add_mapping_row(AvatarOperator):
    bl_idname = "lipsync.add_mapping_row"
    bl_label = "Add Key"
    bl_description = "Give a mouth shape one more key"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context, avatar: Avatar) -> None:
        rows, chosen = avatar.settings.rows, avatar.settings.row_index
        settings.add_row(avatar, rows[chosen].target if 0 <= chosen < len(rows) else "viseme aa")
        avatar.settings.row_index = min(chosen + 1, len(rows) - 1)
        rows.move(len(rows) - 1, avatar.settings.row_index)


class LIPSYNC_OT_remove_mapping_row(AvatarOperator):
    bl_idname = "lipsync.remove_mapping_row"
    bl_label = "Remove Key"
    bl_description = "Take the chosen row out of the mapping"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context, avatar: Avatar) -> None:
        rows, chosen = avatar.settings.rows, avatar.settings.row_index
        if 0 <= chosen < len(rows):
            rows.remove(chosen)
            avatar.settings.row_index = max(min(chosen, len(rows) - 1), 0)


class LIPSYNC_OT_load_mapping(FileOperator):
    bl_idname = "lipsync.load_mapping"
    bl_label = "Load Mapping"
    bl_description = "Give the avatar the mapping in a file"

    filepath: file_path()
    filter_glob: StringProperty(default="*.json", options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar):
            settings.set_mapping(avatar, rigs.read_mapping(self.path))


class LIPSYNC_OT_save_mapping(FileOperator):
    bl_idname = "lipsync.save_mapping"
    bl_label = "Save Mapping"
    bl_description = "Write the mapping to a file, for other avatars or the command line"
    bl_options = set()

    filepath: file_path()
    filter_glob: StringProperty(default="*.json", options=HIDDEN)
    check_existing: BoolProperty(default=True, options=HIDDEN)

    def suggest(self, context: Context, avatar: Avatar) -> None:
        self.filepath = self.filepath or "mapping.json"

    def run(self, context: Context, avatar: Avatar) -> None:
        rigs.write_mapping(settings.mapping(avatar), self.path)
