"""Every kind of target."""

from __future__ import annotations

from ...animation.actions import Owner
from ...avatars import Avatar
from ..bones import additive_rotation
from ..bones.channels import BoneChannel
from ..target import Part, Target
from .bone_face import BoneEyes, BoneMouth
from .cutouts import Cutouts
from .eye_drawings import EyeDrawings
from .grease_pencil import PencilDrawings, PencilLayers
from .mapped_expressions import MappedExpressions
from .poses import Poses
from .properties import Sliders, WholeNumber
from .rigify import RigifyFace
from .shape_keys import MeshShapeKeys, ShapeKeyValue
from .textures import ImageSequence, SpriteSheet
from .vrm import AddonPresets, ImportedPresets

# Of parts that suggest a mapping, the first is taken.
PARTS: list[type[Part]] = [
    *(MeshShapeKeys, AddonPresets, ImportedPresets, Poses, RigifyFace, Sliders),
    *(BoneMouth, BoneEyes, MappedExpressions),
    *(PencilDrawings, PencilLayers, Cutouts, ImageSequence, SpriteSheet, WholeNumber),
    EyeDrawings,
]
TARGETS: list[type[Target]] = [ShapeKeyValue, BoneChannel]


def parts_of(avatar: Avatar) -> dict[str, Part]:
    """The parts that have named controls, by label."""
    return {part.label: part for kind in PARTS for part in kind.find(avatar)}


def owners_of(avatar: Avatar) -> list[Owner]:
    """The data-blocks whose animation may hold our keyframes."""
    owners = [owner for part in parts_of(avatar).values() for owner in part.owners]
    posing = [avatar.armature, *additive_rotation.empties_of(avatar.armature)] if avatar.armature else []
    return list(dict.fromkeys([*owners, *posing]))


def target_at(owner: Owner, data_path: str, array_index: int) -> Target:
    """The target of an F-curve."""
    kind = next((kind for kind in TARGETS if kind.is_at(owner, data_path)), Target)
    return kind(owner, data_path, array_index)
