"""From the curves of targets to what an engine plays: the weights of shape keys, and the poses of bones."""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
from functools import cache
from typing import Any

import bpy
import numpy as np

from ...formats.clips import quaternions
from ...formats.clips.clip import STILL, Bone, BoneMotion, Transform
from .. import avatars
from ..animation import actions
from ..avatars import Avatar
from ..keying import rest_values
from ..targets import kinds
from ..targets.bones import additive_rotation
from ..targets.bones.channels import BoneChannel, default_of, rotation_path
from ..targets.bones.channels import channels as channels_of
from ..targets.head_bones import HeadRig
from ..targets.kinds.shape_keys import ShapeKeyValue
from ..targets.target import Target
from ..transaction import assign

Curves = dict[Target, np.ndarray]
Turns = dict[
    Any, np.ndarray
]  # by pose bone: rotation vectors and any shifts in its own space, on top of its pose
Posed = tuple[dict[str, dict[str, np.ndarray]], dict[Bone, BoneMotion]]  # a clip's weights and bones


class Poser:
    """It remembers what it has looked up, so make a new one when the avatar changes."""

    def __init__(self, avatar: Avatar, head_rig: HeadRig) -> None:
        self._head_rig, head = head_rig, head_rig.head
        self._avatar, self._has_mechanisms = avatar, has_mechanisms(avatar)
        self._structs: dict[Target, Any] = {}
        self._rests, self._unkeyed = cache(lambda bone: _parts(_rest_in_parent(bone))), cache(_unkeyed)
        # Poses may share a neutral face that is not the armature's rest. It has no curves, and stays on.
        self._held = {
            bone: paths for bone in (head.children_recursive if head else ()) if (paths := _posed_paths(bone))
        }

    def pose(self, curves: Curves, turns: Turns, frames: int) -> Posed:
        """Only what moves, or stays away from its rest."""
        turns = {bone: each for bone, each in turns.items() if np.abs(each).max() > STILL}
        is_direct = all(isinstance(target, BoneChannel | ShapeKeyValue) for target in curves)
        is_direct &= not any(
            additive_rotation.shifts(t) or self._head_rig.followers(b) for b, t in turns.items()
        )
        if (self._has_mechanisms or not is_direct) and (curves or turns):
            return _evaluated(self._head_rig, curves, turns)
        weights: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        channels: dict[Any, Curves] = defaultdict(dict)
        for target, values in curves.items():
            if target not in self._structs:
                self._structs[target] = target.struct()
            if isinstance(target, BoneChannel):
                channels[self._structs[target]][target] = values
            elif isinstance(target, ShapeKeyValue) and np.abs(values).max() > STILL:
                for mesh in (
                    mesh for mesh in self._avatar.meshes if avatars.shape_keys(mesh) == target.owner
                ):
                    weights[mesh.name][self._structs[target].name] = target.clipped(values)
        bones = {
            _named(bone): BoneMotion(
                self._posed(bone, channels[bone], frames),
                quaternions.of_vectors(turns[bone]) if bone in turns else None,
            )
            for bone in dict.fromkeys([*channels, *turns, *self._held])
        }
        return dict(weights), bones

    def _posed(self, bone: Any, curves: Curves, frames: int) -> Transform:
        """The parts of a bone's transform that have curves or are held."""
        paths = {target: target.data_path.rpartition(".")[2] for target in curves}
        properties = {
            name: np.tile(self._unkeyed(bone, name), (frames, 1))
            for name in dict.fromkeys([*paths.values(), *self._held.get(bone, ())])
        }
        for target, values in curves.items():
            properties[paths[target]][:, target.array_index] = values
        rest, posed = self._rests(bone), {}
        for name, values in properties.items():
            if name.startswith("rotation"):
                posed["rotation"] = quaternions.product(rest["rotation"], _turns(values, bone.rotation_mode))
            elif name == "scale":
                posed["scale"] = values
            elif name == "location" and not bone.bone.use_connect:
                posed["translation"] = rest["translation"] + quaternions.rotated(rest["rotation"], values)
        return posed


def rest_of(target: Target) -> float:
    """Its value with no animation."""
    noted = rest_values.of_target(target)
    return default_of(target.data_path, target.array_index) if noted is None else noted


