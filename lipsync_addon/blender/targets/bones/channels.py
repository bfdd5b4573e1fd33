"""The channels of a bone's or an object's transform."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mathutils import Euler, Quaternion, Vector

from ....notices import Notice
from ...animation.actions import Owner
from ...avatars import Avatar
from ..target import Target
from ..target import default_of as default_of

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
EULER_PATH = "rotation_euler"


class BoneChannel(Target):
    """One component of a pose bone's location, rotation or scale."""

    @classmethod
    def is_at(cls, owner: Owner, data_path: str) -> bool:
        return data_path.startswith("pose.bones[") and not data_path.endswith("]")

    def why_blocked(self, subject: str) -> Notice | None:
        kind = self.data_path.rpartition(".")[2].partition("_")[0].upper()
        if not any(_overrules(constraint, kind) for constraint in getattr(self.struct(), "constraints", ())):
            return super().why_blocked(subject)
        return Notice(
            "bone-constrained",
            "{subject}: a constraint turns {names}. Map the bone that controls it",
            subject=subject,
            names=self.name(),
        )


def channels(posable: Any, path: str) -> list[Target]:
    """Those of one property, such as "location", of a pose bone or an object."""
    kind = Target if posable == posable.id_data else BoneChannel
    return [kind(posable.id_data, posable.path_from_id(path), i) for i in range(len(getattr(posable, path)))]


def rotation_path(posable: Any) -> str:
    return ROTATION_PATHS.get(posable.rotation_mode, EULER_PATH)


def turn_of(components: Sequence[float], mode: Any) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(components).normalized()
    if mode == "AXIS_ANGLE":
        return Quaternion(components[1:], components[0])
    return Euler(components, mode).to_quaternion()


def components_of(axis: Vector, angle: float, mode: Any) -> tuple[float, ...]:
    if mode == "AXIS_ANGLE":
        return (angle, *axis[:])
    turn = Quaternion(axis, angle)
    return turn[:] if mode == "QUATERNION" else turn.to_euler(mode)[:]


def why_at_rest_position(avatar: Avatar) -> Notice | None:
    if not avatar.armature or avatar.armature.data.pose_position != "REST":  # type: ignore[union-attr]
        return None
    return Notice(
        "rest-position",
        "{subject} is in its rest position, so the jaw cannot move. Choose Pose Position in its Data tab",
        subject=avatar.name,
    )


def is_free(bone: Any, kind: str) -> bool:
    """Whether keyframes would change a pose bone's "LOCATION" or "ROTATION"."""
    path = "location" if kind == "LOCATION" else rotation_path(bone)
    return not (
        (kind == "LOCATION" and bone.bone.use_connect)
        or any(_overrules(constraint, kind) for constraint in bone.constraints)
        or any(channel.is_driven() for channel in channels(bone, path))
    )


def _overrules(constraint: Any, kind: str) -> bool:
    adds = getattr(constraint, "mix_mode", "REPLACE") != "REPLACE" or getattr(constraint, "use_offset", False)
    copies = constraint.type in ("COPY_TRANSFORMS", f"COPY_{kind}")
    return copies and not adds and constraint.enabled and constraint.influence == 1
