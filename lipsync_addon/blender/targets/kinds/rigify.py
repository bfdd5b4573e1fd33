"""The two face rigs that Rigify generates. They need no poses, since their controls are known."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ....notices import Notice
from ....rigs import Mapping, rigify
from ...avatars import Avatar
from ..bones.channels import channels, components_of, default_of, rotation_path, why_at_rest_position
from ..target import Part, Target
from .mixing import Mixer, Moves

_CORNERS = ("lips.{}", "lip_end.{}.001")  # in the legacy face, and in the upgraded one
_NEEDED = ("jaw_master", "lip.T", "lip.B")


class RigifyFace(Mixer):
    kind = "Face rig"
    is_named = False

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        bones: Any = avatar.armature.pose.bones if avatar.armature and avatar.armature.pose else {}
        has_face = all(name in bones for name in _NEEDED) and _corners(bones)
        return [cls(avatar, avatar.root)] if has_face else []

    @property
    def label(self) -> str:
        return "(Rigify)"

    def controls(self) -> list[str]:
        return [rigify.JAW, *rigify.SHIFTS]

    def suggestion(self) -> Mapping:
        return rigify.MAPPING

    def moves(self, controls: tuple[str, ...]) -> Moves:
        each = [self._jaw() if name == rigify.JAW else self._shifts(name) for name in controls]
        targets = sorted({t for offsets in each for t in offsets}, key=lambda t: (t.data_path, t.array_index))
        rest = [0 if "axis_angle" in t.data_path else default_of(t.data_path, t.array_index) for t in targets]
        return Moves(
            targets, np.array(rest), np.array([[offsets.get(t, 0) for t in targets] for offsets in each])
        )

    def why_blocked(self) -> Notice | None:
        return why_at_rest_position(self.avatar) or super().why_blocked()

    @property
    def _bones(self) -> Any:
        return self.holder.pose.bones  # type: ignore[union-attr]

    @cached_property
    def _axes(self) -> Any:
        """Its columns point to the face's left, front and top, and are as long as the mouth is wide."""
        left, right = (self._bones[_corners(self._bones).format(side)].bone.head_local for side in "LR")
        front = (left - right).cross(Vector((0, 0, 1))).normalized() * (left - right).length
        return Matrix((left - right, front, front.cross(left - right) / front.length)).transposed()

    def _jaw(self) -> dict[Target, float]:
        jaw, side = self._bones["jaw_master"], self._axes.col[0]
        reach = (self._bones["lip.B"].bone.head_local - jaw.bone.head_local).dot(
            self._axes.col[1]
        ) / side.length
        angle = min(rigify.JAW_DROP * side.length / max(reach, 1e-6), rigify.WIDEST_TURN)
        axis = (jaw.bone.matrix_local.to_3x3().inverted() @ side).normalized()
        targets = channels(jaw, rotation_path(jaw))
        if jaw.rotation_mode == "AXIS_ANGLE":
            return dict(zip(targets, (0, *(axis * angle)), strict=True))
        turned = components_of(axis, angle, jaw.rotation_mode)
        return {t: v - default_of(t.data_path, t.array_index) for t, v in zip(targets, turned, strict=True)}

    def _shifts(self, control: str) -> dict[Target, float]:
        corner = _corners(self._bones)
        tongue = "tongue_master" if "tongue_master" in self._bones else "tongue"
        shifts, offsets = rigify.SHIFTS[control], dict[Target, float]()
        if corner == _CORNERS[1]:
            shifts = rigify.less_what_follows(shifts)
        for role, (outwards, *rest) in shifts.items():
            pattern = {"corner": corner, "tongue": tongue}.get(role, role)
            for side, sign in (("L", 1), ("R", -1)):
                if bone := self._bones.get(pattern.format(side)):
                    shift = self._axes @ Vector((outwards * sign, *rest))
                    local = bone.bone.matrix_local.to_3x3().inverted() @ shift
                    offsets |= dict(zip(channels(bone, "location"), local, strict=True))
        return offsets


def _corners(bones: Any) -> str:
    return next((name for name in _CORNERS if all(name.format(side) in bones for side in "LR")), "")
