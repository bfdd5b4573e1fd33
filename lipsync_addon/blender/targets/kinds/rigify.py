"""The two face rigs that Rigify generates. They need no poses, since their controls are known."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ....rigs import Mapping, face_controls, rigify
from ....rigs.geometry.bone_fit import BoneMove, BoneMoves
from ...avatars import Avatar
from ..target import Part
from .bone_face import RIGIFY_CORNERS, BoneMixer, has_named_blink, rigify_corners

_SIDES = {"Left": "L", "Right": "R"}
_NO_MOVE = np.zeros(3)


class RigifyFace(BoneMixer):
    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)] if rigify_corners(avatar) else []

    @property
    def label(self) -> str:
        return "(Rigify)"

    def controls(self) -> list[str]:
        return [face_controls.JAW, *rigify.SHIFTS, *self._expressions]

    def suggestion(self) -> Mapping:
        return replace(face_controls.MAPPING, rig="Rigify")

    def bone_moves(self, control: str) -> BoneMoves:
        if control == face_controls.JAW:
            return self._jaw()
        if control in self._expressions:
            return self._expressions[control]
        shifts = rigify.SHIFTS[control]
        return self._shifted(
            rigify.less_what_follows(shifts) if self._corner == RIGIFY_CORNERS[1] else shifts
        )

    @cached_property
    def moods(self) -> dict[str, BoneMoves]:
        found = {}
        for control, (side, shift) in face_controls.CORNERS.items():
            shifts = rigify.with_corner(shift)
            shifts = rigify.less_what_follows(shifts) if self._corner == RIGIFY_CORNERS[1] else shifts
            found[control] = self._shifted(shifts, "L" if side > 0 else "R")
        return found

    @cached_property
    def _corner(self) -> str:
        return rigify_corners(self.avatar)

    @cached_property
    def _axes(self) -> np.ndarray:
        """Its rows point to the face's left, front and top, and are as long as the mouth is wide."""
        across = self._place(self._corner.format("L")) - self._place(self._corner.format("R"))
        front, width = np.cross(across, (0, 0, 1)), np.linalg.norm(across)
        front *= width / np.linalg.norm(front)
        return np.array([across, front, np.cross(front, across) / width])

    @cached_property
    def _expressions(self) -> dict[str, BoneMoves]:
        """Shape keys that were sculpted for the eyes come first."""
        if has_named_blink(self.avatar):
            return {}
        found = {}
        for word, side in _SIDES.items():
            found[f"eyeBlink{word}"] = self._blink(side)
            for control, shifts in rigify.BROWS.items():
                found[control.replace("*", word)] = self._shifted(shifts, side if "*" in control else "LR")
        return {control: moves for control, moves in found.items() if moves}

    def _place(self, bone: str) -> np.ndarray:
        return np.array(self.bones[bone].bone.head_local)

    def _jaw(self) -> BoneMoves:
        across, front, _ = self._axes
        width = np.linalg.norm(across)
        reach = (self._place("lip.B") - self._place("jaw_master")) @ front / width
        angle = min(face_controls.JAW_DROP * width / max(reach, 1e-6), face_controls.WIDEST_TURN)
        return {"jaw_master": BoneMove(_NO_MOVE, across / width * angle)}

    def _blink(self, side: str) -> BoneMoves:
        upper, lower = rigify.UPPER_LID.format(side), rigify.LOWER_LID.format(side)
        if not (upper in self.bones and lower in self.bones):
            return {}
        opening = self._place(lower) - self._place(upper)
        return {upper: BoneMove(0.9 * opening, _NO_MOVE), lower: BoneMove(-0.15 * opening, _NO_MOVE)}

    def _shifted(self, shifts: dict[str, rigify.Shift], sides: str = "LR") -> BoneMoves:
        tongue = "tongue_master" if "tongue_master" in self.bones else "tongue"
        moves = {}
        for role, shift in shifts.items():
            pattern = {"corner": self._corner, "tongue": tongue}.get(role, role)
            for side in (side for side in sides if pattern.format(side) in self.bones):
                outwards = (1 if side == "L" else -1, 1, 1)
                moves[pattern.format(side)] = BoneMove(np.multiply(shift, outwards) @ self._axes, _NO_MOVE)
        return moves
