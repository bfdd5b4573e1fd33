"""The mapping editor's buttons."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Menu

from ... import rigs
from ...notices import Notice
from .. import baking, picture_mouths
from ..avatars import Avatar
from ..storage import settings
from ..storage.schema import RELATIVE
from ..targets.mapping import pose_capture, reporting
from ..transaction import transaction
from .base import HIDDEN, AvatarOperator, Outcome, file_path
from .file_operators import FileOperator


class LIPSYNC_OT_edit_mapping(AvatarOperator):
    bl_idname = "lipsync.edit_mapping"
    bl_label = "Edit Mapping"
    bl_description = (
        "Choose the shape keys and weights of each mouth shape yourself, starting from what was found"
    )

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar) as undo:
            settings.set_mapping(avatar, settings.with_library_poses(avatar, undo).mapping)


class LIPSYNC_OT_reset_mapping(AvatarOperator):
    bl_idname = "lipsync.reset_mapping"
    bl_label = "Detect Again"
    bl_description = "Discard this mapping, and go by what Lip Sync finds on the character"

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar):
            settings.set_mapping(avatar, None)


class LIPSYNC_OT_add_mapping_row(AvatarOperator):
    bl_idname = "lipsync.add_mapping_row"
    bl_label = "Add Control"
    bl_description = "Give a mouth shape one more shape key, pose or drawing"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context, avatar: Avatar) -> None:
        rows, chosen = avatar.settings.rows, avatar.settings.row_index
        settings.add_row(avatar, rows[chosen].target if 0 <= chosen < len(rows) else "viseme aa")
        avatar.settings.row_index = min(chosen + 1, len(rows) - 1)
        rows.move(len(rows) - 1, avatar.settings.row_index)


class LIPSYNC_OT_remove_mapping_row(AvatarOperator):
    bl_idname = "lipsync.remove_mapping_row"
    bl_label = "Remove Control"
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
    bl_description = "Give the character the mapping in a file"

    filepath: file_path()
    filter_glob: StringProperty(default="*.json", options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        with baking.changing(context.scene, avatar) as undo:
            undo.callback(settings.set_mapping, avatar, settings.own_mapping(avatar))
            settings.set_mapping(avatar, rigs.read_mapping(self.path))
            rig = settings.with_library_poses(avatar, undo)
            rig.require_whole_mapping()
        return reporting.warnings(rig)


class LIPSYNC_OT_save_mapping(FileOperator):
    bl_idname = "lipsync.save_mapping"
    bl_label = "Save Mapping"
    bl_description = "Write the mapping to a file, for other characters or the command line"
    bl_options = set()

    filepath: file_path()
    filter_glob: StringProperty(default="*.json", options=HIDDEN)
    check_existing: BoolProperty(default=True, options=HIDDEN)

    def suggest(self, context: Context, avatar: Avatar) -> None:
        self.filepath = self.filepath or "mapping.json"

    def run(self, context: Context, avatar: Avatar) -> None:
        rigs.write_mapping(settings.mapping(avatar), self.path)


class LIPSYNC_OT_show_shape(AvatarOperator):
    bl_idname = "lipsync.show_shape"
    bl_label = "Show Shape"
    bl_description = "Put this mouth shape on the character, to check it. Nothing is keyframed"
    bl_options = {"UNDO", "INTERNAL"}

    target: EnumProperty(items=settings.MOUTH_SHAPES, options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        with transaction() as undo:
            rig = settings.rig(avatar)
            rig.prepare(undo)
            pose_capture.show(rig, *self.target.split())


class LIPSYNC_OT_take_shape(AvatarOperator):
    bl_idname = "lipsync.take_shape"
    bl_label = "Take Present Mouth"
    bl_description = (
        "Use what shows now for this shape: the pose, the raised shape keys, "
        "the drawing, or the active layer or object"
    )

    target: EnumProperty(items=settings.MOUTH_SHAPES, options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        kind, shape = self.target.split()
        with baking.changing(context.scene, avatar) as undo:
            rig = settings.rig(avatar)
            mix = pose_capture.take(context, rig, shape, shape in ("X", "sil"), undo)
            settings.set_mapping(avatar, pose_capture.mapping_with(rig, kind, shape, mix))


class LIPSYNC_OT_add_mouths(AvatarOperator):
    bl_idname = "lipsync.add_mouths"
    bl_label = "Add Mouth from Pictures"
    bl_description = "Make a 2D mouth from a folder of pictures that are named for their shapes"

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options=HIDDEN | RELATIVE)
    filter_folder: BoolProperty(default=True, options=HIDDEN)
    filter_image: BoolProperty(default=True, options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> Outcome:
        if self.directory:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self.succeed(self._add(context)))

    def _add(self, context: Context) -> list[Notice]:
        root, warnings = picture_mouths.add(Path(bpy.path.abspath(self.directory)), context.collection)
        root.location = context.scene.cursor.location
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        context.view_layer.update()
        for part in context.view_layer.objects:
            part.select_set(part == root)
        context.view_layer.objects.active = root
        return warnings


def draw_add(menu: Menu, context: Context) -> None:
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("lipsync.add_mouths", text="Lip Sync Mouth", icon="RENDERLAYERS")


CLASSES = (
    LIPSYNC_OT_edit_mapping,
    LIPSYNC_OT_reset_mapping,
    LIPSYNC_OT_add_mapping_row,
    LIPSYNC_OT_remove_mapping_row,
    LIPSYNC_OT_load_mapping,
    LIPSYNC_OT_save_mapping,
    LIPSYNC_OT_show_shape,
    LIPSYNC_OT_take_shape,
    LIPSYNC_OT_add_mouths,
)
