"""A baked line as game engines and web players take it: an FBX take, or a clip of a GLB."""

from __future__ import annotations

import os
import re
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from .... import files
from ....errors import refusal
from ....notices import Notice, few
from ...animation import actions
from ...avatars import Avatar
from ...targets import kinds
from ...targets.bones import additive_rotation
from ...transaction import assign
from ..calls import call, cannot_write
from ..loading import vrm_file
from . import clips
from .glb import Clip, Model

_SHORTEST_PATH = 4  # bytes; a shorter one, such as a drive, tells nothing


def write_fbx(avatar: Avatar, name: str, path: Path) -> None:
    """Export the scene's frame range as one take."""
    scene = bpy.context.scene
    for number, image in enumerate(bpy.data.images):
        if image.packed_file and not image.filepath:  # from a GLB. The exporter tells textures apart by path
            image.filepath_raw = f"//texture-{number}.{image.file_format.lower()}"
    with ExitStack() as restore, TemporaryDirectory() as folder:
        assign(scene, "name", name, restore)  # which the take is named after
        _shift(avatar, -1)  # the exporter puts second 0 on frame 0
        restore.callback(_shift, avatar, 1)
        _hide_our_empties(avatar, restore)
        call(
            bpy.ops.export_scene.fbx,
            cannot_write(path),
            filepath=str(exported := Path(folder, "avatar.fbx")),
            use_mesh_modifiers=False,  # applying them would drop the shape keys
            add_leaf_bones=False,
            bake_anim_use_nla_strips=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )
        files.write_bytes(path, [_without_paths(exported.read_bytes(), folder)])


def _hide_our_empties(avatar: Avatar, restore: ExitStack) -> None:
    """Out of the scene they still turn their bones, and the exporter bakes that."""
    for empty in additive_rotation.empties_of(avatar.root):
        for collection in empty.users_collection:
            collection.objects.unlink(empty)
            restore.callback(collection.objects.link, empty)


def _without_paths(content: bytes, folder: str) -> bytes:
    """The exporter notes where files lie. FBX is full of offsets, so the text must keep its length."""
    for place in filter(None, (folder, bpy.data.filepath and str(Path(bpy.data.filepath).parent))):
        if len(path := os.fsencode(place)) > _SHORTEST_PATH:
            here = (b"./" * len(path))[: len(path)]
            content = re.sub(rb"(?<=\x00\x00)" + re.escape(path), here, content)  # at the start of a text
    return content


class Models:
    """The GLB that an avatar's clips are added to: its own file where that will do, else Blender's export."""

    def __init__(self, source: Path, avatar: Avatar) -> None:
        self._source, self._avatar = source, avatar
        readers = {".glb": Path.read_bytes, ".vrm": vrm_file.as_glb}
        content = readers[source.suffix.lower()](source) if source.suffix.lower() in readers else b""
        self._original = Model(content) if content.startswith(b"glTF") else None
        self._exported: Model | None = None

    def restore_names(self, avatar: Avatar) -> None:
        """Blender imports a skinned node that has a clip as an empty, and a mesh under another name."""
        parts = {part.name: part for part in avatar.root.children_recursive}
        for mesh in avatar.meshes:
            name = self._original and mesh.data and self._original.node_name(mesh.data.name)
            if name and name in parts and parts[name].type == "EMPTY":
                parts[name].name, mesh.name = f"Node {name}", name

    def for_clip(self, clip: Clip) -> Model:
        """Call it while no line is baked."""
        model = self._original
        # Blender's importer turns bones its own way, so only its export has their axes.
        if self._exported or not (model and model.is_self_contained()) or clip.poses or model.lacking(clip):
            model = self._exported = self._exported or self._export()
        if missing := model.lacking(clip):
            raise refusal(
                "gltf-incomplete",
                "{path}: Blender's glTF export leaves out {names}",
                path=self._source,
                names=few(missing),
            )
        if clip.name in model.clip_names():
            raise refusal(
                "clip-name-taken",
                "{path}: it already has a clip named {name}. Rename the line",
                path=self._source,
                name=clip.name,
            )
        return model

    def _export(self) -> Model:
        with TemporaryDirectory() as folder:
            path = Path(folder, "avatar.glb")
            failure = Notice(
                "cannot-export-gltf", "{path}: Blender cannot export it as glTF", path=self._source
            )
            options = {"use_active_scene": True, "export_optimize_disable_viewport": True}
            call(bpy.ops.export_scene.gltf, failure, filepath=str(path), **options)
            return Model(path.read_bytes(), clips.still_poses(self._avatar))


def _shift(avatar: Avatar, frames: int) -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = scene.frame_start + frames, scene.frame_end + frames
    for curve in {
        curve for owner in kinds.owners_of(avatar) for curve in actions.fcurves(owner.animation_data)
    }:
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        for part in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(part, points.ravel())
            points[:, 0] += frames
            curve.keyframe_points.foreach_set(part, points.ravel())
        curve.id_data.update_tag()
