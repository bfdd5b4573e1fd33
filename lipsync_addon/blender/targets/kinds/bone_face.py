"""Faces that have bones and no poses. Their controls are made up from the bones' weights."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Vector

from ....motion import Layer
from ....notices import Notice
from ....rigs import Mapping, Weights, face_bones, face_controls
from ....rigs.face import known_sets
from ....rigs.geometry import bone_face
from ....rigs.geometry.bone_fit import BoneMove, BoneMoves
from ...avatars import Avatar
from ..bones.additive_rotation import other_constraints
from ..bones.channels import channels, components_of, default_of, rotation_path, why_at_rest_position
from ..measuring import features, meshes
from ..measuring.body import Body
from ..target import Part, Target
from .mixing import Mixer, Moves

RIGIFY_CORNERS = ("lips.{}", "lip_end.{}.001")  # in the legacy face, and in the upgraded one
_FEWEST_BONES = 3  # on a head, besides the eyes, for any to be lips or lids


class BoneMixer(Mixer):
    """Each control shifts and turns some bones."""

    kind = "Face rig"
    is_named = False

    @abstractmethod
    def bone_moves(self, control: str) -> BoneMoves:
        """In the armature's space."""

    @property
    def moods(self) -> dict[str, BoneMoves]:
        """Smiles and frowns, by ARKit's names. Speech keys the same bones, so these are added on top."""
        return {}

    def added(self, weights: Weights) -> dict[Any, np.ndarray]:
        """For these weights of `moods`, each bone's turn and shift on each frame, in its own space."""
        found: dict[Any, np.ndarray] = {}
        for control, values in weights.items():
            for name, (shift, turn) in self.moods[control].items():
                bone = self.bones[name]
                own = np.array([turn, shift]) @ np.array(bone.bone.matrix_local)[:3, :3]
                found[bone] = found.get(bone, 0) + np.outer(values, own)
        return found

    def moves(self, controls: tuple[str, ...]) -> Moves:
        each = [self._offsets(self.bone_moves(name)) for name in controls]
        targets = sorted({t for offsets in each for t in offsets}, key=lambda t: (t.data_path, t.array_index))
        rest = [0 if "axis_angle" in t.data_path else default_of(t.data_path, t.array_index) for t in targets]
        table = np.array([[offsets.get(t, 0) for t in targets] for offsets in each])
        return Moves(targets, np.array(rest), table.reshape(len(controls), len(targets)))

    def lowest(self, control: str) -> float:
        return -1.0 if control == face_controls.JAW else 0.0

    def why_blocked(self) -> Notice | None:
        return why_at_rest_position(self.avatar) or super().why_blocked()

    @property
    def bones(self) -> Any:
        return self.holder.pose.bones  # type: ignore[union-attr]

    def _offsets(self, moves: BoneMoves) -> dict[Target, float]:
        offsets: dict[Target, float] = {}
        for name, move in moves.items():
            bone = self.bones[name]
            shift, turn = np.array(move) @ np.array(bone.bone.matrix_local)[:3, :3]
            offsets |= dict(zip(channels(bone, "location"), shift.tolist(), strict=True))
            targets = channels(bone, rotation_path(bone))
            if bone.rotation_mode == "AXIS_ANGLE":
                offsets |= dict(zip(targets, (0, *turn), strict=True))
            elif turn.any():
                turned = components_of(Vector(turn), float(np.linalg.norm(turn)), bone.rotation_mode)
                offsets |= {t: v - default_of(*t[1:]) for t, v in zip(targets, turned, strict=True)}
        return offsets


