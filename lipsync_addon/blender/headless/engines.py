"""A baked line as game engines and web players take it: an FBX take, or a clip of a GLB."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import PoseBone
from mathutils import Euler, Quaternion

from ... import files
from ...errors import LipSyncError
from ...rigs import Mapping
from ..avatars import Avatar, shape_keys
from ..keying import actions, keys, sampling
from ..keying.actions import Channel
from ..messages import few
from ..sequencer import strips
from .calls import call
from .glb import Clip, Model


def write_fbx(avatar: Avatar, name: str, path: Path) -> None:
    """Export the scene's frame range as one take."""
    scene = bpy.context.scene
    for number, image in enumerate(bpy.data.images):
        if image.packed_file and not image.filepath:  # from a GLB. The exporter tells textures apart by path
            image.filepath_raw = f"//texture-{number}.{image.file_format.lower()}"
    scene_name, scene.name = scene.name, name  # which the take is named after
    _shift(avatar, -1)  # the exporter puts second 0 on frame 0
    try:
        with files.whole_file(path) as unfinished:
            call(
                bpy.ops.export_scene.fbx,
                f"{path}: cannot be written",
                filepath=str(unfinished.absolute()),
                use_mesh_modifiers=False,  # applying them would drop the shape keys
                add_leaf_bones=False,
                bake_anim_use_nla_strips=False,
                bake_anim_use_all_actions=False,
                bake_anim_simplify_factor=0.0,
                path_mode="COPY",
                embed_textures=True,
            )
    finally:
        scene.name = scene_name
        _shift(avatar, 1)


def sample_clip(avatar: Avatar, name: str, mapping: Mapping) -> Clip:
    """The face over the scene's frame range: every animated shape key, and the bones that we keyed."""
    scene = bpy.context.scene
    frames = np.arange(scene.frame_start, scene.frame_end + 1, dtype=float)
    curves = dict(actions.keyed(avatar.owners))

    def sampled(channels: Sequence[Channel]) -> list[np.ndarray]:
        return [values.astype(np.float32) for values in sampling.sample(scene, channels, frames)]

    weights = {}
    for mesh in avatar.meshes:
        owner = shape_keys(mesh)
        blocks = {Channel(owner, block.path_from_id("value")): block for block in owner.key_blocks[1:]}
        moving = {
            channel: block.name for channel, block in blocks.items() if channel in curves and not block.mute
        }
        if moving:
            weights[mesh.name] = dict(zip(moving.values(), sampled(list(moving)), strict=True))
    turns = {}
    for channel, curve in curves.items():
        if channel.owner == avatar.root and keys.lines(keys.read(curve, stamps_only=True)).any():
            bone = channel.holder()
            count = 3 if channel.path.endswith("euler") else 4
            parts = sampled([channel._replace(component=component) for component in range(count)])
            turns[avatar.name, bone.name] = [_turn(bone, row) for row in np.transpose(parts).tolist()]
    if not (weights or turns):  # a silent line keys nothing, and glTF allows no empty animation
        if face := avatar.face(mapping):
            block = shape_keys(face).key_blocks[1]
            weights[face.name] = {block.name: np.full(len(frames), block.value)}
        else:
            turns[avatar.name, mapping.jaw_bone] = [Quaternion()] * len(frames)
    return Clip(name, (frames - frames[0]) / strips.frame_rate(scene), weights, turns)


class Models:
    """The GLB that an avatar's clips are added to: its own file where that will do, else Blender's export."""

    def __init__(self, source: Path) -> None:
        self._source = source
        content = source.read_bytes() if source.suffix.lower() == ".glb" else b""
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
        if self._exported or not (model and model.is_self_contained()) or clip.turns or model.lacking(clip):
            model = self._exported = self._exported or self._export()
        if missing := model.lacking(clip):
            raise LipSyncError(f"{self._source}: Blender's glTF export leaves out {few(missing)}")
        if clip.name in model.clip_names():
            raise LipSyncError(f"{self._source}: it already has a clip named {clip.name}. Rename the line")
        return model

    def _export(self) -> Model:
        with TemporaryDirectory() as folder:
            path = Path(folder, "avatar.glb")
            failure = f"{self._source}: Blender cannot export it as glTF"
            call(bpy.ops.export_scene.gltf, failure, filepath=str(path), use_active_scene=True)
            return Model(path.read_bytes())


def _shift(avatar: Avatar, frames: int) -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = scene.frame_start + frames, scene.frame_end + frames
    for curve in {curve for owner in avatar.owners for curve in actions.curves(owner.animation_data)}:
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        for part in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(part, points.ravel())
            points[:, 0] += frames
            curve.keyframe_points.foreach_set(part, points.ravel())
        curve.id_data.update_tag()


def _turn(bone: PoseBone, values: list[float]) -> Quaternion:
    if bone.rotation_mode == "QUATERNION":
        return Quaternion(values)
    if bone.rotation_mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Euler(values, bone.rotation_mode).to_quaternion()
