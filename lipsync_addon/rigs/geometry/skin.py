"""The bones of an armature with the weights by which they carry a mesh's vertices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Skin:
    names: list[str]
    parents: list[int]  # -1 for none. A parent comes before its children
    pivots: np.ndarray
    can_shift: np.ndarray  # whether keyframes on each bone's location would move it
    can_turn: np.ndarray
    vertex_count: int
    # An entry for each weight. Those of a vertex add up to 1.
    vertices: np.ndarray
    bones: np.ndarray
    weights: np.ndarray

    @cached_property
    def carries(self) -> np.ndarray:
        """Bones x bones: whether the first is the second, or above it."""
        found = np.eye(len(self.names), dtype=bool)
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                found[:, bone] |= found[:, parent]
        return found

    @cached_property
    def masses(self) -> np.ndarray:
        """The sum of each bone's own weights."""
        return np.bincount(self.bones, self.weights, len(self.names))

    def share(self, bones: np.ndarray) -> np.ndarray:
        """How much of each vertex these bones hold themselves. They are given as a mask."""
        return np.bincount(self.vertices, self.weights * bones[self.bones], self.vertex_count)

    def table(self, vertices: np.ndarray) -> np.ndarray:
        """The weights of some vertices, with a column for each bone."""
        distinct, rows = np.unique(vertices.ravel(), return_inverse=True)
        wanted = np.isin(self.vertices, distinct)
        found = np.zeros((len(distinct), len(self.names)), np.float32)
        found[np.searchsorted(distinct, self.vertices[wanted]), self.bones[wanted]] = self.weights[wanted]
        return found[rows].reshape(*vertices.shape, -1)

    def centres(self, points: np.ndarray) -> np.ndarray:
        """The middle of what each bone holds itself, or its pivot if it holds nothing."""
        sums = [
            np.bincount(self.bones, self.weights * each[self.vertices], len(self.names)) for each in points.T
        ]
        masses = self.masses[:, None]
        return np.where(masses > 0, np.transpose(sums) / np.maximum(masses, 1e-9), self.pivots)
