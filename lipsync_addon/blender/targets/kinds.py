"""Every kind of target."""

from __future__ import annotations

from ...rigs.mapping import Parts
from ..animation.actions import Owner
from ..avatars import Avatar
from .jaw_bone import BoneChannel
from .shape_keys import MeshShapeKeys, ShapeKeyValue
from .target import Part, Target

PARTS: list[type[Part]] = [MeshShapeKeys]
TARGETS: list[type[Target]] = [ShapeKeyValue, BoneChannel]


def parts_of(avatar: Avatar) -> dict[str, Part]:
    """The parts that have named controls, by label."""
    return {part.label: part for kind in PARTS for part in kind.find(avatar)}


def controls_of(avatar: Avatar) -> Parts:
    return {label: part.controls() for label, part in parts_of(avatar).items()}


def owners_of(avatar: Avatar) -> list[Owner]:
    """The data-blocks whose animation may hold our keyframes."""
    owners = [owner for part in parts_of(avatar).values() for owner in part.owners]
    return list(dict.fromkeys([*owners, avatar.armature] if avatar.armature else owners))


def target_at(owner: Owner, data_path: str, array_index: int) -> Target:
    """The target of an F-curve."""
    kind = next((kind for kind in TARGETS if kind.is_at(owner, data_path)), Target)
    return kind(owner, data_path, array_index)
