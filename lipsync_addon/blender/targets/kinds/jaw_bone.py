"""A jaw that is a bone, whichever way its axes point."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from bpy.types import Bone, Scene
from mathutils import Quaternion, Vector

from ....notices import Notice
from ....rigs import Weights
from ....rigs.geometry.surface import LEFT, nearest_axis
from ...avatars import Avatar
from ..bones.channels import channels, components_of, rotation_path, turn_of, why_at_rest_position
from ..measuring import features
from ..measuring.body import Body
from ..sampling import sample
from ..target import Curve, Part, Target

_PRECISION = 10.0
_FARTHEST_SHUT = 0.8  # radians by which a jaw that is modelled open may turn back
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

    def lowest(self, control: str) -> float:
        return -_FARTHEST_SHUT

    def why_blocked(self) -> Notice | None:
        return why_at_rest_position(self.avatar) or super().why_blocked()

    def why_still(self, moving: Collection[Target]) -> Notice | None:
        for bone in {target.struct().bone for target in moving}:
            if not Body(self.avatar).moves_with(bone.name):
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
    body = Body(avatar)
    side = body.remembered(("hinge", bone.name), lambda: _side(body, bone))
    return Vector(np.round(side @ np.array(bone.matrix_local)[:3, :3], 4)).normalized()


def _side(body: Body, bone: Bone) -> np.ndarray:
    """The face's left, from where the bone's skin lies. Imported bones point anywhere."""
    held = body.skin.share(body.skin.carries[body.skin.names.index(bone.name)]) > 0.3
    chin = (body.points[held].mean(axis=0) if held.any() else np.array(bone.tail_local)) - bone.head_local[:]
    forward = chin - (chin @ body.up) * body.up
    is_clear = np.linalg.norm(forward) > np.linalg.norm(chin) / 100
    found = features.jaw(body)
    if found and body.skin.names[found.bone] == bone.name:
        return found.lips.axes[LEFT]
    return np.cross(body.up, nearest_axis(forward)) if is_clear else np.array((1, 0, 0))
