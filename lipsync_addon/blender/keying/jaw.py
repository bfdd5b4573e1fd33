"""Opening a jaw that is a bone, whichever way its axes point."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from bpy.types import Bone, Object, Scene
from mathutils import Euler, Quaternion, Vector

from ..avatars import Avatar
from .actions import Channel
from .sampling import sample


def rotations(avatar: Avatar, name: str, angles: np.ndarray) -> Iterator[tuple[Channel, np.ndarray, float]]:
    """Each rotation channel of the bone, with its values for these angles and its value at rest."""
    bone = avatar.root.pose.bones[name]  # type: ignore[union-attr]
    hinge, mode = _hinge(avatar, bone.bone), bone.rotation_mode
    steps = np.linspace(min(angles.min(), 0), max(angles.max(), 0), 33)
    if mode == "QUATERNION":
        path, table = "rotation_quaternion", [Quaternion(hinge, angle)[:] for angle in (0, *steps)]
    elif mode == "AXIS_ANGLE":
        path, table = "rotation_axis_angle", [(angle, *hinge[:]) for angle in (0, *steps)]
    else:
        path, table = "rotation_euler", [Quaternion(hinge, angle).to_euler(mode)[:] for angle in (0, *steps)]
    for component, (rest, *values) in enumerate(zip(*table, strict=True)):
        turned = np.where(angles == 0, rest, np.interp(angles, steps, values))
        yield Channel(avatar.root, bone.path_from_id(path), component), turned, rest


def played_angles(scene: Scene, avatar: Avatar, name: str, frames: np.ndarray) -> np.ndarray:
    """How far the bone has opened on these frames when the scene plays. Other turns do not count."""
    bone = avatar.root.pose.bones[name]  # type: ignore[union-attr]
    hinge, mode = _hinge(avatar, bone.bone), bone.rotation_mode
    channels = [channel for channel, _, _ in rotations(avatar, name, np.zeros(1))]
    rows = np.transpose(sample(scene, channels, frames)).tolist()
    if mode == "QUATERNION":
        turns = [Quaternion(row) for row in rows]
    elif mode == "AXIS_ANGLE":
        turns = [Quaternion(axis, angle) for angle, *axis in rows]
    else:
        turns = [Euler(row, mode).to_quaternion() for row in rows]
    return np.array([hinge.dot(turn.normalized().to_exponential_map()) for turn in turns])


def _hinge(avatar: Avatar, bone: Bone) -> Vector:
    """The axis, in the bone's own space, about which the chin goes down."""
    up = _nearest_axis(avatar.root.matrix_world.inverted_safe().to_3x3() @ Vector((0, 0, 1)))
    chin = _carried(avatar, bone) - bone.head_local
    forward = chin - chin.project(up)
    side = np.cross(up[:], _nearest_axis(forward)[:]) if forward.length > chin.length / 100 else (1, 0, 0)
    return Vector(np.round(side @ np.array(bone.matrix_local)[:3, :3], 4)).normalized()


def _carried(avatar: Avatar, bone: Bone) -> Vector:
    """The middle of what the bone moves, in the armature's space. Imported bones point anywhere."""
    skins: list[Object] = [*avatar.meshes, *avatar.root.children]
    for skin in (skin for skin in skins if skin.type == "MESH" and bone.name in skin.vertex_groups):
        group = skin.vertex_groups[bone.name].index
        points = [
            vertex.co
            for vertex in skin.data.vertices  # type: ignore[union-attr]
            if any(member.group == group and member.weight > 0.3 for member in vertex.groups)
        ]
        if points:
            middle = sum(points, Vector()) / len(points)
            return avatar.root.matrix_world.inverted_safe() @ skin.matrix_world @ middle
    return bone.tail_local


def _nearest_axis(direction: Vector) -> Vector:
    largest = max(range(3), key=lambda axis: abs(direction[axis]))
    return Vector([np.sign(direction[axis]) * (axis == largest) for axis in range(3)])
