"""From poses to a value on every frame for each of an avatar's channels, and from there to keys."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ... import motion, rigs
from ..avatars import Avatar, shape_keys
from . import jaw
from .actions import Channel

_JAW_PRECISION = 10.0  # a rotation shows far more than a shape key's change of the same size


class Curve(NamedTuple):
    values: np.ndarray
    rest: float = 0.0
    precision: float = 1.0

    def needs_keys_at(self, exact: np.ndarray, stepped: bool) -> np.ndarray:
        """The indices of the frames to key, the first and the last among them."""
        thinned = motion.thin((self.values - self.rest) * self.precision, exact, stepped)
        return np.union1d(thinned, [len(self.values) - 1])


def shape_key(mesh: Object, name: str) -> Channel:
    owner = shape_keys(mesh)
    return Channel(owner, owner.key_blocks[name].path_from_id("value"))


def face_channels(avatar: Avatar, mapping: rigs.Mapping) -> dict[str, Channel]:
    """The mapped shape keys that the face has, by name. Empty where only a jaw bone speaks."""
    if not (face := avatar.face(mapping)):
        return {}
    return {name: shape_key(face, name) for name in mapping.matched if name in shape_keys(face).key_blocks}


def of_poses(
    avatar: Avatar, mapping: rigs.Mapping, poses: motion.Poses, direction: motion.Direction
) -> dict[Channel, Curve]:
    by_name = rigs.key_curves(mapping, avatar.key_names(), poses, direction)
    curves = {shape_key(avatar.mesh(mesh), key): Curve(values) for (mesh, key), values in by_name.items()}
    if mapping.jaw_bone in avatar.bone_names():
        angles = rigs.jaw_curve(mapping, poses, direction)
        for channel, values, rest in jaw.rotations(avatar, mapping.jaw_bone, angles):
            curves[channel] = Curve(values, rest, _JAW_PRECISION)
    return curves
