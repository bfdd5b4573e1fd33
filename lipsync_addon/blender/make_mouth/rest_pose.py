"""Reading meshes as arrays, as they stand when their armature is at rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...mouth_geometry.surface import Surface
from ..transaction import assign
from .character import root_of


@contextmanager
def rest_pose(meshes: Sequence[Object]) -> Iterator[None]:
    """Shape keys act before bones do, and at rest a head looks straight ahead."""
    with ExitStack() as undo:
        undo.callback(_update)
        for root in {root_of(mesh) for mesh in meshes}:
            if root.type == "ARMATURE":
                assign(root.data, "pose_position", "REST", undo)
        _update()
        yield


def editable_surface(mesh: Any) -> Surface:
    """Its own vertices in the world, with its shape keys mixed in, followed by any mirrored ones.

    What a Mask modifier hides has no triangles.
    """
    points, triangles = mixed_points(mesh), _triangles(mesh.data)
    for mask in _modifiers(mesh, "MASK"):
        if mask.mode == "VERTEX_GROUP" and (group := mesh.vertex_groups.get(mask.vertex_group)):
            kept = (_weights(mesh, group.index) > mask.threshold) != mask.invert_vertex_group
            triangles = triangles[kept[triangles].all(axis=1)]
    surface = Surface(transformed(points, mesh.matrix_world), triangles)
    for point, normal, reach in mirror_planes(mesh):
        beyond = (surface.points - point) @ normal
        half = surface.points - np.outer(beyond * (np.abs(beyond) <= reach), normal)
        other_half = half - 2 * np.outer((half - point) @ normal, normal)
        surface = Surface.joined([surface.at(half), Surface(other_half, surface.triangles[:, ::-1])])
    return surface


def shown_surface(mesh: Object) -> Surface:
    """With all of its modifiers."""
    data: Any = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return Surface(transformed(coordinates(data.vertices), mesh.matrix_world), _triangles(data))


def mirror_planes(mesh: Object) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """In the world: a point of each plane, its normal, and the distance within which vertices merge on it."""
    for mirror in _modifiers(mesh, "MIRROR"):
        matrix = np.array((mirror.mirror_object or mesh).matrix_world)
        for axis in np.flatnonzero(mirror.use_axis):
            scale = float(np.linalg.norm(matrix[:3, axis]))
            yield matrix[:3, 3], matrix[:3, axis] / scale, mirror.merge_threshold * scale / 2


def mixed_points(mesh: Any) -> np.ndarray:
    """A character's build is often a mix of shape keys."""
    shape_keys = mesh.data.shape_keys
    if not shape_keys:
        return coordinates(mesh.data.vertices)
    points = coordinates(shape_keys.reference_key.data)
    for key in shape_keys.key_blocks[1:]:
        if key.value and not key.mute:
            group = mesh.vertex_groups.get(key.vertex_group)
            share = key.value * (_weights(mesh, group.index)[:, None] if group else 1)
            points += share * (coordinates(key.data) - coordinates(key.relative_key.data))
    return points


def coordinates(vertices: Any) -> np.ndarray:
    flat = np.empty(len(vertices) * 3, np.float32)
    vertices.foreach_get("co", flat)
    return flat.reshape(-1, 3).astype(float)


def transformed(points: np.ndarray, matrix: Any) -> np.ndarray:
    matrix = np.array(matrix)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _triangles(data: Any) -> np.ndarray:
    flat = np.empty(len(data.loop_triangles) * 3, np.int32)
    data.loop_triangles.foreach_get("vertices", flat)
    return flat.reshape(-1, 3).astype(int)


def _modifiers(mesh: Object, kind: str) -> list[Any]:
    return [each for each in mesh.modifiers if each.type == kind and each.show_viewport]


def _weights(mesh: Any, group: int) -> np.ndarray:
    return np.array([sum(m.weight for m in each.groups if m.group == group) for each in mesh.data.vertices])


def _update() -> None:
    bpy.context.evaluated_depsgraph_get()
