"""Editing a mesh in mouth space. BMesh carries UVs, weights and shape keys over to new vertices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import numpy as np
from mathutils import Vector

from ...mouth_geometry.space import MouthSpace, unit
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

    def shade(self, face: Any, normal: tuple[float, float, float]) -> None:
        """Give a new face a normal in mouth space, in place of those that it took from its neighbour."""
        for corner in face.loops:
            corner[self._normal] = normal @ self._to_local


@contextmanager
def editing(part: Any, space: MouthSpace) -> Iterator[MeshEditor]:
    """After a mesh's last edit, call `restore_normals`."""
    data = part.data
    if _NORMAL not in data.attributes:
        _add_attribute(data, _NORMAL, "CORNER", _vectors(data.corner_normals))
    _add_attribute(
        data, _PLACE, "POINT", space.from_world(transformed(mixed_points(part), part.matrix_world))
    )
    mesh = bmesh.new()
    try:
        mesh.from_mesh(data)
        yield MeshEditor(part, space, mesh)
        mesh.to_mesh(data)
    finally:
        mesh.free()
    data.attributes.remove(data.attributes[_PLACE])
    data.update()


def restore_normals(data: Any) -> None:
    """The skin keeps the normals that it had, or else finer faces would show the facets of coarse ones."""
    if _NORMAL in data.attributes:
        normals = unit(_vectors(data.attributes[_NORMAL].data))
        data.attributes.remove(data.attributes[_NORMAL])
        data.normals_split_custom_set(normals.tolist())


def _vectors(collection: Any) -> np.ndarray:
    flat = np.empty(3 * len(collection), np.float32)
    collection.foreach_get("vector", flat)
    return flat.reshape(-1, 3)


def _add_attribute(data: Any, name: str, domain: str, vectors: np.ndarray) -> None:
    attribute = data.attributes.new(name, "FLOAT_VECTOR", domain)
    attribute.data.foreach_set("vector", vectors.astype(np.float32).ravel())
