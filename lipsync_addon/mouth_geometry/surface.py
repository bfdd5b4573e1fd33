"""A triangle mesh, and what its edges connect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Surface:
    points: np.ndarray  # vertices x 3
    triangles: np.ndarray  # triangles x 3 vertex indices

    @classmethod
    def joined(cls, surfaces: Sequence[Surface]) -> Surface:
        firsts = np.cumsum([0, *(len(each.points) for each in surfaces)])
        return cls(
            np.concatenate([each.points for each in surfaces]),
            np.concatenate([each.triangles + first for each, first in zip(surfaces, firsts, strict=False)]),
        )

    def at(self, points: np.ndarray) -> Surface:
        return Surface(points, self.triangles)

    def touching(self, vertices: np.ndarray) -> Surface:
        """The triangles that have any vertex of a mask. All vertices keep their indices."""
        return Surface(self.points, self.triangles[vertices[self.triangles].any(axis=1)])

    @cached_property
    def used(self) -> np.ndarray:
        """A mask of the vertices that are in a triangle."""
        return np.bincount(self.triangles.ravel(), minlength=len(self.points)) > 0

    @cached_property
    def area_vectors(self) -> np.ndarray:
        """Each triangle's normal, as long as its area."""
        a, b, c = self.points[self.triangles.T]
        return np.cross(b - a, c - a) / 2

    @cached_property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.area_vectors, axis=1)

    @cached_property
    def centres(self) -> np.ndarray:
        return self.points[self.triangles].mean(axis=1)

    @cached_property
    def _edge_uses(self) -> tuple[np.ndarray, np.ndarray]:
        pairs = np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
        codes, uses = np.unique(pairs[:, 0] * len(self.points) + pairs[:, 1], return_counts=True)
        return np.column_stack(np.divmod(codes, len(self.points))), uses

    @property
    def edges(self) -> np.ndarray:
        return self._edge_uses[0]

    @property
    def open_edges(self) -> np.ndarray:
        """Those with a triangle on one side only."""
        edges, uses = self._edge_uses
        return edges[uses == 1]

    @cached_property
    def islands(self) -> np.ndarray:
        """For each vertex, the lowest index among those that edges connect it to."""
        labels = np.arange(len(self.points))
        pairs = self.triangles[:, [0, 1, 1, 2]].reshape(-1, 2)
        while len(pairs := pairs[pairs[:, 0] != pairs[:, 1]]):
            labels[pairs.max(axis=1)] = pairs.min(axis=1)
            while (labels[labels] != labels).any():
                labels = labels[labels]
            pairs = labels[pairs]
        return labels

    def welded(self, tolerance: float) -> tuple[Surface, np.ndarray]:
        """With the seams closed that glTF opens along UV islands, and the vertex that stands for each.

        Only open edges are joined, so that lips which merely touch stay apart. Where the seams of both lips
        coincide, those that lead up are joined apart from those that lead down.
        """
        on_seam, twin = np.unique(self.open_edges), np.arange(len(self.points))
        cells = np.round(self.points[on_seam] / tolerance)
        twin[on_seam] = on_seam[_first_alike(cells)]
        edges, uses = self._merged(twin)._edge_uses
        crowded = np.isin(twin, edges[uses >= 4])
        leads_up = crowded[on_seam] & _in_upper_half(self._rises(crowded)[on_seam], _first_alike(cells))
        twin[on_seam] = on_seam[_first_alike(np.column_stack([cells, leads_up]))]
        return self._merged(twin), twin

    def _rises(self, seam: np.ndarray) -> np.ndarray:
        """For the vertices of a mask: the angle above +y at which triangles leave the edges between them."""
        turns = np.vstack([np.roll(self.touching(seam).triangles, shift, axis=1) for shift in range(3)])
        turns = turns[seam[turns[:, :2]].all(axis=1)]
        start, end, opposite = self.points[turns.T]
        _, back, up = ((opposite - start) - (end - start) * _share_along(opposite - start, end - start)).T
        ends, count = turns[:, :2].ravel(), len(self.points)
        angles = np.bincount(ends, np.repeat(np.arctan2(up, back), 2), count)
        return angles / np.maximum(np.bincount(ends, minlength=count), 1)

    def coarsened(self, cell: float) -> Surface:
        """With one vertex in each cube of this size."""
        merged = self._merged(_first_alike(np.round(self.points / cell)))
        kept, triangles = np.unique(merged.triangles, return_inverse=True)
        return Surface(self.points[kept], triangles.reshape(-1, 3))

    def _merged(self, twin: np.ndarray) -> Surface:
        triangles = twin[self.triangles]
        return Surface(self.points, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])


def _share_along(vectors: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return ((vectors * edges).sum(axis=1) / np.maximum((edges**2).sum(axis=1), 1e-30))[:, None]


def _in_upper_half(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of its group, where that has two pairs or more."""
    order = np.lexsort([values, groups])
    ranks = np.empty(len(values), int)
    ranks[order] = np.arange(len(values)) - np.searchsorted(groups[order], groups[order])
    sizes = np.bincount(groups)[groups]
    return (sizes >= 4) & (ranks >= sizes / 2)


def _first_alike(cells: np.ndarray) -> np.ndarray:
    """For each row, the index of the first that equals it."""
    order = np.lexsort(cells.T)
    starts = np.r_[True, np.diff(cells[order], axis=0).any(axis=1)][: len(cells)]
    first = np.empty(len(cells), int)
    first[order] = order[starts][np.cumsum(starts) - 1]
    return first
