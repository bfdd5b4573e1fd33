"""Reading meshes, shape keys and weights. It only reads, so a panel may call it while it draws."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object, ShapeKey
from mathutils import Matrix

from ....rigs import face_bones
from ....rigs.geometry.surface import nearest_axis
from ...avatars import Avatar
from ..target import Target


def skins_of(avatar: Avatar) -> list[Object]:
    """The meshes that make up the character."""
    scene_objects = avatar.root.users_scene[0].objects if avatar.armature and avatar.root.users_scene else ()
    skinned = (each for each in scene_objects if each.type == "MESH" and each.find_armature() == avatar.root)
    found: Any = dict.fromkeys(
        [*avatar.meshes, *(each for each in avatar.members if each.type == "MESH"), *skinned]
    )
    return [mesh for mesh in found if mesh.data.vertices]


def to_root(avatar: Avatar, part: Any) -> np.ndarray:
    """The matrix from an object's space to the root's, with the bones at rest."""
    if part == avatar.root:
        return np.eye(4)
    if not part.parent:
        return np.array(avatar.root.matrix_world.inverted_safe() @ part.matrix_basis)
    local = part.matrix_parent_inverse @ part.matrix_basis
    if part.parent_type == "BONE" and (bone := part.parent.data.bones.get(part.parent_bone)):
        local = bone.matrix_local @ Matrix.Translation((0, bone.length, 0)) @ local
    return to_root(avatar, part.parent) @ np.array(local)


def up_of(avatar: Avatar) -> np.ndarray:
    """The character's own up in the root's space: the world's, unless the character is lying down."""
    up = nearest_axis(np.array(avatar.root.matrix_world.inverted_safe().to_3x3())[:, 2])
    if not (name := face_bones.head_bone(avatar.bone_names())):
        return up
    bones = avatar.root.data.bones  # type: ignore[union-attr]
    head = bones[name]
    spine = nearest_axis(np.array(head.head_local - [head, *head.parent_recursive][:4][-1].head_local))
    extents = np.ptp(vectors(bones, "head_local"), axis=0)
    stands_along_it = spine[1:].sum() > 0 and extents @ np.abs(up) < extents @ spine / 4  # +Y or +Z
    return spine if stands_along_it else up


def key_blocks(mesh: Any) -> Any:
    return mesh.data.shape_keys.key_blocks if mesh.data.shape_keys else {}


def vectors(collection: Any, name: str) -> np.ndarray:
    flat = np.empty(len(collection) * 3, np.float32)
    collection.foreach_get(name, flat)
    return flat.reshape(-1, 3)


def points(shape_key: ShapeKey) -> np.ndarray:
    return vectors(shape_key.points, "co")


def positions(data: Any) -> np.ndarray:
    return (
        vectors(data.attributes["position"].data, "vector") if data.vertices else np.zeros((0, 3), np.float32)
    )


def basis(mesh: Any) -> np.ndarray:
    return points(mesh.data.shape_keys.reference_key) if mesh.data.shape_keys else positions(mesh.data)


def offsets(shape_key: ShapeKey) -> np.ndarray:
    """How it moves each vertex at a value of 1, if no vertex group limits it."""
    return points(shape_key) - points(shape_key.relative_key)


def _set_sliders(mesh: Any) -> dict[str, float]:
    """The shape keys that are raised, and neither animated nor driven."""
    raised = (key for key in list(key_blocks(mesh).values())[1:] if key.value and not key.mute)
    targets = {key: Target(key.id_data, key.path_from_id("value")) for key in raised}
    return {
        key.name: key.value
        for key, t in targets.items()
        if not (t.fcurve() or t.is_driven() or t.nla_fcurves())
    }


def body_shapes(mesh: Any) -> dict[str, float]:
    """The raised shape keys that make the body what it is. MakeHuman's and Daz's move most of a mesh."""

    def moves_most(name: str) -> bool:
        moves = offsets(key_blocks(mesh)[name])
        travels = np.abs(moves[:: 1 + len(moves) // 2000]).max(axis=1)
        return bool(np.median(travels) > travels.max() / 50)

    return {name: value for name, value in _set_sliders(mesh).items() if moves_most(name)}


def rest_points(mesh: Any) -> np.ndarray:
    shaped = (
        np.float32(value) * offsets(key_blocks(mesh)[name]) for name, value in body_shapes(mesh).items()
    )
    return sum(shaped, basis(mesh))


def weights(mesh: Any, vertices: Iterable[int] | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vertex, the group and the weight of each membership."""
    every = mesh.data.vertices
    chosen = enumerate(every) if vertices is None else ((index, every[index]) for index in vertices)
    numbers: list[float] = []
    for index, vertex in chosen:
        for each in vertex.groups.values():
            numbers += index, each.group, each.weight
    table = np.array(numbers, float).reshape(-1, 3)
    table = table[table[:, 1] < len(mesh.vertex_groups)]
    return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]


def integers(data: Any, attribute: str, count: int) -> np.ndarray:
    """Zeros where the mesh lacks the attribute."""
    values = np.zeros(count, np.int32)
    if found := data.attributes.get(attribute):
        found.data.foreach_get("value", values)
    return values
