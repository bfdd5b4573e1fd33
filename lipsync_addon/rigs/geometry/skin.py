"""The bones of an armature with the weights by which they carry a mesh's vertices."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .surface import Spots

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # the vertex, the bone and the size of each weight


@dataclass(frozen=True)
class Skin:
    """A dense skin has entries for a sample of its vertices, and reads those of others when asked."""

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
    read: Callable[[np.ndarray], Entries] | None = None  # None if the entries are complete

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
        """How much of each sampled vertex these bones hold themselves. They are given as a mask."""
        return np.bincount(self.vertices, self.weights * bones[self.bones], self.vertex_count)

    def share_of(self, vertices: np.ndarray, bones: np.ndarray) -> np.ndarray:
        """The same for any vertices, sampled or not."""
        distinct, rows = np.unique(vertices.ravel(), return_inverse=True)
        own, held, weights = self._entries(distinct)
        return np.bincount(own, weights * bones[held], len(distinct))[rows].reshape(vertices.shape)

    def share_at(self, spots: Spots, bones: np.ndarray) -> np.ndarray:
        return spots.blend(self.share_of(spots.vertices, bones))

    def table_at(self, spots: Spots) -> np.ndarray:
        """The weights of some spots, with a column for each bone."""
        distinct, rows = np.unique(spots.vertices.ravel(), return_inverse=True)
        own, held, weights = self._entries(distinct)
        found = np.zeros((len(distinct), len(self.names)), np.float32)
        found[own, held] = weights
        corners = zip(rows.reshape(spots.vertices.shape).T, spots.shares.T.astype(np.float32), strict=True)
        return np.sum([found[row] * share[:, None] for row, share in corners], axis=0)

    def centres(self, points: np.ndarray) -> np.ndarray:
        """The middle of what each bone holds itself, or its pivot if it holds nothing."""
        sums = [
            np.bincount(self.bones, self.weights * each[self.vertices], len(self.names)) for each in points.T
        ]
        masses = self.masses[:, None]
        return np.where(masses > 0, np.transpose(sums) / np.maximum(masses, 1e-9), self.pivots)

    def _entries(self, distinct: np.ndarray) -> Entries:
        """Of some rising vertices, which are numbered by their place among them."""
        vertices, bones, weights = (
            self.read(distinct) if self.read else (self.vertices, self.bones, self.weights)
        )
        wanted = np.isin(vertices, distinct)
        return np.searchsorted(distinct, vertices[wanted]), bones[wanted], weights[wanted]
