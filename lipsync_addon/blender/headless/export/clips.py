"""Sampling a baked line as a clip: the shape keys and bones that it moves, whatever was keyed for that."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....errors import refusal
from ... import avatars
from ...animation import actions
from ...avatars import Avatar
from ...keying.hand_edits import edits
from ...sequencer import strips
from ...targets import kinds
from ...targets.bones import additive_rotation
from ...targets.bones.channels import BoneChannel, channels, rotation_path, turn_of
from ...targets.kinds.shape_keys import MeshShapeKeys
from ...targets.rig import Rig
from ...targets.sampling import sample
from ...targets.target import Target
from ...transaction import assign
from .glb import Bone, Clip

_STILL = 1e-5

Weights = dict[str, dict[str, np.ndarray]]
Poses = dict[Bone, list[Matrix]]


def sample_clip(rig: Rig, name: str) -> Clip:
    """Over the scene's frame range."""
    scene, avatar = bpy.context.scene, rig.avatar
    require_geometry(rig)
    frames = np.arange(scene.frame_start, scene.frame_end + 1, dtype=float)
    keyed = edits.listings(kinds.owners_of(avatar))
    weights, poses = (_played if _has_mechanisms(avatar) else _read)(avatar, keyed, frames)
    if not (weights or poses):  # a silent line keys nothing, and glTF allows no empty animation
        if avatar.meshes:
            mesh = rig.face.holder if isinstance(rig.face, MeshShapeKeys) else avatar.meshes[0]
            shape_key = avatars.shape_keys(mesh).key_blocks[1]
            weights[mesh.name] = {shape_key.name: np.full(len(frames), shape_key.value)}
        else:
            bone = avatar.root.pose.bones[rig.mapping.jaw_bone or -1]
            poses[avatar.name, bone.name] = [bone.matrix_basis.copy()] * len(frames)
    return Clip(name, (frames - frames[0]) / strips.frame_rate(scene), weights, poses)


def require_geometry(rig: Rig) -> None:
    """Raises `LipSyncError` if a model file could not show this mouth."""
    numbers_drive_it = rig.face and rig.face.kind == "Integer property" and _has_mechanisms(rig.avatar)
    if rig.face and rig.face.switched and not numbers_drive_it:
        raise refusal(
            "drawings-in-model",
            "{avatar} speaks with drawings, which GLB and FBX cannot switch. Write a .blend",
            avatar=rig.avatar.name,
        )


def still_poses(avatar: Avatar) -> dict[Bone, Matrix]:
    """The bones that stay away from their rest while no clip plays."""
    if not avatar.armature or actions.has_action(avatar.root) or actions.nla_strips(avatar.root):
        return {}
    bpy.context.view_layer.update()
    poses = {(avatar.name, bone.name): _pose_of(bone) for bone in avatar.root.pose.bones}
    return {bone: pose for bone, pose in poses.items() if np.abs(np.array(pose) - np.eye(4)).max() > _STILL}


def _has_mechanisms(avatar: Avatar) -> bool:
    """Whether drivers, constraints or the VRM add-on may move more than was keyed."""
    armature = [avatar.root, avatar.root.data] if avatar.armature else []
    owners = [*armature, *map(avatars.shape_keys, avatar.meshes)]
    bones = avatar.root.pose.bones if avatar.armature else ()
    return (
        any(owner.animation_data and owner.animation_data.drivers for owner in owners)
        or any(bone.constraints for bone in bones)
        or any(map(actions.has_action, armature[1:]))
    )


def _read(avatar: Avatar, keyed: Collection[Target], frames: np.ndarray) -> tuple[Weights, Poses]:
    """From the F-curves alone, which is quick."""
    scene, weights = bpy.context.scene, {}
    for mesh in (MeshShapeKeys(avatar, mesh) for mesh in avatar.meshes):
        moving = [
            key for key in mesh.controls() if mesh.target(key) in keyed and not mesh.key_blocks[key].mute
        ]
        if played := mesh.played(scene, moving, frames):
            weights[mesh.holder.name] = {key: values.astype(np.float32) for key, values in played.items()}
    bones = list(dict.fromkeys(target.struct() for target in keyed if isinstance(target, BoneChannel)))
    paths = [[channels(bone, path) for path in ("location", rotation_path(bone), "scale")] for bone in bones]
    targets = [target for groups in paths for group in groups for target in group]
    values = dict(zip(targets, sample(scene, targets, frames), strict=True))
    poses = {}
    for bone, groups in zip(bones, paths, strict=True):
        columns = (np.transpose([values[target] for target in group]).tolist() for group in groups)
        poses[avatar.name, bone.name] = [
            Matrix.LocRotScale(place, turn_of(turn, bone.rotation_mode), size)
            for place, turn, size in zip(*columns, strict=True)
        ]
    return weights, poses


def _played(avatar: Avatar, keyed: Collection[Target], frames: np.ndarray) -> tuple[Weights, Poses]:
    """Play the line without the body's animation, and take all that moves."""
    scene = bpy.context.scene
    bones: Sequence[Any] = avatar.root.pose.bones[:] if avatar.armature else ()
    keys = [
        (m.name, key) for m in avatar.meshes for key in avatars.shape_keys(m).key_blocks[1:] if not key.mute
    ]
    values, poses = [], []
    with ExitStack() as restore:
        restore.callback(scene.frame_set, scene.frame_current)
        _play_alone(avatar, keyed, restore)
        for frame in frames:
            scene.frame_set(int(frame))
            values.append([key.value for _, key in keys])
            poses.append([_pose_of(bone) for bone in bones])
    weights: Weights = {}
    for (mesh, key), column in zip(keys, np.array(values, np.float32).T, strict=True):
        if np.ptp(column) > _STILL:
            weights.setdefault(mesh, {})[key.name] = column
    by_bone = zip(bones, zip(*poses, strict=True), strict=True)
    moving = {(avatar.name, b.name): list(each) for b, each in by_bone if np.ptp(each, axis=0).max() > _STILL}
    return weights, moving


def _play_alone(avatar: Avatar, keyed: Collection[Target], restore: ExitStack) -> None:
    for owner in (owner for owner in kinds.owners_of(avatar) if owner.animation_data):
        players = (owner.animation_data, *actions.nla_strips(owner))
        assign(owner.animation_data, "use_nla", False, restore)
        for fcurve in (each for player in players for each in actions.fcurves(player)):
            target = kinds.target_at(owner, fcurve.data_path, fcurve.array_index)
            if target not in keyed:
                assign(fcurve, "mute", True, restore)
            if target not in keyed and isinstance(target, BoneChannel) and target.exists():
                restore.callback(target.set_value, target.value())
                target.set_value(
                    additive_rotation.rest_value(target)
                )  # or it would hold the body's last pose
    for modifier in (modifier for member in avatar.members for modifier in member.modifiers):
        assign(modifier, "show_viewport", False, restore)  # which would only slow each frame


def _pose_of(bone: Any) -> Matrix:
    """How far it is from its rest, in its own space, with its constraints."""
    rest = bone.bone.matrix_local
    if bone.parent:
        rest = bone.parent.matrix @ bone.parent.bone.matrix_local.inverted() @ rest
    return rest.inverted_safe() @ bone.matrix
