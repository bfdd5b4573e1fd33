"""Keeping what was measured until the character's meshes, bones or drivers change."""

from __future__ import annotations

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, ShapeKey

from ...avatars import Avatar
from ..bones.additive_rotation import other_constraints
from . import meshes

_CHARACTERS_KEPT = 16
_TRUSTED_S = 2.0  # a panel may show measurements so old; a job never uses them unchecked
_REST = 20  # after a checksum, wait at least this many times as long as it took
_SAMPLED_WEIGHTS = 500  # vertices of each mesh. Python has to read weights one by one


@dataclass
class Measurements:
    """All that is known of one character."""

    outline: Hashable
    checksum: int
    trusted_until: float = 0.0
    answers: dict[Hashable, Any] = field(default_factory=dict)
    # Only what an answer rests on is checked: 15 visemes, say, and not 200 shape keys and all weights.
    _read: dict[tuple[str, str | None], float] = field(default_factory=dict)

    def shape_key(self, mesh: Any, key: ShapeKey) -> np.ndarray:
        """Its points, which are watched from now on."""
        points = meshes.points(key)
        if (mesh.name, key.name) not in self._read:
            self._read[mesh.name, key.name] = _key_sum(key, points)
        return points

    def watch_weights(self, mesh: Any) -> None:
        if (mesh.name, None) not in self._read:
            self._read[mesh.name, None] = _weight_sum(mesh)

    def still_hold(self, skins: list[Object]) -> bool:
        by_name = {mesh.name: mesh for mesh in skins}

        def now(name: str, key: str | None) -> float:
            if key is None:
                return _weight_sum(by_name[name])
            block = meshes.key_blocks(by_name[name])[key]
            return _key_sum(block, meshes.points(block))

        return all(now(*what) == before for what, before in self._read.items())


_entries: dict[int, Measurements] = {}


def measurements(avatar: Avatar, skins: list[Object]) -> Measurements:
    """Those of the character as it is now."""
    identity = avatar.root.session_uid
    entry, outline = _entries.get(identity), _outline(avatar, skins)
    began = time.monotonic()
    if entry and entry.outline == outline and began < entry.trusted_until:
        return entry
    checksum = hash(tuple(_contents(avatar, skins)))
    if not (entry and (entry.outline, entry.checksum) == (outline, checksum) and entry.still_hold(skins)):
        if not entry and len(_entries) >= _CHARACTERS_KEPT:
            del _entries[next(iter(_entries))]
        entry = _entries[identity] = Measurements(outline, checksum)
    now = time.monotonic()
    entry.trusted_until = now + max(_TRUSTED_S, _REST * (now - began))
    return entry


def forget() -> None:
    _entries.clear()


def distrust() -> None:
    """Look for changes before the next answer. Sculpting and weight painting tell nobody."""
    for entry in _entries.values():
        entry.trusted_until = 0


def _outline(avatar: Avatar, skins: list[Object]) -> Hashable:
    """What is quick to compare, and would make kept indices and names wrong."""
    return tuple(avatar.bone_names()), tuple(
        (mesh.name, mesh.data.session_uid, len(mesh.data.vertices), tuple(meshes.key_blocks(mesh).keys()))  # type: ignore[union-attr]
        for mesh in skins
    )


def _contents(avatar: Avatar, skins: list[Object]) -> Iterator[Hashable]:
    yield tuple(meshes.up_of(avatar))
    for mesh in skins:
        yield from _mesh_contents(avatar, mesh)
    if armature := avatar.armature:
        yield from _driver_contents(armature)
        for bone in armature.pose.bones if armature.pose else ():
            yield (
                bone.bone.head_local[:],
                bone.bone.tail_local[:],
                bone.bone.use_deform,
                bone.bone.use_connect,
            )
            yield bone.parent and bone.parent.name, bone.rotation_mode
            yield tuple((each.type, each.enabled) for each in other_constraints(bone))


def _mesh_contents(avatar: Avatar, mesh: Any) -> Iterator[Hashable]:
    yield tuple(np.round(meshes.to_root(avatar, mesh), 4).flat), len(mesh.data.loops), mesh.parent_bone
    yield tuple((each.type, each.show_viewport) for each in mesh.modifiers), tuple(mesh.vertex_groups.keys())
    yield _sum(meshes.basis(mesh)), tuple(meshes.body_shapes(mesh).items())
    if mesh.data.shape_keys:
        yield from _driver_contents(mesh.data.shape_keys)


def _key_sum(key: ShapeKey, points: np.ndarray) -> int:
    return hash((_sum(points), key.relative_key.name, key.vertex_group))


def _weight_sum(mesh: Any) -> float:
    vertices = mesh.data.vertices
    sampled = range(0, len(vertices), 1 + len(vertices) // _SAMPLED_WEIGHTS) if mesh.vertex_groups else ()
    return sum(
        each.weight * (each.group + 1) for index in sampled for each in vertices[index].groups.values()
    )


def _driver_contents(owner: Any) -> Iterator[Hashable]:
    for fcurve in owner.animation_data.drivers if owner.animation_data else ():
        sources = (source for variable in fcurve.driver.variables for source in variable.targets)
        yield fcurve.data_path, fcurve.array_index, fcurve.mute, fcurve.driver.type, fcurve.driver.expression
        yield tuple((each.data_path, each.bone_target, each.transform_type) for each in sources)
        yield tuple(point.co[:] for point in fcurve.keyframe_points)


def _sum(points: np.ndarray) -> int:
    """Of the numbers' bits, which is ten times as quick as a CRC."""
    return int(points.view(np.uint32).sum(dtype=np.uint32))
