"""Editing a mesh in mouth space. BMesh carries UVs, weights and shape keys over to new vertices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import numpy as np
from mathutils import Vector

from ...mouth_geometry.space import MouthSpace
from .rest_pose import mixed_points, transformed

_PLACE, _NORMAL = "lipsync_place", "lipsync_normal"


class MeshEditor:
    def __init__(self, part: Any, space: MouthSpace, mesh: Any) -> None:
        self.part, self.mesh = part, mesh
        self._place = mesh.verts.layers.float_vector[_PLACE]
        self._normal = mesh.loops.layers.float_vector[_NORMAL]
        self._to_local = (
            space.offsets_to_world(np.eye(3)) @ np.linalg.inv(np.array(part.matrix_world)[:3, :3]).T
        )
        mesh.verts.ensure_lookup_table()

    def places(self, vertices: Iterable[Any]) -> np.ndarray:
        return np.array([vertex[self._place][:] for vertex in vertices]).reshape(-1, 3)

    def move_to(self, vertex: Any, place: np.ndarray) -> None:
        """In every shape key alike."""
        offset = Vector((place - vertex[self._place]) @ self._to_local)
        vertex.co += offset
        for layer in self.mesh.verts.layers.shape.values():
            vertex[layer] += offset
        vertex[self._place] = place

    def use_own_normals(self, face: Any) -> None:
        """For a new face, in place of those that it took from its neighbour."""
        for corner in face.loops:
            corner[self._normal] = (0, 0, 0)


@contextmanager
def editing(part: Any, space: MouthSpace) -> Iterator[MeshEditor]:
    """The skin keeps the normals that it had, or else finer faces would show the facets of coarse ones."""
    data = part.data
    places = space.from_world(transformed(mixed_points(part), part.matrix_world))
    normals = np.empty(3 * len(data.loops), np.float32)
    data.corner_normals.foreach_get("vector", normals)
    data.attributes.new(_PLACE, "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", places.astype(np.float32).ravel()
    )
    data.attributes.new(_NORMAL, "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", normals)
    mesh = bmesh.new()
    try:
        mesh.from_mesh(data)
        yield MeshEditor(part, space, mesh)
        mesh.to_mesh(data)
    finally:
        mesh.free()
    normals = np.empty(3 * len(data.loops), np.float32)
    data.attributes[_NORMAL].data.foreach_get("vector", normals)
    for name in (_PLACE, _NORMAL):
        data.attributes.remove(data.attributes[name])
    data.update()
    _keep_normals(data, normals.reshape(-1, 3))


def _keep_normals(data: Any, wanted: np.ndarray) -> None:
    lengths = np.linalg.norm(wanted, axis=1, keepdims=True)
    data.normals_split_custom_set(wanted / np.maximum(lengths, 1e-9))
