"""The GLB or FBX of an avatar, to which its clips are added."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ... import files
from ...errors import LipSyncError, refusal
from ...formats.clips.clip import Clip, Model
from ...formats.clips.fbx_model import FbxModel
from ...formats.clips.gltf_model import GltfModel
from ...notices import Notice, few
from ..animation import actions
from ..avatars import Avatar
from ..calls import call
from ..keying.hand_edits import edits
from ..targets import kinds
from ..targets.bones import additive_rotation
from ..transaction import assign
from . import posing

_SHORTEST_PATH = 4  # bytes; a shorter one, such as a drive, tells nothing


class Models:
    """The avatar's own GLB where that will do, and else Blender's export, which is made once."""

    def __init__(
        self, avatar: Avatar, animation_only: bool, whole_scene: bool = False, own_glb: bytes = b""
    ) -> None:
        """`whole_scene` puts all objects into a file with the avatar, and not only the avatar's own."""
        self._avatar, self._animation_only = avatar, animation_only
        self._whole_scene = whole_scene and not animation_only
        self._own = GltfModel(own_glb) if own_glb.startswith(b"glTF") else None
        self._exported: dict[str, Model] = {}
        self._restore_names()

    def require_room(self, clip: Clip, file_format: str) -> None:
        """Raises `LipSyncError` if this clip could not be written."""
        model = self._model(clip, file_format)
        if missing := model.lacking(clip):
            raise refusal(
                "export-incomplete",
                "{names} of {avatar} cannot be found by name in the file. Give each part a name of its own",
                names=few(missing),
                avatar=self._avatar.name,
            )
        if not self._animation_only and clip.name in model.clip_names():
            raise refusal(
                "clip-name-taken",
                "{avatar} already has a clip named {name}. Rename one, or write the animation only",
                avatar=self._avatar.name,
                name=clip.name,
            )

    def write(
        self, clips: Sequence[Clip], path: Path, file_format: str, finish: files.Finish | None = None
    ) -> None:
        """Each clip must have passed `require_room`."""
        try:
            content = self._model(clips[-1], file_format).encode(clips, self._animation_only)
        except LipSyncError as error:
            raise LipSyncError(error.notice.about(path)) from None
        files.write_bytes(path, content, finish)

    def _model(self, clip: Clip, file_format: str) -> Model:
        own = self._own
        if own and file_format != "fbx" and "glb" not in self._exported:
            fits = (self._animation_only or own.is_self_contained) and not own.lacking(clip)
            if fits or own.is_vrm:  # an export would be a VRM no more
                return own
        if file_format == "vrm":
            raise refusal("vrm-needs-vrm", "only a VRM avatar can be written as a .vrm. Write a .glb")
        if file_format not in self._exported:
            self._exported[file_format] = self._export(file_format)
        return self._exported[file_format]

    def _restore_names(self) -> None:
        """Blender imports a skinned node that has a clip as an empty, and its mesh under another name."""
        parts = {part.name: part for part in self._avatar.root.children_recursive}
        for mesh in self._avatar.meshes:
            name = self._own and mesh.data and self._own.node_name(mesh.data.name)
            if name and name in parts and parts[name].type == "EMPTY":
                parts[name].name, mesh.name = f"Node {name}", name

    def _export(self, file_format: str) -> Model:
        failure = Notice("cannot-export", "Blender cannot export {avatar}", avatar=self._avatar.name)
        with ExitStack() as restore, TemporaryDirectory() as folder:
            path = Path(folder, f"avatar.{file_format}")
            _stop_our_animation(self._avatar, restore)
            options = {"filepath": str(path), "collection": self._collection(restore)}
            if file_format == "fbx":
                call(bpy.ops.export_scene.fbx, failure, **options, **self._fbx_options(restore))
                return FbxModel(_without_paths(path.read_bytes(), folder))
            call(bpy.ops.export_scene.gltf, failure, **options, **self._gltf_options())
            model = GltfModel(path.read_bytes())
            model.drop_clips([action.name for action in bpy.data.actions if actions.is_made_by_us(action)])
            model.hold(posing.still_pose(self._avatar))
            return model

    def _collection(self, restore: ExitStack) -> str:
        """The name of one with the objects to export, or none for all. A selection would miss hidden ones."""
        if self._whole_scene:
            return ""
        collection = bpy.data.collections.new(self._avatar.name)
        restore.callback(bpy.data.collections.remove, collection)
        parts = {*self._avatar.members, *self._avatar.meshes}
        for part in list(parts):
            while part := part.parent:
                parts.add(part)
        for part in (part for part in bpy.context.scene.objects if part in parts):
            collection.objects.link(part)
        return collection.name

    def _gltf_options(self) -> dict[str, Any]:
        options = {"use_active_scene": True, "export_optimize_disable_viewport": True}
        only_names = {"export_animations": False, "export_image_format": "NONE", "export_morph_normal": False}
        return options | only_names if self._animation_only else options

    def _fbx_options(self, restore: ExitStack) -> dict[str, Any]:
        for number, image in enumerate(bpy.data.images):
            if (
                image.packed_file and not image.filepath
            ):  # from a GLB. The exporter tells textures apart by path
                assign(image, "filepath_raw", f"//texture-{number}.{image.file_format.lower()}", restore)
        scene, body_end = bpy.context.scene, 0 if self._animation_only else _last_animated_frame()
        assign(scene.render, "frame_map_new", scene.render.frame_map_old, restore)
        restore.callback(scene.frame_set, scene.frame_current)
        restore.callback(setattr, scene, "frame_start", scene.frame_start)
        assign(scene, "frame_end", max(body_end, 1), restore)
        scene.frame_start = 1
        scene.frame_set(1)
        return {
            "use_mesh_modifiers": False,  # applying them would drop the shape keys
            "add_leaf_bones": False,
            "bake_anim": body_end > 1,
            "bake_anim_use_nla_strips": False,
            "bake_anim_use_all_actions": False,
            "bake_anim_simplify_factor": 0.0,
            "path_mode": "STRIP" if self._animation_only else "COPY",
            "embed_textures": not self._animation_only,
        }


