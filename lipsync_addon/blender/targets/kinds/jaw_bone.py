"""A jaw that is a bone, whichever way its axes point."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from bpy.types import Bone, Object, Scene
from mathutils import Quaternion, Vector

from ....notices import Notice
from ....rigs import Weights
from ...avatars import Avatar
from ..bones.channels import channels, components_of, rotation_path, turn_of, why_at_rest_position
from ..sampling import sample
from ..target import Curve, Part, Target

_PRECISION = 10.0
_TABLE_STEPS = 33  # rotations are worked out for so many angles, and interpolated between them


class JawBone(Part):
    """Its controls are the armature's bones, and a weight is the angle in radians by which one opens."""

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.armature)] if avatar.armature else []

    def controls(self) -> list[str]:
        return self.avatar.bone_names()

    def targets(self, controls: Collection[str]) -> list[Target]:
        return [target for name in controls for target in rotation_targets(self._pose_bone(name))]

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        curves = {}
        for name, angles in weights.items():
            bone = self._pose_bone(name)
            hinge = _hinge(self.avatar, bone.bone)
            steps = np.linspace(min(angles.min(), 0), max(angles.max(), 0), _TABLE_STEPS)
            table = np.transpose([components_of(hinge, angle, bone.rotation_mode) for angle in (0, *steps)])
            for target, (rest, *values) in zip(rotation_targets(bone), table.tolist(), strict=True):
                turned = np.where(angles == 0, rest, np.interp(angles, steps, values))
                curves[target] = Curve(turned, rest, _PRECISION)
        return curves

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        """Turns about other axes do not count."""
        angles = {}
        for bone in map(self._pose_bone, controls):
            hinge, turns = _hinge(self.avatar, bone.bone), played_turns(scene, bone, frames)
            angles[bone.name] = np.array(
                [hinge.dot(turn.normalized().to_exponential_map()) for turn in turns]
            )
        return angles

    def why_blocked(self) -> Notice | None:
        return why_at_rest_position(self.avatar) or super().why_blocked()

    def why_still(self, moving: Collection[Target]) -> Notice | None:
        for bone in {target.struct().bone for target in moving}:
            if not _may_carry(self.holder, bone):
                return Notice(
                    "jaw-without-weights",
                    "The jaw bone {bone} moves no vertex. Give it weights, or map shape keys",
                    bone=bone.name,
                )
        return None

    def _pose_bone(self, name: str) -> Any:
        return self.holder.pose.bones[name]  # type: ignore[union-attr]


def rotation_targets(bone: Any) -> list[Target]:
    """The channels of a pose bone's rotation, in its own mode."""
    return channels(bone, rotation_path(bone))


def played_turns(scene: Scene, bone: Any, frames: np.ndarray) -> list[Quaternion]:
    """A pose bone's rotation on these frames when the scene plays."""
    rows = np.transpose(sample(scene, rotation_targets(bone), frames)).tolist()
    return [turn_of(row, bone.rotation_mode) for row in rows]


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
    return Vector([np.sign(direction[axis]) if axis == largest else 0 for axis in range(3)])


def _may_carry(armature: Object, jaw: Bone) -> bool:
    """A bone that does not deform is a control, which may turn others in ways that are not followed here."""
    objects = {each for scene in armature.users_scene for each in scene.objects}
    skins = [each for each in objects if each.find_armature() == armature]
    return not jaw.use_deform or any(
        any(bone.name in skin.vertex_groups for skin in skins)
        or any(child.parent_bone == bone.name for child in armature.children)
        for bone in (jaw, *jaw.children_recursive)
    )