class BoneMouth(BoneMixer):
    """Measuring it is a last resort, so it has controls only for a mapping that names them."""

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)] if _may_have_face_bones(avatar) else []

    @property
    def label(self) -> str:
        return "(face bones)"

    def controls(self) -> list[str]:
        is_named = any(name.startswith("Lips ") for name in self.mapping.matched)
        return list(face_controls.MAPPING.matched) if is_named and self._measured else []

    def measured_mapping(self) -> Mapping | None:
        return replace(face_controls.MAPPING, measured=True) if self._measured else None

    def bone_moves(self, control: str) -> BoneMoves:
        return self._measured.get(control, {})

    @property
    def moods(self) -> dict[str, BoneMoves]:
        return {name: moves for name, moves in self._measured.items() if name in face_controls.CORNERS}

    @cached_property
    def _measured(self) -> dict[str, BoneMoves]:
        return _mouth_moves(Body(self.avatar))


class BoneEyes(BoneMixer):
    """Blinks and brows, under ARKit's names."""

    can_speak = False

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return (
            [cls(avatar, avatar.root)] if _may_have_face_bones(avatar) and not has_named_blink(avatar) else []
        )

    @property
    def label(self) -> str:
        return "(lid and brow bones)"

    def controls(self) -> list[str]:
        return list(self._measured)

    def bone_moves(self, control: str) -> BoneMoves:
        return self._measured[control]

    @cached_property
    def _measured(self) -> dict[str, BoneMoves]:
        body = Body(self.avatar)
        return body.remembered("bone eyes", lambda: _eye_moves(body))


def rigify_corners(avatar: Avatar) -> str:
    """The pattern of its lip corners' names, if it is a Rigify face whose controls still move anything."""
    bones: Any = avatar.armature.pose.bones if avatar.armature and avatar.armature.pose else {}
    if not all(name in bones for name in ("jaw_master", "lip.T", "lip.B")):
        return ""
    if not any(other_constraints(bone) for bone in bones if "lip" in bone.name):  # an export drops them
        return ""
    return next((name for name in RIGIFY_CORNERS if all(name.format(side) in bones for side in "LR")), "")


def has_named_blink(avatar: Avatar) -> bool:
    return any(known_sets(Layer.BLINKS, tuple(meshes.key_blocks(mesh).keys())) for mesh in avatar.meshes)


def _may_have_face_bones(avatar: Avatar) -> bool:
    """Quick, since it is asked of every armature."""
    if not avatar.armature or rigify_corners(avatar):
        return False
    names = avatar.bone_names()
    head = face_bones.head_bone(names)
    return (
        not head
        or any(map(face_bones.is_lower_face, names))
        or (
            len(avatar.armature.data.bones[head].children) >= _FEWEST_BONES + 2  # type: ignore[union-attr]
        )
    )


def _mouth_moves(body: Body) -> dict[str, BoneMoves]:
    def measure() -> dict[str, BoneMoves]:
        if not (jaw := features.jaw(body)):
            return {}
        surface = body.surface(*body.meshes_at(jaw.lips.spots.vertices))
        return _in_root_space(bone_face.mouth_moves(body.skin, surface, jaw), jaw.lips.axes)

    return body.remembered("bone mouth", measure)


def _eye_moves(body: Body) -> dict[str, BoneMoves]:
    eyes = features.eyes_of(body)
    if not (eyes and (name := features.mesh_with_lids(body))):
        return {}
    surface = features.skin_around(body, eyes, name)
    speaking = {
        bone
        for name, moves in _mouth_moves(body).items()
        if name not in face_controls.CORNERS
        for bone in moves
    }
    is_taken = _carriers(body, speaking | {bone.name for bone in features.eye_bones(body.avatar)})
    return _in_root_space(bone_face.eye_moves(body.skin, surface, eyes.axes, eyes.both, is_taken), eyes.axes)


def _carriers(body: Body, names: Collection[str]) -> np.ndarray:
    """These bones, and all above them."""
    return body.skin.carries[:, np.isin(body.skin.names, list(names))].sum(axis=1) > 0


def _in_root_space(moves: dict[str, BoneMoves], axes: np.ndarray) -> dict[str, BoneMoves]:
    return {
        control: {bone: BoneMove(move.shift @ axes, move.turn @ axes) for bone, move in each.items()}
        for control, each in moves.items()
    }