def _stop_our_animation(avatar: Avatar, restore: ExitStack) -> None:
    """The lines that are baked in the scene are not part of the avatar."""
    restore.callback(bpy.context.view_layer.update)
    for target in edits.listings(kinds.owners_of(avatar)):
        if (fcurve := target.fcurve()) and target.exists():
            restore.callback(target.set_value, target.value())
            assign(fcurve, "mute", True, restore)
            target.set_value(posing.rest_of(target))
    for empty in additive_rotation.empties_of(avatar.root):
        for collection in empty.users_collection:
            collection.objects.unlink(empty)
            restore.callback(collection.objects.link, empty)


def _last_animated_frame() -> int:
    """Of the animation that plays in the scene, or 0."""
    parts = list(bpy.context.scene.objects)
    owners = [*parts, *filter(None, (getattr(part.data, "shape_keys", None) for part in parts))]
    ends = [
        each.range()[1] for owner in owners for each in actions.fcurves(owner.animation_data) if not each.mute
    ]
    ends += [strip.frame_end for owner in owners for strip in actions.nla_strips(owner)]
    return round(max(ends, default=0))


def _without_paths(content: bytes, folder: str) -> bytes:
    """The exporter notes where files lie. FBX is full of offsets, so the text must keep its length."""
    for place in filter(None, (folder, bpy.data.filepath and str(Path(bpy.data.filepath).parent))):
        if len(path := os.fsencode(place)) > _SHORTEST_PATH:
            here = (b"./" * len(path))[: len(path)]
            content = re.sub(rb"(?<=\x00\x00)" + re.escape(path), here, content)  # at the start of a text
    return content