def _unkeyed(bone: Any, path: str) -> list[float]:
    """The components of a bone's property while no animation plays."""
    return [
        rest_of(target) if target.fcurve() or target.nla_fcurves() else target.value()
        for target in channels_of(bone, path)
    ]


def _posed_paths(bone: Any) -> list[str]:
    """Those of its properties that stay away from the armature's rest."""
    return [
        path
        for path in ("location", rotation_path(bone), "scale")
        if any(abs(value - default_of(path, i)) > STILL for i, value in enumerate(_unkeyed(bone, path)))
    ]


def has_mechanisms(avatar: Avatar) -> bool:
    """Whether drivers or constraints may move more than has curves."""
    armature = [avatar.root, avatar.root.data] if avatar.armature else []
    owners = [*armature, *map(avatars.shape_keys, avatar.meshes)]
    return (
        any(owner.animation_data and owner.animation_data.drivers for owner in owners)
        or any(map(additive_rotation.other_constraints, _bones(avatar)))
        or not all(bone.bone.use_inherit_rotation and bone.bone.use_local_location for bone in _bones(avatar))
    )


def still_pose(avatar: Avatar) -> dict[Bone, BoneMotion]:
    """The bones that stay away from their rest while no clip plays."""
    if not avatar.armature or _is_animated(avatar.root):
        return {}
    bpy.context.view_layer.update()
    bones = _bones(avatar)
    poses = _parts(_in_parents(bones, _matrices(avatar)[None]))
    return {
        _named(b): BoneMotion({path: each[:, i] for path, each in poses.items()}) for i, b in enumerate(bones)
    }


def _is_animated(armature: Any) -> bool:
    playing = [each for each in actions.fcurves(armature.animation_data) if not each.mute]
    return bool(actions.nla_strips(armature)) or any(each.data_path.startswith("pose.") for each in playing)


def _evaluated(head_rig: HeadRig, curves: Curves, turns: Turns) -> Posed:
    """Let Blender work out each frame, with the body at rest, and take all that leaves its place."""
    avatar = head_rig.avatar
    keys = [(mesh, key) for mesh in avatar.meshes for key in avatars.shape_keys(mesh).key_blocks[1:]]
    with ExitStack() as restore:
        curves = curves | _empties_curves(head_rig, turns, restore)
        for target in curves:
            restore.callback(target.set_value, target.value())
        _come_to_rest(avatar, restore)
        owners, values, matrices = {target.owner for target in curves}, [], []
        for frame in range(-1, len(next(iter(curves.values())))):  # first of all, the rest pose
            for target in curves if frame >= 0 else ():
                target.set_value(curves[target][frame])
            _evaluate(avatar, owners)
            values.append([key.value for _, key in keys])
            matrices.append(_matrices(avatar))

    weights: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for (mesh, key), column in zip(keys, np.array(values, np.float32).T, strict=True):
        if np.ptp(column) > STILL and not key.mute:
            weights[mesh.name][key.name] = column[1:]
    return dict(weights), _moving_bones(avatar, np.array(matrices))


def _moving_bones(avatar: Avatar, matrices: np.ndarray) -> dict[Bone, BoneMotion]:
    """`matrices` has the rest pose, and then each frame."""
    bones, shown = _bones(avatar), _shown_bones(avatar)
    matrices, bones = (
        matrices[:, [bone in shown for bone in bones]],
        [bone for bone in bones if bone in shown],
    )
    local = _in_parents(bones, matrices)
    size = np.abs(matrices[0]).max(initial=1)  # a rig may be in centimetres, with noise to match
    moving = {}
    for index in np.flatnonzero(np.ptp(local, axis=0).max(axis=(1, 2), initial=0) > STILL):
        posed = _parts(local[:, index])
        if np.ptp(posed["translation"], axis=0).max() < STILL * size:
            del posed["translation"]
        moving[_named(bones[index])] = BoneMotion({path: values[1:] for path, values in posed.items()})
    return moving


