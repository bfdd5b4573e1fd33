"""A character's meshes as one surface, and the way back from its vertices to each mesh."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...mouth_geometry.surface import Surface
from .rest_pose import editable_surface


class Head:
    def __init__(self, meshes: Sequence[Any]) -> None:
        self.meshes = meshes
        surfaces = [editable_surface(mesh) for mesh in meshes]
        self.surface = Surface.joined(surfaces)
        self._sizes = [len(each.points) for each in surfaces]

    def parts(self) -> Iterator[tuple[Any, slice]]:
        """Each mesh, and where its own vertices are. Those that a Mirror modifier adds are left out."""
        for mesh, first in zip(self.meshes, np.cumsum([0, *self._sizes]), strict=False):
            yield mesh, slice(first, first + len(mesh.data.vertices))

    def for_each_vertex(self, values: Sequence[object]) -> np.ndarray:
        """From one value for each mesh."""
        return np.repeat(np.array(values), self._sizes)

    def mesh_at(self, vertex: int) -> Any:
        return self.meshes[int(np.searchsorted(np.cumsum(self._sizes), vertex, "right"))]