def _empties_curves(head_rig: HeadRig, turns: Turns, restore: ExitStack) -> Curves:
    """Bones are turned as in a scene, so that the rig's own constraints act on them alike."""
    found: Curves = {}
    for bone, vectors in turns.items():
        curves = additive_rotation.connected_curves(bone, vectors, head_rig.followers(bone), restore)
        found |= {target: curve.values for target, curve in curves.items()}
    return found


def _come_to_rest(avatar: Avatar, restore: ExitStack) -> None:
    """Stop all animation. What it moved would otherwise hold its last pose."""
    restore.callback(bpy.context.view_layer.update)
    for owner in (owner for owner in kinds.owners_of(avatar) if owner.animation_data):
        players = (owner.animation_data, *actions.nla_strips(owner))
        assign(owner.animation_data, "use_nla", False, restore)
        for fcurve in (each for player in players for each in actions.fcurves(player)):
            assign(fcurve, "mute", True, restore)
            target = kinds.target_at(owner, fcurve.data_path, fcurve.array_index)
            is_pose = isinstance(target, BoneChannel | ShapeKeyValue) or owner != avatar.root
            if is_pose and target.exists():
                restore.callback(target.set_value, target.value())
                target.set_value(rest_of(target))
    for modifier in (modifier for member in avatar.members for modifier in member.modifiers):
        assign(modifier, "show_viewport", False, restore)  # which would only slow each frame


def _evaluate(avatar: Avatar, changed: set[Any]) -> None:
    for owner in changed:
        owner.update_tag()  # setting a custom property does not
    if any(owner.id_type == "ARMATURE" for owner in changed):  # the VRM add-on acts when the frame is set
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    else:
        bpy.context.view_layer.update()


def _shown_bones(avatar: Avatar) -> set[Any]:
    """Those that deform a mesh or carry an object, and their parents. A rig's controls are neither."""
    carrying = {child.parent_bone for child in avatar.root.children}
    used = [bone for bone in _bones(avatar) if bone.bone.use_deform or bone.name in carrying]
    return {each for bone in used for each in (bone, *bone.parent_recursive)}


def _bones(avatar: Avatar) -> list[Any]:
    return avatar.root.pose.bones[:] if avatar.armature else []


def _named(bone: Any) -> Bone:
    return Bone(bone.id_data.name, bone.name, bool(bone.parent))


def _matrices(avatar: Avatar) -> np.ndarray:
    """Each bone's pose in the armature's space."""
    if not avatar.armature:
        return np.zeros((0, 4, 4))
    bones: Any = avatar.root.pose.bones
    columns = np.empty((len(bones), 4, 4), np.float32)
    bones.foreach_get("matrix", columns.ravel())
    return columns.transpose(0, 2, 1).astype(float)


def _in_parents(bones: list[Any], matrices: np.ndarray) -> np.ndarray:
    """`matrices` has frames, and in each a matrix for each bone."""
    places = {bone: place for place, bone in enumerate(bones)}
    parents = np.array([places.get(bone.parent, -1) for bone in bones], int)
    is_flat = np.abs(np.linalg.det(matrices)) < 1e-18  # scaled to nothing, which has no inverse
    inverses = np.linalg.inv(np.where(is_flat[..., None, None], np.eye(4), matrices))
    return np.where((parents >= 0)[:, None, None], inverses[:, parents] @ matrices, matrices)


def _rest_in_parent(bone: Any) -> np.ndarray:
    rest = bone.bone.matrix_local
    return np.array(bone.parent.bone.matrix_local.inverted() @ rest if bone.parent else rest)


def _parts(matrices: np.ndarray) -> Transform:
    scale = np.maximum(np.linalg.norm(matrices[..., :3, :3], axis=-2), 1e-12)
    rotation = quaternions.of_matrices(matrices[..., :3, :3] / scale[..., None, :])
    return {"translation": matrices[..., :3, 3], "rotation": rotation, "scale": scale}


def _turns(components: np.ndarray, mode: str) -> np.ndarray:
    if mode == "QUATERNION":
        return quaternions.normalised(np.roll(components, -1, axis=1))  # Blender has w first
    if mode == "AXIS_ANGLE":
        return quaternions.of_vectors(quaternions.normalised(components[:, 1:]) * components[:, :1])
    return quaternions.of_euler(components, mode)
